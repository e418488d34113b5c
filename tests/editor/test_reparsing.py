import random

from inktrace.languages import LANGUAGES
from inktrace.readers.functions import PARSER, parse, read_functions
from inktrace_lsp.scoring.reparsing import Reparser


def nodes(node):
    yield node.type, node.byte_range, node.start_point, node.end_point
    for child in node.children:
        yield from nodes(child)


def test_a_reparsed_tree_is_the_fresh_one_after_any_edits(code):
    python, reparse, chance = LANGUAGES["python"], Reparser(), random.Random(0)
    for turn in range(100):
        start, end = sorted(chance.sample(range(len(code)), 2))
        reparse((code[:start] + chance.choice(["", "😀", '"""', "\n(\n"]) + code[end:]).encode(), python)
        valid = code.replace("    # ", "\n" * (turn % 3) + "    # 😀", turn % 5).encode()
        assert list(nodes(reparse(valid, python).root_node)) == list(nodes(parse(valid, python).root_node))


def test_functions_stay_in_place_while_a_docstring_is_open(code, monkeypatch):
    monkeypatch.setattr("inktrace_lsp.scoring.reparsing._COSTLY_SECONDS", -1)
    python, typed = LANGUAGES["python"], 'def f():\n    """Some words here."""\n'
    before = [unit.text for unit in read_functions(code, python)]
    token = PARSER.set(Reparser())
    try:
        for length in range(len(typed) + 1):
            found = read_functions(f"{code}\n\n{typed[:length]}", python)
            assert [unit.text for unit in found[:3]] == before
    finally:
        PARSER.reset(token)
    assert found == read_functions(f"{code}\n\n{typed}", python)
