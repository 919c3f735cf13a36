import pytest

from searchmcp.model import Status
from tests.extract.driving import flow, parts

rars = pytest.importorskip("rars")
TEXTS = {f"สัญญา/{number}.txt": f"Clause {number} " * 20 + "ends" for number in range(6)} | {"empty.txt": ""}


def rar(**options):
    builder = rars.RarBuilder(**options)
    for name, text in TEXTS.items():
        builder.add_bytes(text.encode(), name)
    return builder.to_bytes()


@pytest.mark.parametrize("solid", [False, True])
def test_members_are_read_across_batches(monkeypatch, solid):
    monkeypatch.setattr("searchmcp.extract.formats.archives.rar_archive._BATCH_BYTES", 400)
    found = parts("a.rar", rar(solid=solid))
    assert found.pop("").status == Status.CONTAINER
    assert {path: flow(member) for path, member in found.items()} == TEXTS


def test_a_bad_member_costs_only_itself():
    found = parts("a.rar", rar(store=True).replace(b"Clause 2", b"Clause X", 1))
    assert [path for path, member in found.items() if member.reason] == ["สัญญา/2.txt"]


def test_passwords_and_damage_are_named():
    assert parts("a.rar", rar(password="x"))["สัญญา/0.txt"].reason == "password-protected"
    assert parts("a.rar", rar(password="x", encrypt_headers=True))[""].reason == "password-protected"
    assert parts("a.rar", rar()[:100])[""].reason.startswith("damaged")
