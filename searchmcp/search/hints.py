"""The next useful move. Every suggestion is a query that was run, with its count."""

from collections.abc import Iterator, Set
from contextlib import suppress
from functools import cached_property
from itertools import islice

from searchmcp.errors import QueryError
from searchmcp.model import Filter
from searchmcp.query import expand, spellings
from searchmcp.query.binder import Binder
from searchmcp.query.forms import other_forms
from searchmcp.query.plan import Leaf, Options, Plan
from searchmcp.query.ranges import typed_numbers
from searchmcp.query.scripts import is_arabic
from searchmcp.query.tree import (
    FACT_FIELDS,
    NOTHING,
    And,
    DateRange,
    Field,
    Near,
    Node,
    Pattern,
    Phrase,
    Wildcard,
    Word,
    show,
)
from searchmcp.query.values import Variation
from searchmcp.query.words import distinct_operands, distinct_words, single_token, with_words
from searchmcp.search.matching.candidates import candidates
from searchmcp.search.matching.evaluate import Evaluation
from searchmcp.search.matching.field_text import FieldText
from searchmcp.search.matching.widening import gain
from searchmcp.store import census, selection
from searchmcp.store.postings import IndexVocabulary
from searchmcp.text.tokens import FIELD_BITS, TOKEN_MASK
from searchmcp.text.values.lexicon import is_currency

_NONE = frozenset[int]()
_MAX_WORDS = 8
_MAX_FORMS = 4
_MAX_SPELLINGS = 4
# Up to here, reading the whole vocabulary or checking text is quick enough for a hint.
_SMALL_INDEX_TOKENS = 5_000_000


