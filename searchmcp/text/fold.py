"""The one folding that serves indexing, queries and locating matches.

Each character folds on its own, so the work is one `str.translate` and an offset in the folded text
leads back to the original. In folded text every character beyond ASCII belongs to a token, which
lets the rest of the code split it by ASCII rules.
"""

import re
import unicodedata

# Raise this when any text folds differently: stored text is then folded again.
VERSION = 1

# Scripts without spaces get a token for each character and its marks. A character is wrapped in
# EDGE; a mark starts with ATTACH, which cancels the edge before it.
ATTACH, EDGE = "\x01", "\x02"
# What `fold_for_analysis` makes of a no-break space: an ASCII character that counts as white space.
NO_BREAK = "\x1f"
CURRENCY_SIGNS = frozenset("$¢£¥֏฿៛₡₦₩₪₫€₭₮₱₴₸₹₺₼₽₾₿")

_UNSPACED = re.compile(
    "[\u0e00-\u0eff\u1000-\u109f\u1100-\u11ff\u1780-\u17ff\u1950-\u19df\u1a20-\u1aaf\u2e80-\u9fff"
    "\ua960-\ua97f\ua9e0-\ua9ff\uaa60-\uaadf\uac00-\ud7ff\uf900-\ufaff\U00020000-\U0003ffff]"
)
_HANGUL_TAIL = re.compile("[\u1160-\u11ff\ud7b0-\ud7ff]")
# Accents, Hebrew points, Arabic vowel marks and tatweel, variation selectors.
_IGNORED_MARK = re.compile(
    "[\u0300-\u036f\u0483-\u0489\u0591-\u05c7\u0610-\u06ff\u08ca-\u08ff\u180b-\u180f\u1ab0-\u1aff"
    "\u1dc0-\u1dff\u20d0-\u20ff\ufb1e\ufe00-\ufe2f\U000e0100-\U000e01ef]"
)
_ACCENTED = re.compile("[\u00c0-\u03ff\u0450\u0451\u045d\u0622-\u0626\u06c0-\u06d3\u1e00-\u1fff]")
# Persian ends a word part with the non-joiner. Elsewhere it only guides the shaping of glyphs.
_SHAPING_NON_JOINER = re.compile("(?<![\u0600-\u06ff\ufb50-\ufeff])\u200c")
_THAI_TONE_AFTER_RING = re.compile("(\u0e4d)([\u0e48-\u0e4b])")
_ASCII_BYTES = bytes(range(128))
# Characters whose folding depends on a neighbour.
_CONTEXTUAL = frozenset("\u200c\u0306")
# Replacing up to this many characters one by one is quicker than translating all.
_FEW_CHARACTERS = 24

_VARIANTS = {
    **dict(zip("øłđðħıŧ", "olddhit", strict=True)),
    "æ": "ae",
    "œ": "oe",
    **dict(zip("كڪيىېۍةۃەھہٱ", "ککییییههههها", strict=True)),
    # Older Thai PDFs hold shifted forms of letters and marks at private code points.
    **{chr(0xF700 + n): letter for n, letter in enumerate("ฐิีึื่้๊๋์่้๊๋์ญัํ็่้๊๋์ฺุู")},
    **dict(zip("\u200b\u200c\u066b\u066c\u066a\u2212‘’ʼʻ“”", "  .,%-''''\"\"", strict=True)),
    "\u0640": "",
}


class _Foldings(dict[int, str]):
    def __missing__(self, code: int) -> str:
        folded = self[code] = _fold_character(chr(code))
        return folded


FOLDINGS = _Foldings({code: chr(code).lower() for code in range(128)})
FOLDINGS.update({ord(ATTACH): " ", ord(EDGE): " "})


class _AnalysisFoldings(dict[int, str]):
    def __missing__(self, code: int) -> str:
        character, folded = chr(code), FOLDINGS[code]
        if character.isupper():
            folded = folded.upper()
        elif (sign := unicodedata.normalize("NFKC", character)) in CURRENCY_SIGNS:
            folded = sign
        self[code] = folded
        return folded


