"""Writes searchmcp/text/values/cldr.json: `python scripts/kit/cldr.py`.

The words are CLDR's, by way of Babel. They are copied out because loading Babel's locales would add
half a second to the start of each worker and command.
"""

import json
import re
from pathlib import Path

import jdatetime
from babel import Locale
from babel.numbers import get_territory_currencies
from hijridate.locales import ArabicLocale, EnglishLocale

TARGET = Path(__file__).parents[2] / "searchmcp" / "text" / "values" / "cldr.json"
# The languages that have stems, and those written without spaces. Where two share a word, the first wins.
LOCALES = {
    "english": "en_US en_GB en_IN en_CA en_AU en_NZ en_SG en_HK en_ZA en_NG en_KE en_PK",
    "german": "de_DE de_AT de_CH",
    "french": "fr_FR fr_CA",
    "spanish": "es_ES es_MX es_AR es_CL",
    "italian": "it_IT",
    "portuguese": "pt_BR pt_PT",
    "dutch": "nl_NL",
    "swedish": "sv_SE",
    "danish": "da_DK nb_NO",
    "finnish": "fi_FI",
    "polish": "pl_PL",
    "czech": "cs_CZ",
    "turkish": "tr_TR",
    "hungarian": "hu_HU",
    "romanian": "ro_RO",
    "indonesian": "id_ID ms_MY",
    "greek": "el_GR",
    "russian": "ru_RU uk_UA",
    "armenian": "hy_AM",
    "hebrew": "he_IL",
    "arabic": "ar_SA ar_EG ar_AE ar_QA ar_KW ar_JO ar_SY ar_IQ ar_DZ ar_MA ar_TN",
    "persian": "fa_IR fa_AF",
    "hindi": "hi_IN",
    "tamil": "ta_IN",
    "thai": "th_TH",
    "chinese": "zh_Hans_CN zh_Hant_TW ja_JP",
    "korean": "ko_KR",
}


def months(locale):
    for context in ("format", "stand-alone"):
        for width in ("wide", "abbreviated"):
            for number, name in locale.months[context][width].items():
                if not re.search(r"\d", name):
                    yield name, number


def scales(locale):
    """Each word that follows a figure, such as "million", with its power of ten."""
    for length in ("long", "short"):
        for patterns in locale.compact_decimal_formats[length].values():
            for magnitude, pattern in patterns.items():
                found = re.fullmatch(r"\W*(0+)\s*([^0;]+)", pattern.pattern.replace("'", ""))
                if found:
                    yield " ".join(found[2].split()), len(magnitude) - len(found[1])


def calendars():
    """Babel has only the Gregorian calendar, so these months' names are those of the calendars' libraries."""
    names = {
        "persian": (jdatetime.date.j_months_fa, jdatetime.date.j_months_en),
        "islamic": (ArabicLocale.month_names, EnglishLocale.month_names),
    }
    return {
        calendar: {name: number for year in spellings for number, name in enumerate(year, 1)}
        for calendar, spellings in names.items()
    }


def lexicon():
    words = {"months": {}, "calendars": calendars(), "scales": {}, "currencies": {}}
    for language, names in LOCALES.items():
        for locale in map(Locale.parse, names.split()):
            words["months"].setdefault(language, {}).update(sorted(months(locale)))
            words["scales"].setdefault(language, {}).update(sorted(scales(locale)))
            for code in get_territory_currencies(locale.territory):
                symbols = {each.currency_symbols.get(code, code) for each in (locale, Locale("en"))}
                words["currencies"][code] = sorted({*words["currencies"].get(code, ()), *symbols} - {code})
    return words


if __name__ == "__main__":
    sections = (
        f'"{section}": {{\n'
        + ",\n".join(f'  "{key}": {json.dumps(entry, ensure_ascii=False)}' for key, entry in entries.items())
        + "\n}"
        for section, entries in lexicon().items()
    )
    TARGET.write_text("{\n" + ",\n".join(sections) + "\n}\n", "utf-8")
