"""Style sheets, as far as they bear on what a page says. The conditions of @media rules are not judged."""

import re
from functools import lru_cache
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)|<!--|-->", re.DOTALL)
_BETWEEN_SELECTORS = re.compile(r",(?![^(),]*+(?:,[^(),]*+){0,9}\))")
# Ids; classes, attributes and states; and tags. A selector's weight is how many it has of each.
_WEIGHTS = tuple(map(re.compile, ("#", r"[.\[]|:(?!not|is|where)", r"(?:^|[\s>+~])[a-zA-Z]")))


class Rule(NamedTuple):
    selector: str
    declarations: str


@lru_cache(8)
def rules(css: str, wanted: re.Pattern[str]) -> list[Rule]:
    """Those that have the pattern in their declarations. Each chapter of a book asks for the same ones."""
    found = []
    for rule in _COMMENT.sub("", css).split("}"):
        start, _, declarations = rule.rpartition("{")
        if wanted.search(declarations):
            selectors = _BETWEEN_SELECTORS.split(re.split("[{;]", start)[-1])
            found += [Rule(selector.strip(), declarations) for selector in selectors if selector.strip()]
    return found


def select(tree: LexborHTMLParser, selector: str) -> list[LexborNode]:
    try:
        return tree.css(selector)
    except SelectolaxError:
        return []


class Cascade:
    """The value that each element has for one property."""

    def __init__(self, tree: LexborHTMLParser, candidates: list[Rule], value: re.Pattern[str]) -> None:
        """The pattern matches a declaration of the property, with the value as its group."""
        self._value = value
        self._by_element: dict[int, str] = {}
        # Of rules that weigh the same the last wins, and sorting keeps their order.
        for rule in sorted(candidates, key=self._weight):
            self._by_element |= dict.fromkeys(
                (node.mem_id for node in select(tree, rule.selector)), self._declared(rule.declarations)
            )

    def of(self, node: LexborNode) -> str:
        return self._declared(node.attrs.sget("style")) or self._by_element.get(node.mem_id, "")

    def _declared(self, declarations: str) -> str:
        return "".join(self._value.findall(declarations)[-1:]).lower()

    def _weight(self, rule: Rule) -> tuple[int, ...]:
        is_important = "important" in self._declared(rule.declarations)
        return is_important, *(len(kind.findall(rule.selector)) for kind in _WEIGHTS)
