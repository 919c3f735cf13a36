"""Reads a line with the built-in recogniser, which knows the Latin alphabets, Chinese and Japanese."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from math import prod
from statistics import fmean, median
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from searchmcp.extract.ocr import models, numbers, spelling
from searchmcp.extract.ocr.attempts import Attempt, coverage
from searchmcp.extract.ocr.lines import STRIP_HEIGHT, Grey

# The model gives one guess for every so many columns.
_STEP = 8
# Likelihoods. A letter under the first is worth a second look, and one under the second is in doubt.
_CLEAR_LETTER, _SURE_LETTER, _POSSIBLE_LETTER = 0.9, 0.75, 0.01
# A word that is less likely than this to be right was not read.
_UNREAD_WORD = 0.3
# So many pairs of neighbouring letters show the usual spacing of a line.
_ENOUGH_PAIRS = 5
_SECOND_LOOK_ZOOM = 0.75
_WORD = re.compile("[0-9A-Za-zÀ-ɏ]+|\\w")
# It knows only some of the letters of these two, and drops the others without a sign of doubt.
_HALF_KNOWN = {"Vietnamese": re.compile("[ưƯơƠ]"), "Greek": re.compile("[α-ω]{3}|[ΓΔΘΛΞΠΣΦΨΩ][Α-Ω]")}
_HALF_KNOWN_SHARE = 0.55


class _Letter(NamedTuple):
    column: int
    choices: spelling.Choices

    @property
    def text(self) -> str:
        return self.choices[0][0]

    @property
    def likelihood(self) -> float:
        return self.choices[0][1]


def read(strip: Grey) -> Attempt:
    letters = _letters(strip)
    if letters and _mean_likelihood(letters) > 0.7 and min(map(_likelihood_in_any_case, letters)) < _CLEAR_LETTER:
        # Dot-matrix and broken type are clearer from further away.
        afar = [each._replace(column=round(each.column / _SECOND_LOOK_ZOOM)) for each in _letters(_from_afar(strip))]
        if len(afar) >= max(1, len(letters) - 1) and _mean_likelihood(afar) > _mean_likelihood(letters):
            letters = afar
    return _attempt(strip, letters)


def glance(strip: Grey) -> Attempt:
    """With no second look."""
    return _attempt(strip, _letters(strip))


def half_known_script(text: str) -> str:
    """The name of the script, if the text shows signs of one that the model cannot spell."""
    return next((script for script, signs in _HALF_KNOWN.items() if signs.search(text)), "")


def _attempt(strip: Grey, letters: list[_Letter]) -> Attempt:
    letters = _with_lost_spaces(strip, letters)
    seen = "".join(letter.text for letter in letters)
    if not seen.strip():
        return Attempt()
    sure = [letter for letter in letters if not letter.text.isspace() and not _is_in_doubt(letter)]
    covered = coverage(strip, _extents(sure))
    share = min(covered.share, len(sure) / len("".join(seen.split())))
    if half_known_script(seen):
        share = min(share, _HALF_KNOWN_SHARE)
    settled = spelling.settled([letter.choices for letter in letters])
    right = _word_likelihoods(letters)
    has_hole = covered.has_hole or (min(right) < _UNREAD_WORD and settled == seen)
    return Attempt(_stored(seen, letters), share, has_hole, _stored(settled, letters), 1 - fmean(right))


def _stored(text: str, letters: list[_Letter]) -> str:
    """`text` has a character for each of the letters. A lone digit is as often a misread letter, and is left as one."""

    def is_trusted(number: re.Match[str]) -> bool:
        return len(number[0]) == 1 or not any(map(_is_in_doubt, letters[number.start() : number.end()]))

    return " ".join(numbers.only(text, is_trusted).split())


def _with_lost_spaces(strip: Grey, letters: list[_Letter]) -> list[_Letter]:
    """The model runs words together in typewriter type. Such a space shows as a wide gap and a long step."""
    pairs = [pair for pair in pairwise(letters) if all(each.text.isascii() and each.text.isalnum() for each in pair)]
    if len(pairs) < _ENOUGH_PAIRS:
        return letters
    contrast = np.abs(strip - np.median(strip))[STRIP_HEIGHT // 6 : -STRIP_HEIGHT // 6].max(axis=0)
    is_inked = contrast > np.percentile(contrast, 90) * 0.4
    gaps = [np.diff(np.flatnonzero([1, *is_inked[one.column : other.column], 1])).max() for one, other in pairs]
    wide = max(STRIP_HEIGHT / 4, 2.5 * median(gaps))
    long = 1.5 * median(other.column - one.column for one, other in pairs)
    spaces = [
        _Letter(other.column - 1, [(" ", 1)])
        for (one, other), gap in zip(pairs, gaps, strict=True)
        if gap >= wide and other.column - one.column >= long
    ]
    return sorted(letters + spaces, key=lambda letter: letter.column)


def _extents(letters: list[_Letter]) -> Iterator[tuple[int, int]]:
    """The columns that each letter's ink may fill. The model marks only one."""
    pitch = median([after.column - before.column for before, after in pairwise(letters)] or [STRIP_HEIGHT])
    for letter in letters:
        is_square = unicodedata.east_asian_width(letter.text[0]) in "WF"
        reach = STRIP_HEIGHT // 2 if is_square else round(min(0.6 * pitch, STRIP_HEIGHT / 2))
        yield letter.column - reach, letter.column + reach