class Hints:
    def __init__(self, evaluation: Evaluation, node: Node, options: Options, within: Set[int] | None) -> None:
        self._evaluation = evaluation
        self._vocabulary = IndexVocabulary(evaluation.snapshot)
        self._node = node
        self._options = options
        self._within = within
        self._words = distinct_words(node)[:_MAX_WORDS]
        totals = census.totals(evaluation.snapshot)
        self._is_small = totals.rows * totals.average_tokens < _SMALL_INDEX_TOKENS

    def after_match(self, found: Set[int]) -> str:
        sentences = [self._doubtful(found), *self._other_spellings(found), self._without_currency(found)]
        return " ".join(filter(None, [*sentences, self.other_forms(found)]))

    def after_no_match(self) -> str:
        if self._node == NOTHING:
            return "The query has no letters or digits, and only words are indexed."
        if isinstance(self._node, Pattern):
            return "A regular expression is tried on single words, which hold no spaces or punctuation."
        any_case = self._options._replace(case_sensitive=False)
        if self._options.case_sensitive and (count := self._count_in(self._node, self._within, any_case)):
            return f"Without caseSensitive: {count} document(s)."
        is_one_word = isinstance(self._node, Phrase) and len(self._node.items) == 1
        counts = {word: 0 if is_one_word else self._count(Phrase((word,))) for word in self._words}
        each = ", ".join(f"{word.typed}: {count}" for word, count in counts.items())
        sentences = [f"Documents with each word: {each}." if counts and not is_one_word else ""]
        spelt = list(self._other_spellings(_NONE))
        sentences += [self._without_filter(), *spelt, self._without_currency(_NONE), self.other_forms(_NONE)]
        for node in () if spelt else self._alternatives(counts):
            if count := self._count(node):
                sentences.append(f"Try {show(node)}: {count} document(s).")
                break
        return " ".join(filter(None, sentences))

    def other_forms(self, found: Set[int]) -> str:
        if any(self._options):
            return ""
        plain = [token for token in map(single_token, self._words) if token and len(token) > 2]
        plain = [token for token in plain if self._can_read_all or not is_arabic(token)]
        forms = {form for token in plain for form in other_forms(token, self._vocabulary)}.difference(plain)
        if not forms:
            return ""
        with suppress(QueryError):
            plan = Binder(self._vocabulary, Options(word_forms=True)).bind(self._node)
            is_quick = self._is_small or not found or ((rough := candidates(plan)) and rough.exact)
            if is_quick and (more := gain(self._evaluation, plan, self._within, found)) > 0:
                visible = filter(self._is_visible, sorted(forms, key=lambda form: (len(form), form)))
                shown = list(islice(visible, _MAX_FORMS + 1))
                listed = ", ".join(shown[:_MAX_FORMS]) + ("…" if len(shown) > _MAX_FORMS else "")
                return f"{listed}: {more} more, set wordForms."
        return ""

    def _is_visible(self, token: str) -> bool:
        """The vocabulary also has the words of documents that the filter keeps out of the reply."""
        return self._within is None or self._count(Phrase((Word(token, (token,)),))) > 0

    @cached_property
    def _can_read_all(self) -> bool:
        return self._is_small or self._vocabulary.is_at_hand()

    def _doubtful(self, found: Set[int]) -> str:
        suspects = self._evaluation.finder.values.doubtful & found
        if not suspects:
            return ""
        plan = Binder(self._vocabulary, self._options, Variation(only_certain=True)).bind(self._node)
        count = len(suspects - self._evaluation.select(plan, suspects))
        if not count:
            return ""
        return (
            f"{count} document(s) match only by one reading of an ambiguous date or number, "
            "such as 04/03/2026 or 1.250: check their quotes."
        )

    def _other_spellings(self, found: Set[int]) -> Iterator[str]:
        distinct = {other.spelling: other.query for other in spellings.respellings(self._node, self._vocabulary)}
        for spelling, query in islice(distinct.items(), _MAX_SPELLINGS):
            with suppress(QueryError):
                more = self._evaluation.select(self._bind(query), self._within) - found
                if more and isinstance(day := spelling.items[0], DateRange):
                    yield f"For that date in any form, use daterange({day.low}): {len(more)} more document(s)."
                elif more and (written := self._as_written(spelling, min(more))):
                    yield f'Also written "{written}": {len(more)} more document(s).'

    def _as_written(self, phrase: Phrase, document: int) -> str:
        leaf = self._bind(phrase)
        assert isinstance(leaf, Leaf)
        for first, last, _ in self._evaluation.finder.hits(leaf, {document}).get(document, [])[:1]:
            span = first & TOKEN_MASK, last & TOKEN_MASK
            passage = FieldText(self._evaluation.snapshot, document, first >> FIELD_BITS).around(*span).passage
            return " ".join(passage.text[slice(*passage.span(*span))].replace('"', " ").split())
        return ""

    def _without_currency(self, found: Set[int]) -> str:
        """In a table, the currency is often in the heading alone."""
        if not any(is_currency(number.unit) for number in typed_numbers(show(self._node))):
            return ""
        unmarked = Binder(self._vocabulary, self._options, Variation(without_currency=True)).bind(self._node)
        more = len(self._evaluation.select(unmarked, self._within) - found)
        return (
            f"With no currency beside the figure: {more} more document(s); leave it out to find them." if more else ""
        )

    def _without_filter(self) -> str:
        everything = None if self._within is None else selection.select(self._evaluation.snapshot, Filter()).ids
        count = 0 if self._within == everything else self._count_in(self._node, everything, self._options)
        return f"Without path and fileType: {count} document(s)." if count else ""

    def _alternatives(self, counts: dict[Word, int]) -> Iterator[Node]:
        """Nearest first: spelt otherwise, less strictly joined, then with one operand less."""
        missing = [word for word, count in counts.items() if not count]
        mended = {word: better for word in missing if (better := self._respelt(word))}
        node = with_words(self._node, lambda word: mended.get(word, word))
        if mended:
            yield node
        yield from self._parted(missing)
        if isinstance(node, Near) and not node.negated:
            yield (node := And((node.left, node.right)))
        if isinstance(node, Phrase) and len(words := distinct_words(node)) > 1:
            yield (node := And(tuple(Phrase((word,)) for word in words)))
        if isinstance(node, Field) and node.name not in FACT_FIELDS:
            yield node.operand
        if isinstance(node, And) and 1 < len(operands := distinct_operands(node)) <= _MAX_WORDS:
            for dropped in sorted(operands, key=self._count):
                rest = tuple(operand for operand in operands if operand is not dropped)
                yield And(rest) if len(rest) > 1 else rest[0]

    def _parted(self, missing: list[Word]) -> Iterator[Node]:
        """Thai or Chinese words that were typed as one, and that the documents have apart."""
        operands = self._node.operands if isinstance(self._node, And) else (self._node,)
        for word in missing:
            rest = [operand for operand in operands if not (isinstance(operand, Phrase) and operand.items == (word,))]
            if len(rest) < len(operands) and word.pieces == (word.typed,):
                ways = [
                    And((*rest, *(Phrase((Word(piece, (piece,)),)) for piece in dict.fromkeys(pieces))))
                    for pieces in islice(spellings.parted(word.typed, self._vocabulary), _MAX_SPELLINGS)
                ]
                yield from sorted(ways, key=lambda way: (len(way.operands), -self._count(way)))

    def _respelt(self, word: Word) -> Word | None:
        if word.pieces[-1] == Wildcard(1, 1) and len(word.pieces) == 2:
            # The question mark of a question.
            return Word(word.typed[:-1], word.pieces[:1])
        token = single_token(word)
        if not token or len(token) < 4 or token.isdigit():
            return None
        nearby = self._vocabulary.starting_with("" if self._can_read_all else token[:2])
        close = [Word(s, (s,)) for s in expand.by_spelling(token, nearby, 1) or expand.by_spelling(token, nearby, 2)]
        best = max(close[:5], key=lambda spelling: self._count(Phrase((spelling,))), default=None)
        return best if best and self._is_visible(best.typed) else None

    def _bind(self, node: Node) -> Plan:
        return Binder(self._vocabulary, self._options).bind(node)

    def _count(self, node: Node) -> int:
        return self._count_in(node, self._within, self._options)

    def _count_in(self, node: Node, within: Set[int] | None, options: Options) -> int:
        try:
            return self._evaluation.count(Binder(self._vocabulary, options).bind(node), within)
        except QueryError:
            self._evaluation.snapshot.check_time()
            return 0


def about_phrase(phrase: Phrase, count: int) -> str:
    words = "both words" if len(phrase.items) == 2 else f"all {len(phrase.items)} words"
    outcome = f"The phrase {show(phrase)} is in {count}." if count else "None has them as a phrase."
    return f"Searched for {words} anywhere in a document. {outcome}"
