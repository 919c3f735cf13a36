"""Which pictures go to OCR. This loads no picture library, since every PDF with a logo asks."""

# In pixels: the room that a short word takes in the smallest type that can be read.
_THINNEST, _SHORTEST = 10, 48
# Up to this size, a picture that is not shaped like a line is an icon.
_ICON_SIDE = 128


def may_hold_text(width: int, height: int) -> bool:
    shorter, longer = sorted((width, height))
    is_icon = longer <= _ICON_SIDE and longer < 2 * shorter
    return shorter >= _THINNEST and longer >= _SHORTEST and not is_icon
