"""The other forms of a word that an index holds, by Snowball stems.

A script names the language, except for Latin. There English always applies, and another language
applies where some document has two of its commonest words, and then to a form that stands beside one
of them. So "manager" does not become a form of "manage" because German would strip its ending.
"""

import threading
from bisect import bisect_right
from collections.abc import Iterator

import Stemmer  # type: ignore[import-not-found]

from searchmcp.query.plan import Vocabulary
from searchmcp.text.fold import fold
from searchmcp.text.languages import COMMON_WORDS

_SCRIPTS = (
    ("\u0370", ("greek",)),
    ("\u0400", ("russian",)),
    ("\u0530", ("armenian",)),
    ("\u0590", ()),
    ("\u0600", ("arabic", "persian")),
    ("\u0700", ()),
    ("\u0900", ("hindi",)),
    ("\u0980", ()),
    ("\u0b80", ("tamil",)),
    ("\u0c00", ()),
)
# The Arabic stemmer knows only its own spelling of the letters that folding makes Persian.
_AS_ARABIC = str.maketrans("کی", "كي")
_local = threading.local()


def other_forms(token: str, vocabulary: Vocabulary) -> list[str]:
    return vocabulary.derived(_other_forms, token)


def _other_forms(vocabulary: Vocabulary, token: str) -> list[str]:
    if any(map(str.isdigit, token)):
        return []
    script = bisect_right(_SCRIPTS, token[0], key=lambda row: row[0])
    languages = _SCRIPTS[script - 1][1] if script else ("english",)
    forms = {form for language in languages for form in _same_stem(token, language, vocabulary)}
    if not script:
        forms.update(_foreign_forms(token, vocabulary, forms))
    return sorted(forms - {token})


def _foreign_forms(token: str, vocabulary: Vocabulary, known: set[str]) -> Iterator[str]:
    for language in vocabulary.derived(_latin_languages):
        for form in _same_stem(token, language, vocabulary):
            if form != token and form not in known and vocabulary.occur_together([[form], COMMON_WORDS[language]]):
                yield form


def _latin_languages(vocabulary: Vocabulary) -> list[str]:
    """One word alone is most often a name, such as Las Vegas."""
    return [
        language
        for language, common in COMMON_WORDS.items()
        if vocabulary.occur_together([common])
        and any(vocabulary.occur_together([[word], common[:number]]) for number, word in enumerate(common) if number)
    ]


def _same_stem(token: str, language: str, vocabulary: Vocabulary) -> list[str]:
    [stem] = _stems([token], language)
    if language in ("arabic", "persian"):
        # These lose prefixes too, so a form need not start as its stem does.
        core = fold(stem)
        candidates = [word for word in vocabulary.starting_with("") if core in word]
    else:
        # The last letter of a stem may have been changed, as in "penalti".
        start = fold(stem)
        while not token.startswith(start):
            start = start[:-1]
        candidates = list(vocabulary.starting_with(start[:-1] if len(start) > 3 and start[-1] in "eiy" else start))
    return [word for word, other in zip(candidates, _stems(candidates, language), strict=True) if other == stem]


def _stems(words: list[str], language: str) -> list[str]:
    # A stemmer keeps state, so each thread has its own.
    stemmers = vars(_local)
    if language not in stemmers:
        stemmers[language] = Stemmer.Stemmer(language, maxCacheSize=0)
    if language == "arabic":
        words = [word.translate(_AS_ARABIC) for word in words]
    stems: list[str] = stemmers[language].stemWords(words)
    return stems
