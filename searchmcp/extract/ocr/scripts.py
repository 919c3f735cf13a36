"""The scripts that only Tesseract reads, and its languages for each."""

import re

# Keyed by the name that Tesseract's script detection gives. The likelier scripts and languages come first.
LANGUAGES = {
    "Thai": ("tha",),
    "Arabic": ("fas", "ara", "urd", "pus"),
    "Cyrillic": ("rus", "ukr", "bul", "srp", "bel", "kaz", "mkd", "mon"),
    "Korean": ("kor",),
    "Devanagari": ("hin", "mar", "nep"),
    "Hebrew": ("heb", "yid"),
    "Greek": ("ell",),
    "Vietnamese": ("vie",),
    "Bengali": ("ben", "asm"),
    "Tamil": ("tam",),
    "Telugu": ("tel",),
    "Kannada": ("kan",),
    "Malayalam": ("mal",),
    "Gujarati": ("guj",),
    "Gurmukhi": ("pan",),
    "Oriya": ("ori",),
    "Sinhala": ("sin",),
    "Myanmar": ("mya",),
    "Khmer": ("khm",),
    "Lao": ("lao",),
    "Tibetan": ("bod",),
    "Ethiopic": ("amh", "tir"),
    "Armenian": ("hye",),
    "Georgian": ("kat",),
}
ALL = frozenset(language for languages in LANGUAGES.values() for language in languages)
# The built-in models read these better. Tesseract's languages serve where those are not installed.
BUILT_IN = {
    "Latin": ("eng", "deu", "fra", "spa", "por", "ita", "nld", "pol", "tur", "swe", "ces", "dan", "nor", "fin"),
    "Han": ("chi_sim", "chi_tra"),
    "Japanese": ("jpn",),
}
# What a language's model sees in that language alone. Its neighbour's model reads the text wrongly, and is as sure.
_SIGNS = {
    "fas": r"[پچژگ]|\b(که|را|است|از|در|این)\b",
    "ara": r"ة|(?<!\S)ال",
    "urd": "[ےںٹڈڑ]",
    "pus": "[ټډړږښځڅڼ]",
    "ukr": "[їє]|\\bі\\b",
    "srp": "[ћђ]",
    "bel": "ў",
    "kaz": "[әғқң]",
    "mkd": "[ѓќѕ]",
    "mon": "[өү]",
}
# Their numbers are often in digits of their own, which the built-in recogniser takes for 0, 1 and 9.
WITH_OWN_DIGITS = ALL.difference(*(LANGUAGES[name] for name in ("Cyrillic", "Korean", "Hebrew", "Greek", "Vietnamese")))
# Written without spaces between words.
UNSPACED = frozenset({"tha", "lao", "khm", "mya", "bod", "chi_sim", "chi_tra", "jpn"})


def among(script: str, languages: frozenset[str]) -> list[str]:
    """Those of the languages that are written in the script."""
    return [language for language in (LANGUAGES | BUILT_IN).get(script, ()) if language in languages]


def shows_signs_of(language: str, text: str) -> bool:
    return language in _SIGNS and len(re.findall(_SIGNS[language], text)) >= max(1, len(text) // 150)


def gap(script: str, languages: frozenset[str]) -> str:
    """Why text was left unread, given the script that it seems to be in ("" if unknown) and the languages at hand."""
    if script in LANGUAGES and not among(script, languages):
        needed = " or ".join(LANGUAGES[script][:2])
        return f"it has text in {script} script, which OCR reads only with Tesseract and its language {needed}"
    if languages & ALL:
        return "OCR could not make out some text: it may be handwritten, blurred, or in a script that it lacks"
    return (
        "OCR could not make out some text: it may be handwritten, blurred, "
        "or in a script such as Thai, Arabic or Cyrillic, which needs Tesseract and its language"
    )
