import pytest

from inktrace.errors import ReadError
from inktrace.languages import LANGUAGES
from inktrace.readers.functions import read_functions

# For each language: a source file, then each unit's name, first line and last line.
CASES = {
    "python": (
        "import os\n\n# Why.\n@cache\ndef outer(a):\n    def inner():\n        pass\n    return inner\n\n"
        "class A:\n    x = 1  # about x\n    async def method(self):\n        pass\n",
        [("outer", 3, 8), ("method", 12, 13)],
    ),
    "java": (
        "class A {\n  /** Doc. */\n  @Inject\n  A() {}\n\n  void run() {\n    new Thread() { public void run() {} };\n  }\n}\n",
        [("A", 2, 4), ("run", 6, 8)],
    ),
    "c": ("#include <a.h>\n\n/* Why. */\nstatic char **split(char *s)\n{\n  return 0;\n}\n", [("split", 3, 7)]),
    "cpp": (
        '// Why.\ntemplate <class T>\nT& Box::get() { return v; }\nBox::Box() {}\nTEST_CASE("it works", "[box]") {\n  f();\n}\n',
        [("Box::get", 1, 3), ("Box::Box", 4, 4), ("it works", 5, 7)],
    ),
    "javascript": (
        "// Why.\nexport const add = (a, b) => a + b;\ndescribe('suite', () => {\n  it('adds', () => {\n    [1].map(x => x);\n"
        "  });\n  test.each([1])(`many`, function () {});\n});\nmodule.exports.run = function () {};\n",
        [("add", 1, 2), ("adds", 4, 6), ("many", 7, 7), ("module.exports.run", 9, 9)],
    ),
    "typescript": (
        "class A {\n  constructor(private x: number) {}\n  /** Doc. */\n  @Get()\n  list(): void {}\n  handle = () => {};\n}\n",
        [("constructor", 2, 2), ("list", 3, 5), ("handle", 6, 6)],
    ),
    "tsx": ("const Row = memo(({ a }: P) => <b onClick={() => a}>it's</b>);\n", [("Row", 1, 1)]),
    "go": (
        "package a\n\n// Run runs.\nfunc (s *S) Run() {\n\tgo func() {}()\n}\n\nvar hook = func() {}\n",
        [("Run", 3, 6), ("hook", 8, 8)],
    ),
    "rust": (
        "impl A {\n    /// Doc.\n    #[inline]\n    fn new<'a>() -> Self {\n        fn helper() {}\n    }\n}\n",
        [("new", 2, 6)],
    ),
    "csharp": (
        "class A {\n  /// <summary>Doc.</summary>\n  [Fact]\n  public void Works() { void Local() {} }\n  A() {}\n}\n",
        [("Works", 2, 4), ("A", 5, 5)],
    ),
    "kotlin": (
        "class A(val x: Int) {\n  // Why.\n  @Test\n  fun works() { g() }\n  constructor(y: String) : this(1) { }\n}\n"
        'class T : FunSpec({\n  test("adds") { a() }\n})\n',
        [("works", 2, 4), ("constructor", 5, 5), ("adds", 8, 8)],
    ),
    "php": (
        "<?php\nclass A {\n  /** Doc. */\n  #[Route]\n  public function __construct() {}\n}\nit('adds', function () { a(); });\n",
        [("__construct", 3, 5), ("adds", 7, 7)],
    ),
    "ruby": (
        "class A\n  # Why.\n  def self.build\n  end\nend\ndescribe A do\n  it 'builds' do\n    a\n  end\nend\n",
        [("build", 2, 4), ("builds", 7, 9)],
    ),
}


@pytest.mark.parametrize("language", LANGUAGES)
def test_each_language_splits_into_outermost_functions(language):
    source, expected = CASES[language]
    units = read_functions(source, LANGUAGES[language])
    assert [(unit.name, unit.start_line, unit.end_line) for unit in units] == expected
    lines = source.split("\n")
    for unit in units:
        span = lines[unit.start_line - 1 : unit.end_line]
        span[-1] = span[-1][: unit.end_column - 1]
        assert "\n".join(span)[unit.start_column - 1 :] == unit.text
        assert not unit.skipped


def test_columns_count_characters_not_bytes():
    [unit] = read_functions('const s = "日本😀"; function f() {}', LANGUAGES["javascript"])
    assert (unit.start_column, unit.end_column) == (18, 33)


def test_a_licence_header_is_not_a_leading_comment():
    [unit] = read_functions(
        "# Copyright 2020 Someone\n# All rights reserved.\ndef f():\n    pass\n", LANGUAGES["python"]
    )
    assert unit.start_line == 3


def test_functions_beside_a_syntax_error_are_still_read():
    units = read_functions("def good():\n    return 1\n\ndef bad():\n    return (1 +* 2\n", LANGUAGES["python"])
    assert [unit.name for unit in units if not unit.skipped] == ["good"]


def test_a_file_where_nothing_parses_names_the_line():
    with pytest.raises(ReadError, match="syntax error at line 2"):
        read_functions("x = 1\ndef (:\n", LANGUAGES["python"])


def test_deep_nesting_does_not_exhaust_the_stack():
    assert read_functions("x = " + "[\n" * 5000 + "]\n" * 5000 + ";", LANGUAGES["javascript"]) == []
