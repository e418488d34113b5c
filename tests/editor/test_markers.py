import pytest

from inktrace.readers.documents import read_units
from inktrace.readers.markers import marker_lines
from inktrace.units import Document


def units(text, form):
    return read_units(Document("buffer", text.encode()), form)


@pytest.mark.parametrize(
    "line",
    [
        "# inktrace: ignore",
        "x = 1  #inktrace:ignore since it is quoted",
        "/** inktrace: ignore */",
        "Text. <!-- inktrace: ignore -->",
    ],
)
def test_markers(line):
    assert marker_lines(f"first\n{line}\n") == [2]


@pytest.mark.parametrize(
    "line",
    [
        'x = "# inktrace: ignore"',
        "Write `<!-- inktrace: ignore -->` there.",
        "# inktrace: ignored",
        "See inktrace: ignore.",
    ],
)
def test_mentions_are_not_markers(line):
    assert marker_lines(line) == []


def test_a_marker_covers_only_its_own_function_and_is_not_part_of_it():
    found = units(
        "def a():\n    pass  # inktrace: ignore\ndef b():\n    pass\n# inktrace: ignore\ndef c():\n    pass\n", "python"
    )
    assert [unit.ignored for unit in found] == [True, False, True]
    assert not any("inktrace" in unit.text for unit in found)


def test_a_marker_covers_the_short_paragraphs_that_are_scored_as_one_and_no_others():
    item, long = "word " * 20, "word " * 60
    found = units(f"{long}\n\n- {item}\n- {item} <!-- inktrace: ignore -->\n- {item}\n\n{long}\n", "markdown")
    assert [unit.ignored for unit in found] == [False, True, True, True, False]
