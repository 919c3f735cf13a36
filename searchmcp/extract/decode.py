"""Bytes to text, in whatever encoding they were saved."""

import codecs
import re
from typing import NamedTuple

# What people's programs write. The rest (EBCDIC, rare DOS and Mac pages) only win by mistake.
_LATIN = "cp1252 cp1250 cp1254 cp1257 cp1258 iso8859-2 cp850 mac-roman"
_COMMON = (
    f"{_LATIN} utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 utf-32-le utf-32-be cp1251 cp1253 cp1255 cp1256 "
    "cp874 iso8859-5 iso8859-6 iso8859-7 koi8-r cp866 cp932 euc-jp gb18030 big5 cp949"
)
# Programs that declare one of these write its superset. Keyed by Python's own names.
_SUPERSETS = {
    "iso8859-1": "cp1252",
    "iso8859-9": "cp1254",
    "iso8859-11": "cp874",
    "tis-620": "cp874",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "shift_jis": "cp932",
    "euc_kr": "cp949",
    "big5": "cp950",
}
_ALIASES = {"windows-31j": "cp932", "iso-8859-8-i": "iso8859-8", "iso-8859-6-i": "iso8859-6", "mac-ce": "mac-latin2"}
# These write every script in ASCII bytes, so only a label can tell.
_SEVEN_BIT = ("utf-7", "hz", "iso2022")

# Quote marks, dashes, currency and the like, which stand at the same bytes in most Windows code pages.
# Before a small letter, the byte of £ is more likely the Polish Ł.
_SIGNS = re.compile(b"[%s]|\xa3(?![a-z])" % "€…‘’“”•–—™\xa0§©«®°±²·»¼½".encode("cp1252"))
# In the Latin script, accented letters seldom come three in a row.
_OTHER_SCRIPT = re.compile(rb"[\x80-\xff]{3}")
# A reading that has this share of the best one's confidence may as well be the right one.
_RIVAL_SHARE = 0.4


class Decoded(NamedTuple):
    text: str
    # The code page had to be guessed, and another that reads the bytes differently fits nearly as well.
    is_doubtful: bool = False


def decode(data: bytes, declared: str | None = None) -> str:
    """The text, with every line ended by a line feed."""
    return decoded(data, declared).text


def decoded(data: bytes, declared: str | None = None) -> Decoded:
    text, is_doubtful = _raw_text(data, declared)
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return Decoded(text.removeprefix("\ufeff"), is_doubtful)


def wide_encoding(data: bytes) -> str | None:
    """The form of UTF-16 or UTF-32 that the bytes are in, if any."""
    if 0 not in data and not data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return None
    found = next(iter(_scores(data)))
    return found if found.startswith(("utf-16", "utf-32")) else None


def _raw_text(data: bytes, declared: str | None) -> Decoded:
    if wide := wide_encoding(data):
        return Decoded(data.decode(wide, "replace"))
    if 27 in data and (b"\x1b$B" in data or b"\x1b$@" in data):
        return Decoded(data.decode("iso2022_jp_ext", _WINDOWS_JIS))
    codec = _codec(declared) if declared else None
    is_seven_bit = codec and data.isascii() and codec.startswith(_SEVEN_BIT)
    # Nearly every file ends here, in a hundredth of chardet's time.
    if not is_seven_bit and (data.isascii() or _is_utf8(data)):
        return Decoded(data.decode(errors="replace"))
    if codec and codec != "utf-8":
        text = data.decode(codec, _WINDOWS_JIS if codec == "euc_jp" else "replace")
        if text.count("\ufffd") <= len(data) // 500:
            return Decoded(text)
    return _guessed(data)


def _codec(label: str) -> str | None:
    label = label.strip(" \"'").lower().removeprefix("x-")
    label = re.sub(r"^(?:windows|dos|cp)-(?=\d+$)", "cp", _ALIASES.get(label, label))
    try:
        name = codecs.lookup(label).name
        # Some of Python's codecs, such as base64 and idna, are no charsets.
        b"\xff".decode(name, "replace")
    except (LookupError, ValueError):
        return None
    return None if name.startswith(("ascii", "utf-16", "utf-32")) else _SUPERSETS.get(name, name)


def _guessed(data: bytes) -> Decoded:
    """chardet is shown only the words that have a letter beyond ASCII.

    Given the rest, it goes by their language and misreads the Thai or Polish names in an English list.
    Given a sign alone, as in £1,200, it takes that for a letter.
    """
    words = b" ".join(word for word in data.split() if not (word.isascii() or _SIGNS.sub(b"", word).isascii()))
    if not words:
        return Decoded(data.decode("cp1252"))
    is_latin = not _OTHER_SCRIPT.search(words)
    scores = _scores(words, _LATIN if is_latin else _COMMON)
    best, *rivals = (codec for codec, score in scores.items() if score >= _RIVAL_SHARE * max(scores.values()))
    if is_latin:
        # These code pages share most of their letters, so there are always rivals, and most such files are Western.
        return Decoded(data.decode("cp1252" if "cp1252" in rivals else best, "replace"))
    is_doubtful = any(words.decode(codec, "replace") != words.decode(best, "replace") for codec in rivals)
    return Decoded(data.decode(best, "replace"), is_doubtful)


def _is_utf8(data: bytes) -> bool:
    """But for a stray byte, or a letter that was cut in two."""
    text = data.decode(errors="ignore")
    valid = len(text.encode())
    return 8 * (len(data) - valid) <= valid - len(text)


def _scores(data: bytes, among: str = _COMMON) -> dict[str, float]:
    """chardet's confidence in each encoding that fits, best first."""
    import chardet

    found = chardet.detect_all(data, ignore_threshold=True, compat_names=False, include_encodings=among.split())
    return {each["encoding"] or "cp1252": each["confidence"] for each in found}


def _windows_jis(error: UnicodeError) -> tuple[str, int]:
    """Windows puts NEC's and IBM's characters, such as ①, in rows of JIS that the standard leaves empty.

    Python has them only in cp932, which is the same table in the byte order of Shift JIS.
    """
    assert isinstance(error, UnicodeDecodeError)
    pair = error.object[error.start : error.start + 2]
    if len(pair) == 2 and pair[0] >> 7 == pair[1] >> 7 and all(0x21 <= byte & 0x7F <= 0x7E for byte in pair):
        lead, trail = divmod(((pair[0] & 0x7F) - 0x21) * 94 + (pair[1] & 0x7F) - 0x21, 188)
        shifted = bytes((lead + (0x81 if lead < 0x1F else 0xC1), trail + (0x40 if trail < 0x3F else 0x41)))
        return shifted.decode("cp932", "replace")[0], error.start + 2
    return "\ufffd", error.end


_WINDOWS_JIS = "searchmcp.windows_jis"
codecs.register_error(_WINDOWS_JIS, _windows_jis)
