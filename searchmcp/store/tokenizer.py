"""Where our tokens meet those of FTS5's built-in tokenizer."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import apsw

from searchmcp.model import CONTENT
from searchmcp.text.fold import beyond_ascii
from searchmcp.text.tokens import FIELD_BITS, tokens

# As in the schema.
_NAME, _ARGUMENTS = "unicode61", ["remove_diacritics", "2", "categories", "L* N* Co M*"]


@cache
def _built_in() -> tuple[apsw.Connection, apsw.FTS5Tokenizer]:
    connection = apsw.Connection(":memory:")
    return connection, connection.fts5_tokenizer(_NAME, _ARGUMENTS)


def sqlite_tokens(text: str) -> list[Any]:
    split = _built_in()[1]
    return list(split(text.encode(), apsw.FTS5_TOKENIZE_DOCUMENT, None, include_offsets=False, include_colocated=False))


def needs_folded_copy(text: str) -> bool:
    """Whether FTS5, given `text` as it is, would make other tokens than our folding does."""
    return not all(map(_splits_alike, beyond_ascii(text)))


@cache
def _splits_alike(character: str) -> bool:
    # The Cyrillic letter is there for marks, whose folding can depend on what they follow.
    trial = f"{character} a{character}b и{character}"
    return sqlite_tokens(trial) == tokens(trial)


def accept_query_tokens(connection: apsw.Connection) -> None:
    """Let this reading connection take a query's tokens as they are, with alternatives for each.

    FTS5 has no OR inside a phrase, but it matches any of the tokens that a tokenizer puts at one
    position. The file still names the built-in tokenizer, so a stock shell opens it.
    """
    from apsw.fts5query import QueryTokens

    def split(data: bytes, flags: int, locale: str | None) -> Iterator[tuple[str, ...]]:
        query = QueryTokens.decode(data)
        assert query is not None, "MATCH expressions come from store.match"
        for slot in query.tokens:
            yield (slot,) if isinstance(slot, str) else tuple(slot)

    connection.register_fts5_tokenizer(_NAME, lambda connection, arguments: split)
    connection.register_fts5_function("starts", _starts)


def _starts(match: apsw.FTS5ExtensionApi, /, *_: object) -> Any:
    """The position of each match. A list for each field would take several times as long."""
    if match.phrase_columns(0) == (CONTENT,):
        return apsw.pyobject(match.phrase_column_offsets(0, CONTENT))
    by_field = enumerate(match.phrase_locations(0))
    return apsw.pyobject([field << FIELD_BITS | token for field, offsets in by_field for token in offsets])
