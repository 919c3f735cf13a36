"""What a browser prints that is not in a page's text: the numbers of lists, and what a style sheet adds."""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborHTMLParser, LexborNode

from searchmcp.extract.formats.markup import css
from searchmcp.extract.formats.office.numerals import numeral

_LIST_STYLE = re.compile(r"(?<![\w-])list-style(?:-type)?\s*:\s*([^;]+)", re.IGNORECASE)
_DISPLAY = re.compile(r"(?<![\w-])display\s*:\s*([^;]+)", re.IGNORECASE)
_OF_ITEMS = re.compile(r"(?<![\w.#-])li(?![\w-])[^\s>+~]*\Z", re.IGNORECASE)
_BY_TYPE = {"1": "decimal", "a": "lower-alpha", "A": "upper-alpha", "i": "lower-roman", "I": "upper-roman"}
_NUMBER_STYLES = {
    "decimal": "decimal", "decimal-leading-zero": "decimalZero", "lower-roman": "lowerRoman",
    "upper-roman": "upperRoman", "lower-greek": "lowerGreek", "thai": "thaiNumbers", "persian": "persian",
    "arabic-indic": "arabicIndic", "devanagari": "hindiNumbers",
    **dict.fromkeys(("lower-alpha", "lower-latin"), "lowerAlphabetic"),
    **dict.fromkeys(("upper-alpha", "upper-latin"), "upperAlphabetic"),
}  # fmt: skip
_BULLETS = ("", "none", "disc", "circle", "square", "disclosure-open", "disclosure-closed", "initial", "unset")
# What the `list-style` shorthand may have beside the type, and a bullet that is given as a string.
_NOT_THE_TYPE = re.compile(r"""url\([^)]*\)?|inside|outside|! *important|["'].*""")
_CONTENT = re.compile(r"(?<![\w-])content\s*:\s*([^;]+)", re.IGNORECASE)
_ADDED_PART = re.compile(r"::?(?:before|after|marker)\Z", re.IGNORECASE)
_STRING = re.compile(r"""url\([^)]*\)|"([^"]*)"|'([^']*)'""")
_ESCAPE = re.compile(r"\\[0-9a-fA-F]{1,6} ?|\\")
_WORD = re.compile(r"[^\W_]{2}")


class Lists:
    def __init__(self, tree: LexborHTMLParser, sheets: str, *, lacks_sheets: bool) -> None:
        """With `lacks_sheets`, the page links to style sheets that are not among `sheets`."""
        self._tree = tree
        self._sheets = sheets
        self._lacks_sheets = lacks_sheets
        # Some number that the page shows could not be worked out.
        self.has_unread_numbers = False

    def write_numbers(self, lists: list[LexborNode]) -> None:
        rules = css.rules(self._sheets, _LIST_STYLE) if lists else []
        if not any(name in rule.declarations for rule in rules for name in _NUMBER_STYLES):
            # Most lists are menus, and most pages have no others.
            lists = [each for each in lists if each.tag == "ol" or "list-style" in each.attrs.sget("style")]
        if lists:
            of_items = [rule for rule in css.rules(self._sheets, _DISPLAY) if _OF_ITEMS.search(rule.selector)]
            types, displays = css.Cascade(self._tree, rules, _LIST_STYLE), css.Cascade(self._tree, of_items, _DISPLAY)
            for listing in lists:
                self._write(listing, types, displays)

    def added_words(self) -> Iterator[str]:
        """Those that rules put before or after an element. The counters that they print are only noted."""
        for selector, declarations in css.rules(self._sheets, _CONTENT):
            content = _CONTENT.findall(declarations)[-1]
            words = _ESCAPE.sub(" ", " ".join(map("".join, _STRING.findall(content))))
            has_counter, has_words = "counter" in _STRING.sub("", content), _WORD.search(words)
            part = _ADDED_PART.search(selector)
            if part and (has_counter or has_words) and css.select(self._tree, selector[: part.start()]):
                self.has_unread_numbers |= has_counter
                yield words if has_words else ""

    def _write(self, listing: LexborNode, types: css.Cascade, displays: css.Cascade) -> None:
        named = listing.attributes
        usual = _type(types.of(listing), _BY_TYPE.get(named.get("type") or "", ""))
        if not usual and listing.tag == "ol":
            # The class may be there for a rule in the missing sheet, and a wrong number is worse than none.
            usual = "unknown" if self._lacks_sheets and "class" in named else "decimal"
        items = [
            each for each in listing.iter() if each.tag == "li" and "list-item" in (displays.of(each) or "list-item")
        ]
        step = -1 if "reversed" in named else 1
        number = _integer(named.get("start"), 1 if step > 0 else len(items))
        for item in items:
            number = _integer(item.attributes.get("value"), number)
            kind = _type(types.of(item), usual)
            if kind not in _BULLETS:
                self._write_label(item, numeral(number, _NUMBER_STYLES.get(kind, "")))
            number += step

    def _write_label(self, item: LexborNode, label: str | None) -> None:
        texts = (node for node in item.traverse(include_text=True) if node.is_text_node)
        first = next((node for node in texts if (node.text_content or "").strip()), None)
        if first and label:
            first.insert_before(f"{label}. ")
        self.has_unread_numbers |= first is not None and not label


def _type(declared: str, otherwise: str) -> str:
    if not declared or "inherit" in declared:
        return otherwise
    # In "decimal none", it is the picture that there is none of.
    return next((word for word in _NOT_THE_TYPE.sub(" ", declared).split() if word != "none"), "none")


def _integer(written: str | None, default: int) -> int:
    return int(written[:9]) if written and written.isdecimal() else default
