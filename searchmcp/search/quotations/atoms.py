"""Text as the things that a quotation must keep: its words, numbers and signs."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from searchmcp.text.fold import fold, fold_keeping_case, is_unspaced

QUOTE_MARKS = "\"'`´‘’‚‛“”„‟«»‹›′″ʼʻ「」『』＂＇"
# Marks and joiners belong to the letter before them. `\w` leaves them out.
_MARKS = r"\u0300-\u036f\u0591-\u05bd\u0610-\u061a\u064b-\u065f\u0670\u0900-\u0963\u0981-\u0dff\u00ad\u200d"
_THAI_MARKS = r"\u0e31\u0e34-\u0e3a\u0e47-\u0e4e\u0eb1\u0eb4-\u0ebc\u0ec8-\u0ecd\u102b-\u103e\u17b4-\u17d3"
_UNSPACED = r"\u0e00-\u0e4f\u0e80-\u0ecf\u1000-\u109f\u1780-\u17ff\u2e80-\u9fff\uac00-\ud7ff\uf900-\ufaff"
_ATOM = re.compile(
    rf"""(?:(?<![^\s(])[-−])? (?:(?<![^\s($€£])\.)? \d+ (?:[.,:/٫٬]\d+)*
       | [{_UNSPACED}][{_THAI_MARKS}]*
       | [^\W\d_{_UNSPACED}] (?:[^\W\d_{_UNSPACED}]|[{_MARKS}])*
       | [^\s_|\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff\u00ad{QUOTE_MARKS}]""",
    re.VERBOSE,
)


class Atom(NamedTuple):
    # The same for all the ways of writing it that a reader would not tell apart, and in either case.
    key: str
    start: int
    end: int

    @property
    def is_word(self) -> bool:
        """Numbers count as words."""
        return self.key[-1].isalnum() or is_unspaced(self.key) or len(self.key) > 3


def atoms_of(text: str, start: int = 0, end: int | None = None) -> list[Atom]:
    found = _ATOM.finditer(text, start, len(text) if end is None else end)
    return [Atom(key, *atom.span()) for atom in found if (key := _key(atom[0]))]


@lru_cache(maxsize=4096)
def _key(written: str) -> str:
    if written.isascii():
        return written.lower()
    if len(written) > 1 or written.isalnum():
        return "" if written in QUOTE_MARKS else fold(written).replace(" ", "")
    # Folding makes one of all signs, while € is not £.
    return "-" if unicodedata.category(written) == "Pd" or written == "−" else unicodedata.normalize("NFKC", written)


def capitals(written: str) -> str:
    return fold_keeping_case(written).replace(" ", "")
