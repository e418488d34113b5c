import numpy as np
import pytest

from inktrace.detectors.measuring import UnitSet, measure_table, measure_tail
from inktrace.detectors.rates import UNIT_BOUND, Rates, UnitRates
from inktrace.detectors.verdict import Tally
from inktrace.errors import InktraceError
from inktrace.findings import FileReport, Finding, Outcome, PaperReport, Score
from inktrace.units import Unit

TABLES = dict.fromkeys(("code", "editlens", "mixed", "econ"), UNIT_BOUND)


def finding(evidence):
    outcome = Outcome.FLAGGED if evidence >= 2 else Outcome.NOT_FLAGGED
    return Finding("code", Unit("function", "f", ""), Score(0.5, outcome, rate=0.01, evidence=evidence))


def verdict(*evidence):
    return Tally().add(map(finding, evidence)).verdict(TABLES, 0.005)


def human_sets(random, number, size):
    """Units of one set share a style, as a real author's do."""
    return random.normal(size=(number, 1)) * 0.6 + random.normal(size=(number, size)) * 0.8


def test_a_verdict_needs_two_distinct_flagged_units():
    assert not verdict(9).flagged
    assert not verdict(9, 1).flagged
    assert not verdict(9, 9).flagged
    assert (verdict(9, 3).outcome, verdict(9, 3).rate) == ("flagged", 0.005)


def test_the_same_two_units_are_not_enough_among_many():
    assert verdict(3.1, 3.2, *[0.5] * 5).flagged
    assert not verdict(3.1, 3.2, *[0.5] * 200).flagged


def test_nothing_scored_is_never_not_flagged():
    short = Finding("code", Unit("function", "f", ""), Score(None, Outcome.TOO_SHORT, "short"))
    assert Tally().verdict(TABLES, 0.005).outcome == "skipped"
    assert Tally().add([short]).verdict(TABLES, 0.005).outcome == "too_short"


def test_a_flagged_paper_among_many_may_be_chance():
    def report(others):
        tally = Tally()
        for outcome, chance in [(Outcome.FLAGGED, 0.0005), *[(Outcome.NOT_FLAGGED, 0.5)] * others]:
            paper = PaperReport(outcome, rate=0.001, path="a.pdf", lr_k2=0.9, chance=chance)
            tally.add_file(FileReport(outcome, path="a.pdf", paper=paper))
        return tally.verdict(TABLES, 0.005)

    assert report(0).flagged
    assert not report(50).flagged


def test_a_measured_table_holds_its_rate_on_new_sets_of_any_size():
    random = np.random.default_rng(0)
    tail = measure_tail(human_sets(random, 200_000, 1).ravel())

    def sets(number, size):
        return [UnitSet(size, tail.evidence_of(second)) for second in np.sort(human_sets(random, number, size))[:, -2]]

    table = measure_table([entry for size in (3, 12, 50, 200) for entry in sets(5000, size)], 0.001)
    assert [size_bin.smallest for size_bin in table.bins] == [2, 6, 21, 101]
    for size in (3, 12, 50, 200, 1500):
        rate = np.mean([entry.second >= table.cut(0.01, size) for entry in sets(4000, size)])
        assert rate < 0.015, size
        assert rate > 0.004 or size > 200
    cuts = [table.cut(0.005, size) for size in range(2, 400)]
    assert cuts == sorted(cuts)


def test_no_rate_is_claimed_without_three_expected_flags():
    sets = [UnitSet(3, value) for value in np.linspace(0, 3, 599)]
    assert measure_table(sets, 0.005) is None
    table = measure_table(sets, 0.01)
    assert table.supports(0.01, 3)
    assert not table.supports(0.005, 3)


def test_a_cut_holds_for_the_higher_scoring_kind_and_despite_ties():
    values = np.repeat([0.0, 1.0, 2.0], [50_000, 200, 200])
    assert measure_tail(values).value_at(0.01) < 1
    assert measure_tail(values, values > 0).value_at(0.01) > 2


def test_a_rate_that_rests_on_one_repository_gets_a_higher_cut():
    sources = np.repeat(np.arange(100), 100)
    values = np.random.default_rng(0).normal(size=10_000) + 10 * (sources == 0) * (np.arange(10_000) < 60)
    assert measure_tail(values).value_at(0.01) < 3 < measure_tail(values, sources=sources).value_at(0.01)


def test_rates_round_trip_and_a_newer_format_is_refused():
    rates = Rates({"code": UnitRates("m", {"function/c": measure_tail(np.arange(400.0))})}, {"code": UNIT_BOUND})
    assert Rates.parse(rates.to_json().encode(), "file") == rates
    with pytest.raises(InktraceError, match="has format 2"):
        Rates.parse(b'{"format": 2}', "file")
