"""The part of a number format that places digits: 0, # and ?, with points, commas, exponents and fractions."""

import re
from collections.abc import Callable
from decimal import ROUND_HALF_UP, Context, Decimal

_PLACES = ("0", "#", "?")
# Wide enough for any float with any number of decimals that a code can ask for.
_ROUNDING = Context(prec=1200, rounding=ROUND_HALF_UP)
_USUAL = re.compile(r"(?P<before>x*)(?P<groups>#,##)?0(?:\.(?P<decimals>0+))?(?P<after>x*)")
_CURRENCY = re.compile(r"\[\$([^-\]]*)")


def literal(token: str) -> str:
    """What a token prints, where it stands for no digit."""
    if token[0] == '"':
        return token.strip('"')
    if token[0] == "[":
        currency = _CURRENCY.match(token)
        return currency[1] if currency else ""
    if len(token) == 2 and token[0] in "\\_*":
        # A character as it is, a space as wide as it, or copies of it to fill the cell.
        return {"\\": token[1], "_": " ", "*": ""}[token[0]]
    return token


def writer(tokens: list[str]) -> Callable[[float], str]:
    """The function that writes a value, which is not negative, by these tokens."""
    # A leading t asks for Thai digits, which are searched as any others are.
    tokens = tokens[1:] if tokens[:1] == ["t"] else tokens
    for index, token in enumerate(tokens):
        if token.lower() in ("e+", "e-"):
            return _Scientific(tokens[:index], token, tokens[index + 1 :])
        if token == "/" and index and tokens[index - 1] in _PLACES and "?" in tokens:
            return _Fraction(tokens[:index], tokens[index + 1 :])
    return _usual(tokens) or _Fixed(tokens)


def _usual(tokens: list[str]) -> Callable[[float], str] | None:
    """A quicker way for the codes that nearly all amounts have, such as $#,##0.00 and 0.0%."""
    found = _USUAL.fullmatch("".join(token if token in (*_PLACES, ".", ",") else "x" for token in tokens))
    if found is None:
        return None
    before, after = ("".join(map(literal, tokens[slice(*found.span(side))])) for side in ("before", "after"))
    style, step = ",f" if found["groups"] else "f", Decimal(1).scaleb(-len(found["decimals"] or ""))
    scale = 100 ** tokens.count("%")

    def write(value: float) -> str:
        exact = Decimal(f"{value:.15g}") * scale
        return before + format(_ROUNDING.quantize(exact, step), style) + after

    return write


class _Fixed:
    def __init__(self, tokens: list[str]) -> None:
        places = [index for index, token in enumerate(tokens) if token in _PLACES]
        point = tokens.index(".") if "." in tokens and places else len(tokens)
        last_whole = max((index for index in places if index < point), default=-1)
        commas = [index for index, token in enumerate(tokens) if token == "," and places and index > places[0]]
        self._grouped = any(index < last_whole for index in commas)
        # Each comma right after the last digit divides by a thousand.
        scaling = [i for i in commas if i > last_whole and tokens[i - 1] in (*_PLACES, ",")]
        self._power = 2 * tokens.count("%") - 3 * len(scaling)
        self._whole = [token for index, token in enumerate(tokens[:point]) if index not in commas]
        self._decimals = [token for token in tokens[point + 1 :] if token != ","]
        self._has_point = point < len(tokens)
        self.whole_places = sum(token in _PLACES for token in self._whole)
        self._least_digits = self._whole.count("0")
        self._step = Decimal(1).scaleb(-sum(token in _PLACES for token in self._decimals))

    def __call__(self, value: float) -> str:
        exact = Decimal(f"{value:.15g}").scaleb(self._power)
        whole, _, decimals = f"{_ROUNDING.quantize(exact, self._step):f}".partition(".")
        text = self._whole_text(whole.lstrip("0").zfill(self._least_digits))
        rest = self._decimal_text(decimals.rstrip("0"))
        # Excel prints a point with no digit after it, which would pass for the end of a sentence.
        return f"{text}.{rest}" if any(map(str.isdigit, rest)) else text + rest

    def _whole_text(self, digits: str) -> str:
        """Digits fill their places from the right, and the first place takes all that are left."""
        if self._grouped and len(digits) > 3:
            digits = f"{int('1' + digits):,}"[1:].lstrip(",")
        pieces = []
        places_left = self.whole_places
        if not places_left and self._has_point:
            pieces.append(digits)
        for token in reversed(self._whole):
            if token in _PLACES:
                places_left -= 1
                pieces.append(digits[-1:] if places_left else digits)
                digits = digits[:-1]
            else:
                pieces.append(literal(token))
        return "".join(reversed(pieces))

    def _decimal_text(self, digits: str) -> str:
        left = iter(digits)
        return "".join(
            next(left, "0" if token == "0" else "") if token in _PLACES else literal(token) for token in self._decimals
        )


class _Scientific:
    def __init__(self, mantissa: list[str], mark: str, exponent: list[str]) -> None:
        self._mantissa, self._mark, self._exponent = _Fixed(mantissa), mark, _Fixed(exponent)
        self._decimals = sum(token in _PLACES for token in mantissa) - self._mantissa.whole_places

    def __call__(self, value: float) -> str:
        power = int(f"{value:.{self._decimals}e}".partition("e")[2])
        # With three places before the point, the exponent is a multiple of three.
        power -= power % max(1, self._mantissa.whole_places)
        sign = "-" if power < 0 else self._mark[1].strip("-")
        return self._mantissa(float(Decimal(value).scaleb(-power))) + self._mark[0] + sign + self._exponent(abs(power))


class _Fraction:
    def __init__(self, above: list[str], below: list[str]) -> None:
        places = [index for index, token in enumerate(above) if token in _PLACES]
        self._is_mixed = places[-1] - places[0] >= len(places)
        self._before = "".join(map(literal, above[: places[0]]))
        count = next((i for i, token in enumerate(below) if not (token.isdecimal() or token in _PLACES)), len(below))
        self._after = "".join(map(literal, below[count:]))
        written = "".join(below[:count])
        self._fixed_denominator = int(written) if written.isdecimal() else 0
        self._largest_denominator = max(1, 10**count - 1)

    def __call__(self, value: float) -> str:
        from fractions import Fraction

        if self._fixed_denominator:
            above, below = int(Fraction(value) * self._fixed_denominator + Fraction(1, 2)), self._fixed_denominator
        else:
            above, below = Fraction(value).limit_denominator(self._largest_denominator).as_integer_ratio()
        whole, above = divmod(above, below) if self._is_mixed else (0, above)
        text = f"{whole or ''} {above}/{below}".strip() if above else str(whole)
        return self._before + text + self._after
