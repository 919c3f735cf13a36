"""Which pages wait for OCR. A check before a reply asks this too, so it loads nothing that reads them."""

from collections.abc import Callable, Sequence

from searchmcp.settings import Settings
from searchmcp.store import ocr_pages, state
from searchmcp.store.connection import Database
from searchmcp.store.ocr_pages import Waiting

Capabilities = Callable[[str], str | None]


def languages_of(database: Database, settings: Settings) -> str:
    """Those that the index was given, unless the user has turned OCR off."""
    is_off = settings.ocr_languages.lower() == "off"
    return settings.ocr_languages if is_off else database.meta(state.OCR_LANGUAGES) or settings.ocr_languages


def waiting_pages(
    database: Database, settings: Settings, hidden: Sequence[str], capabilities: Capabilities | None = None
) -> tuple[str, list[Waiting]]:
    """What can read now, on this machine by default, and the pages that it has not read or would read better."""
    outcomes = ocr_pages.outcomes(database)
    # Asking what is installed starts a process, so first see whether any page could wait for it.
    if not outcomes:
        return "", []
    from searchmcp.extract import ocr

    engines = (capabilities or ocr.capabilities)(languages_of(database, settings))
    if not engines:
        return "", []
    wanted = [(then, gap) for then, gap in outcomes if not then or ocr.worth_repeating(then, engines, bool(gap))]
    rows = ocr_pages.with_outcomes(database, wanted) if wanted else []
    return engines, list({row.part: row for row in rows if not state.is_hidden(row.path, hidden)}.values())
