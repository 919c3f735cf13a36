"""Keeping a reply within its size. It stops at a whole item, and says how to go on."""

import json
from bisect import bisect_left
from collections.abc import Callable, Mapping
from typing import Any

DEFAULT_BYTES, MAX_BYTES = 8_000, 45_000
_SIZE_ARGUMENTS = frozenset(
    {
        "max_results",
        "max_documents",
        "max_fragments_per_document",
        "terms_before",
        "terms_after",
        "max_characters",
        "max_examples",
    }
)


def budget_for(given: Mapping[str, Any]) -> int:
    """Naming a size lifts the limit whatever the size is, so that asking for more never gives less."""
    return DEFAULT_BYTES if _SIZE_ARGUMENTS.isdisjoint(given) else MAX_BYTES


def fitted(render: Callable[[int], str], items: int, budget: int) -> str:
    """The text with as many items as fit, and at least one, so that paging always advances."""
    text = render(items)
    if size_of(text) < budget or items <= 1:
        return text
    too_many = bisect_left(range(items), True, 1, key=lambda count: size_of(render(count)) >= budget)
    return render(max(1, too_many - 1))


def cut(text: str, size: int) -> str:
    """At most `size` bytes. It also drops any lone surrogate, which would end the server when sent."""
    data = text.encode(errors="replace")
    return data.decode() if len(data) <= size else data[: size - 3].decode(errors="ignore") + "…"


def size_of(text: str) -> int:
    return len(text.encode(errors="replace"))


def as_json(payload: Any) -> str:
    return json.dumps(payload, ensure_ascii=False, separators=(",", ":"))
