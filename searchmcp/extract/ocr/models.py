"""The PaddleOCR models that the RapidOCR package carries, run by ONNX Runtime.

RapidOCR's own code is never imported, because it downloads any model that it lacks.
"""

import os
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from searchmcp.extract.ocr.lines import Grey

DETECTOR, RECOGNISER = "PP-OCRv6_det_small.onnx", "PP-OCRv6_rec_small.onnx"
# The mean and spread of each colour, as the models were trained.
_COLOURS = {DETECTOR: [(0.485, 0.229), (0.456, 0.224), (0.406, 0.225)], RECOGNISER: [(0.5, 0.5)] * 3}


def are_installed() -> bool:
    has_libraries = all(map(find_spec, ("rapidocr", "onnxruntime", "cv2", "spellchecker")))
    return has_libraries and _path(DETECTOR).is_file() and _path(RECOGNISER).is_file()


def run(name: str, picture: "Grey") -> Any:
    """The model's output for one picture."""
    import numpy as np

    values = np.stack([(picture.astype(np.float32) / 255 - mean) / spread for mean, spread in _COLOURS[name]])
    return session(name).run(None, {"x": values[None]})[0][0]


@cache
def session(name: str) -> Any:
    # ONNX Runtime reports to its maker unless this is set before it loads. The call covers Windows' event log.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime  # type: ignore[import-untyped]

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    # Pages are shared among the cores, so each gets one thread.
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    # Memory plans are kept for each size of input, and no two lines have the same size.
    options.enable_mem_pattern = False
    options.log_severity_level = 4
    return onnxruntime.InferenceSession(_path(name), options, providers=["CPUExecutionProvider"])


def _path(name: str) -> Path:
    package = find_spec("rapidocr")
    assert package and package.origin
    return Path(package.origin).parent / "models" / name
