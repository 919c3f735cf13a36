"""The rows on queries. Each is timed the first time that it is asked: in process beside a peer, else over stdio."""

import math
import random
import re
import sys
from collections import Counter
from contextlib import closing
from statistics import median
from typing import NamedTuple

import apsw

from kit.bench import corpora, floors
from kit.bench.engines import PdfSearchMcp, Recoll, Searchmcp
from kit.bench.timing import Cost, in_turn, process, row, spelt, timed, within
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


class Spread(NamedTuple):
    median: float
    slowest: float

    def __str__(self):
        return f"{spelt(self.median)}, slowest {spelt(self.slowest)}"


def spreads(queries, **contenders):
    """Each contender's median and slowest query, each the median of five turns."""
    turns = [[ask(queries) for ask in contenders.values()] for _ in range(5)]
    return {
        name: Spread(median(map(median, runs)), median(map(max, runs)))
        for name, runs in zip(contenders, zip(*turns, strict=True), strict=True)
    }


def _beside(label, ours, peer, theirs, least):
    ratio = theirs.median / ours.median
    row(label, ours, f"{peer} {theirs}: {ratio:.2f}× as fast", f"{least:g}×", ratio >= least)


def _served(engine, tool="search"):
    def seconds(queries):
        with warm(engine) as client:
            return round_trips(client, queries, tool)

    return seconds


def contract_queries():
    pairs = distinct(sampled(2, 2), 2 * _QUERIES)
    return [*distinct(sampled(1, 1)), *pairs[:_QUERIES], *(f'"{pair}"' for pair in pairs[_QUERIES:])]


def contracts(work):
    ours, recoll, other = (engine(work, corpora.CONTRACTS).built() for engine in (Searchmcp, Recoll, PdfSearchMcp))
    queries = contract_queries()
    cost = spreads(
        queries, ours=ours.query_seconds, served=_served(ours), recoll=recoll.query_seconds, other=other.query_seconds
    )
    _beside("Search the contracts", cost["ours"], "Recoll", cost["recoll"], 5)
    _beside("Search the contracts", cost["ours"], "pdf-search-mcp", cost["other"], 1)
    with Client([sys.executable, floors.__file__, "empty_server"]) as client:
        row("The same over MCP", cost["served"], f"an empty MCP call {spelt(median(round_trips(client, queries)))}")


def _selective(engine, queries, count=_QUERIES):
    """Those that are in up to 5% of the documents, by a connection that the timed server never sees."""
    with closing(apsw.Connection(str(engine.file), flags=apsw.SQLITE_OPEN_READONLY)) as database:
        sql = "SELECT count(*) * 20 <= (SELECT max(id) FROM documents) FROM documents_fts(?)"
        return distinct((query for query in queries if database.execute(sql, (query,)).get), count)


def tree(work):
    folder = corpora.tree(work, 100_000)
    ours, recoll = Searchmcp(work, folder).built(), Recoll(work, folder).built()

    def bare_seconds(queries):
        with closing(apsw.Connection(str(ours.file), flags=apsw.SQLITE_OPEN_READONLY)) as database:
            sql = "SELECT rowid FROM documents_fts(?) ORDER BY bm25(documents_fts) LIMIT 10"
            return [timed(lambda query=query: database.execute(sql, (query,)).fetchall())[0] for query in queries]

    queries = _selective(ours, sampled(1, 3)) + _selective(ours, (f'"{pair}"' for pair in sampled(2, 4)))
    cost = spreads(queries, ours=ours.query_seconds, served=_served(ours), recoll=recoll.query_seconds)
    _beside("Search 100,000, for words and phrases in up to 5%", cost["ours"], "Recoll", cost["recoll"], 2)
    row("The same over MCP", cost["served"])
    cost = spreads(_COMMON, ours=ours.query_seconds, bare=bare_seconds)
    _beside("Search them for a word in nearly all", cost["ours"], "a bare `bm25()` top ten", cost["bare"], 2)


def _kinds(words, pairs):
    numbers = range(11, 11 + 37 * len(words), 37)
    days = (f"{2000 + number % 20}-{1 + number % 12:02}" for number in numbers)
    return {
        "prefix wildcard": ([f"{word[:-2]}*" for word in words], {}),
        "leading wildcard": ([f"*{word[2:]}" for word in words], {}),
        "fuzzy": ([word[:2] + word[3:] for word in words], {"fuzzy": True}),
        "regular expression": ([f"^{word[:2]}.{word[3:-1]}[a-z]+" for word in words], {}),
        "NEAR": ([pair.replace(" ", " NEAR/10 ") for pair in pairs], {}),
        "number range": ([f"{number} ~~ {number + 20}" for number in numbers] + ["1 ~~ 100", "0 ~~ 99999999"], {}),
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
    row("There, the commonest word", spelt(plain[0][0]), f"{plain[0][1]:,} matches")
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

    cost = spreads(queries, long=_served(long, "get_text_fragments"), short=_served(short, "get_text_fragments"))
    within("Fragments from a 2,000-page PDF", cost["long"].median, "from 20 pages", cost["short"].median, 2)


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
