"""A line of text in a picture: where it lies, and its pixels as a straight strip."""

import math
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

# Bytes, one a pixel. OpenCV's type hints do not keep track of that.
Grey = NDArray[Any]

# The height that the built-in recogniser takes. It suits Tesseract too.
STRIP_HEIGHT = 48
# How far a line reaches beyond the core that the detector marks, on each side, in thicknesses of the core.
_MARGIN = 0.8
# A core this many times as long as it is thick shows its own direction, and at the second figure its curve.
_DIRECTED_FROM, _CURVED_FROM = 3, 20
# A line under this many heights long is a single letter.
_LETTER_SPAN = 1.5
# Longer strips are squeezed, which bounds the recogniser's memory.
_LONGEST_STRIP = 8000


class Line(NamedTuple):
    """In the pixels of the whole picture."""

    x: float
    y: float
    # The direction of writing in radians, clockwise from level.
    angle: float
    length: float
    height: float
    # The offset of its middle from its axis, as a polynomial in the distance along it. Pages of books curve.
    curve: tuple[float, ...] = (0,)
    # False where the detector itself hesitated, as it does over specks and patterns.
    is_distinct: bool = True

    @property
    def span(self) -> float:
        """Its length in heights. One height holds two or three Latin letters."""
        return self.length / self.height

    def scaled(self, factor: float) -> "Line":
        """The same line in the picture enlarged that many times."""
        curve = tuple(value * factor ** (1 - power) for power, value in enumerate(reversed(self.curve)))
        x, y = ((value + 0.5) * factor - 0.5 for value in (self.x, self.y))
        return self._replace(x=x, y=y, length=self.length * factor, height=self.height * factor, curve=curve[::-1])

    def at(self, along: NDArray[Any], across: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
        """The x and y of the points that far along the line from its centre, and that far below its middle."""
        across = across + np.polyval(self.curve, along).astype(np.float32)
        cos, sin = math.cos(self.angle), math.sin(self.angle)
        return self.x + along * cos - across * sin, self.y + along * sin + across * cos

    def outline(self, tall: float) -> NDArray[Any]:
        along = np.linspace(-self.length / 2, self.length / 2, 8)
        across = np.repeat([-0.5, 0.5], len(along)) * self.height * tall
        return np.column_stack(self.at(np.concatenate([along, along[::-1]]), across))

    def upside_down(self) -> "Line":
        curve = tuple(value if power % 2 else -value for power, value in enumerate(reversed(self.curve)))
        return self._replace(angle=self.angle + math.pi, curve=curve[::-1])


def fitted(cores: list[NDArray[Any]], pixel: float, angle: float) -> list[Line]:
    """The line around each core, which is given as the (x, y) of its points, `pixel` apart.

    `angle` is the direction to assume if no core is long enough to show it.
    """
    own = [_around(core, _direction(core), pixel) for core in cores]
    directed = [line for line in own if _is_directed(line)]
    usual = usual_angle(directed) if directed else angle
    # A single digit is taller than it is long, so it is taken to run as its neighbours do.
    return [
        _facing(line, usual) if _is_directed(line) else _around(core, usual, pixel)
        for core, line in zip(cores, own, strict=True)
    ]


def rejoined(found: list[Line]) -> list[Line]:
    """The detector sometimes makes a line of its own of another's first or last letter."""
    whole = [line for line in found if line.span >= _LETTER_SPAN]
    lone = []
    for letter in (line for line in found if line.span < _LETTER_SPAN):
        for at, line in enumerate(whole):
            if longer := _extended(line, letter):
                whole[at] = longer
                break
        else:
            lone.append(letter)
    return whole + lone


def _extended(line: Line, letter: Line) -> Line | None:
    """The line with the letter, if that overlaps one of its ends."""
    cos, sin = math.cos(line.angle), math.sin(line.angle)
    x, y = letter.x - line.x, letter.y - line.y
    along, across = x * cos + y * sin, y * cos - x * sin
    beyond = abs(along) + (letter.length - line.length) / 2
    if not 0 < beyond < letter.length or abs(across) > line.height / 4 or letter.height > 1.5 * line.height:
        return None
    shift = math.copysign(beyond / 2, along)
    return line._replace(x=line.x + shift * cos, y=line.y + shift * sin, length=line.length + beyond)


def usual_angle(lines: list[Line]) -> float:
    """The direction of most of the text."""
    by_angle = sorted(lines, key=lambda line: line.angle)
    lengths = np.cumsum([line.length for line in by_angle])
    return by_angle[int(np.searchsorted(lengths, lengths[-1] / 2))].angle if lines else 0


def strip(picture: Grey, line: Line, tall: float = 1, squeeze: float = 1, is_rough: bool = False) -> Grey:
    """The line cut out and made level. `tall` takes in more above and below it; `squeeze` narrows the letters.

    A rough strip costs less, and is good for measuring but not for reading.
    """
    step = line.height * tall / STRIP_HEIGHT
    width = min(max(round(line.length / step * squeeze), 8), _LONGEST_STRIP)
    # Large type is sampled more finely and then averaged, or thin strokes would fall between the samples.
    fine = 1 if is_rough else min(max(round(step / squeeze), 1), 3)
    along = np.linspace(-line.length / 2, line.length / 2, width * fine, dtype=np.float32)[None]
    across = np.linspace(-0.5, 0.5, STRIP_HEIGHT * fine, dtype=np.float32)[:, None] * float(line.height * tall)
    cut = cv2.remap(picture, *line.at(along, across), cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return cv2.resize(cut, (width, STRIP_HEIGHT), interpolation=cv2.INTER_AREA)


def _direction(core: NDArray[Any]) -> float:
    x, y = (core - core.mean(axis=0)).T
    angle = math.atan2(2 * (x * y).sum(), (x * x - y * y).sum()) / 2
    # Upright lines all point down, as Chinese and Japanese columns are read.
    return angle + math.pi if angle < -math.pi / 4 else angle


def _is_directed(line: Line) -> bool:
    margins = line.height * 2 * _MARGIN / (1 + 2 * _MARGIN)
    return line.length - margins >= _DIRECTED_FROM * (line.height - margins)


def _facing(line: Line, angle: float) -> Line:
    """On a page that lies at a slant, lines on both sides of the slant must point the same way."""
    if abs(line.angle - angle) < 0.75 * math.pi:
        return line
    turned = line.upside_down()
    return turned if line.angle < angle else turned._replace(angle=line.angle - math.pi)


def _around(core: NDArray[Any], angle: float, pixel: float) -> Line:
    cos, sin = math.cos(angle), math.sin(angle)
    centre = core.mean(axis=0)
    x, y = (core - centre).T
    along, across = x * cos + y * sin, y * cos - x * sin
    middle = (along.min() + along.max()) / 2
    length = float(np.ptp(along)) + pixel
    thickness = len(core) * pixel**2 / length
    curve = np.polyfit(along - middle, across, 3) if length > _CURVED_FROM * thickness else [0]
    # The detector shrinks a line by its area over its perimeter, so short ones have lost less.
    margins = 2 * _MARGIN * thickness * length / (length + thickness)
    x, y = float(centre[0] + middle * cos), float(centre[1] + middle * sin)
    return Line(x, y, angle, length + margins, thickness + margins, tuple(map(float, curve)))
