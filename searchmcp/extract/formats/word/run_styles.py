"""Finds the raised, lowered and struck-out runs of a WordprocessingML tree, and wraps their text."""

from searchmcp.extract.formats.office import runs
from searchmcp.extract.formats.office.package import OFF, Element, attribute, local_name

_SETTINGS = ("{*}vertAlign", "{*}strike", "{*}dstrike")
_MAX_STYLE_DEPTH = 20
# A mark may be shifted by hand, in half points, in place of being made a superscript.
_LEAST_SHIFT = 4
_LONGEST_SHIFTED_MARK = 4


class RunStyles:
    def __init__(self, styles: dict[str, Element]) -> None:
        self._styles = styles
        self._inherited: dict[str, dict[str, str]] = {}
        # Those that raise, lower or strike out, or undo that.
        self.names = tuple(filter(self._of_style, styles))

    def wrap(self, root: Element) -> None:
        """Few runs have any of these settings, so the search starts from the settings and not from the runs."""
        signs = [sign for sign in root.iter(*_SETTINGS, "{*}position") if attribute(sign, "val") not in OFF]
        signs += (use for use in root.iter("{*}rStyle") if self._of_style(attribute(use, "val")))
        for properties in dict.fromkeys(sign.getparent() for sign in signs):
            run = None if properties is None else properties.getparent()
            if properties is not None and run is not None and (style := self._style(properties, run)):
                for text in run.iterchildren("{*}t"):
                    text.text = runs.wrapped(text.text or "", style)

    def _style(self, properties: Element, run: Element) -> str:
        named = next((attribute(use, "val") for use in properties.iterchildren("{*}rStyle")), "")
        settings = self._of_style(named) | _settings(properties)
        shift = _shift_of_mark(run)
        return runs.style_of(
            struck=any(settings.get(name, "0") not in OFF for name in ("strike", "dstrike")),
            raised=settings.get("vertAlign") == "superscript" or shift >= _LEAST_SHIFT,
            lowered=settings.get("vertAlign") == "subscript" or shift <= -_LEAST_SHIFT,
        )

    def _of_style(self, style_id: str, hops: int = 0) -> dict[str, str]:
        style = self._styles.get(style_id)
        if style is None or hops > _MAX_STYLE_DEPTH:
            return {}
        if style_id not in self._inherited:
            base = next((attribute(each, "val") for each in style.iterchildren("{*}basedOn")), "")
            self._inherited[style_id] = self._of_style(base, hops + 1) | _settings(style)
        return self._inherited[style_id]


def _settings(holder: Element) -> dict[str, str]:
    return {local_name(setting): attribute(setting, "val") for setting in holder.iter(*_SETTINGS)}


def _shift_of_mark(run: Element) -> int:
    """How far a short run stands above the one before it. Converters from PDF shift whole lines."""
    if not (own := _position(run)) or len(run.findtext("{*}t", "")) > _LONGEST_SHIFTED_MARK:
        return 0
    previous = next(run.itersiblings("{*}r", "{*}t", preceding=True), None)
    return own if previous is not None and not _position(previous) else 0


def _position(run: Element) -> int:
    written = next((attribute(position, "val") for position in run.iter("{*}position")), "")
    return int(written) if written.removeprefix("-").isdecimal() else 0
