"""The rows on indexing and updating. Each is timed as a whole process."""

import random
import shutil
import sys
from contextlib import closing
from functools import partial

import apsw

from kit.bench import corpora, floors
from kit.bench.engines import PdfSearchMcp, Recoll, Searchmcp
from kit.bench.timing import faster, in_turn, process, row, spelt, within

floor = partial(process, sys.executable, floors.__file__)


def contracts(work):
    ours, recoll, other = (engine(work, corpora.CONTRACTS) for engine in (Searchmcp, Recoll, PdfSearchMcp))
    bare = partial(floor, "extract", corpora.CONTRACTS)
    cost = in_turn(3, ours=ours.build, recoll=recoll.build, other=other.build, bare=bare)
    label, seconds = "Index the 248 contract PDFs", cost["ours"].seconds
    faster(label, seconds, "pdf-search-mcp", cost["other"].seconds, 3.5)
    faster(label, seconds, "Recoll", cost["recoll"].seconds, 7.5)
    within(label, seconds, "two processes that only extract", cost["bare"].seconds, 1.5)


def office(work):
    folders = {"the mixed office files": corpora.OFFICE, "ten times as many": corpora.distinct_office(work, 10)}
    for name, folder in folders.items():
        cost = in_turn(3, ours=Searchmcp(work, folder).build, recoll=Recoll(work, folder).build)
        faster(f"Index {name}", cost["ours"].seconds, "Recoll", cost["recoll"].seconds, 2)


def trees(work):
    small, large = corpora.tree(work, 10_000), corpora.tree(work, 100_000)
    bare = partial(floor, "fts5", large)
    cost = in_turn(3, small=Searchmcp(work, small).build, large=Searchmcp(work, large).build, bare=bare)
    label, (seconds, megabytes) = "Index 100,000 text files", cost["large"]
    faster(label, seconds, "Recoll, one run,", Recoll(work, large).build().seconds, 10)
    within(label, seconds, "10,000 files", cost["small"].seconds, 12)
    row(label, spelt(seconds), f"a bare FTS5 table {spelt(cost['bare'].seconds)}")
    row("The largest process meanwhile", f"{megabytes:.0f} MB", "", "400 MB", megabytes <= 400)


def updates(work):
    tree = corpora.tree(work, 100_000)
    ours, recoll = Searchmcp(work, tree).built(), Recoll(work, tree).built()

    def after_edit(engine):
        with open(tree / "d7" / "f7.txt", "a") as file:
            file.write("more\n")
        return engine.update()

    ours.update(), recoll.update()
    cost = in_turn(5, ours=ours.update, recoll=recoll.update, bare=partial(floor, "stat", tree))
    label = "Update 100,000 files, none changed"
    faster(label, cost["ours"].seconds, "Recoll", cost["recoll"].seconds, 4)
    row(label, spelt(cost["ours"].seconds), f"only to stat them {spelt(cost['bare'].seconds)}")
    cost = in_turn(5, ours=partial(after_edit, ours), recoll=partial(after_edit, recoll))
    faster("Update 100,000 files, one changed", cost["ours"].seconds, "Recoll", cost["recoll"].seconds, 4)
    ours.update()


def scripts(work):
    builders = {language: Searchmcp(work, corpora.prose(work, language, 40)).build for language in ("en", "th", "zh")}
    cost = in_turn(3, **builders)
    for language, name in (("th", "Thai"), ("zh", "Chinese")):
        within(f"Index 40 MB of {name}", cost[language].seconds, "English", cost["en"].seconds, 4)


def size(work):
    documents, rng = work / "edited", random.Random(6)
    shutil.rmtree(documents, ignore_errors=True)
    shutil.copytree(corpora.tree(work, 10_000), documents)
    files, ours = sorted(documents.rglob("*.txt")), Searchmcp(work, documents)

    def ratio():
        return ours.file.stat().st_size / sum(file.stat().st_size for file in files)

    ours.build()
    fresh = ratio()
    row("Index size, 10,000 text files", f"{fresh:.2f}× the text", "", "2×", fresh <= 2)
    for _ in range(10):
        for file in rng.sample(files, len(files) // 10):
            file.write_text(f"{corpora.excerpt(rng)}\n{file.read_text('utf-8').splitlines()[-1]}\n", "utf-8")
        ours.update()
    growth = ratio() / fresh - 1
    row("After ten rounds of editing a tenth", f"{ratio():.2f}× the text", f"{growth:+.1%}", "under 2%", growth < 0.02)
    ours = Searchmcp(work, corpora.CONTRACTS).built()
    with closing(apsw.Connection(str(ours.file), flags=apsw.SQLITE_OPEN_READONLY)) as database:
        share = ours.file.stat().st_size / database.execute("SELECT total(octet_length(text)) FROM segments").get
    row("Index size, the contracts", f"{share:.2f}× the text", "", "2×", share <= 2)


def large_files(work):
    inputs = {
        "a sheet of 100,000 numbers": corpora.sheet_of_numbers(work, 10_000),
        "a sheet of 1,000,000 numbers": corpora.sheet_of_numbers(work, 100_000),
        "a PDF of 2,000 pages": corpora.long_pdf(work, 2000),
        "a PDF of 10,000 pages": corpora.long_pdf(work, 10_000),
        "a ZIP that expands to 20 GB (refused)": corpora.zip_bomb(work, 20),
    }
    for name, folder in inputs.items():
        seconds, megabytes = Searchmcp(work, folder).build()
        row(f"Index {name}", spelt(seconds), f"largest process {megabytes:.0f} MB", "500 MB", megabytes <= 500)
