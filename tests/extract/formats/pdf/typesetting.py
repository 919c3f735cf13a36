"""Draws PDF pages piece by piece, as a typesetter does."""

import pymupdf

from tests.extract.driving import flow, part

PROSE = [
    "The parties met in the spring and went through the open points of the",
    "agreement one at a time. Nothing in these minutes changes the duties that",
    "either side already has, and both sides keep every right that the law gives",
    "them. The next meeting will be held at the same place in the autumn.",
]


class Sheet:
    def __init__(self):
        self.document = pymupdf.open()
        self.turn()

    def turn(self):
        self.page = self.document.new_page()
        return self

    def put(self, x, y, text, size=11, font="helv"):
        """Returns where the text ends."""
        self.page.insert_text((x, y), text, fontsize=size, fontname=font)
        return x + pymupdf.Font(font).text_length(text, size)

    def line(self, y, *runs, x=72):
        """A run is text, or text with how far it is raised, which makes it smaller too."""
        for run in runs:
            x = self.put(x, y, run) if isinstance(run, str) else self.put(x, y - run[1], run[0], size=7)
        return self

    def prose(self, y=100):
        for at, text in enumerate(PROSE):
            self.put(72, y + 14 * at, text)
        return self

    def cells(self, y, places, *texts):
        """A negative place is where the cell ends."""
        for place, text in zip(places, texts, strict=True):
            if text:
                self.put(place if place > 0 else -place - pymupdf.get_text_length(text), y, text)
        return self

    def rule(self, start, end):
        self.page.draw_line(start, end, width=0.5)
        return self

    def claim(self, letters, font="helv"):
        """Makes the font say that the glyph of each key is the text of its value."""
        pairs = "".join(f"<{ord(code):02x}> <{text.encode('utf-16-be').hex()}>\n" for code, text in letters.items())
        table = self.document.get_new_xref()
        self.document.update_object(table, "<<>>")
        ranges = "1 begincodespacerange <00> <ff> endcodespacerange"
        self.document.update_stream(
            table, f"begincmap {ranges} {len(letters)} beginbfchar {pairs}endbfchar endcmap".encode()
        )
        (xref,) = (one[0] for one in self.page.get_fonts() if one[4] == font)
        self.document.xref_set_key(xref, "ToUnicode", f"{table} 0 R")
        return self

    def read(self, languages=None):
        return part("a.pdf", self.document.tobytes(), languages)

    def flow(self):
        return flow(self.read())


def rows(found):
    """Each row of the tables, with the names of its columns."""
    blocks = (block for block in found.blocks if block.unit == "row")
    return [(block.header, line) for block in blocks for line in block.text.strip("\n").split("\n")]
