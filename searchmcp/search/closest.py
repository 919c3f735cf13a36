"""The hint for a long phrase or a question where counting each word would not help."""

from collections.abc import Callable, Collection

from searchmcp.query.tree import And, Node, Phrase, Word
from searchmcp.store.snapshot import Snapshot
from searchmcp.text.fold import is_unspaced
from searchmcp.text.tokens import tokens

_LONG_WORDS = 5
_TOKENS_PER_UNSPACED_WORD = 3
_QUOTED_CHARACTERS = 200
_QUESTION_MARKS = ("?", "؟", "？")
_USE_PASSAGES = "For a question or a pasted clause, use find_passages, which requires no word."


def instead_of(snapshot: Snapshot, node: Node, within: Collection[int] | None, usual_hint: Callable[[], str]) -> str:
    words = _typed_words(node)
    found = tokens(" ".join(words))
    length = sum(1 / _TOKENS_PER_UNSPACED_WORD if is_unspaced(token) else 1 for token in found)
    is_question = length >= 3 and words[-1].endswith(_QUESTION_MARKS)
    if length < _LONG_WORDS and not is_question:
        return usual_hint()
    nearest = "" if is_question else _closest(snapshot, " ".join(words), within)
    return " ".join(filter(None, (nearest or usual_hint(), _USE_PASSAGES)))


def after_match(node: Node) -> str:
    """Long documents have all the words of a question by chance, and the count then means nothing."""
    words = _typed_words(node)
    return _USE_PASSAGES if len(words) >= _LONG_WORDS and words[-1].endswith(_QUESTION_MARKS) else ""


def _typed_words(node: Node) -> list[str]:
    """Of a query that is only words, with or without quotes."""
    phrases = node.operands if isinstance(node, And) and node.implied else (node,)
    items = [item for phrase in phrases for item in (phrase.items if isinstance(phrase, Phrase) else (None,))]
    words = [item.typed for item in items if isinstance(item, Word)]
    return words if len(words) == len(items) else []


def _closest(snapshot: Snapshot, text: str, within: Collection[int] | None) -> str:
    from searchmcp.search.quotations.checking import check_quote

    checked = check_quote(snapshot, text, within)
    if checked.passage is None or not checked.differences:
        return ""
    quote = checked.passage.text
    if len(quote) > _QUOTED_CHARACTERS:
        quote = f"{quote[:_QUOTED_CHARACTERS]}…"
    where = ", ".join(filter(None, (checked.file_path, checked.inner_path, checked.passage.location)))
    return f"Closest passage, in ‘{where}’: “{quote}”"
