"""Office's equations, written on one line. Read as they are stored, ½ would be 12 and 10³ would be 103."""

import re

from searchmcp.extract.formats.office.package import Element, attribute, insert_text, local_name
from searchmcp.extract.marks import LOWERED_DIGITS

# What stands before and after each part of a fraction, power, index, root, limit, function or matrix.
_AROUND = {
    "num": (" ", ""), "den": ("/", " "), "sup": ("^", " "), "sub": ("_", " "), "deg": ("", " "), "lim": ("_", " "),
    "rad": ("√", " "), "fName": ("", " "), "mr": (" ", ""),
}  # fmt: skip
# These are put in brackets, unless they are one number or name.
_GROUPS = ("num", "den", "sup", "sub", "lim", "rad")
_ONE_TERM = re.compile(r"[-−]?[\w.,]+")


def write_on_one_line(root: Element) -> None:
    for equation in list(root.iter("{*}oMath")):
        # Backwards, so that the parts inside a part have been written before it is.
        for part in reversed(list(equation.iter("{*}d", "{*}e", *("{*}" + name for name in _AROUND)))):
            _write(part)


def _write(part: Element) -> None:
    name, pieces = local_name(part), list(part.iter("{*}t"))
    text = "".join(piece.text or "" for piece in pieces).strip()
    if not text:
        return
    # As in H₂O.
    if name == "sub" and len(pieces) == 1 and text.isdecimal():
        pieces[0].text = text.translate(LOWERED_DIGITS)
    elif name == "d":
        _enclose(part, _bracket(part, "begChr", "("), _bracket(part, "endChr", ")"))
    elif name in _AROUND:
        if name in _GROUPS and not _ONE_TERM.fullmatch(text):
            _enclose(part, "(", ")")
        _enclose(part, *_AROUND[name])
    # Another line, argument or cell follows.
    elif next(part.itersiblings("{*}e"), None) is not None:
        _enclose(part, "", " ")


def _bracket(brackets: Element, side: str, usual: str) -> str:
    return next((attribute(each, "val") for each in brackets.iterfind("{*}dPr/{*}" + side)), usual)


def _enclose(part: Element, before: str, after: str) -> None:
    insert_text(part, 0, before)
    insert_text(part, len(part), after)
