"""Runs the audit of one producer and format, and judges and prints its findings."""

import shutil
from collections import Counter
from tempfile import TemporaryDirectory

from kit.audit import asking
from kit.audit.asking import COUNTED, FALSE, FOUND, MISSED
from kit.audit.producers import produce
from kit.services import indexed

_COLUMNS = ("asked", "found", "counted", "missed", "missed %", "pictures", "false sums", "false rows", "no column")
HEADING = f"{'':14}" + "".join(f"{name:>11}" for name in _COLUMNS)
_TYPED = ("word", "phrase", "amount")
# The shares that may be silently missed: of typed text, and of the words of a scan.
_TYPED_LIMIT, _SCAN_LIMIT = 0.001, 0.05


def audit(output, scripts, seeds, root, ocr):
    files = produce(output, scripts, seeds, root)
    findings = Counter()
    # A kept folder may also hold the files of other scripts and seeds.
    with TemporaryDirectory() as folder:
        for file in files:
            shutil.copy(file, folder)
        with indexed(folder, ocr) as service:
            for file, document in files.items():
                findings += asking.findings(service, file.name, document)
    return findings


def total(findings, outcomes, kinds):
    return sum(times for one, times in findings.items() if one.outcome in outcomes and one.kind in kinds)


def _missed_share(findings, kinds):
    return total(findings, [MISSED], kinds) / max(1, total(findings, [FOUND, COUNTED, MISSED], kinds))


def passes(output, findings):
    kinds, limit = (["word"], _SCAN_LIMIT) if output.producer == "scan" else (_TYPED, _TYPED_LIMIT)
    return _missed_share(findings, kinds) <= limit and not total(findings, [FALSE], ["amount"])


def row(output, findings):
    kinds = ["word"] if output.producer == "scan" else _TYPED
    counts = [total(findings, [outcome], kinds) for outcome in (FOUND, COUNTED, MISSED)]
    pictures = "/".join(str(total(findings, [outcome], ["picture"])) for outcome in (FOUND, COUNTED, MISSED))
    false = [total(findings, [FALSE], [kind]) for kind in ("amount", "rows", "column")]
    cells = [sum(counts), *counts, f"{_missed_share(findings, kinds):.2%}", pictures, *false]
    verdict = "" if passes(output, findings) else "  FAILS"
    return f"{output.folder:14}" + "".join(f"{cell:>11}" for cell in cells) + verdict


def faults(findings):
    return [f"  {one.file}: {one.outcome} {one.kind} {one.query}" for one in findings if one.outcome in (MISSED, FALSE)]
