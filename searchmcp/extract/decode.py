"""Bytes to text, in whatever encoding they were saved."""

import codecs
import re
from typing import NamedTuple

# What people's programs write. The rest (EBCDIC, rare DOS and Mac pages) only win by mistake.
_COMMON = (
    "utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 utf-32-le utf-32-be cp1252 cp1250 cp1251 cp1253 cp1254 "
    "cp1255 cp1256 cp1257 cp1258 cp874 iso8859-2 iso8859-5 iso8859-6 iso8859-7 koi8-r cp866 cp850 mac-roman "
    "cp932 euc-jp gb18030 big5 cp949"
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
_SEVEN_BIT = ("utf-7", "hz")

_WORD_BREAK = re.compile(rb"[\0-\x2f\x3a-\x3f]+")
_WORDS_SAMPLED = 20_000
# Curly quotes, dashes, currency signs and the like, in Windows-1252: all that English needs beyond ASCII.
_ONLY_PUNCTUATION = re.compile(
    rb"(?:[^\x80-\xff]++"
    rb"|[\x85\x92\x96\x97\xa0](?![\x80-\xff]{2})"  # Those that also stand between letters.
    rb"|(?<![A-Za-z\xc0-\xff])[\x80\x91\x93\x95\xa7\xa9\xb0](?![\xa1-\xff])"
    rb"|[\x80\x94\x99\xa3\xae\xb0](?![A-Za-z\xa1-\xff]))*+"
)
# In these, a word is a run of bytes beyond ASCII. A lone one among ASCII letters is an accent.
_OTHER_ALPHABETS = (
    "cp1251",
    "cp1253",
    "cp1255",
    "cp1256",
    "cp874",
    "cp866",
    "koi8-r",
    "iso8859-5",
    "iso8859-6",
    "iso8859-7",
)
_FOREIGN_WORD = re.compile(rb"(?<![A-Za-z\x80-\xff])[\x80-\xff]{2}|[\x80-\xff]{3}")
# From this many bytes beyond ASCII on, chardet's first choice can be relied on. On one word, even a clear lead cannot.
_ENOUGH_EVIDENCE, _ONE_WORD = 24, 12


class Decoded(NamedTuple):
    text: str
    # The code page had to be guessed from a word or two, and another fits them nearly as well.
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
    if not (codec and data.isascii() and codec.startswith((*_SEVEN_BIT, "iso2022"))):
        # Nearly every file ends here.
        try:
            return Decoded(data.decode())
        except UnicodeDecodeError as error:
            if error.end == len(data) and _is_mostly_utf8(data):
                return Decoded(data.decode(errors="replace"))
    if codec and codec != "utf-8":
        text = data.decode(codec, _WINDOWS_JIS if codec == "euc_jp" else "replace")
        if text.count("\ufffd") <= len(data) // 500 and not _is_mostly_utf8(data):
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
    """Text in a code page, perhaps with lines of UTF-8 that another program added."""
    lines = data.splitlines(keepends=True)
    beyond_ascii = {line for line in lines if not line.isascii()}
    utf8 = {line for line in beyond_ascii if _is_mostly_utf8(line)}
    # Among many short lines in a code page, a few are valid UTF-8 by chance.
    if 4 * len(utf8) < len(beyond_ascii):
        utf8 = {line for line in utf8 if len(line) - len(line.decode(errors="replace")) >= 8}
    others = b"".join(line for line in lines if line in beyond_ascii and line not in utf8)
    codec, is_doubtful = _code_page(others)
    if not utf8:
        return Decoded(data.decode(codec, "replace"), is_doubtful)
    return Decoded("".join(line.decode("utf-8" if line in utf8 else codec, "replace") for line in lines), is_doubtful)


def _is_mostly_utf8(data: bytes) -> bool:
    """But for a stray byte, or a letter that was cut in two."""
    text = data.decode(errors="ignore")
    valid = len(text.encode())
    return valid > len(text) and 8 * (len(data) - valid) <= valid - len(text)


def _code_page(sample: bytes) -> tuple[str, bool]:
    """chardet's choice, and whether it is doubtful."""
    if _ONLY_PUNCTUATION.fullmatch(sample):
        return "cp1252", False
    # Given the ASCII words too, chardet goes by their language: an English list of Thai names would be Western.
    pieces = _WORD_BREAK.split(sample, _WORDS_SAMPLED)[:_WORDS_SAMPLED]
    words = b" ".join(word for word in dict.fromkeys(pieces) if not _ONLY_PUNCTUATION.fullmatch(word)) or sample
    scores = _scores(words)
    best = next(iter(scores))
    evidence = sum(byte > 127 for byte in words[:10_000])
    if evidence >= _ENOUGH_EVIDENCE:
        return best, False
    # With so little to go by, it counts that most such files are Western.
    if "cp1252" in scores and (
        scores["cp1252"] > 0.6 * scores[best]
        or words.decode(best, "replace") == words.decode("cp1252", "replace")
        or (best in _OTHER_ALPHABETS and not _FOREIGN_WORD.search(words))
    ):
        best = "cp1252"
    reading = words.decode(best, "replace")
    rivals = [codec for codec in scores if words.decode(codec, "replace") != reading]
    is_close = bool(rivals) and (evidence < _ONE_WORD or scores[rivals[0]] >= 0.4 * scores[best])
    # Between code pages for the Latin script, the words around can settle it.
    if is_close and best in ("cp1252", "cp1250"):
        in_context = _scores(sample)
        return best, max(in_context.get(rival, 0) for rival in rivals) >= 0.95 * in_context.get(best, 0)
    return best, is_close


def _scores(data: bytes) -> dict[str, float]:
    """chardet's confidence in each encoding that fits, best first."""
    import chardet

    found = chardet.detect_all(data, ignore_threshold=True, compat_names=False, include_encodings=_COMMON.split())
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
