"""What OpenDocument's styles say about text: which runs are raised or struck out, and how lists are numbered."""

from collections.abc import Iterable
from functools import cache

from searchmcp.extract.formats.office import runs
from searchmcp.extract.formats.office.list_counter import LEVELS, Level
from searchmcp.extract.formats.office.numerals import Printer, style_starting
from searchmcp.extract.formats.office.package import Element, attribute, attributes, local_name

# A style's settings, by their names without a namespace.
Settings = dict[str, str]

_MAX_STYLE_DEPTH = 20
_OF_TEXT = ("text-position", "text-line-through-style", "text-line-through-type")


class Styles:
    def __init__(self, roots: Iterable[Element]) -> None:
        """Where two of the parts have a style of one name, the later one's counts."""
        self._roots = list(roots)
        self.printer = Printer(cache(self._is_english))
        self._styles: dict[tuple[str, str], Element] = {}
        self._lists: dict[str, Element] = {}
        self._settings: dict[tuple[str, str], Settings] = {}
        self._levels: dict[str, dict[int, Level]] = {}
        self.outline: dict[int, Level] = {}
        for holder in (each for root in self._roots for each in root.iterchildren("{*}styles", "{*}automatic-styles")):
            for style in holder:
                kind, named = local_name(style), attributes(style)
                if kind == "style":
                    self._styles[named.get("family", ""), named.get("name", "")] = style
                elif kind == "list-style":
                    self._lists[named.get("name", "")] = style
                elif kind == "outline-style":
                    self.outline = _levels(style)

    def settings(self, family: str, name: str, hops: int = 0) -> Settings:
        key = family, name
        if key not in self._styles or hops > _MAX_STYLE_DEPTH:
            return {}
        if key not in self._settings:
            own = attributes(self._styles[key])
            for properties in self._styles[key].iterchildren("{*}text-properties"):
                own |= attributes(properties)
            inherited = self.settings(family, own.get("parent-style-name", ""), hops + 1)
            self._settings[key] = inherited | {
                name: own[name] for name in (*_OF_TEXT, "list-style-name") if name in own
            }
        return self._settings[key]

    def _is_english(self) -> bool:
        languages = (attribute(each, "language") for root in self._roots for each in root.iter("{*}text-properties"))
        return set(languages) <= {"en", "", "zxx", "none"}

    def levels(self, list_style: str) -> dict[int, Level]:
        if list_style not in self._levels:
            self._levels[list_style] = _levels(self._lists[list_style]) if list_style in self._lists else self.outline
        return self._levels[list_style]


def run_style(settings: Settings) -> str:
    # "super 58%" or "-33% 58%": the shift, and then the size.
    shift = settings.get("text-position", "").partition(" ")[0].strip("0.%")
    return runs.style_of(
        struck=(settings.get("text-line-through-style") or settings.get("text-line-through-type", "none")) != "none",
        raised=shift == "super" or shift[:1].isdigit(),
        lowered=shift == "sub" or shift.startswith("-"),
    )


def _levels(style: Element) -> dict[int, Level]:
    levels = {}
    for element in style:
        named = attributes(element)
        depth = count(named.get("level")) - 1
        if not 0 <= depth < LEVELS:
            continue
        if local_name(element).endswith(("bullet", "image")):
            levels[depth] = Level(style="bullet")
            continue
        number_style = style_starting(named.get("num-format", ""))
        outermost = max(0, depth + 1 - count(named.get("display-levels")))
        shown = [
            above for above in range(outermost, depth) if levels.get(above, Level()).style not in ("none", "bullet")
        ]
        numbers = "" if number_style == "none" else ".".join(f"%{each + 1}" for each in (*shown, depth))
        template = named.get("num-prefix", "") + numbers + named.get("num-suffix", "")
        levels[depth] = Level(template, number_style, count(named.get("start-value")))
    return levels


def count(written: str | None) -> int:
    """The value of an attribute that is 1 unless it is given."""
    return int(written[:12]) if written and written.isdecimal() else 1
