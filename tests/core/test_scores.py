import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from inktrace import Engine, InktraceError
from inktrace.detectors.code import CODE
from inktrace.detectors.rates import UnitRates
from inktrace.detectors.scorer import Scorer
from inktrace.languages import LANGUAGES
from inktrace.models.builtin import WEIGHTS, BuiltinModel
from inktrace.models.lexer import lex
from inktrace.models.prose_features import prose_tokens
from inktrace.settings import DETECTORS, Settings


@pytest.fixture(scope="module")
def engine():
    return Engine(Settings())


@pytest.fixture(scope="module")
def functions(engine, examples):
    return engine.scan([examples / "inventory.py"]).files[0].units


def test_the_examples_are_flagged_with_a_rate_a_model_and_reasons(engine, examples):
    report = engine.scan([examples / name for name in ("inventory.py", "guide.md", "paper.tex")])
    assert [file.outcome for file in report.files] == ["flagged"] * 3
    assert (report.outcome, report.rate) == ("flagged", 0.005)
    for finding in report.files[0].units:
        assert finding.result.rate == 0.01
        assert finding.result.model.startswith("builtin-code@")
        lines = finding.unit.text.split("\n")
        assert finding.result.spans
        for span in finding.result.spans:
            assert span.text.startswith(" ".join(lines[span.offset].split())[:100])


def test_a_function_scores_the_same_in_its_file_alone_and_in_any_batch(engine, functions):
    texts = [finding.unit.text for finding in functions]
    assert [score.value for score in Engine(Settings()).score("code", texts, "python")] == [f.score for f in functions]
    model = engine.scorer("code").model
    assert model.margins(texts * 200, "python").tolist() == [model.margins([t], "python")[0] for t in texts] * 200


@pytest.mark.parametrize(
    ("language", "one", "other"),
    [
        ("python", "def f(a,b=1):\n\treturn (g('x' 'y',a))", 'def f(\n    a,\n    b=1,\n):\r\n    return g("xy", a)'),
        (
            "python",
            "def f(a, *b, c=[]):\n  n = 0",
            "def f(a: dict[str, int], *b: T, c: X = []) -> list[T]:\n  n: int = 0",
        ),
        ("python", "def f():\n  '''Says\n  why.'''\n  #note", 'def f():\n    """Says why."""\n    # note'),
        ("javascript", "const f = x => { return 'it\\'s' }", 'const f = (x) => {\n  return "it\'s";\n};'),
        (
            "c",
            '// one two three\nint *f(void){puts("a b");}',
            '// one two\n// three\nint* f(void)\n{ puts("a "\n "b"); }',
        ),
        ("go", "// caf\u00e9\nfunc f() {}", "// cafe\u0301\nfunc f() {}"),
        ("cpp", "/* one\n * two */ vector<set<int> > f();", "/* one two */\nvector<set<int>> f();"),
    ],
)
def test_layout_and_python_annotations_never_reach_the_model(language, one, other):
    assert lex(one, LANGUAGES[language]) == lex(other, LANGUAGES[language])


def test_a_dictionary_or_a_slice_is_not_an_annotation():
    assert lex("def f(a={k: v}):\n  b = a[i:j]", LANGUAGES["python"]).tokens == [
        "def",
        "f",
        "a",
        "=",
        "{",
        "k",
        ":",
        "v",
        "}",
        ":",
        "b",
        "=",
        "a",
        "[",
        "i",
        ":",
        "j",
        "]",
    ]


def test_typography_and_markup_never_reach_the_prose_models():
    plain = 'It doesn\'t matter - at all, "really", in 2020.'
    for variant in (
        "It doesn’t matter—at all,\n“really”, in 1999.",
        "it does n't **matter** -- at `all` , really , in 5 .",
    ):
        assert prose_tokens(variant) == prose_tokens(plain)


def test_short_and_foreign_texts_are_not_scored(engine):
    german = (
        "Die Ergebnisse der Untersuchung wurden in einem Bericht zusammengefasst und an die Behörde geschickt. " * 6
    )
    scores = engine.score("editlens", ["Too short.", german, "这是一个关于软件的很长的段落。" * 20])
    assert [(score.value, score.outcome, score.flagged) for score in scores] == [
        (None, "too_short", False),
        (None, "skipped", False),
        (None, "skipped", False),
    ]


def test_a_language_without_a_measured_rate_is_scored_but_never_flags(engine, functions):
    model = engine.scorer("code").model
    scores = Scorer(CODE, model, [UnitRates(model.name, {})]).scores([finding.unit for finding in functions])
    assert [score.value for score in scores] == [finding.score for finding in functions]
    assert {(score.outcome, score.reason, score.rate) for score in scores} == {
        ("not_flagged", "rate not measured", None)
    }


def test_the_shipped_rates_belong_to_the_shipped_weights(engine):
    strata = {"code": [f"function/{name}" for name in LANGUAGES], "editlens": ["paragraph"], "econ": ["window"]}
    for detector in DETECTORS:
        for name in strata.get(detector, ["message", "commit"]):
            assert engine.scorer(detector).cut(name) is not None, name
    assert engine.scorer("hc3").cut("description") is None
    assert all(table.supports(0.001, size) for table in engine.tables.values() for size in (2, 20, 100, 10**6))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(("gpt", ["a"]), "unknown detector"), (("code", ["a"]), "needs a language"), (("hc3", "a"), "list of strings")],
)
def test_a_wrong_call_says_what_is_wrong(engine, arguments, message):
    with pytest.raises(InktraceError, match=message):
        engine.score(*arguments)


def test_weights_survive_saving_and_damage_is_named(tmp_path):
    model = BuiltinModel.load("hc3", WEIGHTS)
    replace(model, bias=1.5).save(tmp_path)
    loaded = BuiltinModel.load("hc3", tmp_path)
    assert np.array_equal(loaded.weights, model.weights)
    assert loaded.bias == 1.5
    assert loaded.name != model.name
    (tmp_path / "hc3.npz").write_bytes((WEIGHTS / "hc3.npz").read_bytes()[:1000])
    with pytest.raises(InktraceError, match="cannot load"):
        BuiltinModel.load("hc3", tmp_path)


@pytest.mark.parametrize(
    "text",
    [
        '"' + "\\a" * 200_000,
        "/*" * 200_000,
        '"""' + "x" * 400_000,
        "def f(" * 50_000,
        "a: " + "b " * 200_000,
        "a: b" + "[c]" * 50_000,
    ],
    ids=range(6),
)
def test_unclosed_literals_and_signatures_are_scored(engine, text):
    for language in ("python", "cpp", "rust"):
        assert np.isfinite(engine.scorer("code").model.margins([text], language)).all()


def test_scoring_imports_no_training_library(examples):
    script = (
        "import sys; from inktrace import Engine; Engine().scan(sys.argv[1:]);"
        "print({'torch', 'sklearn', 'scipy', 'transformers', 'inktrace.training'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, examples], text=True).strip() == "set()"
