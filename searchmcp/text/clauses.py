"""The typed clause number that a place in the text falls under.

A wrong number is worse than none. So the nearest thing before the place that might open a clause
decides, and it gives a number only if it plainly is one.
"""

import re
from collections.abc import Iterator

from searchmcp.text.sections import is_within

REACH = 2500
_NEAR = 300
# A number's title may lie just past the end of what is cited.
_TITLE_REACH = 24

_LINE_OPENING = re.compile(
    r"""\n[^\S\n]*(?:
        (?P<word>(?:Section|SECTION|Clause|CLAUSE|Article|ARTICLE|§)[^\S\n]*)?
        (?P<number>[1-9]\d?(?:\.\d{1,2}){0,4})(?P<dot>\.)?
        (?P<title>\s+["“(]?(?:[a-z]\)\s+)?[A-Z] | (?<=\.\d)[A-Z](?=[a-z]{2}) | (?<=\.\d\d)[A-Z](?=[a-z]{2}))?
      | (?i:article|section|exhibit|schedule|annex|appendix|attachment|addendum|amendment|in\switness)\b
      | [IVXL]+\.\s | [A-Z][A-Z ,&-]{5,}\n
    )""",
    re.VERBOSE,
)
# A clause that opens in the middle of a line, as when a PDF's paragraphs are run together.
_INLINE_OPENING = re.compile(r"[.:;\]\"”)][^\S\n]+(?:Section |SECTION )?\d{1,2}\.(?:\d{1,2}\.?)*\s*[A-Z(\"“]")
# Thai, Persian and Arabic. Any other numbered line, or an annex, ends the clause before it for our purpose.
_CASELESS_OPENING = re.compile(
    r"""\n[^\S\n]*(?:
        (?:ข้อ(?:ที่)?|มาตรา|ماده|المادة)[^\S\n]*(?P<number>\d{1,3}(?:\.\d{1,2})*)[^\S\n]*(?P<mark>[.:)–\-ـ\n])?
      | (?:หมวด|ภาคผนวก|เอกสารแนบ|ลงชื่อ|فصل|پیوست|ضمیمه|الملحق)
      | \d{1,2}(?:[.\-]\d{1,2})+[^\S\n]*[.)\-]?[^\S\n]*[\u0620-\u06ff\u0e01-\u0e4e]
    )""",
    re.VERBOSE,
)
_CASELESS = re.compile("[\u0620-\u06ff\u0e01-\u0e4e]")
_REFERENCE_BEFORE = re.compile(r"(?:\b(?:[a-z]+|Sections?|Articles?|Clauses?|Paragraphs?|No\.)|[,§$])$")


def clause_at(text: str, start: int, end: int) -> str:
    """The number, such as "12.3", of the clause that holds all of `text[start:end]`, or ""."""
    low = max(0, start - REACH)
    # The first line of a text opens a clause as any other may.
    window = (" " if low else "\n") + text[low : end + _TITLE_REACH]
    start, end = start - low + 1, end - low + 1
    if _CASELESS.search(window, start, start + _TITLE_REACH) and (opening := list(_CASELESS_OPENING.finditer(window))):
        return _caseless_clause([found for found in opening if found.start() + 1 < end], start)
    inner: list[str] = []
    for found in _openings_backwards(window, start):
        if found.start() + 1 >= end or _is_stray_number(found):
            continue
        if found.start() >= start:
            # Inside what is cited, a line of capitals or a wrapped reference opens no clause.
            if found["title"]:
                inner.append(found["number"])
            continue
        number: str = found["number"] or ""
        is_plain = number and _opens_clause(window, found) and not _INLINE_OPENING.search(window, found.end(), end)
        return number if is_plain and all(is_within(other, number) for other in inner) else ""
    return ""


def _caseless_clause(openings: list[re.Match[str]], start: int) -> str:
    """With no capitals to tell a title from a wrapped reference, a number must follow from the one before it."""
    if not openings or openings[-1].start() >= start:
        return ""
    numbers = [found["number"] and ".".join(str(int(n)) for n in found["number"].split(".")) for found in openings[-2:]]
    *earlier, number = numbers
    if not number:
        return ""
    if not (earlier and earlier[0]):
        return number if openings[-1]["mark"] else ""
    step = int(number.partition(".")[0]) - int(earlier[0].partition(".")[0])
    is_in_order = step == 1 or (step == 0 and "." in number) or (step > 1 and openings[-1]["mark"])
    return number if is_in_order else ""


def _openings_backwards(window: str, start: int) -> Iterator[re.Match[str]]:
    """Most clauses open close before the place, so the lines further back are looked at only if need be."""
    near = max(0, window.rfind("\n", 0, max(0, start - _NEAR)))
    yield from reversed(list(_LINE_OPENING.finditer(window, near)))
    further = _LINE_OPENING.finditer(window, 0, near + _TITLE_REACH)
    yield from reversed([found for found in further if found.start() < near])


def _is_stray_number(found: re.Match[str]) -> bool:
    """A page number or a wrapped amount: a whole number with no word before it, and no dot or title after."""
    number = found["number"]
    return bool(number) and not (found["word"] or found["dot"] or found["title"] or "." in number)


def _opens_clause(text: str, found: re.Match[str]) -> bool:
    if not found["title"] or not (found["word"] or found["dot"] or "." in found["number"]):
        return False
    lead = text[max(0, found.start() - 40) : found.start()]
    if not lead.endswith("\n") and _REFERENCE_BEFORE.search(lead.rstrip()):
        return False
    if "." in found["number"] or found["word"]:
        return True
    # "3." under clause 12.4 is an item of a list, not clause 3. "13." and then "14." are clauses.
    expected = None
    for other in _LINE_OPENING.finditer(text, 0, found.start()):
        if other["title"] and ("." in other["number"] or int(other["number"]) == expected):
            expected = int(other["number"].partition(".")[0]) + 1
    return expected in (None, int(found["number"]))
