"""What a DOCX paragraph's properties and style make of it: a heading, a numbered clause, or neither."""

from collections.abc import Callable
from itertools import chain
from typing import NamedTuple

from searchmcp.extract.formats.office.list_counter import LEVELS, Level, ListCounter, ListInstance
from searchmcp.extract.formats.office.numerals import Printer, style_starting
from searchmcp.extract.formats.office.outline import Paragraph
from searchmcp.extract.formats.office.package import OFF, Element, attribute, attributes, local_name

_BODY_TEXT_LEVEL = "9"
_MAX_STYLE_DEPTH = 20
_FIELDS = {"pStyle": "style", "numId": "list_id", "ilvl": "depth", "outlineLvl": "outline_level", "jc": "alignment"}


class _Format(NamedTuple):
    """Paragraph properties. Those left empty are inherited."""

    style: str = ""
    list_id: str = ""
    depth: str = ""
    outline_level: str = ""
    alignment: str = ""

    def over(self, base: "_Format") -> "_Format":
        return _Format(*(own or inherited for own, inherited in zip(self, base, strict=True)))


def styles_by_id(styles: Element | None) -> dict[str, Element]:
    return _by_id(styles, "style", "styleId")


class ParagraphStyles:
    def __init__(self, styles: dict[str, Element], numbering: Element | None, is_english: Callable[[], bool]) -> None:
        self.printer = Printer(is_english)
        self._styles = styles
        self._definitions = _by_id(numbering, "abstractNum", "abstractNumId")
        self._uses = _by_id(numbering, "num", "numId")
        self._formats: dict[str, _Format] = {}
        self._effective: dict[_Format, _Format] = {}
        self._instances: dict[str, ListInstance | None] = {}

    def described(self, root: Element) -> dict[Element | None, Paragraph]:
        """The paragraphs of a story that may be more than plain text, without their text."""
        counter = ListCounter(self.printer)
        centred = (setting for setting in root.iter("{*}jc") if "center" in setting.values())
        notable = {
            setting.getparent() for setting in chain(root.iter("{*}pStyle", "{*}numPr", "{*}outlineLvl"), centred)
        }
        return {each.getparent(): self._describe(each, counter) for each in root.iter("{*}pPr") if each in notable}

    def _describe(self, properties: Element, counter: ListCounter) -> Paragraph:
        """The paragraph that has this `pPr`, without its text."""
        own = _format(properties)
        if own not in self._effective:
            self._effective[own] = own.over(self._style_format(own.style))
        effective = self._effective[own]
        number = None
        if instance := self._instance(effective.list_id):
            number = counter.next(instance, _integer(effective.depth))
        heading = effective.outline_level not in ("", _BODY_TEXT_LEVEL)
        return Paragraph("", heading, number, effective.alignment == "center")

    def _style_format(self, style_id: str, hops: int = 0) -> _Format:
        style = self._styles.get(style_id)
        if style is None or hops > _MAX_STYLE_DEPTH:
            return _Format(outline_level="0" if style_id.startswith("Heading") else "")
        if style_id not in self._formats:
            own = _format(style.find("{*}pPr"))
            if _value(style, "name").lower().startswith("heading "):
                own = own.over(_Format(outline_level="0"))
            merged = own.over(self._style_format(_value(style, "basedOn"), hops + 1))
            depth = self._depth_of_style(style_id, merged.list_id) or merged.depth
            self._formats[style_id] = merged._replace(depth=depth)
        return self._formats[style_id]

    def _depth_of_style(self, style_id: str, list_id: str) -> str:
        """A list's level names the style that it numbers; the style need not name the level."""
        for depth, level in _by_id(self._definition(list_id), "lvl", "ilvl").items():
            if _value(level, "pStyle") == style_id:
                return depth
        return ""

    def _definition(self, list_id: str) -> Element | None:
        definition = self._own_definition(list_id)
        list_style = self._styles.get(_value(definition, "numStyleLink"))
        if list_style is None:
            return definition
        return self._own_definition(_format(list_style.find("{*}pPr")).list_id)

    def _own_definition(self, list_id: str) -> Element | None:
        return self._definitions.get(_value(self._uses.get(list_id), "abstractNumId"))

    def _instance(self, list_id: str) -> ListInstance | None:
        if list_id not in self._instances:
            definition = self._definition(list_id)
            self._instances[list_id] = None if definition is None else _list_instance(definition, self._uses[list_id])
        return self._instances[list_id]


def _list_instance(definition: Element, use: Element) -> ListInstance:
    levels = {_integer(depth): _level(level) for depth, level in _by_id(definition, "lvl", "ilvl").items()}
    instance = ListInstance(attribute(definition, "abstractNumId"), levels)
    for written_depth, override in _by_id(use, "lvlOverride", "ilvl").items():
        depth = _integer(written_depth)
        if (level := override.find("{*}lvl")) is not None:
            levels[depth] = _level(level)
        if (start := _value(override, "startOverride")) and depth in levels:
            levels[depth] = levels[depth]._replace(start=_integer(start))
            instance.restarts.add(depth)
    return instance


def _level(level: Element) -> Level:
    legal = level.find("{*}isLgl") is not None and _value(level, "isLgl") not in OFF
    return Level(
        template=_value(level, "lvlText"),
        style=_number_style(level),
        start=_integer(_value(level, "start")),
        legal=legal,
        restarted_above=_integer(_value(level, "lvlRestart"), LEVELS),
    )


def _number_style(level: Element) -> str:
    # A custom format is wrapped in alternatives, the first of which is the true one.
    named = next(map(attributes, level.iter("{*}numFmt")), {})
    return style_starting(named["format"]) if named.get("format") else named.get("val", "decimal")


def _format(properties: Element | None) -> _Format:
    if properties is None:
        return _Format()
    values = {}
    for child in properties:
        name = local_name(child)
        if name in _FIELDS:
            values[_FIELDS[name]] = attribute(child, "val")
        elif name == "numPr":
            values |= {field: own for field, own in _format(child)._asdict().items() if own}
    return _Format(**values)


def _by_id(parent: Element | None, tag: str, key: str) -> dict[str, Element]:
    children = () if parent is None else parent.iterchildren("{*}" + tag)
    return {attribute(child, key): child for child in children}


def _value(parent: Element | None, tag: str) -> str:
    child = None if parent is None else parent.find("{*}" + tag)
    return "" if child is None else attribute(child, "val")


def _integer(text: str, default: int = 0) -> int:
    return int(text) if text.isdecimal() else default
