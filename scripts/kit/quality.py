"""How much is found, and how well it is quoted, on labelled public data."""

import csv
import json
import re
from collections import Counter, defaultdict
from datetime import datetime
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from kit.samples import DATA
from kit.services import indexed
from searchmcp import requests

# What a person might type for each of CUAD's clause types. The keywords are model-written.
KEYWORDS = {
    "Audit Rights": "audit OR inspect OR books OR records",
    "Governing Law": "governed OR laws OR construed",
    "Anti-Assignment": "assign OR transfer OR consent",
    "Insurance": "insurance OR insured OR coverage",
    "Cap On Liability": "liable OR liability OR consequential OR damages OR exceed",
    "License Grant": "grants OR license OR hereby",
    "Renewal Term": "renew OR automatically OR successive OR extend",
    "Expiration Date": "term OR commence OR expire OR years",
    "Termination For Convenience": "terminate OR convenience OR cause OR notice",
    "Change Of Control": "change OR control OR merger OR acquisition",
    "Liquidated Damages": "liquidated OR damages OR penalty",
    "No-Solicit Of Employees": "solicit OR hire OR employee",
}
# Types and keywords that the scoring was never tuned on.
HELD_OUT_KEYWORDS = {
    "Notice Period To Terminate Renewal": "renew OR notice OR prior OR expiration",
    "Non-Transferable License": "non-transferable OR nontransferable OR license",
    "Irrevocable Or Perpetual License": "irrevocable OR perpetual OR license",
    "Covenant Not To Sue": "contest OR challenge OR validity OR sue",
    "Non-Disparagement": "disparage OR derogatory OR reputation",
    "Warranty Duration": "warranty OR defects OR period",
    "Ip Ownership Assignment": "assigns OR title OR ownership OR property",
    "Source Code Escrow": "escrow OR source OR code",
    "Third Party Beneficiary": "beneficiary OR third",
    "Uncapped Liability": "liability OR except OR negligence OR consequential",
}


@cache
def clauses():
    return [json.loads(line) for line in (DATA / "contracts" / "clauses.jsonl").read_text("utf-8").splitlines()]


def _finds(service, query, path):
    return service.search(requests.SearchRequest(query, path=path, max_results=0)).documents_found > 0


def _quoted(text):
    return '"' + re.sub(r'([\\?*"“”„‟«»「」『』＂])', r"\\\1", text) + '"'


def phrases_found(service, every=1):
    """Eight-word runs of the labelled clauses, as typed, each searched as a phrase in its contract."""
    runs = [
        (clause["pdf"], " ".join(words[at : at + 8]))
        for clause in clauses()
        for words in map(str.split, clause["text"].split("<omitted>"))
        for at in range(0, len(words) - 7, 8)
    ]
    runs = [run for run in runs if re.search(r"[^\W_]", run[1])][::every]
    return Counter(_finds(service, _quoted(run), pdf) for pdf, run in runs)


def clauses_quoted(service, keywords):
    """For each type, whether a contract's three fragments share six words in a row with its labelled clause."""
    labelled = defaultdict(set)
    for clause in clauses():
        if clause["category"] in keywords:
            labelled[clause["category"], clause["pdf"]] |= runs_of_six(clause["text"])
    outcomes = defaultdict(Counter)
    for (kind, pdf), runs in labelled.items():
        result = service.get_text_fragments(requests.FragmentsRequest(keywords[kind], word_forms=True, path=pdf))
        quotes = [fragment.text for document in result.documents for fragment in document.fragments]
        outcomes[kind][any(runs & runs_of_six(quote) for quote in quotes)] += 1
    return outcomes


def runs_of_six(text):
    words = re.findall(r"\w+", text.lower())
    return {tuple(words[at : at + 6]) for at in range(len(words) - 5)}


def dates_found(service):
    """Whether a one-day range finds the contract that was labelled with that date."""
    days = {
        (clause["pdf"], datetime.strptime(clause["answer"], "%m/%d/%y").date())
        for clause in clauses()
        if clause.get("answer")
    }
    return Counter(_finds(service, f"daterange({day} ~~ {day})", pdf) for pdf, day in days)


def words_found(language, every=1):
    """Each annotated word that stands in a sentence, searched in that sentence."""
    lines = (DATA / "languages" / f"{language}.jsonl").read_text("utf-8").rstrip("\n").split("\n")
    sentences = [json.loads(line) for line in lines][::every]
    with TemporaryDirectory() as folder:
        for number, sentence in enumerate(sentences):
            Path(folder, f"s{number}x.txt").write_text(sentence["text"], "utf-8")
        with indexed(folder) as service:
            return Counter(
                _finds(service, _quoted(word), f"s{number}x.txt")
                for number, sentence in enumerate(sentences)
                for word in sentence["words"]
                if word in sentence["text"] and re.search(r"[^\W_]", word)
            )


def formats_found(ocr):
    """The rows of the formats' expected.tsv that `search` and `list_documents` do not bear out, and all rows."""
    with open(DATA / "formats" / "expected.tsv", encoding="utf-8", newline="") as table:
        rows = list(csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE))
    with indexed(DATA / "formats" / "files", ocr) as service:

        def holds(row):
            if row["kind"] != "unreadable":
                return _finds(service, _quoted(row["phrase"]), row["path"])
            listed = service.list_documents(requests.ListRequest(row["path"])).documents
            return any(row["phrase"] in document.reason for document in listed)

        rows = [row for row in rows if row["where"] != "OCR" or ocr != "off"]
        return [row for row in rows if not holds(row)], rows


def share(outcomes):
    return outcomes[True] / outcomes.total()
