"""The shapes in which matches are passed around."""

from collections.abc import Set

# The first and last position, and the words that matched. A plain tuple: there can be millions.
Hit = tuple[int, int, tuple[str, ...]]
# By document, in order.
Hits = dict[int, list[Hit]]


def narrowed(documents: Set[int], within: Set[int] | None) -> Set[int]:
    return documents if within is None else documents & within


def merge(found: Hits, more: Hits) -> None:
    for document, hits in more.items():
        found[document] = one_per_span(sorted(found[document] + hits)) if document in found else hits


def one_per_span(hits: list[Hit]) -> list[Hit]:
    return list({hit[:2]: hit for hit in hits}.values())
