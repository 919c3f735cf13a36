"""Which tokens have capitals, in four bits each, so that `caseSensitive` need not read the text."""

import re
from collections.abc import Iterator
from itertools import accumulate

from searchmcp.text.fold import CURRENCY_SIGNS, beyond_ascii

# A token's style. With its folded form, any but MIXED tells how it is spelt.
SMALL, INITIAL, CAPITALS, MIXED = range(4)

_SHAPES = bytes(
    ord("A" if c.isupper() else "a" if c.islower() else "0" if c.isdigit() else " ") for c in map(chr, range(256))
)
_SHAPES_BEYOND_ASCII = _SHAPES[: ord("?")] + b"a" + _SHAPES[ord("?") + 1 :]
_TOKEN = re.compile(rb"[^ ]+")
_KINDS = " aA0"


def shape_of(text: str) -> bytes:
    """A byte for each character that `fold_for_analysis` gave: A, a, 0, or a space between tokens."""
    if text.isascii():
        return text.encode().translate(_SHAPES)
    text = text.replace("?", " ")
    for character in beyond_ascii(text):
        if character in CURRENCY_SIGNS or character.isupper():
            text = text.replace(character, "A" if character.isupper() else " ")
    return text.encode("ascii", "replace").translate(_SHAPES_BEYOND_ASCII)


def _style_by_neighbours(code: int) -> int:
    """What three characters in a row show: the style of a token that starts with the second, or `?` for a doubt."""
    before, own, after = (_KINDS[code >> shift & 3] for shift in (4, 2, 0))
    if before == " " and own != " ":
        return ord(str(SMALL if own != "A" else CAPITALS if after == "A" else INITIAL))
    # Capitals inside a token agree with its first two characters only in a run from its start.
    return ord("?") if (own == "A" and before != "A") or before + own + after in ("AAa", "AA0") else 0


_AS_KINDS = bytes(max(0, _KINDS.find(chr(byte))) for byte in range(256))
_BY_NEIGHBOURS = bytes(map(_style_by_neighbours, range(256)))
_TELL_NOTHING = bytes(code for code in range(256) if not _BY_NEIGHBOURS[code])


def styles_of(shape: bytes) -> bytes:
    """Each token's style, as an ASCII digit.

    A loop over the tokens would take longer than the rest of the analysis. So the shape is made one long number,
    and two shifts put each character's neighbours in its byte. One translation then settles nearly all tokens.
    """
    kinds = int.from_bytes(shape.translate(_AS_KINDS), "little")
    neighbours = (kinds << 12 | kinds << 2 | kinds >> 8).to_bytes(len(shape) + 1, "little")
    styles = neighbours.translate(_BY_NEIGHBOURS, _TELL_NOTHING)
    return _settled(styles, shape) if b"?" in styles else styles


def _settled(styles: bytes, shape: bytes) -> bytes:
    """Each `?` follows the style of a token that must be looked at whole."""
    *doubted, last = re.split(rb"\?+", styles)
    ends = list(accumulate(map(len, doubted)))
    tokens, settled = shape.split(None, ends[-1]), bytearray(b"".join(doubted) + last)
    for end in ends:
        settled[end - 1] = ord(str(MIXED if b"a" in tokens[end - 1] else CAPITALS))
    return bytes(settled)


def spellings_of(text: str, shape: bytes, styles: bytes, least: int) -> Iterator[tuple[int, str]]:
    """The number and spelling of each token whose style is `least` or higher."""
    if least == MIXED and b"3" not in styles:
        return
    start = passed = 0
    for found in re.finditer(b"[%d-3]" % least, styles):
        rest = shape[start:].split(None, found.start() - passed)[-1]
        token = _TOKEN.search(shape, len(shape) - len(rest))
        assert token
        yield found.start(), text[token.start() : token.end()]
        start, passed = token.end(), found.end()


def pack(styles: bytes) -> bytes:
    """Two styles to a byte. Those at the end that are SMALL are left off."""
    digits = styles.rstrip(b"0").decode()
    return bytes.fromhex(digits + "0" if len(digits) % 2 else digits)


def unpack(packed: bytes, tokens: int) -> str:
    """The styles of at least so many tokens, each as a digit."""
    return packed.hex().ljust(tokens, "0")


def spelt(token: str, style: int) -> str:
    """A folded token in a style other than MIXED."""
    return (token, token[:1].upper() + token[1:], token.upper())[style]
