from inktrace.git.authorship import written_lines
from inktrace.git.written import written_code
from inktrace.languages import LANGUAGES

OLD = (
    "def total(orders):\n    result = sum(order.price * order.count for order in orders)\n    return round(result, 2)\n"
)


def units(before, after):
    [written] = written_lines([(before, after)])
    return [(unit.kind, unit.start_line, unit.text) for unit in written_code(after, LANGUAGES["python"], written)]


def test_moved_reindented_and_rewrapped_text_is_not_written():
    wrapped = OLD.replace("sum(order.price *", "sum(\n        order.price\n        *").replace("    ", "\t")
    assert written_lines([(OLD, ""), ("", wrapped)]) == [set(), set()]


def test_a_new_function_is_a_function_and_an_edit_is_a_block():
    after = (
        "import log\n" + OLD.replace("    return", "    log.debug('summed')\n    return") + "\ndef new():\n    pass\n"
    )
    assert units(OLD, after) == [("block", 4, "    log.debug('summed')"), ("function", 7, "def new():\n    pass")]


def test_a_block_keeps_line_numbers_and_leaves_out_the_lines_between():
    after = "LIMIT = 3\n" + OLD + "FLOOR = 1\n"
    assert units(OLD, after) == [("block", 1, "LIMIT = 3\n\n\n\nFLOOR = 1")]


def test_one_new_line_of_a_long_docstring_is_not_read_as_code():
    before = 'def f():\n    """First.\n\n    Second line.\n    Third line.\n    """\n'
    assert units(before, before.replace("    Third", "    Something else entirely.\n    Third")) == []
