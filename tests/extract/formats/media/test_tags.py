"""Formats of which only the properties are read."""

import io
import struct

import pydicom
import pytest

from searchmcp.extract.formats.media import media
from searchmcp.model import Status
from tests.extract.reading import only_part, parts_by_path, text_of


def chunk(name, data):
    return name + struct.pack("<L", len(data)) + data + bytes(len(data) % 2)


def wav(samples, **tags):
    info = b"".join(chunk(name.encode(), value.encode() + b"\0") for name, value in tags.items())
    form = chunk(b"fmt ", struct.pack("<HHLLHH", 1, 1, 8000, 8000, 1, 8))
    return chunk(b"RIFF", b"WAVE" + form + chunk(b"data", b"\x80" * samples) + chunk(b"LIST", b"INFO" + info))


def mp3(**frames):
    encoded = {name.encode(): b"\x01" + value.encode("utf-16") for name, value in frames.items()}
    tag = b"".join(name + struct.pack(">LH", len(value), 0) + value for name, value in encoded.items())
    return b"ID3\x03\0\0\0\0" + bytes(divmod(len(tag), 128)) + tag + b"\xff\xfb\x90\0".ljust(417, b"\0") * 20


def test_tags_are_properties_and_measurements_are_not():
    part = only_part("a.mp3", mp3(TIT2="Gebühr", TPE1="Ann Lee", TALB='The "B" side\\'))
    assert part.properties == {"title": "Gebühr", "author": "Ann Lee", "properties": 'The "B" side\\'}


def test_tags_at_the_end_are_reached_without_reading_the_recording(monkeypatch):
    monkeypatch.setattr(media, "_MOST_BYTES_READ", 2_000_000)
    part = only_part("a.wav", wav(20_000_000, INAM="Anhörung", ICMT="Second day"))
    assert (part.status, part.properties) == (
        Status.INDEXED,
        {"title": "Anhörung", "properties": "Second day"},
    )


def test_dicom_header_and_wrapped_report():
    dataset, step = pydicom.Dataset(), pydicom.Dataset()
    step.CodeMeaning = "Left knee"
    dataset.SpecificCharacterSet, dataset.SOPClassUID = "ISO_IR 192", "1.2.840.10008.5.1.4.1.1.104.2"
    dataset.PatientName, dataset.StudyDescription = "Müller^Ann", "Knee scan"
    dataset.ProcedureCodeSequence = [step]
    dataset.MIMETypeOfEncapsulatedDocument, dataset.EncapsulatedDocument = "text/XML", b"<r>No tears</r>"
    stream = io.BytesIO()
    dataset.save_as(stream, implicit_vr=True, little_endian=True)
    parts = parts_by_path("a.dcm", stream.getvalue())
    assert (parts[""].properties["subject"], parts[""].properties["title"]) == ("Müller Ann", "Knee scan")
    assert "Left knee" in parts[""].properties["properties"]
    assert text_of(parts["document.xml"]) == "No tears"


TORRENT = b"d7:comment5:Poems13:creation datei86400e4:infod%s4:name6:Leaves6:pieces3:\xff:eee"


@pytest.mark.parametrize(
    "files", [b"5:filesld6:lengthi1e4:pathl1:a5:b.txteee", b"9:file treed1:ad5:b.txtd0:d6:lengthi1eeeee"]
)
def test_torrent(files):
    part = only_part("a.torrent", TORRENT % files)
    assert (part.properties, part.created) == ({"title": "Leaves", "properties": "Poems\na/b.txt"}, 86400)


@pytest.mark.parametrize("name", ["a.mp4", "a.dcm", "a.torrent"])
def test_other_bytes_are_damaged(name):
    assert only_part(name, bytes(range(1, 9)) * 99).reason.startswith("damaged")
