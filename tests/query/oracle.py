"""A slow, plain matcher, and random queries for it. It imports nothing of the product.

Documents are ASCII words, so that splitting and case folding need no thought here.
"""

import math
import re
from typing import NamedTuple

WORDS = [
    *("pay", "pays", "payment", "Pay", "PAY", "term", "terms", "Term", "notice", "notices", "novice"),
    *("fee", "free", "feed", "days", "the", "of", "7", "30", "45", "95", "x9", "$30", "7%", "$95", "McFee", "MCFee"),
]
_PATTERNS = ["pay*", "*e", "f*e", "term?", "?ee", "no?ice", "p?(2~3)", "*ice*", "Pa*", "t*"]
_SAME_STEM = [{"pay", "pays"}, {"term", "terms"}, {"notice", "notices"}, {"days", "day"}]


class Options(NamedTuple):
    fuzzy: bool
    case_sensitive: bool
    word_forms: bool


def random_table(rng):
    """Rows of three cells, as a TSV file has them."""
    vocabulary = rng.sample(WORDS, rng.randint(2, 8))
    rows = (("\t".join(" ".join(rng.choices(vocabulary, k=rng.randint(1, 2))) for _ in range(3))) for _ in range(30))
    return "\n".join(rows) + "\n"


def random_text(rng):
    count = rng.choice([0, 3, 12, 40, 40, 1500])
    vocabulary = rng.sample(WORDS, rng.randint(2, len(WORDS)))
    gaps = [" "] * 8 + ["; ", ". ", "\n", "\n\n", " [", "] "]
    return "".join(rng.choice(vocabulary) + rng.choice(gaps) for _ in range(count))


def random_query(rng, depth=3):
    kind = rng.choice(["and", "or", "not", "field", "leaf", "leaf"]) if depth else "leaf"
    if kind == "leaf":
        return _random_leaf(rng, 2)
    if kind == "field":
        return ("field", rng.choice(["content", "filename"]), random_query(rng, depth - 1))
    return (kind, *(random_query(rng, depth - 1) for _ in range(1 if kind == "not" else rng.randint(2, 3))))


def _random_leaf(rng, depth):
    def word():
        return rng.choice(_PATTERNS if rng.random() < 0.3 else [*WORDS, "absent"])

    def side():
        return ("or", *(_random_leaf(rng, 0) for _ in range(2))) if rng.random() < 0.3 else _random_leaf(rng, depth - 1)

    kind = rng.choice(["word", "word", "phrase", "phrase", "range"] + ["near"] * bool(depth))
    if kind == "near":
        return (rng.choice(["near", "near", "apart"]), side(), side(), rng.choice([0, 1, 3, 10]))
    if kind == "range":
        limits = sorted(rng.sample([-math.inf, 0, 7, 8, 30, 44, 95, 500], 2))
        limits[1] = math.inf if limits[0] >= 0 and rng.random() < 0.2 else limits[1]
        return ("range", *limits, rng.choice(["{}", "{}", "${}", "{}%"]))
    items = [word()]
    for _ in range(0 if kind == "word" else rng.randint(1, 2)):
        items += [tuple(sorted(rng.choices(range(4), k=2)))] * (rng.random() < 0.3) + [word()]
    return ("phrase", *items)


def spell(query):
    kind, *rest = query
    if kind == "phrase":
        text = " ".join(item if isinstance(item, str) else "*{}~~{}".format(*item) for item in rest)
        return text if len(rest) == 1 else f'"{text}"'
    if kind == "range":
        low, high = (rest[2].format(limit) for limit in rest[:2])
        return f"<{high}" if "inf" in low else f">{low}" if "inf" in high else f"{low} ~~ {high}"
    if kind in ("near", "apart"):
        return f"({spell(rest[0])} {'NEAR' if kind == 'near' else 'NOT NEAR'}/{rest[2]} {spell(rest[1])})"
    if kind == "field":
        return f"{rest[0]}: ({spell(rest[1])})"
    if kind == "not":
        return f"NOT ({spell(rest[0])})"
    return "(" + f" {kind.upper()} ".join(map(spell, rest)) + ")"


def occurrences(query, name, text, options):
    """How often the query matches in a document, or None if it does not."""
    rows = text.split("\n") if name.endswith(".tsv") else [text]
    fields = {"filename": _words([name]), "content": _words(rows)}
    credited = _judge(query, fields, None, options)
    return None if credited is None else sum(credited.values())


class _Word(NamedTuple):
    # With its $ or %.
    text: str
    row: int


