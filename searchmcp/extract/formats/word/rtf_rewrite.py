"""Rewrites RTF so that anydoc passes on all that the page shows.

anydoc reads footnotes but not headers, footers, comments or properties, and counts lists for itself. So
those groups become footnotes, each tagged with what it was, and printed numbers become ordinary text.
It tells bold and italic, which are of no use here, but not raised, lowered or deleted text. So bold is
made to stand for raised, italic for lowered, and both for deleted.
"""

import re
from functools import partial

from searchmcp.extract.formats.office.ole import codec

# Private-use characters that enclose a tag or a printed number.
OPEN, CLOSE = "\uf8f0", "\uf8f1"
PADDING = b"\0\r\n\t "
PROPERTIES = {
    **{name: name for name in ("title", "subject", "author", "manager", "company", "category", "keywords")},
    "operator": "lastModifiedBy", "doccomm": "comments", "staticval": "property",
}  # fmt: skip

_ASIDE = re.compile(rb"\{(?:\\\*)?\s*\\(header|footer|annotation)[lrf]?(?![a-z])")
_OLD_DRAWING = re.compile(rb"\{\\\*\\do(?![a-z])")
_OLD_TEXT_BOX = re.compile(rb"\{\\(dptxbxtext)")
_VALUE = rb"(?![a-z]) ?((?:\\.|[^{}\\])*+)\}"
_PROPERTY = re.compile(rb"\{(?:\\\*)?\\(%b)%b" % ("|".join(PROPERTIES).encode(), _VALUE), re.DOTALL)
_WORD_ART = re.compile(rb"\\sn (gtextUNICODE)\}\s*\{\\sv" + _VALUE, re.DOTALL)
_PRINTED_NUMBER = re.compile(rb"\{\\(?:listtext|pntext)(?![a-z])((?:[^{}]|\{[^{}]*\})*+)\}")
_PARAGRAPH_RESET = re.compile(rb"\\pard(?![a-z])")
_FORMATTING = re.compile(rb"\\(?<!\\\\)(b|i|super|sub|nosupersub|up|dn|deleted)(\d*)(?![a-z\d])")
_SHIFTS = {b"super": rb"\b\i0", b"up": rb"\b\i0", b"sub": rb"\i\b0", b"dn": rb"\i\b0", b"nosupersub": rb"\b0\i0"}
# In half points. Smaller shifts only align a line.
_LEAST_SHIFT = 4
_DROP_CAPITAL = re.compile(rb"(\\dropcapt[12](?:(?!\\par(?![a-z])).){0,1000}+)\\par(?![a-z]) ?", re.DOTALL)
# A control word that does nothing, but ends the one before it and takes up the space after it.
_NOTHING = rb"\expnd0"

_CHARACTER_SET = re.compile(rb"\\(mac|pca?)(?![a-z])")
_CODE_PAGE = re.compile(rb"\\ansicpg(\d+)")
_SET_PAGES = {b"mac": 10000, b"pc": 437, b"pca": 850}
_MAC_FONT_SET = 77
_FONT = re.compile(rb"\\f(\d+)[^;{}]*?\\fcharset(\d+)")
_FONT_OR_BYTE = re.compile(
    rb"\\[\\{}]|[{}]|\\f(\d+)|\\plain|\\u-?\d+ ?(?:\\'..|[^\\{}])?|\\'([89a-fA-F][\da-fA-F])|([\x80-\xff])"
)


def rewritten(data: bytes) -> bytes:
    data = _with_known_code_page(data)
    values = [*_PROPERTY.findall(data), *_WORD_ART.findall(data)]
    appended = b"".join(rb"{\footnote\plain %b%b}" % (_tag(name), text) for name, text in values)
    data = _FORMATTING.sub(_stand_in, _DROP_CAPITAL.sub(_run_on, data))
    data = _ASIDE.sub(_as_footnote, data)
    # Where there are newer text boxes, which anydoc reads, the old kind only repeats them.
    if rb"\shptxt" not in data:
        data = _OLD_TEXT_BOX.sub(_as_footnote, _OLD_DRAWING.sub(b"{", data))
    data = _PRINTED_NUMBER.sub(lambda group: _tag(b"{%b}" % _PARAGRAPH_RESET.sub(b"", group[1])), data)
    # Inside the last brace, where the file's code page applies.
    return data.rstrip(PADDING).removesuffix(b"}") + rb"\par " + appended + rb"\par}"


def _as_footnote(group: re.Match[bytes]) -> bytes:
    return rb"{\footnote %b" % _tag(group[1])


def _tag(content: bytes) -> bytes:
    return rb"{\uc0\u%d }%b{\uc0\u%d }" % (ord(OPEN) - 0x10000, content, ord(CLOSE) - 0x10000)


def _run_on(drop_capital: re.Match[bytes]) -> bytes:
    """The letter without the end of its paragraph. It is set below the line, and is no subscript for that."""
    return _FORMATTING.sub(lambda _: _NOTHING, drop_capital[1]) + _NOTHING + b" "


def _stand_in(word: re.Match[bytes]) -> bytes:
    name, number = word.groups()
    if name == b"deleted":
        return rb"\b0\i0" if number == b"0" else rb"\b\i"
    if name in (b"up", b"dn") and number and int(number) < _LEAST_SHIFT:
        return _SHIFTS[b"nosupersub"] if number == b"0" else _NOTHING
    return _SHIFTS.get(name, _NOTHING)


def _with_known_code_page(data: bytes) -> bytes:
    """anydoc takes the Mac's and DOS's code pages for Windows', so their letters are given in Unicode."""
    named, old_set = _CODE_PAGE.search(data, 0, 1000), _CHARACTER_SET.search(data, 0, 100)
    page = int(named[1]) if named else _SET_PAGES[old_set[1]] if old_set else 1252
    encoding = codec(page) if page in (437, 737, 775) or 850 <= page <= 869 or 10000 <= page < 11000 else ""
    if not encoding and b"\\fcharset%d" % _MAC_FONT_SET not in data:
        return data
    # A font that names a character set overrides the document's code page. 1 stands for the default.
    fonts = {
        font: "mac-roman" if int(name) == _MAC_FONT_SET else "" for font, name in _FONT.findall(data) if name != b"1"
    }
    default = re.search(rb"\\deff(\d+)", data[:1000])
    start = fonts.get(default[1], encoding) if default else encoding
    return _FONT_OR_BYTE.sub(partial(_in_unicode, fonts, encoding, [start, start]), data)


def _in_unicode(fonts: dict[bytes, str], usual: str, groups: list[str], found: re.Match[bytes]) -> bytes:
    """`groups` has the default font's encoding and then that of each open group, "" where anydoc knows it."""
    token, font, digits, raw = found[0], *found.groups()
    if token == b"{":
        groups.append(groups[-1])
    elif token == b"}" and len(groups) > 2:
        groups.pop()
    elif font or token == rb"\plain":
        groups[-1] = fonts.get(font, usual) if font else groups[0]
    elif (digits or raw) and groups[-1]:
        letter = (raw or bytes.fromhex(digits.decode())).decode(groups[-1], "replace")
        return rb"{\uc0\u%d }" % ord(letter)
    return token
