"""Where one clause or section ends and the next begins, and what a heading heads."""

import re

from searchmcp.text.sentences import CASELESS_NUMBERING, PARAGRAPH_END, is_heading, sentence_end

_NUMBERING = re.compile(
    rf"""\s*(?: (?:[A-Z][A-Za-z]+\s+|§\s*)? (?P<number>\d{{1,3}}(?:\.\d{{1,2}})*) (?:[.:)]\s*|\s+|(?=[A-Z][a-z]{{2}}))
                (?=["“(\[]?[^\W\da-z])
              | (?:[A-Z][A-Za-z]+\s+[IVXL]+\b | [IVXL]+\.\s)
              | {CASELESS_NUMBERING}
              | \#{{1,6}}[ ] )""",
    re.VERBOSE,
)
_MOST_HEADINGS = 4


def opens_section(text: str, start: int, end: int) -> bool:
    """Whether the sentence `text[start:end]` has a clause's number before it, or is a heading on a new line."""
    before = text[max(0, start - 4) : start + 1]
    starts_line = start == 0 or "\n" in before or PARAGRAPH_END in before
    if found := _NUMBERING.match(text, start, end):
        return starts_line or "." in (found["number"] or "")
    return starts_line and is_heading(text[start:end])


def number_of(sentence: str) -> str:
    """The "12.3" that a sentence starts with, or ""."""
    found = _NUMBERING.match(sentence)
    return (found and found["number"]) or ""


def is_within(number: str, outer: str) -> bool:
    """Whether clause `number` is clause `outer` or a part of it."""
    return f"{number}.".startswith(f"{outer}.")


def headed_end(text: str, start: int, end: int) -> int:
    """The end of the first sentence under the heading `text[start:end]`, past any lesser headings.

    A heading with nothing under it, as in "7.1 Reserved. 7.2 Notices.", ends where it does itself.
    """
    outer = number_of(text[start:end])
    for _ in range(_MOST_HEADINGS):
        following = sentence_end(text, end + 1)
        sentence = text[end:following]
        number = number_of(sentence)
        if not sentence or (outer and number and not is_within(number, outer)):
            break
        end, outer = following, outer or number
        if not is_heading(sentence) and any(map(str.isalpha, sentence)):
            break
    return end


def crosses_sections(text: str, start: int, end: int) -> bool:
    """Whether a new section opens inside `text[start:end]`."""
    at = sentence_end(text, start + 1)
    while at < end:
        following = sentence_end(text, at + 1)
        if opens_section(text, at, following):
            return True
        at = following
    return False
