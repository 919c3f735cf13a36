"""What a run of digits and marks, such as 1.250,50, can mean by its shape alone."""

import re
from collections.abc import Mapping
from functools import lru_cache

from searchmcp.text.fold import NO_BREAK

# Past this, a float cannot tell neighbours apart, and the digits are a code rather than an amount.
MAX_DIGITS = 15

_INTEGER = r"(?:0|[1-9]\d*)"
_LEADING = r"[1-9]\d{0,2}"
_SPACE_OR_TICK = f"[ '{NO_BREAK}]"
# India groups by two before the last three.
_SPELLINGS = {
    ".": re.compile(
        rf"(?:{_INTEGER}|{_LEADING}(?:(?:,\d\d)*,\d{{3}}|(?:,\d{{3}})+|(?:{_SPACE_OR_TICK}\d{{3}})+))(?:\.\d+)?|\.\d+"
        r"|[1-9]\d*(?:'\d{3})+(?:\.\d+)?"
    ),
    ",": re.compile(rf"(?:{_INTEGER}|{_LEADING}(?:(?:\.\d{{3}})+|(?:{_SPACE_OR_TICK}\d{{3}})+))(?:,\d+)?"),
}
_AS_PYTHON = {".": str.maketrans("", "", f", '{NO_BREAK}"), ",": str.maketrans(",", ".", f". '{NO_BREAK}")}


@lru_cache(maxsize=4096)
def meanings(figure: str) -> Mapping[str, str]:
    """The figure as Python writes it, for each decimal mark that it can be read with."""
    found = {mark: figure.translate(_AS_PYTHON[mark]) for mark, fits in _SPELLINGS.items() if fits.fullmatch(figure)}
    return {mark: plain for mark, plain in found.items() if len(plain.partition(".")[0]) <= MAX_DIGITS}


def scaled(plain: str, power: int) -> float:
    """Scaled as text, since 1.1 * 10**6 is not 1100000."""
    return float(f"{plain}e{power}")
