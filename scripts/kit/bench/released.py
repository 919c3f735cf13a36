"""The rows that set this checkout beside the last release."""

from functools import partial

from kit.bench import corpora, searching
from kit.bench.engines import Released, Searchmcp
from kit.bench.timing import Cost, faster, in_turn, timed

_PEER = "the last release"


def contracts(work):
    ours, theirs = (engine(work, corpora.CONTRACTS) for engine in (Searchmcp, Released))
    cost = in_turn(7, ours=ours.build, theirs=theirs.build)
    faster("Index the 248 contract PDFs", cost["ours"].seconds, _PEER, cost["theirs"].seconds, 1)
    cost = searching.spreads(searching.contract_queries(), ours=ours.query_seconds, theirs=theirs.query_seconds)
    faster("Search the contracts, in process", cost["ours"].median, _PEER, cost["theirs"].median, 1)


def removal(work):
    def remove(engine):
        with engine.serve() as client:
            seconds = timed(client.text, "remove_from_index", documentPath="d5/f5.txt")[0]
            client.text("add_to_index", documentsPath="d5/f5.txt")
        return Cost(seconds, 0)

    ours, theirs = (engine(work, corpora.tree(work, 100_000)).built() for engine in (Searchmcp, Released))
    cost = in_turn(3, ours=partial(remove, ours), theirs=partial(remove, theirs))
    faster("Remove one file from 100,000", cost["ours"].seconds, _PEER, cost["theirs"].seconds, 3)
