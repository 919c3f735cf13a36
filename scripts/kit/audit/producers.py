"""Has real programs save the documents. Files that are already in the folder are used again."""

import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

from kit.audit import latex, odf, pictures
from kit.audit.documents import compose


class Output(NamedTuple):
    """What one producer makes in one format."""

    producer: str
    format: str

    @property
    def folder(self):
        return f"{self.producer}-{self.format}"


_FAMILIES = {"writer": "text", "calc": "sheet", "impress": "slides", "pdflatex": "text", "scan": "scan"}
_SOURCES = {"text": ("fodt", odf.text), "sheet": ("fods", odf.sheet), "slides": ("fodp", odf.slides)}
_SOURCES["scan"] = _SOURCES["text"]
_FILTERS = {"html": "html:HTML (StarWriter):EmbedImages"}
OUTPUTS = [
    *(Output("writer", kind) for kind in ("pdf", "docx", "doc", "odt", "rtf", "html")),
    *(Output("calc", kind) for kind in ("pdf", "xlsx", "xls", "ods")),
    *(Output("impress", kind) for kind in ("pdf", "pptx", "ppt", "odp")),
    Output("pdflatex", "pdf"),
    Output("scan", "clean"),
    Output("scan", "poor"),
]


def program_of(output):
    return "pdflatex" if output.producer == "pdflatex" else "soffice"


def produce(output, scripts, seeds, root):
    """Each document of this output, by its file in `root / output.folder`."""
    if output.producer == "pdflatex":
        scripts = [script for script in scripts if script.name == "latin"]
    family = _FAMILIES[output.producer]
    # LibreOffice leaves the stroke out when it saves a PPT.
    shows_striking = output.format != "ppt"
    documents = [one for script in scripts for seed in seeds for one in compose(family, script, seed, shows_striking)]
    folder, sources = root / output.folder, root / "sources"
    for needed in (folder, sources):
        needed.mkdir(parents=True, exist_ok=True)
    extension = "pdf" if family == "scan" else output.format
    files = {folder / f"{document.name}.{extension}": document for document in documents}
    missing = {file: document for file, document in files.items() if not file.exists()}
    if output.producer == "pdflatex":
        for file, document in missing.items():
            _typeset(document, sources, file)
    elif family == "scan":
        convert(_written(missing.values(), family, sources), "pdf", sources, root)
        for file in missing:
            pictures.scan(sources / file.name, file, poor=output.format == "poor")
    else:
        convert(_written(missing.values(), family, sources), _FILTERS.get(extension, extension), folder, root)
    if lost := [file.name for file in files if not file.exists()]:
        raise RuntimeError(f"{output.producer} did not write {', '.join(lost)}")
    return files


def convert(files, target, folder, root):
    """Saves the files again with LibreOffice. A profile of its own keeps it apart from one that is open."""
    if files:
        profile = f"-env:UserInstallation={(root / 'profile').resolve().as_uri()}"
        command = [shutil.which("soffice"), profile, "--headless", "--convert-to", target, "--outdir", folder, *files]
        subprocess.run(command, check=True, capture_output=True, timeout=120 + 20 * len(files))


def _written(documents, family, folder):
    extension, write = _SOURCES[family]
    files = {Path(folder, f"{document.name}.{extension}"): document for document in documents}
    for file, document in files.items():
        file.write_text(write(document), "utf-8")
    return list(files)


def _typeset(document, folder, target):
    source = folder / f"{document.name}.tex"
    source.write_text(latex.source(document, folder), "utf-8")
    # A long table needs a second run to give its columns one width throughout.
    for _ in range(2 if document.layout == "tables" else 1):
        subprocess.run(["pdflatex", "-interaction=batchmode", source.name], cwd=folder, check=True, capture_output=True)
    source.with_suffix(".pdf").replace(target)
