"""Document properties, which the office formats keep under much the same names."""

from collections.abc import Iterable, Iterator
from datetime import datetime

from searchmcp.extract.formats.office.package import Package, guarded, local_name
from searchmcp.extract.items import Dates, Item, Property

_FIELDS = {
    "title": "title",
    "subject": "subject",
    "author": "author",
    "creator": "author",
    "initial-creator": "author",
    **dict.fromkeys(("keyword", "keywords", "description", "comments", "category"), "properties"),
    **dict.fromkeys(("company", "manager", "lastmodifiedby", "contentstatus"), "properties"),
    # The values of custom properties, in OOXML and in OpenDocument.
    **dict.fromkeys(("property", "user-defined"), "properties"),
}
_CREATED = ("created", "creation-date")
_MODIFIED = ("modified", "date")
_PROPERTY_PARTS = ("core-properties", "extended-properties", "extendedProperties", "custom-properties")


def named_properties(values: Iterable[tuple[str, str]]) -> Iterator[Item]:
    """The properties and dates among (name, value) pairs. Counts and settings are passed over."""
    created = modified = None
    for written_name, written_value in values:
        name, value = written_name.lower().replace("_", ""), written_value.strip()
        if name in _FIELDS and value:
            yield Property(_FIELDS[name], value)
        elif name in _CREATED:
            created = _date(value)
        elif name in _MODIFIED:
            modified = _date(value)
    if created or modified:
        yield Dates(created, modified)


def ooxml_properties(package: Package) -> Iterator[Item]:
    return guarded("the properties", named_properties(_ooxml_values(package)))


def _ooxml_values(package: Package) -> Iterator[tuple[str, str]]:
    for part in package.linked("", *_PROPERTY_PARTS, "customProperties"):
        for element in package.xml(part):
            yield local_name(element), "".join(element.itertext())


def _date(text: str) -> datetime | None:
    try:
        date = datetime.fromisoformat(text)
    except ValueError:
        return None
    # An unset date is written as the start of some epoch.
    return date if date.year > 1970 else None
