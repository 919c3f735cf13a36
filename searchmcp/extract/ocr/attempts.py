"""One engine's reading of one line, with measures of it that hold for every engine."""

import re
from collections.abc import Iterable
from statistics import fmean
from typing import NamedTuple

import numpy as np

from searchmcp.extract.ocr.lines import STRIP_HEIGHT, Grey

# The rows that letters fill. Underlines and dotted leaders lie below them.
_BODY = slice(STRIP_HEIGHT * 5 // 16, STRIP_HEIGHT * 9 // 16)
_SLICE = 8
# A row of dashes is read as the Chinese and Japanese letters that are only level strokes.
_LETTER = re.compile(r"[^\W_一二三ー]")
# So many slices of unread ink among so many make a word.
_HOLE, _WORD = 4, 14


class Attempt(NamedTuple):
    text: str = ""
    # How much of the line was read with confidence, from 0 to 1.
    share: float = 0
    # Whether a whole word or more was passed over.
    has_hole: bool = False
    # The text to use instead if the page turns out to be English.
    as_english: str = ""
    # The share of its words that the engine itself expects to have a wrong letter.
    wrong: float = 0

    @property
    def is_sure(self) -> bool:
        return self.share >= 0.9 and not self.has_hole

    @property
    def is_legible(self) -> bool:
        """Below this the text is mostly invented, and would give false hits."""
        return self.share >= 0.5

    @property
    def has_words(self) -> bool:
        return self.is_legible and bool(_LETTER.search(self.text))


def mean_share(attempts: list[Attempt]) -> float:
    return fmean(attempt.share for attempt in attempts)


class Coverage(NamedTuple):
    share: float
    has_hole: bool


def coverage(strip: Grey, spans: Iterable[tuple[int, int]]) -> Coverage:
    """How much of the strip's ink lies in those spans of columns.

    An engine's confidence speaks only of the letters that it gave. It passes over those of a script that it lacks.
    """
    body = np.pad(strip[_BODY], ((0, 0), (0, -strip.shape[1] % _SLICE)), mode="edge")
    count = body.shape[1] // _SLICE
    contrast = np.ptp(body.reshape(-1, count, _SLICE), axis=(0, 2))
    inked = contrast > np.percentile(contrast, 90) / 2
    covered = np.zeros(count, bool)
    for left, right in spans:
        covered[max(left, 0) // _SLICE : right // _SLICE + 1] = True
    missed = np.convolve(inked & ~covered, np.ones(_WORD))
    share = (inked & covered).sum() / max(inked.sum(), 1)
    return Coverage(float(share), bool(missed.max() >= _HOLE))
