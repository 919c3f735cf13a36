"""Bytes to text, in whatever encoding they were saved."""

import codecs
import re

# What people's programs write. The rest (EBCDIC, rare DOS and Mac pages) only win by mistake.
_COMMON = (
    "utf_8 utf_16 utf_16_le utf_16_be utf_32 utf_32_le utf_32_be cp1252 cp1250 cp1251 cp1253 cp1254 cp1255 "
    "cp1256 cp1257 cp1258 cp874 iso8859_2 iso8859_5 iso8859_6 iso8859_7 koi8_r cp866 cp850 mac_roman "
    "cp932 euc_jp iso2022_jp gb18030 cp950 cp949"
)
# Programs that declare one of these write its Windows superset. Keyed by Python's own names.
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
_ALIASES = {"windows-874": "cp874", "windows-31j": "cp932", "x-sjis": "cp932", "iso-8859-8-i": "iso8859-8"}
_NUL_RUN = re.compile(rb"\0{8,}")
_SAMPLE_BYTES = 1 << 16
_MARKS = (
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)


def decode(data: bytes, declared: str | None = None) -> str:
    """The text, with every line ended by a line feed. A declared encoding counts if the bytes fit it."""
    text = _as_utf8(data, declared)
    if text is None:
        text = data.decode(encoding_of(data, declared), "replace")
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text.removeprefix("\ufeff")


def encoding_of(data: bytes, declared: str | None = None) -> str:
    """The codec named by a byte-order mark, else the declared one, else charset-normalizer's choice."""
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    if declared and (fitting := _fitting(data, declared)):
        return fitting
    from charset_normalizer import from_bytes

    matches = list(from_bytes(data, cp_isolation=_COMMON.split()))
    # The library settles a tie by the alphabet, which makes French into Czech. Western is far more common.
    tied = [
        match
        for match in matches
        if (match.chaos, match.coherence) == (matches[0].chaos, matches[0].coherence)
    ]
    if not tied or any("cp1252" in match.could_be_from_charset for match in tied):
        return "cp1252"
    return tied[0].encoding


def may_be_wide(data: bytes) -> bool:
    """Whether NULs are spread as in UTF-16 or UTF-32. A crash leaves one long run of them in a log."""
    sample = _NUL_RUN.sub(b"", data[:_SAMPLE_BYTES])
    return 100 * sample.count(0) > len(sample)


def _as_utf8(data: bytes, declared: str | None) -> str | None:
    # UTF-16, ISO-2022 and UTF-7 would all pass for UTF-8.
    if (0 in data and may_be_wide(data)) or (27 in data and b"\x1b$" in data):
        return None
    if declared and declared.lower() == "utf-7":
        return None
    try:
        return data.decode()
    except UnicodeDecodeError:
        text = data.decode(errors="replace")
    # A cut or a stray byte must not turn all the other letters of a UTF-8 text into nonsense.
    bad = text.count("\ufffd")
    good = len(text) - len(text.encode("ascii", "ignore")) - bad
    return text if good > 4 * bad else None


def _fitting(data: bytes, declared: str) -> str | None:
    label = declared.strip(" \"'").lower()
    try:
        name = codecs.lookup(_ALIASES.get(label, label)).name
        name = _SUPERSETS.get(name, name)
        data.decode(name)
    except (LookupError, ValueError):
        return None
    return name