_ANALYSIS_FOLDINGS = _AnalysisFoldings(dict.fromkeys(map(ord, "\u00a0\u2007\u2009\u202f"), NO_BREAK))
# Persian and Arabic typists group digits with their own comma.
_ANALYSIS_FOLDINGS[ord("،")] = ","


def _fold_character(character: str) -> str:
    category = unicodedata.category(character)
    if character in _VARIANTS:
        return _VARIANTS[character].translate(FOLDINGS)
    if category == "Cf" or (category[0] == "M" and _IGNORED_MARK.match(character)):
        return ""
    plain = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", character).casefold())
    if plain != character:
        # A trade mark sign or a footnote number is no part of the word before it; the 2 of CO₂ is.
        apart = category in ("So", "Sc", "No") and not "₀" <= character <= "₉"
        return (f" {plain} " if apart else plain).translate(FOLDINGS)
    if category == "Nd":
        return str(unicodedata.digit(character))
    if category[0] not in "LNM":
        return "-" if category == "Pd" else " " if category[0] in "ZC" else "|"
    return _fold_letter(character, category)


def _fold_letter(letter: str, category: str) -> str:
    if _UNSPACED.match(letter):
        attaches = category[0] == "M" or _HANGUL_TAIL.match(letter)
        return (ATTACH if attaches else EDGE) + letter + EDGE
    base = unicodedata.normalize("NFD", letter)[0]
    return FOLDINGS[ord(base)] if base != letter and _ACCENTED.match(letter) else letter


def beyond_ascii(text: str) -> set[str]:
    """The distinct characters of `text` that are not ASCII."""
    if text.isascii():
        return set()
    rest = text.encode(errors="surrogatepass").translate(None, _ASCII_BYTES)
    return set(rest.decode(errors="surrogatepass"))


def in_context(text: str) -> str:
    """Settle the few characters whose folding depends on a neighbour, keeping every offset."""
    if "\u200c" in text:
        text = _SHAPING_NON_JOINER.sub("\u200d", text)
    if "\u0306" in text:
        # macOS spells the Cyrillic short i, a letter of its own, with a combining breve.
        text = text.replace("и\u0306", "й\u200d").replace("И\u0306", "Й\u200d")
    return text


def fold(text: str) -> str:
    """`text` as the index sees it: no case, accents or variant forms, and a space between tokens."""
    if text.isascii():
        return text.lower()
    return _join_clusters(in_context(text).translate(FOLDINGS))


def fold_keeping_case(text: str) -> str:
    """As `fold`, with capitals left capital."""
    if text.isascii():
        return text
    pieces = (FOLDINGS[ord(c)].upper() if c.isupper() else FOLDINGS[ord(c)] for c in in_context(text))
    return _join_clusters("".join(pieces))


def fold_for_analysis(text: str) -> str:
    """Text with the same tokens as `fold` gives, which keeps capitals, currency signs and no-break spaces."""
    changed = {c: folded for c in beyond_ascii(text) if (folded := _ANALYSIS_FOLDINGS[ord(c)]) != c}
    if (
        len(changed) > _FEW_CHARACTERS
        or not all(map(str.isascii, changed.values()))
        or not _CONTEXTUAL.isdisjoint(changed)
    ):
        return _join_clusters(in_context(text).translate(_ANALYSIS_FOLDINGS))
    for character, folded in changed.items():
        text = text.replace(character, folded)
    return text


def _join_clusters(folded: str) -> str:
    if EDGE in folded:
        folded = folded.replace(EDGE + ATTACH, "").replace(EDGE + EDGE, " ")
        folded = folded.replace(EDGE, " ").replace(ATTACH, " ")
        if "\u0e4d" in folded:
            folded = _THAI_TONE_AFTER_RING.sub(r"\2\1", folded)
    return unicodedata.normalize("NFC", folded)


def is_unspaced(token: str) -> bool:
    """Whether `token` starts with a letter of a script that is written without spaces."""
    return _UNSPACED.match(token) is not None
