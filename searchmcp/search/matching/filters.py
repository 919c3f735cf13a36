"""Sifts the places where a run's tokens stand by what tokens do not tell: capitals, table rows and the text itself."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from itertools import compress
from operator import itemgetter

from searchmcp.model import CONTENT, FILENAME
from searchmcp.query.plan import CaseTest, Check
from searchmcp.search.matching.field_text import FieldText
from searchmcp.search.matching.positions import Hit
from searchmcp.store import census, layout
from searchmcp.store.snapshot import Snapshot
from searchmcp.text import capitals
from searchmcp.text.analysis import rows_of
from searchmcp.text.fold import fold_for_analysis, fold_keeping_case
from searchmcp.text.tokens import FIELD_BITS, TOKEN_MASK, Span

_STYLES = (capitals.SMALL, capitals.INITIAL, capitals.CAPITALS)


class CaseFilter:
    """One test of capitals, for a slot that holds one of `tokens`."""

    def __init__(self, snapshot: Snapshot, test: CaseTest, tokens: Sequence[str]) -> None:
        self._snapshot = snapshot
        self._test = test
        # For each style, as a digit: whether it passes. Left out where that depends on the token.
        verdicts = {str(style): {bool(test.fits(capitals.spelt(t, style))) for t in tokens} for style in _STYLES}
        self._verdicts = {style: found.pop() for style, found in verdicts.items() if len(found) == 1}

    def passing(self, found: dict[int, list[int]]) -> dict[int, list[int]]:
        """Of each document's starts, those that pass."""
        recorded, pending = layout.capitals(self._snapshot, found.keys()), census.unanalysed(self._snapshot)
        verdict, slot, passed = self._verdicts.__getitem__, self._test.slot, dict[int, list[int]]()
        for document, starts in found.items():
            packed, kept = None if document in pending else recorded.get(document), None
            if packed is not None and starts[-1] <= TOKEN_MASK:
                styles = capitals.unpack(packed, starts[-1] + slot + 1)[slot:]
                # Not `suppress`, which would double the time of this loop.
                try:  # noqa: SIM105
                    kept = list(compress(starts, map(verdict, itemgetter(*starts)(styles))))
                except KeyError:
                    pass
            if kept is None:
                kept = list(compress(starts, self._one_by_one(document, packed, [start + slot for start in starts])))
            if kept:
                passed[document] = kept
        return passed

    def _one_by_one(self, document: int, packed: bytes | None, positions: list[int]) -> Iterator[object]:
        self._snapshot.check_time()
        spellings = {} if packed is None else layout.spellings(self._snapshot, document)
        styles, text_of = capitals.unpack(packed or b"", 0), _texts(self._snapshot, document)
        for position in positions:
            field, token = position >> FIELD_BITS, position & TOKEN_MASK
            style = styles[position : position + 1] or str(capitals.SMALL)
            if spelling := spellings.get(str(position)):
                yield self._test.fits(spelling)
            elif packed is not None and field != FILENAME and style in self._verdicts:
                yield self._verdicts[style]
            else:
                passage = text_of(field).around(token, token).passage
                yield self._test.fits(fold_keeping_case(passage.text[slice(*passage.span(token, token))]).strip())


def row_test(snapshot: Snapshot, document: int) -> Callable[[int, int], bool]:
    """For a document with tables: whether the positions from a first to a last lie in one row, or in none."""
    if document not in census.unanalysed(snapshot):
        starts = layout.row_starts(snapshot, document)
        return lambda first, last: bisect_right(starts, first) == bisect_right(starts, last)
    text, known = FieldText(snapshot, document, CONTENT), dict[int, list[int]]()

    def in_text(first: int, last: int) -> bool:
        for segment in text.around(first, last).segments if first <= TOKEN_MASK else ():
            if segment.offset not in known:
                folded = fold_for_analysis(segment.text)
                known[segment.offset] = rows_of(segment, folded, capitals.shape_of(folded))
            if bisect_right(known[segment.offset], first) != bisect_right(known[segment.offset], last):
                return False
        return True

    return in_text


def checked(snapshot: Snapshot, document: int, hits: list[Hit], checks: Sequence[Check]) -> Iterator[Hit]:
    """The hits that pass checks on their text, each with the span that the checks give it."""
    text_of = _texts(snapshot, document)
    for number, (start, end, terms) in enumerate(hits):
        if number % 1024 == 0:
            snapshot.check_time()
        base, text = start & ~TOKEN_MASK, text_of(start >> FIELD_BITS)
        span: Span | None = (start - base, end - base)
        for check in checks:
            if span:
                span = check.test(text.around(span[0] - check.reach, span[1] + check.reach).passage, *span)
        if span:
            yield base + span[0], base + span[1], terms


def _texts(snapshot: Snapshot, document: int) -> Callable[[int], FieldText]:
    texts: dict[int, FieldText] = {}
    return lambda field: texts.get(field) or texts.setdefault(field, FieldText(snapshot, document, field))
