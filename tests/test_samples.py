"""What is found and quoted in the public sample data. `scripts/quality` measures the same on all of it."""

from collections import Counter

import pytest
from kit import quality
from kit.services import indexed

from tests.data import sample


def test_phrases_dates_and_clauses_in_real_contracts():
    with indexed(sample("contracts/pdf")) as service:
        assert quality.share(quality.phrases_found(service, every=10)) >= 0.997
        assert quality.share(quality.dates_found(service)) >= 0.92
        by_type = quality.clauses_quoted(service, quality.KEYWORDS)
    assert len(by_type) >= 10 and quality.share(sum(by_type.values(), Counter())) >= 0.88


@pytest.mark.parametrize("language", ["ar", "de", "fa", "hi", "ja", "ko", "ru", "th", "zh"])
def test_words_find_their_sentence(language):
    sample(f"languages/{language}.jsonl")
    assert quality.share(quality.words_found(language, every=10)) >= 0.98
