"""Random amounts and dates, as Babel and convertdate write them. The product uses neither."""

import random
from datetime import date, timedelta
from decimal import Decimal

import pytest
from babel import Locale
from babel.dates import format_date
from babel.numbers import format_compact_decimal, format_currency, format_decimal, format_percent
from convertdate import islamic, persian

from searchmcp.errors import QueryError

# A currency, and a sentence with room for the value.
LOCALES = {
    "en_US": ("USD", "The entry for this was {} and it stands."),
    "en_GB": ("GBP", "The entry for this was {} and it stands."),
    "en_IN": ("INR", "The entry for this was {} and it stands."),
    "de_DE": ("EUR", "Der Eintrag ist {} und das bleibt."),
    "de_CH": ("CHF", "Der Eintrag ist {} und das bleibt."),
    "fr_FR": ("EUR", "Cette ligne est {} pour les comptes."),
    "es_ES": ("EUR", "La cifra que figura es {} según las cuentas."),
    "it_IT": ("EUR", "La voce della lista è {} che resta."),
    "pt_BR": ("BRL", "Uma linha são {} pelo registro."),
    "nl_NL": ("EUR", "Het is {} voor een regel."),
    "sv_SE": ("SEK", "Posten är {} och inte mer."),
    "pl_PL": ("PLN", "Pozycja jest {} oraz nie więcej."),
    "cs_CZ": ("CZK", "Položky jsou {} nebo jiné."),
    "tr_TR": ("TRY", "Bu kayıt için {} olarak yazıldı."),
    "hu_HU": ("EUR", "Egy tétel {} vagy más."),
    "ru_RU": ("RUB", "В записи указано {} и всё."),
    "he_IL": ("ILS", "ברשומה כתוב {} וזהו."),
    "ar_EG": ("EGP", "القيمة في السجل {} كما وردت."),
    "fa_IR": ("IRR", "در این پرونده {} نوشته شده است."),
    "hi_IN": ("INR", "इस पंक्ति में {} लिखा है।"),
    "th_TH": ("THB", "รายการนี้ระบุ {} ไว้แล้ว"),
    "ja_JP": ("JPY", "記録には{}と書かれている。"),
    "ko_KR": ("KRW", "기록에는 {} 이라고 적혀 있다."),
}
DIGITS = {"fa_IR": "۰۱۲۳۴۵۶۷۸۹", "ar_EG": "٠١٢٣٤٥٦٧٨٩", "th_TH": "๐๑๒๓๔๕๖๗๘๙", "hi_IN": "०१२३४५६७८९"}
PERSIAN_MONTHS = "فروردین اردیبهشت خرداد تیر مرداد شهریور مهر آبان آذر دی بهمن اسفند"
ISLAMIC_MONTHS = "محرم,صفر,ربيع الأول,ربيع الآخر,جمادى الأولى,جمادى الآخرة,رجب,شعبان,رمضان,شوال,ذو القعدة,ذو الحجة"
# Cases for each locale, of amounts and of dates.
EACH = 4


def random_amount(rng, locale):
    """The text, its value, and the unit that a query may name."""
    currency, style = LOCALES[locale][0], rng.choice(["plain", "money", "money", "percent", "scaled"])
    value = Decimal(rng.randrange(100, 10 ** rng.randint(3, 11))) / rng.choice([1, 100]) * rng.choice([1, 1, 1, -1])
    if style == "money":
        value = value.to_integral() if currency in ("JPY", "KRW", "IRR") else value
        return format_currency(value, currency, locale=locale), value, f" {currency}"
    if style == "percent":
        value = Decimal(rng.randrange(11, 999)) / 10
        return format_percent(value / 100, locale=locale, decimal_quantization=False), value, "%"
    if style == "scaled":
        # Never whole millions: the 2 of "2 million" is a word of its own, and is found.
        value = Decimal(rng.randrange(1, 10) * 10 + rng.randrange(1, 10)) * 10 ** rng.choice([5, 8])
        return format_compact_decimal(value, format_type="long", locale=locale, fraction_digits=1), value, ""
    return format_decimal(value, locale=locale), value, ""


