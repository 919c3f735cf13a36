"""The rows on queries. Each is timed as one MCP round trip over stdio, the first time that it is asked."""

import math
import random
import re
import sys
from collections import Counter
from contextlib import closing
from statistics import median

import apsw

from kit.bench import corpora, floors
from kit.bench.engines import PdfSearchMcp, Recoll, Searchmcp
from kit.bench.timing import Cost, faster, in_turn, process, row, spelt, timed, within
from kit.client import Client

_QUERIES = 40
_COMMON = ["the", "of", "and", "to", "in", "or", "this", "any", "shall", "be", "by", "for"]


def sampled(length, seed):
    """Runs of that many words from the contracts, as often as they stand there."""
    rng = random.Random(seed)
    while True:
        found = re.search(rf" [a-z]{{5,}}(?: [a-z]{{4,}}){{{length - 1}}}(?= )", corpora.excerpt(rng))
        if found:
            yield found[0].strip()


def distinct(queries, count=_QUERIES):
    chosen = {}
    while len(chosen) < count:
        chosen[next(queries)] = None
    return list(chosen)


def round_trips(client, queries, tool="search", **arguments):
    return [timed(client.text, tool, query=query, **arguments)[0] for query in queries]


def warm(engine):
    client = engine.serve()
    client.search("agreement")
    return client


def contracts(work):
    ours, recoll, other = (engine(work, corpora.CONTRACTS).built() for engine in (Searchmcp, Recoll, PdfSearchMcp))
    pairs = distinct(sampled(2, 2), 2 * _QUERIES)
    queries = [*distinct(sampled(1, 1)), *pairs[:_QUERIES], *(f'"{pair}"' for pair in pairs[_QUERIES:])]

    def our_seconds(queries):
        with warm(ours) as client:
            return round_trips(client, queries)

    cost = _medians(queries, ours=our_seconds, recoll=recoll.query_seconds, other=other.query_seconds)
    label = "`search` with snippets on the contracts"
    faster(label, cost["ours"], "Recoll", cost["recoll"], 5)
    faster(label, cost["ours"], "pdf-search-mcp", cost["other"], 1)
    with Client([sys.executable, floors.__file__, "empty_server"]) as client:
        row(label, spelt(cost["ours"]), f"an empty MCP call {spelt(median(round_trips(client, queries)))}")


def _medians(queries, **contenders):
    rounds = {name: lambda ask=ask: Cost(median(ask(queries)), 0) for name, ask in contenders.items()}
    return {name: cost.seconds for name, cost in in_turn(5, **rounds).items()}


def _selective(engine, queries, count=_QUERIES):
    """Those that are in up to 5% of the documents, by a connection that the timed server never sees."""
    with closing(apsw.Connection(str(engine.file), flags=apsw.SQLITE_OPEN_READONLY)) as database:
        sql = "SELECT count(*) * 20 <= (SELECT max(id) FROM documents) FROM documents_fts(?)"
        return distinct((query for query in queries if database.execute(sql, (query,)).get), count)


def tree(work):
    folder = corpora.tree(work, 100_000)
    ours, recoll = Searchmcp(work, folder).built(), Recoll(work, folder).built()

    def our_seconds(queries):
        with warm(ours) as client:
            return round_trips(client, queries)

    def bare_seconds(queries):
        with closing(apsw.Connection(str(ours.file), flags=apsw.SQLITE_OPEN_READONLY)) as database:
            sql = "SELECT rowid FROM documents_fts(?) ORDER BY bm25(documents_fts) LIMIT 10"
            return [timed(lambda query=query: database.execute(sql, (query,)).fetchall())[0] for query in queries]

    queries = _selective(ours, sampled(1, 3)) + _selective(ours, (f'"{pair}"' for pair in sampled(2, 4)))
    cost = _medians(queries, ours=our_seconds, recoll=recoll.query_seconds)
    faster("`search` in 100,000, words and phrases in up to 5%", cost["ours"], "Recoll", cost["recoll"], 1)
    cost = _medians(_COMMON, ours=our_seconds, bare=bare_seconds)
    within("The same, a word in nearly all", cost["ours"], "a bare `bm25()` top ten", cost["bare"], 1.5)


