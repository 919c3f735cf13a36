"""Bytes to text, in whatever encoding they were saved."""

import codecs

# What people's programs write. The rest (EBCDIC, rare DOS and Mac pages) only win by mistake.
_COMMON = (
    "utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 utf-32-le utf-32-be cp1252 cp1250 cp1251 cp1253 cp1254 "
    "cp1255 cp1256 cp1257 cp1258 cp874 iso8859-2 iso8859-5 iso8859-6 iso8859-7 koi8-r cp866 cp850 mac-roman "
    "cp932 euc-jp iso2022-jp gb18030 big5 cp949"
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


def decode(data: bytes, declared: str | None = None) -> str:
    """The text, with every line ended by a line feed."""
    text = data.decode(encoding_of(data, declared), "replace")
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text.removeprefix("\ufeff")


def encoding_of(data: bytes, declared: str | None = None) -> str:
    """UTF-8 if the bytes are that, else the declared codec if they fit it, else chardet's choice."""
    # Nearly every file ends here, in a hundredth of chardet's time. UTF-16 has NULs, and ISO-2022 escapes.
    if 0 not in data and 27 not in data and declared != "utf-7" and (data.isascii() or _is_utf8(data)):
        return "utf-8"
    if declared and 0 not in data and (fitting := _fitting(data, declared)):
        return fitting
    import chardet

    found = chardet.detect(data, max_bytes=len(data) + 1, compat_names=False, include_encodings=_COMMON.split())
    return found["encoding"] or "utf-8"


def _is_utf8(data: bytes) -> bool:
    """But for a stray byte, for which chardet would name a code page and lose every word beyond ASCII."""
    text = data.decode(errors="ignore")
    valid = len(text.encode())
    return 8 * (len(data) - valid) <= valid - len(text)


def _fitting(data: bytes, declared: str) -> str | None:
    label = declared.strip(" \"'").lower()
    try:
        name = codecs.lookup(_ALIASES.get(label, label)).name
        name = _SUPERSETS.get(name, name)
        data.decode(name)
    except (LookupError, ValueError):
        return None
    return name
