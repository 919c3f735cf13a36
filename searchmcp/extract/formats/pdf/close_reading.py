"""Reads a page as a person sees it, where its signs say that MuPDF's text is not that."""

import re
from collections.abc import Iterable
from functools import cached_property

from searchmcp.extract.formats.pdf import (
    accents,
    broken_numbers,
    cutting,
    footnotes,
    initials,
    ligatures,
    line_numbers,
    marks,
    order,
    right_to_left,
    spacing,
    tables,
    thai,
    trust,
)
from searchmcp.extract.formats.pdf.layout import Area, Layout
from searchmcp.extract.formats.pdf.lines import INITIAL_SIZE, UPRIGHT, Glyph, Line, text_of, without
from searchmcp.extract.formats.pdf.right_to_left import RIGHT_TO_LEFT
from searchmcp.extract.formats.pdf.signs import Signs

# So many words that were found to be run together show that the whole page is set tightly.
_TIGHT_WORDS = 2
_MARK = re.compile(r"\d+|[a-z]+|[*†‡]+")


class CloseReading:
    def __init__(self, layout: Layout, signs: Signs, is_unusual: bool) -> None:
        """`is_unusual` says that the page may have unknown glyphs, Thai or right-to-left letters."""
        self.tables: list[tables.Table] = []
        self.lone_rows: dict[str, tables.Table] = {}
        # Each with what a citation adds for it.
        self.asides: list[tuple[str, str]] = []
        self.line_numbers: list[str] = []
        # The lines whose text does not say all that they show.
        self.untrusted: list[Area] = []
        self._layout = layout
        self._signs = signs
        self.lines = layout.lines
        # The line in which each note's mark stood.
        self._marks: dict[str, Line] = {}
        # What is struck out in each line.
        self._struck: dict[Line, list[list[Glyph]]] = {}
        if signs.lacks_ligatures:
            ligatures.restore(self.lines)
            is_unusual = True
        has_right_to_left = is_unusual and RIGHT_TO_LEFT.search(layout.text) is not None
        if has_right_to_left:
            right_to_left.name_kashidas(layout)
        self._drop_untrusted(is_unusual)
        if signs.reordered:
            self.lines = order.applied(signs.reordered, layout.lines)
        self._mend_words()
        self._has_initials, self._has_columns = signs.has_initials, signs.has_columns
        marked = self._part_initials(self.lines if has_right_to_left else self._at(signs.marked))
        if has_right_to_left:
            self._mend_right_to_left()
        else:
            self._settle_marks(marked, self._at(signs.struck))
            if signs.has_columns:
                self._cut_at_rules()
        if is_unusual:
            for line in self.lines:
                line.text = _plain(line.text)
        self._arrange()
        self.text = text_of(self.lines) + "\n\n"

    def _at(self, indexes: Iterable[int]) -> list[Line]:
        return [self._layout.lines[at] for at in sorted(set(indexes))]

    @cached_property
    def _rules(self) -> list[Area]:
        return [
            one for one in self._layout.drawings if one.bottom - one.top < marks.THICKEST_RULE < one.right - one.left
        ]

    @cached_property
    def _uprights(self) -> list[Area]:
        return [
            one for one in self._layout.drawings if one.right - one.left < marks.THICKEST_RULE < one.bottom - one.top
        ]

    def _drop_untrusted(self, is_unusual: bool) -> None:
        lacking = {at for at, line in enumerate(self.lines) if trust.lacks_letters(line.text)} if is_unusual else set()
        self.untrusted = [Area(*line.area) for line in self._at(lacking)]
        suspects = lacking.union(self._signs.garbled)
        fonts = trust.false_fonts(self._layout, suspects) if suspects else set()
        for line in self.lines if fonts else ():
            if any(glyph.font in fonts for glyph in line.glyphs):
                self.untrusted.append(Area(*line.area))
                line.respell([glyph.as_space() if glyph.font in fonts else glyph for glyph in line.glyphs])

    def _mend_words(self) -> None:
        signs = self._signs
        for line in self._at(signs.accented):
            line.respell(accents.composed(line.glyphs))
        for line in self._at(signs.spaced + signs.accented):
            if not RIGHT_TO_LEFT.search(line.text):
                glyphs, doubtful = spacing.closed_up(line.glyphs)
                line.respell(glyphs)
                self.asides += [("", letters) for letters in doubtful]
        probed = self._at(signs.run_together)
        if sum(len(spacing.opened_up(line.glyphs)) - len(line.glyphs) for line in probed) >= _TIGHT_WORDS:
            for line in self.lines:
                line.respell(spacing.opened_up(line.glyphs))

    def _mend_right_to_left(self) -> None:
        turned = right_to_left.are_ligatures_turned(self.lines)
        self.lines = right_to_left.joined(self.lines)
        self._cut_at_rules()
        self.lines = [piece for line in self.lines for piece in cutting.at_gaps(line)]
        self._has_columns = True
        self._settle_marks(self.lines, self.lines if self._signs.struck else [], turned)
        right_to_left.put_in_order(self.lines, turned)
        broken_numbers.tie_corrections(self.lines, self._struck)

    def _part_initials(self, marked: list[Line]) -> list[Line]:
        """Returns the lines that `marked` has become."""
        pieces = {line: initials.parted(line) for line in marked}
        if any(len(parts) > 1 for parts in pieces.values()):
            self._has_initials = True
            self.lines = [piece for line in self.lines for piece in pieces.get(line, [line])]
        return [parts[0] for parts in pieces.values()]

    def _cut_at_rules(self) -> None:
        if self._uprights:
            self.lines = [piece for line in self.lines for piece in cutting.at_rules(line, self._uprights)]

    def _settle_marks(self, marked: list[Line], crossed: list[Line], ligatures_turned: bool = False) -> None:
        rules = self._rules if crossed else []
        for line in crossed:
            if line.box.direction == UPRIGHT and (strokes := marks.strokes_through(line.box, rules)):
                glyphs, struck = marks.without_struck(line.glyphs, strokes)
                line.respell(glyphs)
                self._struck[line] = struck
                for run in struck:
                    text = Line.of(run, line).text
                    if RIGHT_TO_LEFT.search(text):
                        text = right_to_left.text_in_order(run, True, ligatures_turned)
                    self.asides.append(("struck out", _plain(text)))
        for line in marked:
            glyphs, left_out = marks.settled(line.glyphs, RIGHT_TO_LEFT.search(line.text) is not None)
            if len(glyphs) > 2 and glyphs[1].is_guessed and glyphs[0].size > INITIAL_SIZE * glyphs[2].size:
                del glyphs[1]
            line.respell(glyphs)
            self._marks |= {mark: line for run in left_out for mark in _MARK.findall(run)}

    def _arrange(self) -> None:
        signs = self._signs
        if self._has_initials:
            self.lines, others = initials.joined(self.lines)
            self.asides += [("", other) for other in others]
        if self._marks:
            notes = footnotes.among(self.lines, self._marks, self._rules)
            self.lines = without(self.lines, notes)
            # A mark may be no note's at all, as with the cents of a price, so it is kept unless its note is here.
            self.asides.append(("footnote", text_of(notes)) if notes else ("", " ".join(self._marks)))
        if signs.has_line_numbers:
            self.lines, self.line_numbers = line_numbers.taken_out(self.lines)
        if signs.has_padded_cells:
            self.lines = [piece for line in self.lines for piece in cutting.at_padding(line)]
        if self._has_columns or signs.has_padded_cells:
            self.lines = broken_numbers.joined_in_cells(self.lines)
            self.lines, self.tables, self.lone_rows = tables.arranged(self.lines, self._rules, self._uprights)


def _plain(text: str) -> str:
    return trust.UNKNOWN_GLYPH.sub(" ", thai.mended(text)).replace("\0", "") or " "
