"""Parts running headers, footers and page numbers from the body, so that a phrase can cross a page break.

The edges of a page are the two ends of its text as drawn: a footer is often drawn first.
"""

import re
from collections import Counter
from typing import NamedTuple

# How many paragraphs at one edge can be margin. If yet more repeat, the pages are copies of a template.
_DEPTH = 4
_MARGIN_CHARACTERS = 250
# The share of the pages that must have a paragraph for it to count as running whatever its numbers.
_SHARE = 0.4
_NUMBER = re.compile(r"\d+")
_PAGE_NUMBER = re.compile(
    r"(?:page|p\.|seite)?[-–—\[| ]*(?:[a-z]-)?(?:#|[ivx]{1,6})(?: ?(?:of|/|von) ?#)?[-–—\]| ]*(?:page)?"
)


class Parted(NamedTuple):
    body: str
    margins: list[str]


class _Edges(NamedTuple):
    paragraphs: list[str]
    # The paragraphs that are short and near an edge, by their index, with every number made "#".
    shapes: dict[int, str]


def parted(pages: list[str]) -> list[Parted]:
    """Each page's body and margins, judged by what the pages have in common."""
    edges = [_edges(page) for page in pages]
    counts = Counter(shape for page in edges for shape in set(page.shapes.values()))
    least = max(2, _SHARE * sum(bool(page.paragraphs) for page in edges))
    running = {shape for shape, count in counts.items() if count >= least}
    numbers = {shape for shape, count in counts.items() if count > 1 and _PAGE_NUMBER.fullmatch(shape)}
    running |= numbers
    repeated = {shape for shape, count in counts.items() if count > 2} - running
    return [_part(page, running | _running_nearby(edges, index, repeated), numbers) for index, page in enumerate(edges)]


def _edges(page: str) -> _Edges:
    paragraphs = [paragraph for paragraph in page.split("\n\n") if paragraph and not paragraph.isspace()]
    count = len(paragraphs)
    shapes: dict[int, str] = {}
    for indexes in (range(count), range(count - 1, -1, -1)):
        for index in indexes[: _DEPTH + 1]:
            if len(paragraphs[index]) > _MARGIN_CHARACTERS:
                break
            shapes[index] = _NUMBER.sub("#", " ".join(paragraphs[index].lower().split()))
    return _Edges(paragraphs, shapes)


def _running_nearby(edges: list[_Edges], index: int, repeated: set[str]) -> set[str]:
    """Headers of one chapter or exhibit: word for word at the same edge of two other pages close by."""
    found = set()
    page = edges[index]
    for at, shape in page.shapes.items():
        if shape in repeated:
            nearby = edges[max(0, index - 4) : index + 5]
            places = (at, at - len(page.paragraphs))
            if any(sum(_at(other, place) == page.paragraphs[at] for other in nearby) > 2 for place in places):
                found.add(shape)
    return found


def _at(page: _Edges, place: int) -> str:
    return page.paragraphs[place] if -len(page.paragraphs) <= place < len(page.paragraphs) else ""


def _part(page: _Edges, running: set[str], numbers: set[str]) -> Parted:
    paragraphs = page.paragraphs
    count = len(paragraphs)
    top = _depth(page, range(count), running, numbers)
    bottom = count - _depth(page, range(count - 1, top - 1, -1), running, numbers)
    margins = ["\n".join(margin).strip() for margin in (paragraphs[:top], paragraphs[bottom:]) if margin]
    return Parted("\n\n".join(paragraphs[top:bottom]).strip(), margins)


def _depth(page: _Edges, inward: range, running: set[str], numbers: set[str]) -> int:
    """How many paragraphs from one edge are margin. Some body must be left."""
    for depth, index in enumerate(inward[: _DEPTH + 1]):
        if page.shapes.get(index) not in running:
            return depth
    return int(len(inward) > 1 and page.shapes[inward[0]] in numbers)
