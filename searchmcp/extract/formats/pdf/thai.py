"""Mends what PDF does to Thai marks."""

import re

_THAI = re.compile("[\u0e01-\u0e5b]")
# Thai fonts keep shifted forms of the marks at these private code points, from U+F700.
_VARIANTS = dict(
    enumerate(
        "\u0e10\u0e34\u0e35\u0e36\u0e37\u0e48\u0e49\u0e4a\u0e4b\u0e4c\u0e48\u0e49\u0e4a\u0e4b\u0e4c\u0e0d"
        "\u0e31\u0e4d\u0e47\u0e48\u0e49\u0e4a\u0e4b\u0e4c\u0e38\u0e39\u0e3a",
        0xF700,
    )
)
_SPACE_BEFORE_MARK = re.compile("(?<=[\u0e01-\u0e4e]) (?=[\u0e31\u0e34-\u0e3a\u0e47-\u0e4e])")
# Sara am is drawn as a ring and a sara aa. The ring comes out as itself, a space or a whole sara am.
_SPLIT_SARA_AM = re.compile("(?<=[\u0e01-\u0e2e\u0e48-\u0e4b])[ \u0e4d\u0e33]([\u0e48-\u0e4b]?)\u0e32")


def mended(text: str) -> str:
    if not _THAI.search(text):
        return text
    text = _SPACE_BEFORE_MARK.sub("", text.translate(_VARIANTS))
    return _SPLIT_SARA_AM.sub("\\1\u0e33", text)