def _kinds(words, pairs):
    numbers = range(11, 11 + 37 * len(words), 37)
    days = (f"{2000 + number % 20}-{1 + number % 12:02}" for number in numbers)
    return {
        "prefix wildcard": ([f"{word[:-2]}*" for word in words], {}),
        "leading wildcard": ([f"*{word[2:]}" for word in words], {}),
        "fuzzy": ([word[:2] + word[3:] for word in words], {"fuzzy": True}),
        "regular expression": ([f"^{word[:2]}.{word[3:-1]}[a-z]+" for word in words], {}),
        "NEAR": ([pair.replace(" ", " NEAR/10 ") for pair in pairs], {}),
        "number range": ([f"{number} ~~ {number + 20}" for number in numbers], {}),
        "date range": ([f"daterange({month}-01 ~~ {month}-28)" for month in days], {}),
        "case-sensitive": ([word.title() for word in words], {"caseSensitive": True}),
        "lone NOT": ([f"NOT {word}" for word in words], {}),
        "filtered by folder": (words, {"path": "d7"}),
        "filtered by type": (words, {"fileType": "txt"}),
        "zero results": ([f"{word}zq" for word in words], {}),
    }


def kinds(work):
    ours = Searchmcp(work, corpora.tree(work, 100_000)).built()
    words, pairs = _selective(ours, sampled(1, 5), 21), distinct(sampled(2, 6), 21)
    by_rarity = [word for word, _ in Counter(re.findall(r"\b[a-z]{2,}\b", corpora.contract_text())).most_common()]
    with warm(ours) as client:
        ranks = sorted({round(len(by_rarity) ** (step / 200)) - 1 for step in range(201)})
        plain = [_time_and_count(client, by_rarity[rank]) for rank in ranks]
    for name, (queries, arguments) in _kinds(words, pairs).items():
        with warm(ours) as client:
            measured = [_time_and_count(client, query, **arguments) for query in queries]
        seconds, count = map(median, zip(*measured, strict=True))
        alike = sorted(plain, key=lambda word: abs(math.log((1 + word[1]) / (1 + count))))[:5]
        word_seconds = median(word[0] for word in alike)
        against = f"a word with {count:,} matches {spelt(word_seconds)}; slowest {spelt(max(measured)[0])}"
        row(f"There, {name}", spelt(seconds), against, "10× or 25 ms", seconds <= max(0.025, 10 * word_seconds))


def _time_and_count(client, query, **arguments):
    seconds, reply = timed(client.search, query, **arguments)
    return seconds, reply["documentsFound"]


def long_pdf(work):
    long, short = (Searchmcp(work, corpora.long_pdf(work, pages)).built() for pages in (2000, 20))
    with warm(short) as client:
        queries = distinct(word for word in sampled(1, 7) if client.search(word)["documentsFound"])

    def quoting(engine):
        def seconds(queries):
            with warm(engine) as client:
                return round_trips(client, queries, "get_text_fragments")

        return seconds

    cost = _medians(queries, long=quoting(long), short=quoting(short))
    within("Fragments from a 2,000-page PDF", cost["long"], "from 20 pages", cost["short"], 2)


def start(work):
    ours = Searchmcp(work, corpora.CONTRACTS).built()

    def first_reply(connect):
        seconds, client = timed(connect)
        with client:
            return Cost(seconds + timed(client.search, "penalty")[0], 0)

    cost = in_turn(
        15,
        server=lambda: first_reply(ours.serve),
        empty=lambda: first_reply(lambda: Client([sys.executable, floors.__file__, "empty_server"])),
        command=lambda: ours.command("search", "penalty"),
        bare=lambda: process(sys.executable, "-c", "import apsw"),
    )
    within("Server start to a first search", cost["server"].seconds, "an empty SDK server", cost["empty"].seconds, 1.2)
    within("`searchmcp search` as a process", cost["command"].seconds, "`import apsw`", cost["bare"].seconds, 12)
