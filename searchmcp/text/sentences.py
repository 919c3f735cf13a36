"""Where the sentence around a match starts and ends.

Lines are no guide, since PDFs and plain text wrap them. A sentence ends at its stop, at a blank
line that no lower-case word follows, or before a line that opens a numbered clause or a list item.
"""

import re

from searchmcp.text.tokens import Span

# Further than any fragment reaches.
REACH = 900

_END = re.compile(
    r"""[.!?。！？।॥؟۔။។\n](?:
        (?<=[.!?]) ["'”’)\]]* (?P<stop>\s+) (?=[^\sa-z,;:])
      | (?<=[。！？।॥؟۔။។]) ["”’」』）]* \s*
      | (?<=\n) [ \t]* (?: \n\s* (?=[^\sa-z]) | (?= \d+\.(?:\d+\.?)*[ \t]+[A-Z] | [•▪●*#-]+[ \t] ) )
    )""",
    re.VERBOSE,
)
_ABBREVIATION = re.compile(
    r"(?:\b(?:Inc|Ltd|Co|Corp|[Nn]os?|Nr|Mrs?|Ms|Dr|Prof|Ste?|Jr|Sr|Sec|Art|Abs|Fig|Vol|para|pp|vs|cf|ca|bzw"
    r"|Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept?|Oct|Nov|Dec)|(?<![^\s.(])[^\W\d]|(?:^|\n)[ \t]*\d+(?:\.\d+)*)$"
)
# "Exhibit A." ends a sentence though "John A." does not.
_LETTERED = re.compile(r"(?:Exhibit|Schedule|Annex|Appendix|Attachment)\s[A-Z]$")
_LONE_NUMBER = re.compile(r"\d[\d.]*(?!\S)")
_WORDS_PER_ENTRY = 8


def sentence_around(text: str, start: int, end: int) -> Span:
    """The sentences that hold `text[start:end]`. An edge that is not found lies at `REACH`."""
    low, high = max(0, start - REACH), min(len(text), end + REACH)
    opening = low
    for found in reversed(list(_END.finditer(text, low, start + 12))):
        if found.end() <= start and _ends_sentence(text, found):
            opening = found.end()
            break
    for found in _END.finditer(text, end, high):
        if _ends_sentence(text, found):
            return opening, found.end()
    return opening, high


def _ends_sentence(text: str, found: re.Match[str]) -> bool:
    stop = found.start()
    if found["stop"] is None or text[stop] != ".":
        return True
    low = max(0, stop - 12)
    if _ABBREVIATION.search(text, low, stop) is None:
        return True
    is_number = text[stop - 1].isdigit()
    return bool(_LETTERED.search(text, low, stop)) or (found["stop"].count("\n") > 1 and not is_number)


def is_heading(sentence: str) -> bool:
    """Most of its words have capitals."""
    words = [word for word in sentence.split() if word[0].isalpha()]
    return len(words) < 2 * sum(word[0].isupper() for word in words)


def is_table_of_contents(sentence: str) -> bool:
    """Headings, with a clause or page number every few words."""
    numbers = len(_LONE_NUMBER.findall(sentence))
    return numbers > 1 and numbers * _WORDS_PER_ENTRY > len(sentence.split()) and is_heading(sentence)


def line_around(text: str, start: int, end: int) -> Span:
    """The lines that hold `text[start:end]`: in a table, a row is the sentence."""
    line_end = text.find("\n", end)
    return text.rfind("\n", 0, start) + 1, len(text) if line_end < 0 else line_end
