"""A common word's count in each document, kept in arrays, since a dict of them takes longer to make than to use."""

from bisect import bisect_left
from collections.abc import ItemsView, Iterator, KeysView, Mapping, ValuesView
from functools import cached_property
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


class ArrayCounts(Mapping[int, int]):
    """Looking up a document uses the arrays. Going through all of them makes the dict after all."""

    def __init__(self, documents: "NDArray[np.int64]", counts: "NDArray[np.int64]") -> None:
        """The documents are in order."""
        self.documents, self.counts = documents, counts

    def __len__(self) -> int:
        return len(self.documents)

    def __getitem__(self, document: int) -> int:
        documents = self.documents.data
        at = bisect_left(documents, document)
        if at == len(documents) or documents[at] != document:
            raise KeyError(document)
        return int(self.counts[at])

    def __iter__(self) -> Iterator[int]:
        return iter(self.documents.data)

    def keys(self) -> KeysView[int]:
        return self._dict.keys()

    def values(self) -> ValuesView[int]:
        return self._dict.values()

    def items(self) -> ItemsView[int, int]:
        return self._dict.items()

    @cached_property
    def _dict(self) -> dict[int, int]:
        return dict(zip(self.documents.data, self.counts.data, strict=True))


def total(counts: Mapping[int, int]) -> int:
    return int(counts.counts.sum()) if isinstance(counts, ArrayCounts) else sum(counts.values())


def documents_of(counts: Mapping[int, int]) -> KeysView[int]:
    """The keys, without making a dict for them."""
    return KeysView(counts) if isinstance(counts, ArrayCounts) else counts.keys()
