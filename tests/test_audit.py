"""A small, seeded part of what `scripts/audit` does."""

import shutil
from collections import Counter

import pytest
from kit.audit import asking, report
from kit.audit.documents import compose
from kit.audit.producers import Output, program_of
from kit.audit.scripts import LATIN, PERSIAN, THAI
from kit.services import indexed


@pytest.fixture(scope="module")
def produced(tmp_path_factory):
    """One folder for all, since LibreOffice takes seconds to set up its profile."""
    return tmp_path_factory.mktemp("audit")


@pytest.mark.parametrize(
    ("output", "script"),
    [
        (Output("writer", "pdf"), PERSIAN),
        (Output("writer", "docx"), THAI),
        (Output("calc", "xlsx"), LATIN),
        (Output("pdflatex", "pdf"), LATIN),
    ],
    ids=lambda value: value.folder if isinstance(value, Output) else value.name,
)
def test_what_a_real_program_lays_out_is_found(produced, output, script):
    if not shutil.which(program_of(output)):
        pytest.skip(f"{program_of(output)} is not installed")
    findings = report.audit(output, [script], [8], produced, ocr="off")
    assert report.total(findings, [asking.FOUND], ["word", "phrase", "amount"]) > 300
    assert report.faults(findings) == []


def test_the_audit_sees_a_lost_word_and_a_false_amount(tmp_path):
    document = next(compose("text", LATIN, seed=1))
    text = "\n\n".join("".join(run.text for run in paragraph.runs) for paragraph in document.blocks)
    (tmp_path / "a.txt").write_text(text.replace("indemnity", "indemnity2") + "\n\nA fee of $4502.", "utf-8")
    with indexed(tmp_path) as service:
        findings = asking.findings(service, "a.txt", document)
    faults = Counter((one.outcome, one.kind) for one in findings if one.outcome != asking.FOUND)
    assert (faults["missed", "word"], faults["false", "amount"]) == (1, 1)
    assert not report.passes(Output("writer", "docx"), findings)
