"""DICOM files: the names and descriptions in the header, and any report wrapped inside."""

import io
import warnings
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from functools import partial

import pydicom
from pydicom.multival import MultiValue

from searchmcp.errors import DamagedError
from searchmcp.extract.items import Dates, Item, Member, Property
from searchmcp.extract.source import Source

# The value representations that hold words, codes or dates rather than measurements and ids.
_TEXTUAL = {"CS", "DA", "LO", "LT", "PN", "SH", "ST", "UC", "UT"}
_FIELD_BY_KEYWORD = {
    "DocumentTitle": "title",
    "StudyDescription": "title",
    "SeriesDescription": "title",
    "PatientName": "subject",
}
_SUFFIX_BY_TYPE = {"application/pdf": ".pdf", "text/xml": ".xml"}


def read(source: Source) -> Iterator[Item]:
    # Devices break the standard's rules on values all the time, and pydicom warns of each.
    with source.open() as stream, warnings.catch_warnings(action="ignore"):
        # Old files have no preamble, so its absence proves nothing.
        dataset = pydicom.dcmread(stream, stop_before_pixels=True, force=True)
        if not any(keyword in dataset for keyword in ("SOPClassUID", "Modality", "DirectoryRecordSequence")):
            raise DamagedError("not a DICOM file")
        properties = list(_properties(dataset))
    yield from properties
    with suppress(ValueError):
        yield Dates(datetime.strptime(str(dataset.get("StudyDate")), "%Y%m%d"))
    if report := dataset.get("EncapsulatedDocument"):
        suffix = _SUFFIX_BY_TYPE.get(str(dataset.get("MIMETypeOfEncapsulatedDocument")).lower(), "")
        yield Member(f"document{suffix}", partial(io.BytesIO, report.removesuffix(b"\0")))


def _properties(dataset: pydicom.Dataset) -> Iterator[Property]:
    for tag in sorted(dataset.keys()):
        # Private elements are a maker's settings, and the likeliest to be malformed.
        if tag.is_private:
            continue
        element = dataset[tag]
        if element.VR == "SQ":
            for item in element.value:
                yield from _properties(item)
        elif element.VR in _TEXTUAL and element.value:
            values = element.value if isinstance(element.value, MultiValue) else [element.value]
            text = " ".join(map(str, values)).replace("^", " ")
            yield Property(_FIELD_BY_KEYWORD.get(element.keyword, "properties"), text)
