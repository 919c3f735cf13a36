"""What to write in place of raised and lowered characters, in any format.

Written as they come, they would join their neighbour: a note on $450 would make it $4502. The mark of a
note is left out, so that a phrase runs past it as a reader's eye does. The note keeps its own number.
"""

import re

_CONTEXT = 12
_RAISED = str.maketrans("0123456789+-−–", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻")
LOWERED_DIGITS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
# "2", "3,4", "[5-7]", "(a)", "iv" or "*".
_ONE_NOTE = r"(?:\d{1,3}|[a-z]|[ivx]{2,4}|[*∗†‡§¶]+)"
_NOTE_MARK = re.compile(rf"[(\[]?{_ONE_NOTE}(?:[)\]]?[,،;\-– ] ?[(\[]?{_ONE_NOTE})*[)\]/,.]?")
_ORDINAL = re.compile(r"st|nd|rd|th|e|er|re|ère|ème|nde?|[oaºª]s?", re.IGNORECASE)
# The start of "Mme", "No" or "McKay", or a Roman numeral, as in "XIXe".
_ABBREVIATED = re.compile(r"(?<![^\W\d_])(?:[A-Z]|n|[IVX]+)\Z")
_EXPONENT = re.compile(r"[-−–+]?[0-9]{1,2}|[0-9]?[-−–+]")
# A unit of length, a variable, or the ten of "3 × 10".
_BASE = re.compile(
    r"(?:(?<![^\W\d_])(?<!['’])(?:[kcdmµμ]m|ft|yd|mi|[ксмд]?м|[A-Za-zα-ω])|[\d ][ซกม]?ม\.?|(?:^|[\s×x·*(])10)\Z"
)
# A chemical element, or a variable.
_SYMBOL = re.compile(r"(?:[A-Z][a-z]?\)?|[₀-₉]\)|(?<![^\W\d_])(?:[a-zα-ω]|log))\Z")


def raised(before: str, mark: str, after: str) -> str:
    """The text for a raised run that stands between `before` and `after` in its paragraph."""
    core, near = mark.strip(), before[-_CONTEXT:]
    if not any(map(str.isalnum, core)):
        return mark
    if near[-1:].isdigit() and _ORDINAL.fullmatch(core):
        return mark
    if core.isalpha() and core.islower() and _ABBREVIATED.search(near):
        return mark
    if _EXPONENT.fullmatch(core) and _BASE.search(near):
        return mark.translate(_RAISED)
    return _note_or_word(near, mark, after)


def lowered(before: str, mark: str, after: str) -> str:
    """The text for a lowered run. That of a formula stays in its word, as in H₂O."""
    near = before[-_CONTEXT:]
    if not any(map(str.isalnum, mark)) or near.endswith(("/", "⁄")):
        return mark
    if _SYMBOL.search(near):
        return mark.translate(LOWERED_DIGITS)
    return _note_or_word(near, mark, after)


def _note_or_word(before: str, mark: str, after: str) -> str:
    is_numerator = after.startswith(("/", "⁄"))
    # A mark that leads its word, at the start of a note or a verse, is that text's own number.
    leads = not before.strip() or (before[-1].isspace() and after[:1].isalnum())
    if _NOTE_MARK.fullmatch(mark.strip()) and not is_numerator and not leads:
        # "1.²5" must not close up into a number either.
        closes_up = after[:1].isalnum() and not before[-1].isspace()
        return " " if closes_up or mark != mark.strip() else ""
    start = " " if before[-1:].strip() else ""
    return start + mark + (" " if after[:1].isalnum() else "")
