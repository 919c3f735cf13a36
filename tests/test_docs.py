"""The manual's examples run, and its tables say what the code says."""

import json
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from kit.client import SEARCHMCP
from kit.contracts import write_contracts

import searchmcp
from searchmcp.query import expand, parser
from searchmcp.service import base
from searchmcp.store import connection

ROOT = Path(__file__).parents[1]
PAGES = {file: file.read_text("utf-8") for file in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))}
MANUAL = "\n".join(PAGES.values())


def page(name):
    return PAGES[ROOT / "docs" / f"{name}.md"]


def blocks(language, text=MANUAL):
    found = re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)
    assert found
    return found


def rows(text):
    """The cells of each table row that starts with code."""
    lines = (line for line in text.splitlines() if line.startswith("| `"))
    return [[cell.strip().strip("`") for cell in re.split(r"(?<!\\)\|", line)[1:-1]] for line in lines]


def output_of(*command, cwd):
    return subprocess.run(command, cwd=cwd, check=True, capture_output=True, encoding="utf-8").stdout


def test_every_query_finds_what_its_row_says(library):
    examples = [row if len(row) == 5 else ["", *row] for row in rows(page("queries"))]
    library.index({f"{n}/{which}.txt": row[2 + which] for n, row in enumerate(examples) for which in (0, 1)})
    for number, (option, query, *_) in enumerate(examples):
        options = {re.sub("[A-Z]", lambda capital: f"_{capital[0].lower()}", option): True} if option else {}
        assert library.found(query, path=str(number), **options) == [f"{number}/0.txt"], query
    assert len(examples) > 35


def test_the_tools_page_has_each_tool_with_its_arguments_and_defaults(serve):
    sections = dict(re.findall(r"^## (\w+_\w+|search)\n(.*?)(?=^## )", page("tools"), re.MULTILINE | re.DOTALL))
    tools = serve().request("tools/list")["tools"]
    assert list(sections) == [tool["name"] for tool in tools]
    for tool in tools:
        schema = tool["inputSchema"]
        expected = {name: spec.get("default") for name, spec in schema["properties"].items()}
        expected |= dict.fromkeys(schema.get("required", ()), "required")
        expected.pop("indexName", None)
        stated = {row[0]: row[1] or None for row in rows(sections[tool["name"]])}
        assert {
            name: cell if cell in (None, "required") else json.loads(cell) for name, cell in stated.items()
        } == expected


def test_the_sample_reply_is_real(library, serve):
    write_contracts(library.documents)
    client = serve()
    client.text("add_to_index")
    assert [client.search("termination penalty", maxResults=1)] == list(map(json.loads, blocks("json", page("tools"))))


@pytest.mark.skipif(not shutil.which("sqlite3"), reason="the sqlite3 shell is not installed")
def test_every_sql_example_finds_something_in_the_stock_shell(library):
    write_contracts(library.documents)
    library.index({"asia.txt": "须支付违约金 ต้องชำระค่าปรับทันที", "broken.pdf": "%PDF-1.4", "due.txt": "March 4, 2026"})
    found = [output_of("sqlite3", "-readonly", library.index_file, sql, cwd=ROOT).strip() for sql in blocks("sql")]
    assert all(found) and found[2] == "3" and "three monthly fees" in found[3] and found[-2:] == ["asia.txt"] * 2


@pytest.mark.parametrize("session", blocks("console"), ids=lambda session: session.split("\n")[0])
def test_every_terminal_session_prints_what_is_shown(library, session):
    write_contracts(library.documents)
    for line, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", session, re.MULTILINE):
        program, *arguments = shlex.split(line)
        command = SEARCHMCP if program == "searchmcp" else (sys.executable, ROOT / program)
        pattern = re.escape(shown).replace(re.escape("...\n"), ".*")
        assert re.fullmatch(pattern, printed := output_of(*command, *arguments, cwd=library.documents), re.S), printed


def test_the_python_example_runs_and_the_api_is_listed(library):
    write_contracts(library.documents)
    [example] = blocks("python")
    assert "contracts/acme.pdf p. 2, §12.3" in output_of(
        sys.executable, "-X", "utf8", "-c", example, cwd=library.documents
    )
    methods = {row[0] for row in rows(page("commands").partition("## Python")[2])}
    assert methods | {"close"} == {name for name in dir(searchmcp.Service) if not name.startswith("_")}
    assert all(name in page("commands") for name in searchmcp.__all__)


def test_each_promise_names_a_test_and_each_limit_its_value():
    defined = re.findall(r"^def (test_\w+)", "".join(f.read_text("utf-8") for f in ROOT.glob("tests/**/*.py")), re.M)
    assert set(defined) >= set(re.findall(r"`(test_\w+)`", page("reliability"))) != set()
    limits = [
        f"| {parser.MAX_LENGTH:,} characters |",
        f"| {parser.MAX_DEPTH} levels |",
        f"query | {base.QUERY_SECONDS} seconds |",
        f"| {expand.MAX_EXPANSION:,} |",
        f"expression | {expand.PATTERN_SECONDS:g} seconds |",
        f"lock | {connection.BUSY_SECONDS} seconds |",
    ]
    assert [limit for limit in limits if limit not in page("reliability")] == []


def test_the_architecture_matches_the_tree():
    named = set(re.findall(r"`(\w+)(?:/|\.py)`", page("architecture").partition("\n`schema/`")[0]))
    present = {path.stem for path in (ROOT / "searchmcp").iterdir() if path.stem[0] != "_" and path.stem != "py"}
    assert named == present | {"searchmcp"}


def test_links_lead_somewhere():
    for file, text in PAGES.items():
        for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
            linked = file.parent / target if target else file
            assert linked.exists(), (file, target)
            if anchor:
                headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8"), re.M)
                assert anchor in [heading.lower().replace(" ", "-") for heading in headings], (file, target, anchor)
