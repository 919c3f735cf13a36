"""Chooses for each line of a page the engine and language that read it, and keeps the best attempt."""

from collections.abc import Iterator
from contextlib import contextmanager
from statistics import fmean, median

from searchmcp.extract.ocr import lines, paddle, scripts, spelling, tesseract_lines
from searchmcp.extract.ocr.attempts import Attempt
from searchmcp.extract.ocr.lines import STRIP_HEIGHT, Grey, Line
from searchmcp.extract.ocr.tesseract import OcrError

# Lengths are in heights of the line. Lines under the first are mostly figures; those of prose pass the second.
_PROSE_SPAN, _FULL_SPAN = 6, 18
# With less prose than this, starting Tesseract costs more than it saves.
_WORTH_TESSERACT = 150
# Unread marks shorter than this are mostly ticks, bullets and smudges.
_WORD_SPAN = 2
# A page is counted when more than this share of its text is in doubt.
_MOST_DOUBT = 0.05
_WORTH_NAMING = 12
_SAMPLES, _SAMPLE_SPAN = 3, 10
_MOST_LANGUAGES_TRIED = 4
# Shares of English words. Other languages have a few too, and a receipt is half names.
_SURELY_ENGLISH, _MOSTLY_ENGLISH = 0.6, 0.45


class Transcript:
    def __init__(self, picture: Grey, found: list[Line], languages: list[str], is_auto: bool) -> None:
        """`languages` are those of Tesseract that may be used: the best for the page if `is_auto`, else together."""
        self._picture = picture
        self._languages = languages
        self._is_auto = is_auto
        self.lines = list(found)
        self.attempts = [Attempt()] * len(found)
        # What the lines that the built-in recogniser cannot read seem to be written in.
        self._script = ""
        self._failure = ""

    def read(self) -> None:
        samples = self._samples_right_way_up()
        is_foreign = _mean_share(samples) < 0.6 and self._is_incomplete()
        if is_foreign:
            with self._despite_failure():
                self._read_other_script(" ".join(sample.text for sample in samples))
        elif "eng" in self._languages and spelling.english_share(sample.text for sample in samples) >= _SURELY_ENGLISH:
            with self._despite_failure():
                self._read_english_prose()
        self._read_built_in()
        if self._is_incomplete() and not (is_foreign and self._script):
            with self._despite_failure():
                self._read_other_script(" ".join(self.attempts[at].text for at in self._unsure()))

    def gap(self) -> str:
        if not self._is_incomplete():
            return ""
        if self._failure:
            return f"OCR failed ({self._failure})"
        # Tesseract names some script for any smudge, so it is believed only about a good stretch of text.
        pairs = zip(self.lines, self.attempts, strict=True)
        unread = sum(line.span for line, attempt in pairs if line.span >= 2 * _WORD_SPAN and attempt.share < 0.6)
        return scripts.gap(self._script if unread >= _WORTH_NAMING else "", frozenset(self._languages))

    def legible(self) -> list[tuple[Line, str]]:
        usual_height = median(line.height for line in self.lines)
        pairs = [
            (line, attempt)
            for line, attempt in zip(self.lines, self.attempts, strict=True)
            # Specks, and the marks above a line of Thai, pass for a letter or a digit.
            if attempt.is_legible and (len(attempt.text) > 2 or line.height > usual_height / 2)
        ]
        has_choice = any(attempt.as_english not in ("", attempt.text) for _, attempt in pairs)
        if (
            has_choice
            and spelling.english_share(attempt.as_english or attempt.text for _, attempt in pairs) >= _MOSTLY_ENGLISH
        ):
            return [(line, attempt.as_english or attempt.text) for line, attempt in pairs]
        return [(line, attempt.text) for line, attempt in pairs]

    @contextmanager
    def _despite_failure(self) -> Iterator[None]:
        """If Tesseract fails, the built-in recogniser still reads what it can."""
        try:
            yield
        except OcrError as error:
            self._failure = str(error)

    def _is_incomplete(self) -> bool:
        pairs = zip(self.lines, self.attempts, strict=True)
        real = [(line, attempt) for line, attempt in pairs if line.is_distinct or attempt.has_words]
        if any(line.span >= _WORD_SPAN and (attempt.has_hole or not attempt.is_legible) for line, attempt in real):
            return True
        in_doubt = sum(line.span * max(1 - attempt.share, attempt.wrong) for line, attempt in real)
        return in_doubt > max(_WORD_SPAN, _MOST_DOUBT * sum(line.span for line, _ in real))

    def _turn_over(self) -> None:
        self.lines = [line.upside_down() for line in self.lines]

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
        if _mean_share(upright) >= 0.85:
            return upright
        turned = [paddle.glance(strip[::-1, ::-1]) for strip in strips]
        if _mean_share(turned) < max(0.6, _mean_share(upright) + 0.15):
            return upright
        self._turn_over()
        return turned

    def _read_english_prose(self) -> None:
        prose = [at for at, line in enumerate(self.lines) if line.span >= _PROSE_SPAN]
        # Receipts and forms have only short lines, and their print is often too poor for Tesseract.
        if sum(line.span for line in self.lines if line.span >= _FULL_SPAN) >= _WORTH_TESSERACT:
            attempts = tesseract_lines.read_english(self._picture, [self.lines[at] for at in prose])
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
        score, language = self._language_of(samples)
        if guess.turn == 180:
            turned = self._language_of([line.upside_down() for line in samples])
            if turned[0] > score:
                language = turned[1]
                self._turn_over()
        if not language:
            return
        self._read_in(language, unsure)
        # With English beside it Tesseract misreads more of the script, so only doubtful lines are tried that way.
        if self._is_auto and "eng" in self._languages:
            self._read_in(f"{language}+eng", [at for at in unsure if self.attempts[at].share < 0.97])

    def _read_in(self, language: str, chosen: list[int]) -> None:
        attempts = tesseract_lines.read(self._picture, [self.lines[at] for at in chosen], language)
        for at, attempt in zip(chosen, attempts, strict=True):
            self._keep_better(at, attempt)

    def _language_of(self, samples: list[Line]) -> tuple[float, str]:
        """The script is only a guess, so its languages must read the samples, or else others are tried."""
        if not self._is_auto:
            return self._best_of(["+".join(self._languages)] if self._languages else [], samples, 0.5)
        at_hand = {script: scripts.among(script, frozenset(self._languages)) for script in scripts.LANGUAGES}
        likely = at_hand.pop(self._script, [])
        others = [languages[0] for languages in at_hand.values() if languages]
        best = self._best_of(likely, samples, 0.5)
        return best if best[1] else self._best_of(others, samples, 0.75)

    def _best_of(self, languages: list[str], samples: list[Line], least: float) -> tuple[float, str]:
        """The best score on the samples and its language, or (0, "") if none reads that share of them."""
        scores = {"": 0.0}
        for language in languages[:_MOST_LANGUAGES_TRIED]:
            attempts = tesseract_lines.read(self._picture, samples, language)
            if _mean_share(attempts) >= least:
                has_signs = scripts.shows_signs_of(language, " ".join(attempt.text for attempt in attempts))
                scores[language] = _mean_share(attempts) + (0.2 if has_signs else 0)
        language = max(scores, key=scores.__getitem__)
        return scores[language], language


def _mean_share(attempts: list[Attempt]) -> float:
    return fmean(attempt.share for attempt in attempts)
