"""Undoes what line breaking did to a PDF's text: words broken by hyphens, and sentences cut by gaps."""

import re
from functools import cached_property

_HYPHENS = "-\u2010\xad"
# Unicode's word joiner. It ends a line whose last number may go on in the next.
TIE = "\u2060"
_TIED = re.compile(rf"{TIE}(?<=\d.)(?:\n+(?=\d))?")
# Each pattern starts with a fixed character, which lets the search skip ahead in C. "-2-" is a page number.
_LINE_END_HYPHENS = {
    hyphen: re.compile(rf"{hyphen}(?<=\w.)(?<!\n-\d-)(?<!\n-\d\d-) ?\n\s*(?=\w)") for hyphen in _HYPHENS
}
# A soft hyphen inside a line is a hidden break, or a plain hyphen that the font calls soft.
_LINE_END_HYPHENS["\xad"] = re.compile(r"\xad(?<=\w.)\s*(?=\w)")
_BREAK, _AFTER_BREAK = re.compile(rf"[{_HYPHENS}] ?\n|\xad"), re.compile(rf"(?:[{_HYPHENS}] ?\n|\xad)\s*\Z")
_LETTERS = re.compile(r"[^\W\d_]*")
_LONGEST_WORD = 40
_PREFIXES = frozenset(("non", "self", "cross", "anti", "quasi", "well", "half", "third"))
_SUFFIXES = frozenset(("term", "based", "related", "owned", "party", "year", "month", "free", "known"))
_CONJUNCTIONS = frozenset(("and", "und", "oder"))
# A gap after a long line that stops in mid-sentence is only wide line spacing.
_FALSE_GAP = re.compile(r"\n\n(?:(?<=[^\n]{60}[\w,]\n\n)|(?<=[^\n]{60}[\w,] \n\n))")


def without_false_gaps(body: str) -> str:
    return _FALSE_GAP.sub("\n", body)


def gather_broken_words(bodies: list[str]) -> None:
    """Moves the end of a word that a page break cut up to its start."""
    for index, body in enumerate(bodies[:-1]):
        start = bodies[index + 1][:1]
        is_hyphenated = len(body) > 1 and body[-1] in _HYPHENS and body[-2].isalpha() and start.islower()
        if is_hyphenated or (body.endswith(TIE) and start.isdecimal()):
            end, *rest = bodies[index + 1].split(None, 1)
            bodies[index], bodies[index + 1] = f"{body}\n{end}", "".join(rest)


class Hyphens:
    """Tells `termi-` / `nation` from `non-` / `compete` by how the same pages write them elsewhere."""

    def __init__(self, bodies: list[str]) -> None:
        self._bodies = bodies
        self._others: list[str] = []

    def mended(self, body: str) -> str:
        """The text with each broken word whole."""
        for hyphen, pattern in _LINE_END_HYPHENS.items():
            if hyphen in body:
                body = pattern.sub(self._joint, body)
        return _TIED.sub("", body) if TIE in body else body

    def take_other_readings(self) -> list[str]:
        """The less likely reading of each word that was mended since the last call, and stayed in doubt."""
        others, self._others = self._others, []
        return list(dict.fromkeys(others))

    def _joint(self, match: re.Match[str]) -> str:
        text, start = match.string, match.start()
        first = _leading_letters(text[max(0, start - _LONGEST_WORD) : start][::-1])[::-1]
        second = _leading_letters(text[match.end() : match.end() + _LONGEST_WORD])
        if not first or not second:
            return "-"
        whole, compound = first + second, f"{first}-{second}"
        seen_whole, seen_compound = self._is_word(whole), compound.lower() in self._text
        if seen_whole != seen_compound:
            return "" if seen_whole else "-"
        keep = seen_compound or self._looks_compound(first, second)
        self._others.append(whole if keep else compound)
        return "-" if keep else ""

    def _looks_compound(self, first: str, second: str) -> bool:
        if first.lower() in _PREFIXES or len(first) == 1 or (second[0].isupper() and not first.isupper()):
            return True
        # "pre-" / "and post-war", or "long-" / "term"
        if second in _CONJUNCTIONS or second in _SUFFIXES:
            return True
        if len(second) > 2 and self._is_word(second) and self._is_word(first):
            return True
        return not self._hyphenates

    @cached_property
    def _text(self) -> str:
        return "\n".join(self._bodies).lower()

    @cached_property
    def _hyphenates(self) -> bool:
        """Word processors break lines only at a compound's own hyphen, which is seldom."""
        breaks = sum(len(_LINE_END_HYPHENS[one].findall(self._text)) for one in _HYPHENS if one in self._text)
        return "\xad" in self._text or breaks * 40 > self._text.count("\n")

    def _is_word(self, word: str) -> bool:
        """Whether it stands alone somewhere, and not only as a half of a broken word."""
        text, word = self._text, word.lower()
        at = text.find(word)
        while at >= 0:
            end = at + len(word)
            is_whole = not (text[at - 1 : at].isalpha() or text[end : end + 1].isalpha())
            if is_whole and not _BREAK.match(text, end) and not _AFTER_BREAK.search(text, max(0, at - 6), at):
                return True
            at = text.find(word, end)
        return False


def _leading_letters(text: str) -> str:
    match = _LETTERS.match(text)
    return match[0] if match else ""