def _letters(strip: Grey) -> list[_Letter]:
    guesses = models.run(models.RECOGNISER, strip)
    best = guesses.argmax(axis=1)
    # A letter may be guessed several times in a row. Guess 0 stands for nothing, and parts double letters.
    edges = np.flatnonzero(np.diff(best, prepend=0, append=0))
    runs = [(start, stop) for start, stop in pairwise(edges) if best[start]]
    return [
        _Letter(int(start) * _STEP, _choices(guesses[start + guesses[start:stop, best[start]].argmax()], best[start]))
        for start, stop in runs
    ]


def _choices(guess: NDArray[np.float32], best: int) -> spelling.Choices:
    # Whether there is a letter at all is another matter than which it is.
    total = float(1 - guess[0])
    is_plain = guess[best] > (1 - _POSSIBLE_LETTER) * total
    possible = [best] if is_plain else np.flatnonzero(guess[1:] > _POSSIBLE_LETTER * total) + 1
    likeliest = sorted({best, *possible}, key=lambda at: -guess[at])[:4]
    return [(_alphabet()[at], float(guess[at]) / total) for at in likeliest]


def _is_in_doubt(letter: _Letter) -> bool:
    return _likelihood_in_any_case(letter) < _SURE_LETTER


def _likelihood_in_any_case(letter: _Letter) -> float:
    """An index ignores case, and full stops and dashes matter little."""
    if not letter.text.isalnum():
        return 1
    return sum(likelihood for text, likelihood in letter.choices if text.lower() == letter.text.lower())


def _word_likelihoods(letters: list[_Letter]) -> list[float]:
    # Each Chinese or Japanese letter stands alone, as in an index.
    words = _WORD.finditer("".join(letter.text for letter in letters))
    right: list[float] = [prod(map(_likelihood_in_any_case, letters[word.start() : word.end()])) for word in words]
    return right or [1.0]


def _mean_likelihood(letters: list[_Letter]) -> float:
    return fmean(letter.likelihood for letter in letters)


def _from_afar(strip: Grey) -> Grey:
    small = cv2.resize(strip, None, fx=_SECOND_LOOK_ZOOM, fy=_SECOND_LOOK_ZOOM, interpolation=cv2.INTER_AREA)
    margin = (STRIP_HEIGHT - small.shape[0]) // 2
    padded = np.pad(small, ((margin, margin), (0, _STEP)), constant_values=np.median(small[[0, -1]]))
    return cv2.GaussianBlur(padded, (0, 0), 1.3)


@cache
def _alphabet() -> list[str]:
    listed = models.session(models.RECOGNISER).get_modelmeta().custom_metadata_map["character"]
    return ["", *listed.removesuffix("\n").split("\n"), " "]
