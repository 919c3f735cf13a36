"""The charsets that Windows programs mean by a code page or a locale number."""

_CHARSET_BY_CODE_PAGE = {
    20127: "ascii",
    20866: "koi8-r",
    21866: "koi8-u",
    **{28590 + part: f"iso-8859-{part}" for part in range(1, 16)},
    38598: "iso-8859-8",
    **dict.fromkeys((50220, 50221, 50222), "iso2022_jp_ext"),
    51932: "euc-jp",
    51949: "euc-kr",
    54936: "gb18030",
    65000: "utf-7",
    65001: "utf-8",
}
# Keyed by primary language, a locale's low ten bits.
_LANGUAGES_BY_CODE_PAGE = {
    874: (0x1E,),
    932: (0x11,),
    936: (0x04,),
    949: (0x12,),
    1250: (0x05, 0x0E, 0x15, 0x18, 0x1A, 0x1B, 0x1C, 0x24),
    1251: (0x02, 0x19, 0x22, 0x23, 0x2F, 0x3F),
    1252: (0x03, 0x06, 0x07, 0x09, 0x0A, 0x0B, 0x0C, 0x0F, 0x10, 0x13, 0x14, 0x16, 0x1D),
    1253: (0x08,),
    1254: (0x1F,),
    1255: (0x0D,),
    1256: (0x01, 0x20, 0x29),
    1257: (0x25, 0x26, 0x27),
    1258: (0x2A,),
}
# Traditional Chinese and Cyrillic Serbian differ from the rest of their language.
_CODE_PAGE_BY_LOCALE = {0x0404: 950, 0x0C04: 950, 0x1404: 950, 0x0C1A: 1251, 0x281A: 1251}


def charset_of_code_page(code_page: int) -> str | None:
    return _CHARSET_BY_CODE_PAGE.get(code_page, f"cp{code_page}") if code_page else None


def charset_of_locale(locale: int) -> str | None:
    by_language = (page for page, languages in _LANGUAGES_BY_CODE_PAGE.items() if locale & 0x3FF in languages)
    return charset_of_code_page(_CODE_PAGE_BY_LOCALE.get(locale) or next(by_language, 0))
