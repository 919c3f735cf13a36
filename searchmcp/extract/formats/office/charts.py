"""The text of charts and SmartArt in Word, Excel and PowerPoint files."""

from collections.abc import Iterator
from math import isfinite

from lxml import etree

from searchmcp.extract.formats.office import drawingml
from searchmcp.extract.formats.office.outline import text_block
from searchmcp.extract.formats.office.package import ON, Element, Package, guarded, local_name
from searchmcp.extract.formats.sheets.number_format import Format, number_format
from searchmcp.extract.items import Item

_GRAPHICS = {"chart": "chart", "chartEx": "chart", "chartUserShapes": "chart", "diagramData": "diagram"}
_SERIES = ("{*}tx", "{*}cat", "{*}val", "{*}xVal", "{*}yVal", "{*}bubbleSize", "{*}datalabelsRange", "{*}lvl")
_MOST_MARKS = 100


def graphics(package: Package, part: str, place: str = "", page: int | None = None) -> Iterator[Item]:
    """The charts and SmartArt that `part` shows."""
    for kind, name in _GRAPHICS.items():
        for graphic in package.linked(part, kind):
            where = f"{place}, {name}" if place else name
            yield from guarded(f"a {name}", _graphic(package, graphic, where, page))


def _graphic(package: Package, part: str, place: str, page: int | None) -> Iterator[Item]:
    root = package.xml(part)
    # Fields in data labels hold only a stand-in, such as "[VALUE]".
    etree.strip_elements(root, "{*}fld")
    texts = list(drawingml.paragraphs(root))
    # Each series repeats the names of the categories.
    texts += dict.fromkeys("\t".join(filter(None, line)) for line in _Chart(root).lines())
    for shapes in package.linked(part, "chartUserShapes"):
        texts += drawingml.paragraphs(package.xml(shapes))
    yield from text_block(texts, place, page, aside=True)


class _Chart:
    """A chart keeps a copy of the names and numbers that it plots."""

    def __init__(self, root: Element) -> None:
        self._root = root
        self._from_1904 = _setting(root, "date1904") in ON

    def lines(self) -> Iterator[list[str]]:
        for series in self._root.iter(*_SERIES):
            values = _values(series)
            code = series.findtext(".//{*}formatCode")
            if code is None:
                yield values
            else:
                yield from self._shown_and_stored(values, code)
        for series in self._root.iter("{*}ser"):
            yield from self._labels(series)
        yield from map(self._scale, self._root.iter("{*}valAx"))

    def _shown_and_stored(self, values: list[str], code: str) -> Iterator[list[str]]:
        write = self._format(code)
        texts = [(value, "") if (number := _number(value)) is None else write(number) for value in values]
        yield [shown for shown, _ in texts]
        yield [stored for _, stored in texts]

    def _labels(self, series: Element) -> Iterator[list[str]]:
        """Labels that differ from the values: those in a format of their own, and a pie's shares."""
        labels = next(series.iterchildren("{*}dLbls"), next(series.itersiblings("{*}dLbls"), None))
        plotted = series.find("{*}val")
        if labels is None or plotted is None:
            return
        numbers = [number for number in map(_number, _values(plotted)) if number is not None]
        code, total = _own_code(labels), sum(map(abs, numbers))
        is_pie = local_name(next(series.iterancestors())).lower().endswith(("piechart", "pie3dchart", "doughnutchart"))
        if is_pie and total and _setting(labels, "showPercent") in ON:
            yield [self._format(code if "%" in code else "0%")(abs(number) / total)[0] for number in numbers]
        elif code and _setting(labels, "showVal") in ON:
            yield [self._format(code)(number)[0] for number in numbers]

    def _scale(self, axis: Element) -> list[str]:
        """The marks that the author fixed. Each program picks the others for itself, by the room that it has."""
        is_hidden = _setting(axis, "delete") in ON or _setting(axis, "tickLblPos") == "none"
        if is_hidden or axis.find("{*}dispUnits") is not None or _setting(axis, "scaling/{*}logBase"):
            return []
        low, high, step = (_number(_setting(axis, path)) for path in ("scaling/{*}min", "scaling/{*}max", "majorUnit"))
        marks = [end for end in (low, high) if end is not None]
        if low is not None and high is not None and step and 0 < (high - low) / step < _MOST_MARKS:
            marks = [round(low + index * step, 12) for index in range(int((high - low) / step + 1e-9) + 1)]
        write = self._format(next((each.get("formatCode", "") for each in axis.iterchildren("{*}numFmt")), ""))
        return [write(mark)[0] for mark in marks]

    def _format(self, code: str) -> Format:
        return number_format(0, code, self._from_1904)


def _values(series: Element) -> list[str]:
    return [value.text for value in series.iter("{*}v", "{*}pt") if value.text and value.text.strip()]


def _own_code(labels: Element) -> str:
    own = (each for each in labels.iterchildren("{*}numFmt") if each.get("sourceLinked") not in ON)
    return next((each.get("formatCode", "") for each in own), "")


def _setting(holder: Element, path: str) -> str:
    """A switch that is there without a value is on."""
    setting = holder.find("{*}" + path)
    return "" if setting is None else setting.get("val", "1")


def _number(written: str) -> float | None:
    try:
        return number if isfinite(number := float(written)) else None
    except ValueError:
        return None
