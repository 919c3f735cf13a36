"""Where sentences start and end.

Lines are no guide, since PDFs and plain text wrap them. A sentence ends at its stop, at a blank
line that no lower-case word follows, after a line of capitals, or before a line that opens a numbered
clause or a list item.
"""

import re

from searchmcp.text.tokens import Span

# Further than any fragment reaches.
REACH = 900
# Most sentences start this close before a match, so a first look goes no further back.
_NEAR = 250

# A line such as "ข้อ ๕ …", "ماده ۵: …" or "第五条", in a script that has no capitals to show where a sentence starts.
CASELESS_NUMBERING = r"""(?:
    (?:[^\s\x00-\u058f]{1,7}[ \t]+)? \d{1,3} (?:[.\-/]\d{1,2})* [ \t]* [.):–-] \s* [^\s\d\x00-\u058f]
  | [^\s\x00-\u058f]{1,7} [ \t]+ \d{1,3} (?:\.\d{1,2})* \s+ [^\s\d\x00-\u058f]
  | 第 \w{1,5}? [条條章节節] )"""

_END = re.compile(
    rf"""[.!?。！？।॥؟۔။។\u2029\n](?:
        (?<=[.!?]) ["'”’)\]]* (?P<stop>\s+) (?=[^\sa-z,;:] | (?<=\n)[a-z]{{1,3}}[.)]\s)
      | (?<=[。！？।॥؟۔။។\u2029]) ["”’」』）]* \s*
      | (?<=[A-Z]{{3}}\n) (?P<capitals>) (?=[A-Z][a-z])
      | (?<=\n) [ \t]* (?: \n\s* (?=[^\sa-z])
                         | (?= \d+\.(?:\d+\.?)*[ \t]+[A-Z] | [•▪●*\#-]+[ \t] | {CASELESS_NUMBERING} ) )
    )""",
    re.VERBOSE,
)
_ABBREVIATION = re.compile(
    r"(?:\b(?:Inc|Ltd|Co|Corp|[Nn]os?|Nr|Mrs?|Ms|Dr|Prof|Ste?|Jr|Sr|Sec|Art|Abs|Fig|Vol|para|pp|vs|cf|ca|bzw"
    r"|Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept?|Oct|Nov|Dec)|(?<![^\s.(])[^\W\d]|(?:^|\n)[ \t]*\d+(?:\.\d+)*)$"
)
# "Exhibit A." ends a sentence though "John A." does not.
_LETTERED = re.compile(r"(?:Exhibit|Schedule|Annex|Appendix|Attachment)\s[A-Z]$")
# The dot of "ข้อ 5." or of "พ.ศ." ends nothing.
_CASELESS_ABBREVIATION = re.compile(r"(?:(?:^|[\n\u2029])[ \t]*[^\s\x00-\u058f]{1,7}[ \t]+\d{1,3}|[\u0e01-\u0e4e])$")
_NEXT_CLAUSE = re.compile(r"\d+\.\d+[\d.]*\s+[A-Z]")
PARAGRAPH_END = "\u2029"
_THAI_LINE_END = re.compile(r"\n(?<=[\u0e01-\u0e4e]\n)")
_LONE_NUMBER = re.compile(r"\d[\d.]*(?!\S)")
_RUN_OF_PROSE = re.compile(r" [a-z]+ [a-z]+ [a-z]+ [a-z]+ [a-z]")
_CONTENTS_ROW = re.compile(r"(?:[A-Za-z]+ )?\d+\.[\d.]*\t+[^\t\d]+\t+\d{1,3}")
_WORDS_PER_ENTRY = 8
_HEADING_CHARACTERS = 110
# Capitals show nothing in a sentence that is all capitals, so such a heading has to be shorter.
_CAPITALS_HEADING_CHARACTERS = 70
_CASELESS_HEADING_CHARACTERS = 40


def with_thai_lines_ended(text: str) -> str:
    """Thai has no full stop, so where lines are not wrapped, a line's end is its sentence's. Offsets are kept."""
    return text if text.isascii() else _THAI_LINE_END.sub(PARAGRAPH_END, text)


def sentence_around(text: str, start: int, end: int) -> Span:
    """The sentences that hold `text[start:end]`. An edge that is not found lies at `REACH`."""
    return sentence_start(text, start), sentence_end(text, end)


def sentence_start(text: str, at: int) -> int:
    for reach in (_NEAR, REACH):
        low = max(0, at - reach)
        for found in reversed(list(_END.finditer(text, low, at + 24))):
            if found.end() <= at and _ends_sentence(text, found):
                return found.end()
        if not low:
            break
    return low


def sentence_end(text: str, at: int) -> int:
    high = min(len(text), at + REACH)
    for found in _END.finditer(text, at, high):
        if _ends_sentence(text, found):
            return found.end()
    return high


def _ends_sentence(text: str, found: re.Match[str]) -> bool:
    stop = found.start()
    if found["capitals"] is not None:
        line = text[text.rfind("\n", 0, stop) + 1 : stop]
        return line.isupper() and len(line) <= _CAPITALS_HEADING_CHARACTERS
    if found["stop"] is None or text[stop] != ".":
        return True
    low = max(0, stop - 12)
    if _ABBREVIATION.search(text, low, stop) is None:
        return text[low:stop].isascii() or _CASELESS_ABBREVIATION.search(text, low, stop) is None
    if "\n" in found["stop"] and _NEXT_CLAUSE.match(text, found.end()):
        return True
    is_number = text[stop - 1].isdigit()
    return bool(_LETTERED.search(text, low, stop)) or (found["stop"].count("\n") > 1 and not is_number)


def is_heading(sentence: str) -> bool:
    """It is short, and most of its words have capitals or, in a script without them, it has no stop."""
    sentence = sentence.strip()
    if len(sentence) > (_CAPITALS_HEADING_CHARACTERS if sentence.isupper() else _HEADING_CHARACTERS):
        return False
    if sentence.lower() == sentence.upper():
        return 0 < len(sentence) <= _CASELESS_HEADING_CHARACTERS and sentence[-1] not in ".!?。！？।؟۔"
    return _has_mostly_capitals(sentence)


def _has_mostly_capitals(sentence: str) -> bool:
    initials = [word[0] for word in sentence.split() if word[0].isalpha()]
    return len(initials) < 2 * sum(map(str.isupper, initials))


def is_table_of_contents(sentence: str) -> bool:
    """Headings, with a row of dots, or a clause or page number every few words."""
    if "......" in sentence:
        return _has_mostly_capitals(sentence)
    # Five words in a row without a capital are prose, which settles most sentences quickly.
    if _RUN_OF_PROSE.search(sentence):
        return False
    numbers = len(_LONE_NUMBER.findall(sentence))
    return numbers > 1 and numbers * _WORDS_PER_ENTRY > len(sentence.split()) and _has_mostly_capitals(sentence)


def is_contents_row(row: str) -> bool:
    """A row such as "9.6, Notices, 27", where a table of contents was laid out as a table."""
    return _CONTENTS_ROW.fullmatch(row) is not None


def line_around(text: str, start: int, end: int) -> Span:
    """The lines that hold `text[start:end]`: in a table, a row is the sentence."""
    line_end = text.find("\n", end)
    return text.rfind("\n", 0, start) + 1, len(text) if line_end < 0 else line_end
