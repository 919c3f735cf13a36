"""Picks the Tesseract language for lines that the built-in recogniser cannot read, by trying it on samples."""

from typing import NamedTuple

from searchmcp.extract.ocr import foreign, scripts
from searchmcp.extract.ocr.attempts import mean_share
from searchmcp.extract.ocr.lines import Grey, Line

_MOST_TRIED = 4
# The share of the samples that a language must read: if it was expected, and if it is tried on the off chance.
_EXPECTED, _UNEXPECTED = 0.5, 0.75
_BONUS_FOR_SIGNS, _BONUS_FOR_LIKELIEST = 0.2, 0.1


class Choice(NamedTuple):
    score: float = 0
    language: str = ""


def listed(picture: Grey, samples: list[Line], languages: list[str]) -> Choice:
    """The user's languages together, if they read the samples."""
    return _best(picture, samples, ["+".join(languages)] if languages else [], _EXPECTED)


def fitting(picture: Grey, samples: list[Line], languages: list[str], script: str) -> Choice:
    """The best of the languages. `script` is only a guess, so other scripts are tried if its languages fail."""
    at_hand = {name: scripts.among(name, frozenset(languages)) for name in scripts.LANGUAGES}
    best = _best(picture, samples, at_hand.pop(script, []), _EXPECTED)
    if best.language:
        return best
    return _best(picture, samples, [each[0] for each in at_hand.values() if each], _UNEXPECTED)


def _best(picture: Grey, samples: list[Line], languages: list[str], least: float) -> Choice:
    choices = [Choice()]
    for language in languages[:_MOST_TRIED]:
        attempts = foreign.glance(picture, samples, language)
        if (share := mean_share(attempts)) >= least:
            bonus = _BONUS_FOR_LIKELIEST if language == languages[0] else 0
            if scripts.shows_signs_of(language, " ".join(attempt.text for attempt in attempts)):
                bonus += _BONUS_FOR_SIGNS
            choices.append(Choice(share + bonus, language))
    return max(choices, key=lambda choice: choice.score)
