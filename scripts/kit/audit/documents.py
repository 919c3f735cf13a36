"""Seeded documents, each with one kind of layout, and what a search of each must and must not find."""

import random
import unicodedata
from collections import Counter
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from kit.audit.scripts import Script

# Page, line and note numbers stay below this, so any larger number that was not written is a false amount.
SMALLEST_AMOUNT = 300


class Run(NamedTuple):
    text: str
    # "bold", "raised", "lowered", "struck", "spaced", or "note" for a footnote with this text.
    style: str = ""


class Paragraph(NamedTuple):
    runs: list[Run]
    # "spaced" for a letter-spaced heading, or "initial" for a drop capital.
    style: str = ""


class Number(NamedTuple):
    """A cell that a sheet stores as `value` and shows as `text`."""

    text: str
    value: float
    format: str


class Table(NamedTuple):
    # The first row names the columns.
    rows: list[list[str | Number]]
    ruled: bool


class Picture(NamedTuple):
    lines: list[str]


class Check(NamedTuple):
    # "word", "phrase" and "amount" must be found. "rows" is a phrase from one row into the next, which must not.
    kind: str
    text: str
    in_picture: bool = False
    is_only_stored: bool = False


@dataclass
class Document:
    script: Script
    layout: str
    name: str
    blocks: list[Paragraph | Table | Picture] = field(default_factory=list)
    # How many times each was written.
    checks: Counter[Check] = field(default_factory=Counter)
    values: set[float] = field(default_factory=set)
    # An amount in a table as it is written, its value, and the name of its column.
    cells: list[tuple[str, float, str]] = field(default_factory=list)


class _Author:
    """Makes up text, and notes in the document what it wrote."""

    def __init__(self, document, seed, shows_striking):
        self.document = document
        self.shows_striking = shows_striking
        self.script = document.script
        self.random = random.Random(f"{seed} {document.name}")
        self._deck = []

    def words(self, count, in_picture=False):
        """Words that will stand in a row. Phrases of three overlap, so that every joint is asked for."""
        while len(self._deck) < count:
            vocabulary = self.script.words.split()
            self._deck += self.random.sample(vocabulary, len(vocabulary))
        words, self._deck = self._deck[:count], self._deck[count:]
        self.document.checks.update(Check("word", word, in_picture) for word in words)
        phrases = (self.script.space.join(words[at : at + 3]) for at in range(0, count - 1, 2))
        self.document.checks.update(Check("phrase", phrase, in_picture) for phrase in phrases)
        return words

    def start_with_plain_letter(self):
        """LibreOffice draws a Thai drop capital without the vowel over or under it, so the page itself is wrong."""
        plain = [word for word in self.script.words.split() if unicodedata.category(word[1]) != "Mn"]
        self._deck.insert(0, self.random.choice(plain))

    def text(self, count, in_picture=False):
        return self.script.space.join(self.words(count, in_picture))

    def amount(self, style=None):
        number = self._number(style or self.random.choice(self.script.amounts))
        # With zeros before it, it is shown as a code, and only a sheet knows it for a number.
        self._expect(number.value, is_only_stored=number.format.startswith("{:0"))
        return number

    def correction(self):
        """A struck amount, and right after it the one that replaces it. Without the stroke they read as one."""
        old, new = self._number("{:.0f}"), self._number("{:.0f}")
        for value in (old.value, new.value) if self.shows_striking else (int(old.text + new.text),):
            self._expect(value)
        return [Run(old.text, "struck"), Run(new.text)]

    def _number(self, style):
        value = self.random.randrange(SMALLEST_AMOUNT + 1, 10 ** self.random.randint(3, 7))
        if ".2f" in style:
            value += self.random.choice((0.25, 0.5, 0.75))
        return Number(style.format(value).translate(str.maketrans("0123456789", self.script.digits)), value, style)

    def _expect(self, value, is_only_stored=False):
        self.document.values.add(value)
        self.document.checks[Check("amount", str(value), is_only_stored=is_only_stored)] += 1

    def sentence(self, ornament=None):
        """`ornament` gives the runs that stand for one word in the middle."""
        words = self.words(self.random.randint(7, 14))
        at = self.random.randrange(1, len(words) - 1)
        space = self.script.space
        middle = ornament(words[at]) if ornament else [Run(words[at])]
        return [Run(space.join(words[:at]) + space), *middle, Run(space + space.join(words[at + 1 :]))]

    def paragraph(self, *ornaments, style="", after_amount=list):
        runs = []
        for ornament in ornaments or (None, None):
            runs += [*self.sentence(ornament), Run(self.script.stop)]
        runs += [Run(f"{self.text(3)} {self.amount().text}"), *after_amount()]
        runs.append(Run(f" {self.text(2)}{self.script.stop.strip()}"))
        self.document.blocks.append(Paragraph(runs, style))

    def note(self):
        return Run(self.text(4), "note")

    def mark(self):
        return Run(str(self.random.randint(1, 29)), "raised")

    def table(self, rows, ruled, formats=None):
        header = [self.text(1) for _ in range(4)]
        body = [self._row(header, formats) for _ in range(rows)]
        self.document.blocks.append(Table([header, *(row for row, _, _ in body)], ruled))
        for (_, _, last), (_, first, _) in pairwise(body):
            self.document.checks[Check("rows", last + self.script.space + first)] += 1

    def _row(self, header, formats):
        """A row, and its first and last word. As in a bank statement, one of two columns has an amount."""
        column = self.random.choice((1, 2))
        amount = self.amount(formats and self.random.choice(formats))
        self.document.cells.append((amount.text, amount.value, header[column]))
        first, last = self.words(self.random.choice((1, 2, 5))), self.words(self.random.choice((1, 4)))
        row = [self.script.space.join(first), "", "", self.script.space.join(last)]
        row[column] = amount
        return row, first[0], last[-1]

    def picture(self, lines):
        self.document.blocks.append(Picture([self.text(4, in_picture=True) for _ in range(lines)]))


