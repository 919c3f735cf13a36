import os
import sys

import pytest

from searchmcp.extract import ocr
from searchmcp.extract.ocr import models, tesseract


@pytest.fixture
def machine(monkeypatch):
    def having(has_models, *languages):
        monkeypatch.setattr(models, "are_installed", lambda: has_models)
        monkeypatch.setattr(tesseract, "installed", lambda: frozenset(languages))
        monkeypatch.setattr(tesseract, "program", lambda: "tesseract" if languages else None)

    return having


def test_the_models_are_enough(machine):
    machine(True)
    assert (ocr.capabilities("auto"), ocr.capabilities("off")) == ("2:builtin", None)
    assert ocr.missing_advice("auto") == ocr.missing_advice("eng+deu") == ""
    assert "install Tesseract (" in ocr.missing_advice("tha")


def test_a_list_keeps_to_its_installed_languages(machine):
    machine(True, "eng", "tha", "fas", "osd")
    assert ocr.capabilities("auto") == "2:builtin+eng+fas+tha"
    assert ocr.capabilities("tha+rus") == "2:builtin+tha"
    assert "language data for rus " in ocr.missing_advice("tha+rus")


def test_with_no_engine_the_advice_is_to_install_one(machine):
    machine(False)
    assert ocr.capabilities("auto") is None
    assert "install Tesseract (" in ocr.missing_advice("auto")
    assert ocr.missing_advice("off") == ""
    assert ocr.read_picture(b"", "auto").gap.startswith("OCR failed")
    assert all("not installed" in line for line in ocr.describe())


@pytest.mark.parametrize(
    ("then", "now", "had_gap", "expected"),
    [
        ("0:", "2:builtin", False, True),
        ("1:eng+deu", "2:builtin", False, True),
        ("1:eng+tha", "2:builtin+tha", False, True),
        ("1:eng+tha", "2:builtin", True, False),
        ("2:builtin", "2:builtin+tha", True, True),
        ("2:builtin", "2:builtin+tha", False, False),
        ("2:builtin+tha", "2:builtin", True, False),
        ("2:builtin", "2:builtin", True, False),
        ("2:eng", "2:builtin", True, True),
        ("3:builtin", "2:builtin+tha", True, False),
    ],
)
def test_a_page_is_read_again_only_for_a_gain(then, now, had_gap, expected):
    assert ocr.worth_repeating(then, now, had_gap) == expected


def test_a_setting_is_auto_off_or_a_list():
    assert all(map(ocr.is_valid, ["auto", "OFF", "eng+chi_sim", "eng, tha", "script/Thai"]))
    assert not any(map(ocr.is_valid, ["", "+", "auto+eng", "../eng", "-l", "eng;ls"]))


@pytest.mark.parametrize("entry", ["", ".", "bin"])
def test_tesseract_is_never_taken_from_the_current_folder(tmp_path, monkeypatch, entry):
    (tmp_path / "bin").mkdir()
    for name in ("tesseract", "tesseract.bat", "tesseract.exe"):
        for folder in (tmp_path, tmp_path / "bin"):
            (folder / name).touch(0o755)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(tesseract, "_USUAL_FOLDERS", ("$UNSET_VARIABLE/..",))
    monkeypatch.setenv("PATH", entry + os.pathsep)
    assert tesseract.program() is None
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    assert tesseract.program() == str(tmp_path / "bin" / ("tesseract.exe" if sys.platform == "win32" else "tesseract"))
