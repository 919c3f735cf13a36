import io
import random

import pytest
from msoffcrypto.format.ooxml import OOXMLFile

from searchmcp.extract import passwords
from searchmcp.model import Status
from tests.data import sample
from tests.extract.formats.word.test_docx import build, para
from tests.extract.reading import only_part, text_of


@pytest.fixture
def listed(tmp_path, monkeypatch):
    monkeypatch.setenv(passwords.VARIABLE, str(tmp_path / "passwords"))
    return lambda text: (tmp_path / "passwords").write_text(text, encoding="utf-8")


def test_a_locked_file_opens_only_with_a_listed_password(listed, caplog):
    caplog.set_level("DEBUG")
    # The library writes a sound file only from 4 kB on.
    plain = build(para("Net pay"), names={"padding": "a.bin"}, padding=random.Random(1).randbytes(5000))
    OOXMLFile(io.BytesIO(plain)).encrypt("รหัส7", locked := io.BytesIO())
    listed("zebrafinch")
    refused = only_part("slip.docx", locked.getvalue())
    assert (refused.status, refused.reason) == (Status.UNREADABLE, "password-protected")
    listed("zebrafinch\nรหัส7")
    opened = only_part("slip.docx", locked.getvalue())
    assert (opened.status, text_of(opened)) == (Status.INDEXED, "Net pay")
    assert "รหัส7" not in caplog.text + repr(opened)


@pytest.mark.parametrize("name", ["doc/testWORD", "xls/testEXCEL", "xlsx/testEXCEL", "ppt/testPPT"])
def test_files_that_office_locked(listed, name):
    listed("tika")
    path = sample(f"formats/files/{name}_protected_passtika.{name.partition('/')[0]}")
    assert "is an encrypted" in text_of(only_part(path.name, path.read_bytes())).lower()
