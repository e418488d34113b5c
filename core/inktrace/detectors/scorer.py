"""Gives units their scores and outcomes, with one detector, one model and the rates measured for it."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from inktrace.detectors.detector import Detector, stratum
from inktrace.detectors.rates import UnitRates
from inktrace.findings import NOT_MEASURED, Finding, Outcome, Score, Span
from inktrace.models.model import Floats, Model, PairedModel
from inktrace.units import Unit

IGNORED = "marked inktrace: ignore"
_REMEMBERED = 20_000
_SPANS = 3
_SPAN_CHARACTERS = 160


def sigmoid(margin: float) -> float:
    return 0.5 + 0.5 * math.tanh(margin / 2)


class Scorer:
    def __init__(self, detector: Detector, model: Model, rates: Sequence[UnitRates]) -> None:
        """`rates` are the built-in ones, then a calibration's. Those measured on another model do not apply."""
        self.detector = detector
        self.model = model
        self.paired = model if isinstance(model, PairedModel) else None
        self._rates = [entry for entry in rates if entry.model == model.name]
        self._remembered: dict[int, Score] = {}

    def findings(self, units: Sequence[Unit]) -> list[Finding]:
        return [Finding(self.detector.name, unit, score) for unit, score in zip(units, self.scores(units), strict=True)]

    def scores(self, units: Sequence[Unit]) -> list[Score]:
        """Texts scored recently are not scored again, so an edit costs only the units that it changed."""
        keys = [hash((unit.kind, unit.language, unit.text, unit.skipped, unit.ignored)) for unit in units]
        known = {key: score for key in keys if (score := self._remembered.get(key))}
        waiting: defaultdict[str | None, dict[int, tuple[Unit, str]]] = defaultdict(dict)
        for key, unit in zip(keys, units, strict=True):
            if key not in known:
                text = self.prepare(unit)
                if isinstance(text, Score):
                    known[key] = text
                else:
                    waiting[unit.language][key] = unit, text
        for language, batch in waiting.items():
            new_units, texts = zip(*batch.values(), strict=True)
            known.update(zip(batch, self._score_batch(new_units, texts, language), strict=True))
        if len(self._remembered) > _REMEMBERED:
            self._remembered = {}
        self._remembered.update(known)
        return [known[key] for key in keys]

    def prepare(self, unit: Unit) -> str | Score:
        if reason := unit.skipped or (IGNORED if unit.ignored else self.model.refuses(unit.language)):
            return Score(None, Outcome.SKIPPED, reason)
        text = self.detector.prepare(unit)
        # A published model reads the text as it was written, as on its card.
        return unit.text if isinstance(text, str) and self.model.card_margin is not None else text

    def spans(self, unit: Unit) -> tuple[Span, ...]:
        """The parts of a unit that raised its score most."""
        text = self.prepare(unit)
        return () if isinstance(text, Score) else self._spans([text], unit.language)[0]

    def evidence(self, name: str, margin: float) -> float | None:
        """The weaker of the built-in and the calibrated evidence, so that calibrating never loosens a verdict."""
        return min(
            (entry.tails[name].evidence_of(margin) for entry in self._rates if name in entry.tails), default=None
        )

    def value_with_evidence(self, name: str, evidence: float) -> float:
        return sigmoid(max(entry.tails[name].value_at(10**-evidence) for entry in self._rates if name in entry.tails))

    def cut(self, name: str) -> float | None:
        """The margin that flags a unit of this stratum."""
        measured = self._measured(name)
        return measured.tails[name].value_at(measured.rate) if measured else self.model.card_margin

    def judge(self, name: str, value: float, margin: float, nn_margin: float | None = None) -> Score:
        """Holds a text's margin against the rates of its stratum."""
        measured, cut = self._measured(name), self.cut(name)
        return Score(
            value,
            Outcome.FLAGGED if cut is not None and margin >= cut else Outcome.NOT_FLAGGED,
            None if measured else NOT_MEASURED,
            measured.rate if measured else None,
            self.evidence(name, margin),
            self.model.name,
            nn_margin=nn_margin,
            margin=margin,
        )

    def _measured(self, name: str) -> UnitRates | None:
        return next((entry for entry in reversed(self._rates) if name in entry.tails), None)

    def _score_batch(self, units: Sequence[Unit], texts: Sequence[str], language: str | None) -> list[Score]:
        scores = []
        for unit, text, margin in zip(units, texts, self.model.margins(texts, language).tolist(), strict=True):
            value, nn_margin = self.paired.pair(text) if self.paired else (sigmoid(margin), None)
            scores.append(self.judge(stratum(unit), value, margin, nn_margin))
        flagged = [index for index, score in enumerate(scores) if score.flagged]
        for index, spans in zip(flagged, self._spans([texts[index] for index in flagged], language), strict=True):
            scores[index] = replace(scores[index], spans=spans)
        return scores

    def _spans(self, texts: Sequence[str], language: str | None) -> list[tuple[Span, ...]]:
        parts = [self.detector.parts(text, language) for text in texts]
        weights = self.model.weigh(texts, [[part for _, part in own] for own in parts], language) if texts else None
        return [()] * len(texts) if weights is None else list(map(_heaviest, parts, weights))


def _heaviest(parts: Sequence[tuple[int, str]], weights: Floats) -> tuple[Span, ...]:
    ranked = sorted(zip(weights.tolist(), parts, strict=True), key=lambda pair: -pair[0])[:_SPANS]
    return tuple(Span(_shortened(part), offset, weight) for weight, (offset, part) in ranked if weight > 0)


def _shortened(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= _SPAN_CHARACTERS else line[: _SPAN_CHARACTERS - 1] + "…"
