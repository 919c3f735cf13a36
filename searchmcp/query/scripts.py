"""Spellings that Arabic-script and Hebrew words take in running text.

Arabic and Hebrew attach "and", "in", "the" and "his" to the word. Persian shares the Arabic letters
but not that habit, so those forms count only where the text around them is not Persian: there,
کشور (country) is no form of شور (salty). Persian has its own trouble, word parts that are written
joined, spaced or with a non-joiner.
"""

import re
from collections.abc import Iterator, Sequence

from searchmcp.query.plan import Check, Run, Vocabulary
from searchmcp.text.fold import fold
from searchmcp.text.languages import ARABIC_LETTER, is_persian
from searchmcp.text.tokens import Passage, Span

_LETTER = ARABIC_LETTER.pattern
_PERSIAN_AFFIX = re.compile(
    rf"(?:(?<=\bم[یي])|(?<=\bنم[یي])) (?={_LETTER})|(?<={_LETTER}) (?=(?:ها|ها[یي]{{1,2}}|تر|تر[یي]ن)\b)"
)


def _combinations(firsts: str, seconds: str) -> tuple[str, ...]:
    return tuple(fold(a + b) for a in ("", *firsts.split()) for b in ("", *seconds.split()))


_ARABIC_BEFORE = _combinations("و ف", "ب ل ك س ال بال كال لل")
_ARABIC_AFTER = _combinations("", "ه ها هم هما هن ك كم نا ي ني")
_ARABIC_LONE_BEFORE = frozenset(fold("و ف ب ل ك س").split())
_HEBREW_BEFORE = _combinations("ו ש וש כש", "ה ב ל מ כ מה")


def is_arabic(token: str) -> bool:
    return bool(ARABIC_LETTER.match(token))


def is_hebrew(token: str) -> bool:
    return "\u05d0" <= token[:1] <= "\u05ea"


def join_persian_affixes(query: str) -> str:
    """Make one word of نامه ها, which would else be two words joined by AND."""
    return query if query.isascii() else _PERSIAN_AFFIX.sub("\u200c", query)


def _not_persian(passage: Passage, first: int, last: int) -> Span | None:
    return None if is_persian(passage.text) else (first, last)


NOT_PERSIAN = Check(_not_persian)


def with_particles(tokens: Sequence[str], vocabulary: Vocabulary, *, before: bool, after: bool) -> list[str]:
    """The index's words that are one of `tokens` with particles attached."""
    found: set[str] = set()
    for token in tokens:
        prefixes = _ARABIC_BEFORE if is_arabic(token) else _HEBREW_BEFORE if is_hebrew(token) else ()
        suffixes = _ARABIC_AFTER if after and is_arabic(token) else ("",)
        for prefix in prefixes if before else prefixes[:1]:
            # ل and ال contract to لل.
            stem = prefix + (token[1:] if prefix.endswith("ل") and token.startswith("ال") else token)
            found.update(word for word in vocabulary.starting_with(stem) if word[len(stem) :] in suffixes)
    return sorted(found.difference(tokens))


def particle_runs(token: str, vocabulary: Vocabulary) -> Iterator[Run]:
    """Where the word searched for is itself a particle, the words that it is attached to."""
    if token in _ARABIC_LONE_BEFORE:
        for opening in {token, "و" + token} - {"وو"}:
            yield Run(((opening,),), (NOT_PERSIAN,), prefix=True)
    if token in _ARABIC_AFTER:
        words = tuple(word for word in vocabulary.starting_with("") if word.endswith(token) and word != token)
        yield Run((words,), (NOT_PERSIAN,))


def respellings(token: str, following: str | None, vocabulary: Vocabulary) -> Iterator[tuple[list[str], int]]:
    """Other ways in which the index spaces a Persian word: the tokens, and how many typed ones they replace."""
    if not is_arabic(token):
        return
    if following and is_arabic(following) and vocabulary.has_phrase([token + following]):
        yield [token + following], 2
    for cut in range(2, len(token) - 1):
        if vocabulary.has_phrase([token[:cut], token[cut:]]):
            yield [token[:cut], token[cut:]], 1
