import pytest

pytest.importorskip("spellchecker")

from searchmcp.extract.ocr import spelling


def letters(text, at, other, likelihood):
    choices = [[(letter, 1.0)] for letter in text]
    choices[at] = [(text[at], 1 - likelihood), (other, likelihood)]
    return choices


def test_a_doubtful_letter_is_settled_in_favour_of_a_word():
    assert spelling.settled(letters("Thenk you", 2, "a", 0.1)) == "Thank you"


@pytest.mark.parametrize(
    "doubt", [("form", 0, "w", 0.4), ("Jalan", 2, "p", 0.001), ("B00K", 1, "O", 0.4), ("Lundd", 4, "x", 0.4)]
)
def test_words_names_and_codes_stay_as_they_were_seen(doubt):
    assert spelling.settled(letters(*doubt)) == doubt[0]
