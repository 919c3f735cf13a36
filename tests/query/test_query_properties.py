"""Random queries, documents and strings."""

import random
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from searchmcp.errors import QueryError
from searchmcp.query.parser import parse
from searchmcp.query.tree import show
from searchmcp.requests import ReadRequest
from tests.library import Library
from tests.query import oracle

SYNTAX = [*'()"*?~^\\:!&|-+#.,/ “«', "AND", "OR", "NOT", "NEAR/3", "w/2", "~~", "daterange(", "2026-03-04"]
SYNTAX += [
    *("$", "%", ">", "<=", "million", "has:", "date:", "0", "1,000", "€", "NOT w/2"),
    "filename:",
    "modified:",
    "?(1~2)",
    "*1~~3",
    "pay",
    "fee",
    "30",
    " ",
    " ",
    "合",
    "้",
    "و",
    "نامه",
    "\\u0041",
]
MIXED = "Pay the fée™ of ½ ﬁne. 提前终止合同。ผู้เช่าต้องชำระ نامه\u200cها و الْعَقْد\n\n한국어 C++ 3.2.10 March 4, 2026 \x00 "


@pytest.mark.parametrize("seed", range(4))
def test_counts_agree_with_the_plain_matcher(library, seed):
    rng = random.Random(seed)
    files = {f"{rng.choice(oracle.WORDS)} n{number}.txt": oracle.random_text(rng) for number in range(12)}
    files |= {f"table t{number}.tsv": oracle.random_table(rng) for number in range(3)}
    library.index(files)
    matched = 0
    for _ in range(120):
        query = oracle.random_query(rng, rng.randint(0, 3))
        options = oracle.Options(*(rng.random() < 0.2 for _ in range(3)))
        counts = {name: oracle.occurrences(query, name, text, options) for name, text in files.items()}
        expected = {name: count for name, count in counts.items() if count is not None}
        result = library.search(oracle.spell(query), **options._asdict())
        context = (oracle.spell(query), options)
        assert {d.file_path: d.occurrences for d in result.documents} == expected, context
        assert (result.documents_found, result.total_occurrences) == (
            len(expected),
            sum(expected.values()),
        ), context
        matched += 0 < len(expected) < len(files)
    assert matched > 50


def test_a_query_as_interpreted_means_the_same():
    rng = random.Random(0)
    for _ in range(500):
        shown = show(parse(oracle.spell(oracle.random_query(rng))))
        assert show(parse(shown)) == shown


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    rng = random.Random(1)
    files = {f"{n}.txt": "".join(rng.choices(MIXED.split(" "), k=400)).replace("\0", " ") for n in range(2)}
    files |= {f"{n}.txt": " ".join(rng.choices(MIXED.replace("\0", "").split(" "), k=n * 300)) for n in range(2, 5)}
    files |= {f"{n}.txt": oracle.random_text(rng) for n in range(5, 9)}
    with Library(tmp_path_factory.mktemp("mixed")) as library:
        library.index(files)
        yield library, files


@settings(max_examples=700)
@given(st.lists(st.sampled_from(SYNTAX), max_size=12).map("".join) | st.text(max_size=20), st.integers(0, 7))
def test_any_string_gives_a_result_or_our_own_error(mixed, query, flags):
    library, files = mixed
    options = dict(zip(("fuzzy", "case_sensitive", "word_forms"), (flags == 1, flags == 2, flags == 3), strict=True))
    try:
        result = library.search(query, **options)
    except QueryError as error:
        assert str(error)
    else:
        assert result.documents_found == len(result.documents) <= len(files)


@pytest.mark.parametrize("context", [{}, {"terms_before": 3, "terms_after": 0}, {"terms_after": 900}])
@pytest.mark.parametrize(
    "query",
    [
        "pay",
        "fee OR tm",
        "合同",
        "ชำระ",
        "fine NEAR/9 العقد",
        "نامه 한국",
        "C++ OR 3.2.10",
        '"the fee"',
        "1 ~~ 50",
    ],
)
def test_fragments_are_pieces_of_their_document_and_never_overlap(mixed, query, context):
    library, files = mixed
    checked = 0
    for name in files:
        pieces = library.service.read_document(ReadRequest(name, max_characters=10**6)).pieces
        stored, spans = "".join(piece.text for piece in pieces), []
        assert stored.split() == files[name].split() or len(max(files[name].split(), key=len)) > 2000
        for fragment in library.fragments(f"content: ({query})", path=name, max_fragments_per_document=25, **context):
            words = fragment.text.strip("…").split()
            assert " ".join(stored[fragment.offset :].split()).startswith(" ".join(words))
            spans.append((fragment.offset, fragment.offset + len(" ".join(words))))
        spans.sort()
        assert all(end <= start for (_, end), (start, _) in pairwise(spans))
        checked += len(spans)
    assert checked