def random_date(rng, locale):
    """The text, its day, and how many days off it may be."""
    day = date(2008, 1, 1) + timedelta(rng.randrange(9000))
    if locale == "fa_IR":
        y, m, d = persian.from_gregorian(day.year, day.month, day.day)
        return rng.choice([f"{y}/{m:02}/{d:02}", f"{d} {PERSIAN_MONTHS.split()[m - 1]} {y}"]), day, 0
    if locale == "ar_EG" and rng.random() < 0.6:
        # This is the arithmetical calendar, which the observed one follows within two days.
        y, m, d = islamic.from_gregorian(day.year, day.month, day.day)
        return rng.choice([f"{d}/{m}/{y} هـ", f"{d} {ISLAMIC_MONTHS.split(',')[m - 1]} {y}"]), day, 2
    if locale == "th_TH" and rng.random() < 0.7:
        start = format_date(day, rng.choice(["d/M/", "d MMM ", "d MMMM พ.ศ. "]), locale)
        return start + rng.choice([str(day.year + 543), str(day.year + 543)[2 * ("ศ" not in start) :]]), day, 0
    style = rng.choice(["short", "medium", "long", "full"])
    # With dots, one digit and a short year, a date cannot be told from a version.
    if Locale.parse(locale).date_formats[style].pattern in ("d.M.yy", "d.MM.yy"):
        style = "long"
    return format_date(day, style, locale), day, 0


def write(rng, library, name, locale, text):
    if locale in DIGITS and rng.random() < 0.5:
        text = text.translate(str.maketrans("0123456789", DIGITS[locale]))
    sentence = LOCALES[locale][1]
    before, after = sentence.split("{}")
    in_row = rng.random() < 0.4
    name += ".tsv" if in_row else ".txt"
    library.write({name: f"x\ty\tz\n{before}\t{text}\t{after}\n" if in_row else sentence.format(text)})
    return name


def finds(library, query, name):
    try:
        return library.search(f"content: ({query})", path=name, max_results=0).documents_found == 1
    except QueryError as error:
        pytest.fail(f"{query}: {error}")


def test_an_amount_is_found_by_its_value_and_by_no_piece_of_it(library):
    rng = random.Random(0)
    amounts = [(locale, *random_amount(rng, locale)) for locale in LOCALES for _ in range(EACH)]
    names = [write(rng, library, f"n{n}x", locale, text) for n, (locale, text, _, _) in enumerate(amounts)]
    library.index()
    for name, (locale, text, value, unit) in zip(names, amounts, strict=True):
        assert finds(library, f'"{value:f}{unit}"', name), (locale, text)
        assert finds(library, f"{value - 1:f}{unit} ~~ {value + 1:f}{unit}", name), (locale, text)
        # Nothing else at all, and so no piece either.
        margin = Decimal("0.0001")
        elsewhere = library.search(f"<{value - margin:f} OR >{value + margin:f}", path=name)
        # Spanish has both decimal marks, and a sheet's stored numbers have a point in any language.
        may_be_open = text.count(".") == 1 and (locale == "es_ES" or name.endswith(".tsv"))
        assert not elsewhere.documents or (may_be_open and "ambiguous" in elsewhere.hint), (locale, text)
        pieces = {int(piece) for piece in f"{abs(value):,f}".replace(".", ",").split(",")} - {abs(value)}
        assert not finds(library, " OR ".join(map(str, pieces)) or "absent", name), (locale, text)


def test_a_date_is_found_by_its_day_and_is_no_amount(library):
    rng = random.Random(0)
    dates = [(locale, *random_date(rng, locale)) for locale in LOCALES for _ in range(EACH)]
    names = [write(rng, library, f"n{n}x", locale, text) for n, (locale, text, _, _) in enumerate(dates)]
    library.index()
    for name, (locale, text, day, slack) in zip(names, dates, strict=True):
        first, last = day - timedelta(slack), day + timedelta(slack)
        assert finds(library, f"daterange({first} ~~ {last})", name), (locale, text)
        assert finds(library, f"daterange({day - timedelta(9)} ~~ {day + timedelta(9)})", name), (locale, text)
        assert not finds(library, ">=0 OR <0", name), (locale, text)
        elsewhere = library.search(f"<{first} OR >{last}", path=name)
        # English alone does not show the order of day and month, nor Thai the era of a short year.
        may_be_open = locale.startswith(("en", "th"))
        assert not elsewhere.documents or (may_be_open and "ambiguous" in elsewhere.hint), (locale, text)
