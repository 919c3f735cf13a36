"""Which tokens have capitals, in two bits each, so that `caseSensitive` need not read the text."""

import re
from collections.abc import Iterator

from searchmcp.text.fold import CURRENCY_SIGNS, beyond_ascii

# A token's style. With its folded form, any but MIXED tells how it is spelt.
SMALL, INITIAL, CAPITALS, MIXED = range(4)

_SHAPES = bytes(
    ord("A" if c.isupper() else "a" if c.islower() else "0" if c.isdigit() else " ") for c in map(chr, range(256))
)
_SHAPES_BEYOND_ASCII = _SHAPES[: ord("?")] + b"a" + _SHAPES[ord("?") + 1 :]
_TOKEN = re.compile(rb"[^ ]+")
_MAX_KNOWN_SHAPES = 50_000


def shape_of(text: str) -> bytes:
    """A byte for each character that `fold_for_analysis` gave: A, a, 0, or a space between tokens."""
    if text.isascii():
        return text.encode().translate(_SHAPES)
    text = text.replace("?", " ")
    for character in beyond_ascii(text):
        if character in CURRENCY_SIGNS or character.isupper():
            text = text.replace(character, "A" if character.isupper() else " ")
    return text.encode("ascii", "replace").translate(_SHAPES_BEYOND_ASCII)


class _Styles(dict[bytes, int]):
    """Styles by a token's shape, each as an ASCII digit."""

    def __missing__(self, shape: bytes) -> int:
        if len(self) > _MAX_KNOWN_SHAPES:
            self.clear()
        if b"A" in shape[1:]:
            style = MIXED if b"a" in shape else CAPITALS
        else:
            style = INITIAL if shape.startswith(b"A") else SMALL
        digit = self[shape] = ord("0") + style
        return digit


_STYLES = _Styles()


def styles_of(shape: bytes) -> bytes:
    """Each token's style, as an ASCII digit."""
    return bytes(map(_STYLES.__getitem__, shape.split()))


def spellings_of(text: str, shape: bytes, styles: bytes, least: int) -> Iterator[tuple[int, str]]:
    """The number and spelling of each token whose style is `least` or higher."""
    start = passed = 0
    for found in re.finditer(b"[%d-3]" % least, styles):
        rest = shape[start:].split(None, found.start() - passed)[-1]
        token = _TOKEN.search(shape, len(shape) - len(rest))
        assert token
        yield found.start(), text[token.start() : token.end()]
        start, passed = token.end(), found.end()


def pack(styles: bytes) -> bytes:
    number = int(styles[::-1] or b"0", 4)
    return number.to_bytes((number.bit_length() + 7) // 8, "little")


def style_at(packed: bytes, token: int) -> int:
    return packed[token >> 2] >> (token & 3) * 2 & 3 if token >> 2 < len(packed) else SMALL


def spelt(token: str, style: int) -> str:
    """A folded token in a style other than MIXED."""
    return (token, token[:1].upper() + token[1:], token.upper())[style]
