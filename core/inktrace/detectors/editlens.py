"""`editlens`: how much of a paragraph an AI wrote, from 0 (untouched) to 1 (generated)."""

from inktrace.detectors.detector import Detector, english_of_length, sentences

LEAST_WORDS = 40

EDITLENS = Detector("editlens", lambda unit: english_of_length(unit.text, LEAST_WORDS), sentences)
