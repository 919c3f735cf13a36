"""Telling a text's language from its script and its commonest words."""

import re
from collections import Counter

from searchmcp.text.fold import beyond_ascii, fold

# Words that are frequent in one language and no word of English.
COMMON_WORDS = {
    language: fold(words).split()
    for language, words in {
        "german": "und der das dem nicht ist wird werden sind eine",
        "french": "les une dans pour avec sont être qui cette",
        "spanish": "que una por según está las",
        "italian": "che della delle degli nel sono gli",
        "portuguese": "não são uma pelo pela",
        "dutch": "het een niet voor zijn wordt",
        "swedish": "och inte eller",
        "danish": "og ikke af",
        "finnish": "että ovat sekä",
        "polish": "się nie jest oraz",
        "czech": "nebo jsou který",
        "turkish": "için olarak veya",
        "hungarian": "hogy vagy egy",
        "romanian": "pentru sunt sau",
        "indonesian": "yang untuk dengan",
    }.items()
}
# With a whole text to judge by, words that are also names or rare English words add to the evidence.
_MORE_WORDS = {
    "english": "the and this that with shall from are was will your",
    "german": "für vom zum bis mit von auf bitte rechnung betrag datum",
    "french": "le du au est et aux facture montant",
    "spanish": "el del los factura fecha importe",
    "italian": "il di dal fattura importo",
    "portuguese": "em ao fatura",
    "dutch": "van factuur bedrag",
}
_LANGUAGE_OF_WORD = {word: language for language, words in COMMON_WORDS.items() for word in words} | {
    word: language for language, words in _MORE_WORDS.items() for word in fold(words).split()
}
_SCRIPTS = {
    "greek": "\u0370-\u03ff",
    "russian": "\u0400-\u04ff",
    "armenian": "\u0530-\u058f",
    "hebrew": "\u05d0-\u05ea",
    "arabic": "\u0620-\u06d5",
    "hindi": "\u0900-\u097f",
    "tamil": "\u0b80-\u0bff",
    "thai": "\u0e01-\u0e4e",
    "chinese": "\u3040-\u9fff",
    "korean": "\uac00-\ud7a3",
}
ARABIC_LETTER = re.compile(f"[{_SCRIPTS['arabic']}]")
_FIRST_LOOK, _SAMPLE_CHARACTERS = 800, 6000


def language_of(text: str) -> str | None:
    """The language that `text` opens in, or None if it does not show. A script is named for its main language."""
    return _language_of(text[:_FIRST_LOOK], least_votes=5) or _language_of(text[:_SAMPLE_CHARACTERS], least_votes=1)


def _language_of(sample: str, least_votes: int) -> str | None:
    if any(map(str.isalpha, beyond_ascii(sample))):
        letters = {script: len(re.findall(f"[{members}]", sample)) for script, members in _SCRIPTS.items()}
        script = max(letters, key=letters.__getitem__)
        if letters[script] * 2 > len(re.findall("[A-Za-z]", sample)):
            return "persian" if script == "arabic" and is_persian(sample) else script
        sample = fold(sample)
    votes = Counter(filter(None, map(_LANGUAGE_OF_WORD.get, sample.lower().split()))).most_common(2)
    if not votes or votes[0][1] < least_votes or (len(votes) == 2 and votes[0][1] < 2 * votes[1][1]):
        return None
    return votes[0][0]


def is_persian(text: str) -> bool:
    """Whether unfolded text in Arabic letters has more marks of Persian than of Arabic."""
    persian = sum(map(text.count, "پچژگکی\u200c"))
    arabic = sum(map(text.count, ("ة", "أ", "إ", "ً", " ال")))
    return persian > arabic
