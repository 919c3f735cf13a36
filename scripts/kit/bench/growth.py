"""Every tool and command on trees of several sizes, to show what grows faster than its work."""

from statistics import median

from kit.bench import corpora
from kit.bench.engines import Searchmcp
from kit.bench.timing import row, spelt, timed

_FILE = "d3/f3.txt"
_QUESTION = "What did the report say about the cost of water in the region last year?"
_WORDS = ["water", "report", "cost", "school", "health", "energy", "market", "price", "people", "notice"]
_QUOTE = "the results of the study are shown in the following table"
_CALLS = {
    "search": {"query": "region"},
    "get_text_fragments": {"query": '"in the region"'},
    "find_passages": {"text": _QUESTION},
    "count_matches": {"queries": [f"{first} {second}" for first in _WORDS[:4] for second in _WORDS]},
    "check_quotes": {"quotes": [_QUOTE]},
    "export_results": {"queries": ['"in the region"']},
    "read_document": {"documentPath": _FILE},
    "list_documents": {},
    "get_index_info": {},
    "get_license_status": {},
    "update_index": {},
    "create_index": {},
}
_COMMANDS = (
    *(("search", "region"), ("fragments", "region"), ("passages", _QUESTION), ("count", *_WORDS)),
    *(("check-quotes", _QUOTE), ("export", '"in the region"'), ("read", _FILE), ("list",), ("info",), ("check",)),
)


def _costs(engine, turns=3):
    seconds = {}
    with engine.serve() as client:
        for tool, arguments in _CALLS.items():
            seconds[f"`{tool}`"] = median(timed(client.text, tool, **arguments)[0] for _ in range(turns))
        seconds["`remove_from_index`, one file"] = timed(client.text, "remove_from_index", documentPath=_FILE)[0]
        seconds["`add_to_index`, one file"] = timed(client.text, "add_to_index", documentsPath=_FILE)[0]
        copy = engine.folder / "copy.sqlite"
        seconds["`searchmcp backup`"] = engine.command("backup", copy).seconds
        seconds["`delete_index`"] = timed(client.text, "delete_index", indexName="copy")[0]
    return seconds | {f"`searchmcp {command[0]}`": engine.command(*command).seconds for command in _COMMANDS}


def tools(work):
    small, large = (_costs(Searchmcp(work, corpora.other_tree(work, files)).built()) for files in (10_000, 100_000))
    for name, seconds in large.items():
        row(f"{name}, 100,000 files", spelt(seconds), f"10,000 files {spelt(small[name])}")


def million(work):
    engine = Searchmcp(work, corpora.tree(work, 1_000_000))
    for name, measure in (("Index", engine.build), ("Update, none changed,", engine.update)):
        seconds, megabytes = measure()
        row(f"{name} 1,000,000 files", spelt(seconds), f"largest process {megabytes:.0f} MB")
    row("Index size, 1,000,000 files", f"{engine.file.stat().st_size / 1e9:.1f} GB")
    with engine.serve() as client:
        # The first calls of a new server wait for its check of the folders.
        while "unchecked" in client.search("agreement", maxResults=0)["coverage"]:
            pass
        for query in ("zebrafinch", "arbitrator", '"force majeure"', "the"):
            seconds, reply = timed(client.search, query)
            row(f"`search` there for `{query}`", spelt(seconds), f"{reply['documentsFound']:,} matches")
    for name, seconds in _costs(engine, turns=1).items():
        row(f"{name}, 1,000,000 files", spelt(seconds))
