"""How well passages are ranked and quotations are checked, on the labelled contracts."""

import csv
import random
import re
from collections import Counter, defaultdict

from kit.quality import clauses, runs_of_six
from kit.samples import DATA
from searchmcp import requests


def questions():
    """The rows of questions.tsv in two halves: the ranking was tuned on the first, and never on the second."""
    with open(DATA / "contracts" / "questions.tsv", encoding="utf-8", newline="") as table:
        rows = list(csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE))
    return {"tuned on": rows[::2], "held out": rows[1::2]}


def _labelled(category):
    runs = defaultdict(set)
    for clause in clauses():
        if clause["category"] == category:
            runs[clause["pdf"]] |= runs_of_six(clause["text"])
    return runs


def _hits(service, text, labelled, **arguments):
    passages = service.find_passages(requests.PassagesRequest(text, **arguments)).passages
    return [bool(runs_of_six(passage.quote.text) & labelled.get(passage.file_path, set())) for passage in passages]


def in_its_contract(service, rows, column, every=1):
    """For each labelled contract, whether its best three passages share six words in a row with the clause."""
    outcomes = Counter()
    for row in rows:
        labelled = _labelled(row["category"])
        for pdf in list(labelled)[::every]:
            outcomes[any(_hits(service, row[column], labelled, path=pdf, max_results=3))] += 1
    return outcomes


def in_top_ten(service, rows, column):
    """The same for each of the best ten passages of the whole folder, with no limit for one document."""
    return Counter(
        hit for row in rows for hit in _hits(service, row[column], _labelled(row["category"]), per_document=10)
    )


def snippets_hold_the_clause(service):
    """For the contracts that have the phrase and a labelled clause, whether the snippet is of that clause."""
    labelled = _labelled("Governing Law")
    found = service.search(requests.SearchRequest('"governing law"', max_results=1000)).documents
    return Counter(
        bool(runs_of_six(d.fragments[0].text) & labelled[d.file_path]) for d in found if d.file_path in labelled
    )


def sample_clauses(count):
    """Labelled clauses of eight words or more, each with its contract. The data set marks a cut with <omitted>."""
    long_enough = [clause for clause in clauses() if len(clause["text"].split()) >= 8]
    chosen = random.Random(0).sample(long_enough, count)
    return [(clause["pdf"], clause["text"].replace("<omitted>", " … ")) for clause in chosen]


def altered(text, rng):
    """The text with a number changed, and with a "not" dropped, where it has them. Each with the word that it lost."""
    if numbers := list(re.finditer(r"\d+", text)):
        found = rng.choice(numbers)
        yield f"{text[: found.start()]}{int(found[0]) + 7}{text[found.end() :]}", found[0]
    # Beside an ellipsis or at an end, a dropped word leaves a true quotation.
    if denials := list(re.finditer(r"(?<=\w)\s+not(?=\s+\w)", text)):
        found = rng.choice(denials)
        yield text[: found.start()] + text[found.end() :], "not"


def check(service, pdf, text):
    return service.check_quotes(requests.QuotesRequest((text,), path=pdf)).quotes[0]


def quotes_checked(service, count=1000):
    """Whether each clause is exact, whether each altered one is not, and whether it is close with its change named."""
    exact, refused, named, rng = Counter(), Counter(), Counter(), random.Random(0)
    for pdf, text in sample_clauses(count):
        exact[check(service, pdf, text).verdict == "exact"] += 1
        for changed, lost in altered(text, rng):
            checked = check(service, pdf, changed)
            refused[checked.verdict != "exact"] += 1
            named[any(lost in difference.document for difference in checked.differences)] += 1
    return exact, refused, named