def _prose(author):
    for _ in range(9):
        author.paragraph()


def _notes(author):
    for _ in range(7):
        author.paragraph(lambda word: [Run(word), author.note()], None, after_amount=lambda: [author.note()])


def _marks(author):
    def in_pieces(word):
        return [Run(word[:2], "bold"), Run(word[2:])] if author.script.name == "latin" else [Run(word, "bold")]

    for _ in range(3):
        author.paragraph(lambda word: [Run(word), author.mark()], in_pieces, after_amount=lambda: [author.mark()])
        author.paragraph(after_amount=lambda: [Run(f" {author.text(1)}"), Run(" "), *author.correction()])
    formulas = [Run("H"), Run("2", "lowered"), Run("O, CO"), Run("2", "lowered"), Run(", 21"), Run("st", "raised")]
    author.document.blocks.append(Paragraph(formulas))
    author.document.checks.update(Check("word", word) for word in ("H2O", "CO2", "21st"))


def _spacing(author):
    for _ in range(5):
        author.document.blocks.append(Paragraph([Run(author.text(author.random.randint(1, 3)))], "spaced"))
        author.paragraph(lambda word: [Run(word, "spaced")], None)


def _initials(author):
    for _ in range(6):
        author.start_with_plain_letter()
        author.paragraph(None, None, None, style="initial")


def _tables(author):
    for ruled in (True, False):
        author.paragraph()
        author.table(7, ruled)
    author.paragraph()


def _pictures(author):
    for lines in (1, 3):
        author.paragraph()
        author.picture(lines)
    author.paragraph()


def _sheet(author):
    author.table(40, ruled=True, formats=("{:,.0f}", "{:,.2f}", "${:,.2f}", "{:08.0f}", "{:.0f}%"))
    for text, value, _ in author.document.cells:
        author.document.checks[Check("phrase", text)] += 1
        # A sheet stores a percentage as a fraction, and that is found too.
        if text.endswith("%"):
            author.document.values.add(value / 100)


def _slides(author):
    _marks(author)
    author.table(4, ruled=True)


def _with_picture(fill):
    def filled(author):
        fill(author)
        author.picture(2)

    return filled


# By the kind of program that lays them out.
LAYOUTS = {
    "text": {
        "prose": _prose,
        "columns": _prose,
        "line-numbers": _prose,
        "footnotes": _notes,
        "marks": _marks,
        "spacing": _spacing,
        "initials": _initials,
        "tables": _tables,
        "pictures": _pictures,
    },
    "sheet": {"sheet": _sheet, "sheet-picture": _with_picture(lambda author: author.table(3, ruled=True))},
    "slides": {"slides": _slides, "slides-picture": _with_picture(_Author.paragraph)},
    "scan": {"scan": _prose},
}


def compose(family, script, seed, shows_striking=True):
    """One document for each layout of the family."""
    for layout, fill in LAYOUTS[family].items():
        # Only a text document shows its amounts in the script's own digits without a locale to match.
        written = script._replace(digits="0123456789") if family == "sheet" else script
        document = Document(written, layout, f"{script.name}-{layout}-s{seed}")
        fill(_Author(document, seed, shows_striking))
        yield document
