"""The tools, through a real server process."""

import base64
import io
import json
import os
import random
import sys

import pytest
from kit.client import SEARCHMCP, Client, ToolError, clean_environment
from kit.contracts import tell_story, write_contracts, write_pdf
from PIL import Image

from tests.library import Library


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with Library(tmp_path_factory.mktemp("served")) as library:
        write_contracts(library.documents)
        sentence = "ผู้เช่าต้องชำระค่าปรับทันที and a long clause about the rent " * 9 + ". "
        library.write({f"many/{'long name ' * 6}{n}.txt": sentence * 40 for n in range(300)})
        library.write({"odd/broken.pdf": b"%PDF-\0\1", "odd/tool.exe": b"MZ"})
        with Client.serving(library.documents, library.indexes, SEARCHMCP_OCR_LANGUAGES="off") as client:
            client.text("add_to_index", documentsPath="contracts")
            client.text("add_to_index", documentsPath="many", indexName="many")
            yield client, library
            assert client.noise == []


@pytest.fixture
def client(served):
    return served[0]


def test_the_story_of_five_contracts(library, faults):
    tell_story(lambda: Client.serving(library.documents), library.documents)
    assert len(faults("open")) == 6


def test_tools_are_flat_annotated_and_briefly_described(client):
    tools = {tool["name"]: tool for tool in client.request("tools/list")["tools"]}
    assert len(tools) == 15 and len(client.greeting["instructions"].encode()) < 2048
    for tool in tools.values():
        assert len(tool["description"].encode()) < 2048 and "outputSchema" not in tool
        assert tool["title"] and tool["annotations"].keys() >= {"readOnlyHint", "destructiveHint", "idempotentHint"}
        assert all(isinstance(spec["type"], str) for spec in tool["inputSchema"]["properties"].values())
    assert "anyOf" not in json.dumps(tools) and "$ref" not in json.dumps(tools)
    assert tools["delete_index"]["inputSchema"]["required"] == ["indexName"]


def test_an_unknown_tool_is_a_protocol_error(client):
    with pytest.raises(ConnectionError) as raised:
        client.text("find")
    assert raised.value.args[0]["code"] == -32602 and "search" in raised.value.args[0]["message"]


def test_the_reply_of_search(client):
    result = client.request(
        "tools/call", {"name": "search", "arguments": {"query": "termination penalty", "maxResults": "1"}}
    )
    assert "structuredContent" not in result and len(result["content"]) == 1
    reply = json.loads(result["content"][0]["text"])
    [document] = reply.pop("documents")
    assert reply.pop("hint").startswith(
        'Searched for both words anywhere in a document. The phrase "termination penalty" is in 2.'
    )
    assert reply == {
        "query": "termination penalty",
        "index": "default",
        "interpretedAs": "termination AND penalty",
        "documentsFound": 3,
        "documentsReturned": 1,
        "totalOccurrences": 7,
        "truncated": True,
        "nextOffset": 1,
        "coverage": {"documentsSearched": 5},
    }
    assert document.pop("snippet").endswith("a termination penalty of 5,000 euros.")
    assert document.pop("modified").endswith("Z")
    assert document == {
        "filePath": "contracts/globex-lease.docx",
        "relevance": 1.0,
        "occurrences": 2,
        "location": "§8.2",
        "terms": ["termination", "penalty"],
        "fields": [{"field": "content", "occurrences": 2, "terms": ["termination", "penalty"]}],
    }


def test_the_life_of_an_index(client):
    name = {"indexName": "legal-2026"}
    assert client.json("get_index_info", **name)["exists"] is False
    created = "Index 'legal-2026' created. Add documents with add_to_index (indexName: 'legal-2026')."
    assert client.text("create_index", **name) == created
    assert client.search("anything", **name)["documentsFound"] == 0
    client.text("add_to_index", documentsPath="contracts\\", exclude='["*.docx"]', **name)
    lines = client.text("add_to_index", documentsPath="odd", **name).splitlines()
    assert "1 unreadable, 1 unsupported" in lines[1] and lines[2].startswith("- odd/broken.pdf: damaged")
    assert "already exists, with 4 document(s)" in client.text("create_index", **name)
    removed = client.text("remove_from_index", documentPath="contracts/acme.pdf", **name)
    assert removed == "Removed 'contracts/acme.pdf' from index 'legal-2026': 1 document(s) removed, 3 left."
    info = client.json("get_index_info", includeSupportedFormats="true", **name)
    assert (info["status"], info["version"], info["documentCount"]) == ("Ready", "2", 3)
    assert (info["indexedPaths"], info["documentsWithErrors"]) == (["contracts", "odd"], ["odd/broken.pdf"])
    assert len(info["supportedFormats"]) > 90 and "default" in info["availableIndexes"]
    assert [d["filePath"] for d in client.json("list_documents", status="unsupported", **name)["documents"]] == [
        "odd/tool.exe"
    ]
    assert "recreated" in client.text("create_index", recreate=True, **name)
    assert client.json("get_index_info", **name)["documentCount"] == 0
    client.text("delete_index", **name)
    assert client.json("get_index_info", **name)["exists"] is False
    assert client.json("get_license_status")["mode"] == "unrestricted"


