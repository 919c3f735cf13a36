"""What can be asked. Each argument is defined once, for the Python API, the MCP schema and the flags."""

from dataclasses import MISSING, dataclass, field, fields
from typing import Any, TypeVar, overload

from searchmcp.errors import ArgumentError
from searchmcp.model import Status

T = TypeVar("T")

_MAX_TEXT = 20_000
_MAX_COUNT = 1_000_000_000
_MAX_BATCH, _MAX_COLUMNS = 500, 50
# `unchecked` is a key of `coverage` that no stored document has as its status.
_LISTED_STATUSES = (*(status.value for status in Status if status != Status.CONTAINER), "unchecked")


@overload
def argument(description: str) -> Any: ...
@overload
def argument(description: str, default: T, *, least: int = 0, choices: tuple[str, ...] = ()) -> T: ...
def argument(description: str, default: Any = MISSING, *, least: int = 0, choices: tuple[str, ...] = ()) -> Any:
    return field(default=default, metadata={"description": description, "least": least, "choices": choices})


def camel_case(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join(map(str.capitalize, rest))


@dataclass(kw_only=True, eq=False)
class Request:
    index_name: str = argument("The index, such as 'contracts' or 'legal/2026'.", "default")

    def __post_init__(self) -> None:
        for spec in fields(self):
            value, rules = getattr(self, spec.name), spec.metadata
            if spec.type == tuple[str, ...]:
                # One text would else be taken for a list of its letters.
                value = (value,) if isinstance(value, str) else tuple(value)
                setattr(self, spec.name, value)
                if any(len(item) > _MAX_TEXT for item in value):
                    raise ArgumentError(f"one of {camel_case(spec.name)} has more than {_MAX_TEXT:,} characters.")
            if type(value) in (int, float) and not rules["least"] <= value <= _MAX_COUNT:
                raise ArgumentError(f"{camel_case(spec.name)} must be from {rules['least']} to {_MAX_COUNT:,}.")
            if isinstance(value, str) and rules["choices"] and value not in rules["choices"]:
                raise ArgumentError(f"{camel_case(spec.name)} must be one of {', '.join(rules['choices'])}.")
            if isinstance(value, str | tuple | list) and len(value) > _MAX_TEXT:
                raise ArgumentError(f"{camel_case(spec.name)} is too long.")


@dataclass(eq=False)
class UpdateRequest(Request):
    wait_seconds: float = argument("How long to wait before replying with progress. The work goes on.", 40.0)


@dataclass(eq=False)
class AddRequest(Request):
    documents_path: str | None = argument("A file or folder, relative to the documents folder. Omit for all.", None)
    exclude: tuple[str, ...] = argument("Gitignore-style patterns to leave out. The index remembers them.", ())
    wait_seconds: float = argument("How long to wait before replying with progress. The work goes on.", 40.0)
    ocr_languages: str | None = argument("Languages of the scans: 'auto' or 'tha+eng'. The index remembers them.", None)


@dataclass(eq=False)
class RemoveRequest(Request):
    document_path: str = argument("An indexed file or folder.", "")
    document_paths: tuple[str, ...] = argument("Several files or folders. One call is quicker than many.", ())

    @property
    def paths(self) -> tuple[str, ...]:
        """Every path that was given, in either argument."""
        first = (self.document_path,) if self.document_path else ()
        return (*first, *self.document_paths)


@dataclass(eq=False)
class CreateRequest(Request):
    recreate: bool = argument("Replace an existing index with an empty one.", False)


@dataclass(eq=False)
class DeleteRequest(Request):
    index_name: str = field(metadata={"description": "The index to delete.", "least": 0, "choices": ()})


@dataclass(eq=False)
class InfoRequest(Request):
    include_supported_formats: bool = argument("Also list the file extensions that can be read.", False)


@dataclass(kw_only=True, eq=False)
class FilteredRequest(Request):
    path: str | None = argument("Only this file, folder or glob.", None)
    paths: tuple[str, ...] = argument("Only these files, folders or globs.", ())
    file_type: str | None = argument("Only these types: 'pdf' or 'pdf,docx'.", None)

    @property
    def all_paths(self) -> tuple[str, ...]:
        return tuple(filter(None, (self.path, *self.paths)))


@dataclass(kw_only=True, eq=False)
class MatchingRequest(FilteredRequest):
    fuzzy: bool = argument("Allow one typo in words of 4 to 7 letters, and two in longer ones.", False)
    case_sensitive: bool = argument("Match capitals as typed.", False)
    word_forms: bool = argument("Also match words with the same stem: renew, renews, renewal.", False)


@dataclass(eq=False)
class QueryRequest(MatchingRequest):
    query: str = argument('Words, "phrases", AND, OR, NOT, wildcards, NEAR/n, ranges and fields.')
    offset: int = argument("How many documents to skip: the nextOffset of the last reply.", 0)


@dataclass(eq=False)
class SearchRequest(QueryRequest):
    max_results: int = argument("How many documents to return. 0 gives the count alone.", 10)
    sort: str = argument("modified is newest first.", "relevance", choices=("relevance", "path", "modified"))
    include_snippets: bool = argument("Give each document's best sentence. Turn off for long lists.", True)
    compact: bool = argument("Leave out terms and fields, so that more documents fit.", False)


@dataclass(eq=False)
class FragmentsRequest(QueryRequest):
    terms_before: int | None = argument("Words before each match, in place of its whole sentence.", None)
    terms_after: int | None = argument("Words after each match, in place of its whole sentence.", None)
    max_fragments_per_document: int = argument("How many quotes from each document.", 3, least=1)
    max_documents: int = argument("How many documents to quote from.", 5, least=1)


@dataclass(eq=False)
class PassagesRequest(FilteredRequest):
    text: str = argument("A question, keywords or a pasted clause, with the words that the documents would use.")
    max_results: int = argument("How many passages to return.", 10, least=1)
    offset: int = argument("How many passages to skip: the nextOffset of the last reply.", 0)
    per_document: int = argument("The most passages from one document.", 3, least=1)
    within: str | None = argument("Only documents that match this search query.", None)


@dataclass(eq=False)
class CountRequest(MatchingRequest):
    queries: tuple[str, ...] = argument(f"Up to {_MAX_BATCH} search queries. Put a name in double quotes.")
    group_by: str | None = argument("Split each count.", None, choices=("folder", "fileType", "year", "from"))
    max_examples: int = argument("How many documents to name for each query.", 3)
    offset: int = argument("How many queries to skip: the nextOffset of the last reply.", 0)

    def __post_init__(self) -> None:
        super().__post_init__()
        _check_length("queries", self.queries, _MAX_BATCH)


@dataclass(eq=False)
class QuotesRequest(FilteredRequest):
    quotes: tuple[str, ...] = argument(f"Up to {_MAX_BATCH} quotations, each as it was written.")
    offset: int = argument("How many quotations to skip: the nextOffset of the last reply.", 0)

    def __post_init__(self) -> None:
        super().__post_init__()
        _check_length("quotes", self.quotes, _MAX_BATCH)


@dataclass(eq=False)
class ExportRequest(MatchingRequest):
    queries: tuple[str, ...] = argument(f"Up to {_MAX_COLUMNS} search queries. Each gets its columns.")
    labels: tuple[str, ...] = argument("A heading for each query, such as 'Governing law'.", ())
    format: str = argument("A workbook, a plain table, or a report to read.", "xlsx", choices=("xlsx", "csv", "html"))
    ranked: bool = argument("Take each query as a find_passages text, and give each document's best passage.", False)
    file_name: str | None = argument("A plain name for the file. It is also the report's title.", None)

    def __post_init__(self) -> None:
        super().__post_init__()
        _check_length("queries", self.queries, _MAX_COLUMNS)
        if self.labels and len(self.labels) != len(self.queries):
            raise ArgumentError(f"there are {len(self.queries)} queries and {len(self.labels)} labels. Give one each.")


def _check_length(name: str, items: tuple[str, ...], most: int) -> None:
    if not 1 <= len(items) <= most:
        raise ArgumentError(f"{name} must have from 1 to {most} items, and has {len(items)}.")


@dataclass(eq=False)
class ReadRequest(Request):
    document_path: str = argument("The document's filePath.")
    inner_path: str | None = argument("Its innerPath, for a member of an archive or mailbox.", None)
    page: int | None = argument("A page or slide, from 1.", None, least=1)
    offset: int | None = argument("Where to start: the number after @ in a fragment.", None)
    max_characters: int = argument("How much text to return.", 6000, least=1)
    as_image: bool = argument("Return a PDF page or a picture as an image.", False)
    query: str | None = argument("With asImage, what to highlight.", None)


@dataclass(eq=False)
class ListRequest(Request):
    path: str | None = argument("Only this file, folder or glob.", None)
    status: str | None = argument("Only documents with this status.", None, choices=_LISTED_STATUSES)
    max_results: int = argument("How many documents to return.", 50)
    offset: int = argument("How many documents to skip: the nextOffset of the last reply.", 0)
