import random
from datetime import date, timedelta

import pytest

from searchmcp.extract.formats.sheets.number_format import number_format

ACCOUNTING = '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)'
MAY_9_2024 = 45421


@pytest.mark.parametrize(
    ("code", "value", "shown", "stored"),
    [
        ("0%", 0.2, "20%", "0.2"),
        ('"$"#,##0.00', 1250, "$1,250.00", ""),
        ("#,##0.00 [$€-407]", -1234.567, "-1,234.57 €", "-1234.567"),
        ("0.00", 1.005, "1.01", "1.005"),
        ("0.0", -0.01, "0.0", "-0.01"),
        ("General", 0.00005, "0.00005", ""),
        ("0.##", 7, "7", ""),
        ("00000", 1742, "01742", "1742"),
        ('"INV-"0000', 42, "INV-0042", "42"),
        ("[<=9999999]###-####;(###) ###-####", 6175550123, "(617) 555-0123", "6175550123"),
        (ACCOUNTING, -1500, "$(1,500.00)", "-1500"),
        (ACCOUNTING, 0, "$-", "0"),
        ('0.0,,"M"', 1_500_000, "1.5M", "1500000"),
        ("0.00E+00", 0.00042, "4.20E-04", "0.00042"),
        ("# ?/?", 2.75, "2 3/4", "2.75"),
        ('General" kg"', 2.5, "2.5 kg", "2.5"),
        (";;;", 5, "", "5"),
        ("dddd, mmmm d, yyyy", MAY_9_2024, "Thursday, May 9, 2024", "2024-05-09"),
        ("[$-407]d. mmmm yy", MAY_9_2024, "9. Mai 24", "2024-05-09"),
        ("[$-107041E]d mmmm yyyy;@", MAY_9_2024, "9 พฤษภาคม 2567", "2024-05-09"),
        ("[$-fa-IR,16]yyyy/mm/dd", MAY_9_2024, "1403/02/20", "2024-05-09"),
        ("[$-411]ggge/m/d", MAY_9_2024, "2024-05-09", ""),
        ("h:mm AM/PM", 0.604166667, "2:30 PM", ""),
        ("[h]:mm", 1.5, "36:00", ""),
        ("yyyy-mm-dd", 1e12, "1000000000000", ""),
    ],
)
def test_a_value_as_shown_and_as_stored(code, value, shown, stored):
    assert number_format(164, code)(float(value)) == (shown, stored)


def test_days_are_counted_from_the_workbooks_own_start():
    assert number_format(14)(1.0)[0] == "1900-01-01"
    assert number_format(14, None, from_1904=True)(1.0)[0] == "1904-01-02"


def test_amounts_and_dates_agree_with_pythons_own_formatting():
    chance = random.Random(1)
    for _ in range(500):
        cents, days = chance.randrange(10 ** chance.randrange(1, 14)), chance.randrange(61, 80_000)
        assert number_format(4)(cents / 100) == (f"{cents // 100:,}.{cents % 100:02}", "")
        assert number_format(164, "dd/mm/yyyy")(days)[0] == f"{date(1899, 12, 30) + timedelta(days):%d/%m/%Y}"


def test_no_code_fails_or_loses_the_value():
    chance = random.Random(2)
    pieces = [*'0#?.,%/;@"\\_*[] -tdmyhsbeg8', "E+", "AM/PM", "[h]", "[<5]", "General", "[$-160429]"]
    for _ in range(3000):
        write = number_format(164, "".join(chance.choices(pieces, k=chance.randrange(1, 9))))
        for value in (7.25, -45421.5, 1e300, 5e-324):
            assert any(write(value))