@pytest.mark.parametrize(
    ("tool", "arguments", "opening", "holds"),
    [
        ("search", {"query": "a", "indexName": "nope"}, "Search failed for 'nope'", "'default', 'many'"),
        ("update_index", {"indexName": "nope"}, "Update failed for 'nope'", "'default'"),
        ("delete_index", {"indexName": "nope"}, "Index deletion failed for 'nope'", "'default'"),
        ("delete_index", {}, "Index deletion failed", "indexName is required"),
        (
            "get_text_fragments",
            {"query": " "},
            "Fragment extraction failed for 'default'",
            "query must not be empty",
        ),
        (
            "search",
            {"query": "a", "max_result": 1},
            "Search failed for 'default'",
            "Did you mean 'maxResults'?",
        ),
        ("search", {"query": "a", "offset": -1}, "Search failed", "offset must be from 0"),
        (
            "add_to_index",
            {"documentsPath": "x", "indexName": "new"},
            "Indexing failed for 'x'",
            "not found in storage",
        ),
        (
            "add_to_index",
            {"documentsPath": "x"},
            "Indexing failed",
            "Available files and folders:\n- contracts/",
        ),
        (
            "add_to_index",
            {"documentsPath": "a/../..", "indexName": "new"},
            "Indexing failed",
            "outside the storage folder",
        ),
        (
            "add_to_index",
            {"documentsPath": "/etc", "indexName": "new"},
            "Indexing failed",
            "relative to the storage folder",
        ),
        ("remove_from_index", {"documentPath": "x"}, "Removal failed for 'x'", "not found in storage"),
        (
            "remove_from_index",
            {"documentPath": "odd"},
            "Removal failed for 'odd'",
            "is not in index 'default'",
        ),
        ("read_document", {"documentPath": "../x"}, "Reading failed", "(the documents folder)"),
        (
            "read_document",
            {"documentPath": "contracts/acme.pdf", "page": 9},
            "Reading failed",
            "last page with text is 2",
        ),
        (
            "create_index",
            {"indexName": "../x"},
            "Index creation failed for '../x'",
            "indexName must be a plain name",
        ),
        (
            "get_index_info",
            {"indexName": "/x"},
            "Index-info lookup failed for '/x'",
            "indexName must be a plain name",
        ),
    ],
)
def test_errors(served, tool, arguments, opening, holds):
    client, library = served
    with pytest.raises(ToolError) as raised:
        client.text(tool, **arguments)
    assert str(raised.value).startswith(opening) and holds in str(raised.value)
    assert not (library.indexes / "new.sqlite").exists()


def test_replies_are_bounded_and_can_be_paged(client):
    for tool in ("search", "get_text_fragments"):
        assert len(client.text(tool, query="rent", indexName="many").encode()) < 8000
    text = client.text("get_text_fragments", query="rent", indexName="many")
    assert "300 document(s) match" in text
    assert f"Go on with offset={text.count('=== many')}." in text
    huge = {"maxDocuments": 999, "maxFragmentsPerDocument": 999, "termsAfter": 9999}
    assert len(client.text("get_text_fragments", query="rent", indexName="many", **huge).encode()) <= 45_000
    for tool, arguments in [("search", {"query": "rent"}), ("list_documents", {})]:
        seen, offset = [], 0
        while offset is not None:
            text = client.text(tool, indexName="many", maxResults=1000, offset=offset, **arguments)
            reply = json.loads(text)
            assert len(text.encode()) <= 45_000 and reply["documentsFound"] == 300
            seen += [document["filePath"] for document in reply["documents"]]
            offset = reply.get("nextOffset")
        assert len(seen) == len(set(seen)) == 300


def test_reading_by_page_and_offset(served):
    client, library = served
    quote = client.text("get_text_fragments", query="monthly", path="contracts/acme.pdf")
    offset = int(quote.split("@")[1].split("]")[0])
    text = client.text("read_document", documentPath="contracts/acme.pdf", offset=offset, maxCharacters=18)
    assert text.splitlines()[1:] == [
        f"[p. 2, @{offset}]",
        "```",
        "12.3 If the Client",
        "```",
        f"[Next: offset={offset + 18}]",
    ]
    first = client.text("read_document", documentPath=str(library.documents / "contracts/acme.pdf"), page=1)
    assert "SERVICES AGREEMENT" in first and "penalty" not in first and first.endswith("Next: page=2]")
    thai = client.text("read_document", documentPath=f"many/{'long name ' * 6}0.txt", indexName="many")
    assert len(thai.encode()) < 8000 and "[Next: offset=" in thai


