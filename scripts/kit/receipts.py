"""How much OCR finds on real shop receipts, and whether it says so when it reads one badly."""

import json
import re
from collections import Counter
from typing import NamedTuple

from kit.samples import DATA
from kit.services import indexed
from searchmcp import requests

FOLDER = DATA / "receipts"
# A receipt with less than this share of its words found must be counted as not fully read.
_READ_BADLY = 0.7


class Outcomes(NamedTuple):
    """Each counts True for what went well."""

    words: Counter
    totals: Counter
    honest: Counter


def labels():
    return [json.loads(line) for line in (FOLDER / "labels.jsonl").read_text("utf-8").splitlines()]


def words_of(label):
    return sorted(set(re.findall(r"(?<!\w)[A-Za-z]{4,}(?!\w)", label["text"])))


def total_of(label):
    return re.search(r"\d[\d,]*\.?\d*", label["total"])[0]


def found():
    """Indexes the receipts, and searches each for its labelled words and its total."""
    outcomes = Outcomes(Counter(), Counter(), Counter())
    with indexed(FOLDER, ocr="auto") as service:
        for label in labels():
            words = Counter(_search(service, label, word).documents_found > 0 for word in words_of(label))
            total = _search(service, label, total_of(label))
            outcomes.words.update(words)
            outcomes.totals[total.documents_found > 0] += 1
            is_counted = service.list_documents(requests.ListRequest(label["file"])).documents[0].status != "indexed"
            outcomes.honest[is_counted or words[True] >= _READ_BADLY * words.total()] += 1
    return outcomes


def _search(service, label, text):
    return service.search(requests.SearchRequest(f'"{text}"', path=label["file"], max_results=0))
