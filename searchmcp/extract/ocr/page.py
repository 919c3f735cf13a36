"""Reads one picture: the detector finds its lines, and each is read by an engine or counted."""

import cv2
import numpy as np

from searchmcp.extract.formats.media import image
from searchmcp.extract.ocr import layout, marks, verdict
from searchmcp.extract.ocr.reading import Reading
from searchmcp.extract.ocr.survey import Survey
from searchmcp.extract.ocr.transcript import Transcript

# Pages are shared among the cores, so each gets one thread.
cv2.setNumThreads(0)


def read(file: bytes, languages: list[str], is_auto: bool) -> Reading:
    # Most photos have no text, and a JPEG decodes much faster at a fraction of its size.
    small, is_whole = image.grey(file, marks.PIXELS)
    survey = Survey(np.asarray(small))
    if not survey.may_have_text():
        return Reading("")
    picture = np.asarray(small if is_whole else image.grey(file)[0])
    found = survey.lines_in(picture)
    if not found:
        return Reading("")
    transcript = Transcript(picture, found, languages, is_auto)
    transcript.read()
    text = layout.text_of(verdict.legible(transcript.read_lines()))
    return Reading(text, transcript.gap(text))
