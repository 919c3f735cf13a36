"""The next useful move. Every suggestion is a query that was run, with its count."""

from collections.abc import Callable, Iterator, Set
from contextlib import suppress
from dataclasses import replace

from searchmcp.errors import QueryError
from searchmcp.query import expand
from searchmcp.query.binder import Binder
from searchmcp.query.forms import other_forms
from searchmcp.query.plan import Options
from searchmcp.query.scripts import is_arabic
from searchmcp.query.tree import NOTHING, And, Field, Near, Node, Or, Pattern, Phrase, Wildcard, Word, show
from searchmcp.search.matching.candidates import candidates
from searchmcp.search.matching.evaluate import Evaluation
from searchmcp.store import inventory
from searchmcp.store.postings import IndexVocabulary
from searchmcp.text.fold import is_unspaced
from searchmcp.text.tokens import tokens

_MAX_WORDS = 8
_MAX_FORMS = 4
# Up to here, reading the whole vocabulary or checking text is quick enough for a hint.
_SMALL_INDEX_TOKENS = 5_000_000


class Hints:
    def __init__(self, evaluation: Evaluation, node: Node, options: Options, within: Set[int] | None) -> None:
        self._evaluation = evaluation
        self._vocabulary = IndexVocabulary(evaluation.snapshot)
        self._node = node
        self._options = options
        self._within = within
        self._words = list(dict.fromkeys(_wanted_words(node)))[:_MAX_WORDS]
        totals = inventory.totals(evaluation.snapshot)
        self._is_small = totals.rows * totals.average_tokens < _SMALL_INDEX_TOKENS

    def other_forms(self, found: int) -> str:
        if any(self._options):
            return ""
        plain = [token for token in map(_single_token, self._words) if token and len(token) > 2]
        can_read_all = self._is_small or self._vocabulary.is_at_hand()
        plain = [token for token in plain if can_read_all or not is_arabic(token)]
        forms = [form for token in plain for form in other_forms(token, self._vocabulary) if form not in plain]
        if not forms:
            return ""
        with suppress(QueryError):
            plan = Binder(self._vocabulary, Options(word_forms=True)).bind(self._node)
            rough = candidates(plan)
            if (self._is_small or not found or (rough and rough.exact)) and (
                more := self._evaluation.count(plan, self._within) - found
            ) > 0:
                shown = sorted(forms, key=len)[:_MAX_FORMS]
                return f"{', '.join(shown)}{'…' * (len(forms) > len(shown))}: {more} more, set wordForms."
        return ""

    def after_no_match(self) -> str:
        if self._node == NOTHING:
            return "The query has no letters or digits, and only words are indexed."
        if isinstance(self._node, Pattern):
            return "A regular expression is tried on single words, which hold no spaces or punctuation."
        counts = {word: self._count(Phrase((word,))) for word in self._words}
        each = ", ".join(f"{word.typed}: {count}" for word, count in counts.items())
        is_one_word = isinstance(self._node, Phrase) and len(self._node.items) == 1
        sentences = [f"Documents with each word: {each}." if counts and not is_one_word else ""]
        sentences += [self._without_limits(), self.other_forms(0)]
        for node in self._alternatives(counts):
            if count := self._count(node):
                sentences.append(f"Try {show(node)}: {count} document(s).")
                break
        return " ".join(filter(None, sentences))

    def _without_limits(self) -> str:
        if self._within is not None and (count := self._count(self._node, filtered=False)):
            return f"Without path and fileType: {count} document(s)."
        if self._options.case_sensitive and (count := self._count(self._node, case_sensitive=False)):
            return f"Without caseSensitive: {count} document(s)."
        return ""

    def _alternatives(self, counts: dict[Word, int]) -> Iterator[Node]:
        """Nearest first: spelt otherwise, less strictly joined, then with one operand less."""
        mended = {word: better for word, count in counts.items() if not count and (better := self._respelt(word))}
        node = _with_words(self._node, lambda word: mended.get(word, word))
        if mended:
            yield node
        if isinstance(node, Near):
            yield (node := And((node.left, node.right)))
        if isinstance(node, Phrase) and len(words := list(_wanted_words(node))) > 1:
            yield (node := And(tuple(Phrase((word,)) for word in words)))
        if isinstance(node, Field):
            yield node.operand
        if isinstance(node, And) and len(node.operands) <= _MAX_WORDS:
            rarest_first = sorted(node.operands, key=self._count)
            for dropped in rarest_first:
                rest = tuple(operand for operand in node.operands if operand is not dropped)
                yield And(rest) if len(rest) > 1 else rest[0]

    def _respelt(self, word: Word) -> Word | None:
        if word.pieces[-1] == Wildcard(1, 1) and len(word.pieces) == 2:
            # The question mark of a question.
            return Word(word.typed[:-1], word.pieces[:1])
        token = _single_token(word)
        if not token or len(token) < 4 or token.isdigit():
            return None
        nearby = self._vocabulary.starting_with("" if self._is_small or self._vocabulary.is_at_hand() else token[:2])
        spellings = [
            Word(s, (s,)) for s in expand.by_spelling(token, nearby, 1) or expand.by_spelling(token, nearby, 2)
        ]
        return max(spellings[:5], key=lambda spelling: self._count(Phrase((spelling,))), default=None)

    def _count(self, node: Node, *, filtered: bool = True, **options: bool) -> int:
        try:
            plan = Binder(self._vocabulary, self._options._replace(**options)).bind(node)
            return self._evaluation.count(plan, self._within if filtered else None)
        except QueryError:
            self._evaluation.snapshot.check_time()
            return 0


def about_phrase(phrase: Phrase, count: int) -> str:
    words = "both words" if len(phrase.items) == 2 else f"all {len(phrase.items)} words"
    outcome = f"The phrase {show(phrase)} is in {count}." if count else "None has them as a phrase."
    return f"Searched for {words} anywhere in a document. {outcome}"


def _single_token(word: Word) -> str | None:
    text = word.pieces[0]
    found = tokens(text) if len(word.pieces) == 1 and isinstance(text, str) else []
    return found[0] if len(found) == 1 and not is_unspaced(found[0]) else None


def _wanted_words(node: Node) -> Iterator[Word]:
    match node:
        case Phrase(items):
            yield from (item for item in items if isinstance(item, Word))
        case And(operands) | Or(operands):
            for operand in operands:
                yield from _wanted_words(operand)
        case Near(left, right):
            yield from (*_wanted_words(left), *_wanted_words(right))
        case Field(name, operand) if name not in ("modified", "created"):
            yield from _wanted_words(operand)


def _with_words(node: Node, change: Callable[[Word], Word]) -> Node:
    match node:
        case Phrase(items):
            return replace(node, items=tuple(change(item) if isinstance(item, Word) else item for item in items))
        case And(operands) | Or(operands):
            return replace(node, operands=tuple(_with_words(operand, change) for operand in operands))
        case Near(left, right):
            return replace(node, left=_with_words(left, change), right=_with_words(right, change))
        case Field(_, operand):
            return replace(node, operand=_with_words(operand, change))
    return node
