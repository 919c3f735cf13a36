"""Chooses for each line of a page the engine and language that read it, and keeps the best attempt."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from searchmcp.extract.ocr import (
    english,
    foreign,
    languages,
    lines,
    numbers,
    paddle,
    scripts,
    spelling,
    tesseract_lines,
    verdict,
)
from searchmcp.extract.ocr.attempts import Attempt, mean_share
from searchmcp.extract.ocr.lines import STRIP_HEIGHT, Grey, Line
from searchmcp.extract.ocr.tesseract import OcrError

# Lengths are in heights of the line. Lines under the first are mostly figures; those of prose pass the second.
_PROSE_SPAN, _FULL_SPAN = 6, 18
# With less prose than this, starting Tesseract costs more than it saves.
_WORTH_TESSERACT = 150
_SAMPLES, _SAMPLE_SPAN = 3, 10
# Samples with less than the first share read are in another script or upside down. Over the second, they are not.
_POORLY_READ, _WELL_READ = 0.6, 0.85
# A share of English words. Other languages have a few too.
_ENGLISH = 0.5
# Digits of another script do not pass for this many letters, or for two Chinese ones.
_WORD = re.compile(r"[^\W\d_]{4}|[\u3040-\u9fff]{2}")


class Transcript:
    def __init__(self, picture: Grey, found: list[Line], allowed: list[str], is_auto: bool) -> None:
        """Of Tesseract's `allowed` languages the best for the page is used if `is_auto`, and else all together."""
        self._picture = picture
        self._languages = allowed
        self._is_auto = is_auto
        self.lines = list(found)
        self.attempts = [Attempt()] * len(found)
        # What the lines that the built-in recogniser cannot read seem to be written in.
        self._script = ""
        self._failure = ""
        # What Tesseract read in the lines where the built-in recogniser may have met digits of another script.
        self._second_opinions: dict[int, Attempt] = {}

    def read(self) -> None:
        samples = self._samples_right_way_up()
        is_foreign = mean_share(samples) < _POORLY_READ and self._is_incomplete()
        if is_foreign:
            with self._despite_failure():
                self._read_other_script(" ".join(sample.text for sample in samples))
        elif "eng" in self._languages and _is_english(samples):
            with self._despite_failure():
                self._read_english_prose(samples)
        self._read_built_in()
        if self._is_incomplete() and not (is_foreign and self._script):
            with self._despite_failure():
                self._read_other_script(" ".join(self.attempts[at].text for at in self._unsure()))
        for at, second in self._second_opinions.items():
            self.attempts[at] = _confirmed(self.attempts[at], second)

    def gap(self, text: str) -> str:
        """`text` is what will be stored."""
        if not self._is_incomplete():
            # A short line that is not stored at all may still have been a number.
            return numbers.gap(text + "".join(attempt.text for line, attempt in self.read_lines() if line.is_distinct))
        if self._failure:
            return f"OCR failed ({self._failure})"
        # Tesseract names some script for any smudge, so it is believed only about a good stretch of text.
        script = self._script if verdict.has_unread_stretch(self.read_lines()) else ""
        return scripts.gap(script, frozenset(self._languages))

    def read_lines(self) -> verdict.ReadLines:
        return list(zip(self.lines, self.attempts, strict=True))

    @contextmanager
    def _despite_failure(self) -> Iterator[None]:
        """If Tesseract fails, the built-in recogniser still reads what it can."""
        try:
            yield
        except OcrError as error:
            self._failure = str(error)

    def _is_incomplete(self) -> bool:
        return verdict.is_incomplete(self.read_lines())

    def _turn_over(self, chosen: list[int]) -> None:
        for at in chosen:
            self.lines[at] = self.lines[at].upside_down()

    def _unsure(self) -> list[int]:
        return [at for at, attempt in enumerate(self.attempts) if not attempt.is_sure]

    def _longest(self, chosen: list[int], count: int) -> list[Line]:
        return sorted((self.lines[at] for at in chosen), key=lambda line: (not line.is_distinct, -line.span))[:count]

    def _keep_better(self, at: int, attempt: Attempt) -> None:
        if attempt.share > self.attempts[at].share:
            self.attempts[at] = attempt

    def _samples_right_way_up(self) -> list[Attempt]:
        """The starts of a few long lines. If they read better turned over, so is the page."""
        longer = self._longest(self._unsure(), max(_SAMPLES, len(self.lines) // 2))
        chosen = longer[:: max(1, len(longer) // _SAMPLES)][:_SAMPLES]
        strips = [lines.strip(self._picture, line)[:, : _SAMPLE_SPAN * STRIP_HEIGHT] for line in chosen]
        upright = [paddle.glance(strip) for strip in strips]
        if mean_share(upright) >= _WELL_READ:
            return upright
        turned = [paddle.glance(strip[::-1, ::-1]) for strip in strips]
        # Another script reads poorly both ways, so a poor reading must be far the better one.
        lead = 0.15 if mean_share(turned) >= _POORLY_READ else 0.35
        if mean_share(turned) < mean_share(upright) + lead:
            return upright
        self._turn_over(self._unsure())
        return turned

    def _read_english_prose(self, samples: list[Attempt]) -> None:
        prose = [at for at, line in enumerate(self.lines) if line.span >= _PROSE_SPAN]
        # Receipts and forms have only short lines, and their print is often too poor for Tesseract.
        if sum(line.span for line in self.lines if line.span >= _FULL_SPAN) >= _WORTH_TESSERACT:
            pitch = _SAMPLE_SPAN * STRIP_HEIGHT / max(len(sample.text) for sample in samples)
            attempts = english.read(self._picture, [self.lines[at] for at in prose], pitch)
            for at, attempt in zip(prose, attempts, strict=True):
                self._keep_better(at, attempt)

    def _read_built_in(self) -> None:
        usual = lines.usual_angle(self.lines)
        for at, line in enumerate(self.lines):
            earlier = self.attempts[at]
            # Tesseract's models for other scripts are poor at figures and English.
            if earlier.is_sure and not (self._script and earlier.text.isascii()):
                continue
            strip = lines.strip(self._picture, line)
            attempt = paddle.read(strip)
            # A label up the side of a page may run either way.
            if not attempt.is_sure and abs(line.angle - usual) > 1:
                attempt = max(attempt, paddle.read(strip[::-1, ::-1]), key=lambda tried: tried.share)
            if attempt.share >= earlier.share:
                self.attempts[at] = attempt

    def _read_other_script(self, seen: str) -> None:
        """`seen` is what the built-in recogniser made of the lines."""
        unsure = self._unsure()
        guess = tesseract_lines.script_of(self._picture, self._longest(unsure, 6))
        self._script = paddle.half_known_script(seen) or guess.name
        samples = self._longest(unsure, 3)
        choice = self._language_of(samples)
        if guess.turn == 180:
            turned = self._language_of([line.upside_down() for line in samples])
            if turned.score > choice.score:
                choice = turned
                self._turn_over(unsure)
        if not (language := choice.language):
            return
        has_own_digits = not scripts.WITH_OWN_DIGITS.isdisjoint(language.split("+"))
        # A language may also be chosen for a few smudges, and then has no say about the numbers.
        is_prevalent = verdict.has_unread_stretch(self.read_lines()) or verdict.is_mostly_unread(self.read_lines())
        if has_own_digits and is_prevalent:
            wordless = (at for at, attempt in enumerate(self.attempts) if not _WORD.search(attempt.text))
            self._second_opinions = self._read_in(language, sorted({*unsure, *wordless}))
        else:
            self._read_in(language, unsure)
        # With English beside it Tesseract misreads more of the script, so only doubtful lines are tried that way.
        if self._is_auto and "eng" in self._languages:
            self._read_in(f"{language}+eng", [at for at in unsure if self.attempts[at].share < 0.97])

    def _read_in(self, language: str, chosen: list[int]) -> dict[int, Attempt]:
        attempts = foreign.read(self._picture, [self.lines[at] for at in chosen], language)
        read = dict(zip(chosen, attempts, strict=True))
        for at, attempt in read.items():
            self._keep_better(at, attempt)
        return read

    def _language_of(self, samples: list[Line]) -> languages.Choice:
        if self._is_auto:
            return languages.fitting(self._picture, samples, self._languages, self._script)
        return languages.listed(self._picture, samples, self._languages)


def _is_english(samples: list[Attempt]) -> bool:
    # A sample ends in the middle of a word.
    return spelling.english_share(sample.text.rpartition(" ")[0] for sample in samples) >= _ENGLISH


def _confirmed(best: Attempt, second: Attempt) -> Attempt:
    """Unless a line is English, it keeps only the numbers that are also in its reading in the page's language."""
    has_words = _WORD.search(best.text) and (best.is_sure or spelling.english_share([best.text]))
    if has_words and best.text.isascii():
        return best
    if not has_words and (numbers.WITHHELD in second.text or not second.text.isascii()):
        return second
    agreed = set(map(numbers.digits_of, numbers.NUMBER.findall(second.text)))
    text = numbers.only(best.text, lambda number: numbers.digits_of(number[0]) in agreed)
    return best._replace(text=text, as_english="")