def _words(rows):
    return [_Word(word, number) for number, row in enumerate(rows) for word in re.findall(r"[\w$%]+", row)]


def _judge(query, fields, field, options):
    """The matches of each distinct leaf that helps the query to hold, or None if it does not hold."""
    kind, *rest = query
    if kind == "field":
        return _judge(rest[1], fields, rest[0], options)
    if kind == "not":
        inner, inner_field, negated = rest[0], field, True
        while inner[0] in ("not", "field"):
            negated ^= inner[0] == "not"
            inner, inner_field = inner[-1], inner[1] if inner[0] == "field" else inner_field
        outcome = _judge(inner, fields, inner_field, options)
        return outcome if not negated else {} if outcome is None else None
    if kind in ("and", "or"):
        held = [found for operand in rest if (found := _judge(operand, fields, field, options)) is not None]
        is_true = len(held) == len(rest) if kind == "and" else held
        return {leaf: count for found in held for leaf, count in found.items()} if is_true else None
    count = sum(len(_spans(query, words, options)) for name, words in fields.items() if field in (None, name))
    return {(query, field): count} if count else None


def _spans(query, words, options):
    kind, *rest = query
    if kind == "or":
        return set().union(*(_spans(operand, words, options) for operand in rest))
    if kind == "range":
        return {(at, at) for at, word in enumerate(words) if _is_in_range(word.text, *rest)}
    if kind == "apart":
        left, right = _spans(rest[0], words, options), _spans(rest[1], words, options)
        return {one for one in left if all(max(a - one[1], one[0] - b) > rest[2] + 1 for a, b in right - {one})}
    if kind == "near":
        left, right = _spans(rest[0], words, options), _spans(rest[1], words, options)
        pairs = [_pair(one, others, rest[2]) for ones, others in ((left, right), (right, left)) for one in ones]
        return set(filter(None, pairs))
    ends = {at: list(_ends(rest, words, at, options)) for at in range(len(words))}
    return {(at, min(found)) for at, found in ends.items() if found and words[at].row == words[min(found)].row}


def _is_in_range(word, low, high, shape):
    digits = word.strip("$%")
    if not digits.isdigit() or shape not in ("{}", word.replace(digits, "{}")):
        return False
    return low < int(digits) < high if math.isinf(high - low) else low <= int(digits) <= high


def _pair(one, others, distance):
    if any(one[0] < start and end < one[1] for start, end in others):
        return one
    after = [(start - one[1] - 1, 0, end, (one[0], end)) for start, end in others if start > one[1]]
    before = [(one[0] - end - 1, 1, -start, (start, one[1])) for start, end in others if end < one[0]]
    nearest = min(after + before, default=None)
    return nearest[3] if nearest and nearest[0] <= distance else None


def _ends(items, words, at, options):
    if not items:
        yield at - 1
    elif isinstance(items[0], tuple):
        for skipped in range(items[0][0], items[0][1] + 1):
            yield from _ends(items[1:], words, at + skipped, options)
    elif at < len(words) and _fits(items[0], words[at].text, options):
        yield from _ends(items[1:], words, at + 1, options)


def _fits(typed, word, options):
    if typed != typed.strip("$%"):
        return typed == word
    word = word.strip("$%")
    if "*" in typed or "?" in typed:
        pattern = typed.replace("?(2~3)", ".{2,3}").replace("?", ".").replace("*", ".*")
        return re.fullmatch(pattern, word, 0 if options.case_sensitive else re.IGNORECASE)
    a, b = typed.lower(), word.lower()
    if a == b:
        return typed == word or not options.case_sensitive
    is_form = options.word_forms and any({a, b} <= forms for forms in _SAME_STEM)
    is_typo = options.fuzzy and a.isalpha() and len(a) >= 4 and b in _one_edit_from(a)
    same_style = (typed[0].isupper(), typed.isupper()) == (word[0].isupper(), word.isupper())
    return (is_form or is_typo) and (same_style or not options.case_sensitive)


_EDITS = {}


def _one_edit_from(word):
    if word not in _EDITS:
        cuts = [(word[:at], word[at:]) for at in range(len(word) + 1)]
        letters = ["", *"abcdefghijklmnopqrstuvwxyz0123456789"]
        _EDITS[word] = {a + letter + b[drop:] for a, b in cuts for letter in letters for drop in (0, 1)}
        _EDITS[word] |= {a + b[1] + b[0] + b[2:] for a, b in cuts if len(b) > 1}
    return _EDITS[word]