def test_a_page_as_an_image_with_highlights(client):
    def yellow_pixels(**arguments):
        call = {
            "name": "read_document",
            "arguments": {"documentPath": "contracts/acme.pdf", "asImage": True, **arguments},
        }
        data = base64.b64decode(client.request("tools/call", call)["content"][1]["data"])
        assert len(data) < 1_000_000
        colours = Image.open(io.BytesIO(data)).convert("RGB").getcolors(1 << 24)
        return sum(number for number, (red, _, blue) in colours if red - blue > 60)

    assert yellow_pixels(page=2, query='"termination penalt*"') > 500
    assert yellow_pixels(page=1, query="penalty") == 0


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_odd_file_names(library, serve):
    (library.documents / os.fsdecode(b"caf\xe9.txt")).write_text("fee one")
    library.write({"two\n=== lines.txt": "fee two", "back\\slash.txt": "fee three"})
    client = serve()
    client.text("add_to_index")
    documents = client.search("fee")["documents"]
    assert len(documents) == 3 and client.search("filename: café")["documentsFound"] == 1
    for document in documents:
        assert "fee " in client.text("read_document", documentPath=document["filePath"])
        assert "0 document(s) added, 3 in" in client.text("add_to_index", documentsPath=document["filePath"])
    assert sum(line.startswith("===") for line in client.text("get_text_fragments", query="fee").splitlines()) == 3


def test_a_server_without_settings_starts_and_explains(tmp_path):
    with Client([*SEARCHMCP, "serve"], clean_environment(), cwd=tmp_path, protocol="2024-11-05") as client:
        assert client.greeting["protocolVersion"] == "2024-11-05" and len(client.request("tools/list")["tools"]) == 15
        for tool, arguments in [("add_to_index", {}), ("search", {"query": "a"}), ("get_index_info", {})]:
            with pytest.raises(ToolError, match="SEARCHMCP_DOCUMENTS_PATH"):
                client.text(tool, **arguments)
    assert list(tmp_path.iterdir()) == []


def test_an_unwritable_index_folder_is_explained(library):
    library.write({"a.txt": "fee"})
    with Client.serving(library.documents, library.documents / "a.txt" / "indexes") as client:
        assert client.json("get_index_info")["exists"] is False
        with pytest.raises(ToolError, match=r"not writable.*SEARCHMCP_INDEX_PATH.*--user"):
            client.text("add_to_index")


def test_the_settings_of_groupdocs_are_taken(library, tmp_path):
    library.write({"a.txt": "fee"})
    variables = {
        "GROUPDOCS_MCP_STORAGE_PATH": library.documents,
        "GROUPDOCS_MCP_OUTPUT_PATH": tmp_path / "out",
    }
    with Client([*SEARCHMCP, "serve"], clean_environment(**variables)) as client:
        client.text("add_to_index")
    assert (tmp_path / "out" / ".searchmcp" / "default.sqlite").exists()


def test_a_pdf_that_makes_its_library_complain_leaves_stdout_clean(library, serve):
    import pymupdf

    write_pdf(library.documents / "a.pdf", "the fee")
    with pymupdf.open(library.documents / "a.pdf") as pdf:
        stream = pdf[0].get_contents()[0]
        pdf.update_stream(stream, b"1 2 bogus\n" + pdf.xref_stream(stream))
        pdf.saveIncr()
    client = serve()
    client.text("add_to_index")
    assert client.search("fee")["documentsFound"] == 1


def test_mutated_arguments_get_replies_and_never_an_internal_error(library, serve):
    write_contracts(library.documents)
    client, rng = serve(), random.Random(0)
    odd = [
        None,
        "",
        " ",
        "\0",
        "..",
        ".",
        "/",
        "*",
        "a" * 300,
        "a/" * 3000,
        "contracts",
        "contracts/acme.pdf",
        "fee",
        "^(",
    ]
    odd += [
        -1,
        0,
        1,
        2,
        10**9,
        10**30,
        1.5,
        True,
        [],
        ["\\"],
        ["[a"],
        [1],
        {},
        "NaN",
        "default",
        "x.sqlite/y",
        "%",
        "'",
    ]
    tools = client.request("tools/list")["tools"]
    for number in range(900):
        if number % 60 == 0:
            client.text("add_to_index")
        tool = rng.choice(tools)
        schema = tool["inputSchema"]
        names = [name for name in schema["properties"] if name in schema.get("required", ()) or rng.random() < 0.25]
        result = client.request("tools/call", {"name": tool["name"], "arguments": {n: rng.choice(odd) for n in names}})
        assert "internal error" not in result["content"][0]["text"], tool["name"]
    assert len(list((library.documents / "contracts").iterdir())) == 5
