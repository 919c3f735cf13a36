"""Asks the service for all that a document is known to say, and for what it does not say."""

import re
from collections import Counter
from itertools import pairwise
from typing import NamedTuple

from kit.audit.documents import SMALLEST_AMOUNT
from searchmcp import requests

FOUND, COUNTED, MISSED, FALSE = "found", "counted", "missed", "false"
_LARGEST_AMOUNT = 10**14


class Finding(NamedTuple):
    outcome: str
    kind: str
    file: str
    query: str


def findings(service, file, document):
    """How many times each outcome came about in one file."""
    found = Counter()
    is_counted = service.list_documents(requests.ListRequest(file)).documents[0].status != "indexed"
    has_pictures = any(check.in_picture for check in document.checks)
    for check, times in document.checks.items():
        if check.is_only_stored and file.endswith(".pdf"):
            continue
        query = f"{check.text} ~~ {check.text}" if check.kind == "amount" else f'"{check.text}"'
        hits = _occurrences(service, file, query)
        if check.kind == "rows":
            # The same two words may also stand together by chance.
            is_written = any(check.text in other.text for other in document.checks if other.kind == "phrase")
            found[Finding(FALSE, "rows", file, query)] += 1 if hits and not is_written else 0
            continue
        kind = "picture" if check.in_picture else check.kind
        if check.in_picture:
            hits = max(0, hits - document.checks[check._replace(in_picture=False)])
        # A count that a picture explains is no warning that typed text is missing.
        lost = COUNTED if is_counted and (check.in_picture or not has_pictures) else MISSED
        found[Finding(FOUND, kind, file, query)] += min(hits, times)
        found[Finding(lost, kind, file, query)] += times - min(hits, times)
    found.update(Finding(FALSE, "amount", file, query) for query in _false_amounts(service, file, document))
    found.update(Finding(FALSE, "column", file, query) for query in _wrong_columns(service, file, document))
    return +found


def _occurrences(service, file, query):
    return service.search(requests.SearchRequest(query, path=file, max_results=0)).total_occurrences


def _false_amounts(service, file, document):
    """The ranges between the amounts that were written in which the text has a number."""
    values = sorted({SMALLEST_AMOUNT, _LARGEST_AMOUNT, *(v for v in document.values if v > SMALLEST_AMOUNT)})
    for low, high in pairwise(values):
        query = f"content:({low + 0.01:.2f} ~~ {high - 0.01:.2f})"
        if high - low > 0.02 and _occurrences(service, file, query):
            yield query


def _wrong_columns(service, file, document):
    """The amounts in tables whose quote does not name their column."""
    for text, value, column in document.cells:
        result = service.get_text_fragments(requests.FragmentsRequest(f"{value} ~~ {value}", path=file))
        quotes = [_letters(fragment.text) for found in result.documents for fragment in found.fragments]
        if quotes and not any(_letters(column + text) in quote for quote in quotes):
            yield f"{column}: {text}"


def _letters(text):
    return re.sub(r"[\W_]", "", text)
