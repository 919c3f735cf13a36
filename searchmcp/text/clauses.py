"""The typed clause number that a place in the text falls under.

A wrong number is worse than none. So the nearest thing before the place that might open a clause
decides, and it gives a number only if it plainly is one.
"""

import re

REACH = 2500

_LINE_OPENING = re.compile(
    r"""\n[^\S\n]*(?:
        (?P<word>(?:Section|SECTION|Clause|CLAUSE|Article|ARTICLE|§)[^\S\n]*)?
        (?P<number>[1-9]\d?(?:\.\d{1,2}){0,4})(?P<dot>\.)?(?P<title>\s+["“(]?(?:[a-z]\)\s+)?[A-Z])?
      | (?i:article|section|exhibit|schedule|annex|appendix|attachment|addendum|amendment|in\switness)\b
      | [IVXL]+\.\s | [A-Z][A-Z ,&-]{5,}\n
    )""",
    re.VERBOSE,
)
# A clause that opens in the middle of a line, as when a PDF's paragraphs are run together.
_INLINE_OPENING = re.compile(r"[.:;\]\"”)][^\S\n]+(?:Section |SECTION )?\d{1,2}\.(?:\d{1,2}\.?)*\s*[A-Z(\"“]")
_REFERENCE_BEFORE = re.compile(r"(?:\b(?:[a-z]+|Sections?|Articles?|Clauses?|Paragraphs?|No\.)|[,§$])$")


def clause_at(text: str, start: int, end: int) -> str:
    """The number, such as "12.3", of the clause that holds all of `text[start:end]`, or ""."""
    before = "\n" + text[: end + 1] if start <= REACH else text[start - REACH : end + 1]
    for found in reversed(list(_LINE_OPENING.finditer(before))):
        if _INLINE_OPENING.search(before, found.end()):
            return ""
        if found["number"] is None:
            return ""
        if not (found["word"] or found["dot"] or "." in found["number"]):
            # A page number or a wrapped amount, unless a title follows it.
            if found["title"]:
                return ""
            continue
        return found["number"] if _opens_clause(before, found) else ""
    return ""


def _opens_clause(text: str, found: re.Match[str]) -> bool:
    if not found["title"]:
        return False
    lead = text[max(0, found.start() - 40) : found.start()]
    if not lead.endswith("\n") and _REFERENCE_BEFORE.search(lead.rstrip()):
        return False
    if "." in found["number"] or found["word"]:
        return True
    # "3." under clause 12.4 is an item of a list, not clause 3.
    earlier = [other["number"] for other in _LINE_OPENING.finditer(text, 0, found.start()) if other["title"]]
    previous = next((number for number in reversed(earlier) if "." in number), None)
    return previous is None or int(previous.split(".")[0]) + 1 == int(found["number"])
