"""The numbers of a web page's ordered lists."""

import re

from selectolax.lexbor import LexborNode

from searchmcp.extract.formats.office.numerals import numeral

_LIST_STYLE = re.compile(r"list-style(?:-type)?\s*:\s*([\w-]+)")
# By a list's `type`, or its style.
_NUMBER_STYLES = {
    "1": "decimal", "a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman", "I": "upperRoman",
    "decimal": "decimal", "lower-alpha": "lowerLetter", "upper-alpha": "upperLetter", "lower-roman": "lowerRoman",
    "upper-roman": "upperRoman", "thai": "thaiNumbers", "persian": "persian", "arabic-indic": "arabicIndic",
}  # fmt: skip


def number_items(listing: LexborNode) -> None:
    """Writes in the numbers that a browser prints, unless a style sheet may have a say in them."""
    named = listing.attributes
    css = _LIST_STYLE.search(named.get("style") or "")
    style = _NUMBER_STYLES.get(css[1] if css else named.get("type") or ("" if "class" in named else "1"))
    if style is None or "reversed" in named:
        return
    number = _integer(named.get("start"), 1)
    for item in (child for child in listing.iter() if child.tag == "li"):
        number = _integer(item.attributes.get("value"), number)
        texts = (node for node in item.traverse(include_text=True) if node.is_text_node)
        first = next((node for node in texts if (node.text_content or "").strip()), None)
        if first and (label := numeral(number, style)):
            first.insert_before(f"{label}. ")
        number += 1


def _integer(written: str | None, default: int) -> int:
    return int(written[:9]) if written and written.isdecimal() else default
