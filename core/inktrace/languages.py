"""The programming languages. A new one is a record here, and training data."""

import re
from dataclasses import dataclass
from functools import cache

_SLASH_COMMENTS = r"//[^\n]*|/\*[\s\S]*?(?:\*/|\Z)"
_DOUBLE = r'"(?:[^"\\\n]|\\[\s\S])*+"'
_SINGLE = r"'(?:[^'\\\n]|\\[\s\S])*+'"
_CHARACTER = r"'(?:[^'\\\n]|\\[^\n][^'\n]{0,8})'"
_TEXT_BLOCK = r'"""[\s\S]*?"""'


@dataclass(frozen=True, eq=False)
class Language:
    name: str
    extensions: tuple[str, ...]
    grammar: str
    """`module:function` of the tree-sitter grammar."""
    functions: tuple[str, ...]
    """Node types that are functions with a name of their own."""
    lambdas: tuple[str, ...] = ()
    """Node types that count as functions once bound to a name."""
    bindings: tuple[str, ...] = ()
    """Node types that bind a name to a value."""
    calls: tuple[str, ...] = ()
    """Node types of calls, which count as functions when they declare a test."""
    wrappers: tuple[str, ...] = ()
    """Node types that belong to the function inside them, such as `export`."""
    decorators: tuple[str, ...] = ()
    """Node types that belong to the function after them."""
    has_macros: bool = False
    """Valid code can have error nodes, because the grammar sees it before the preprocessor does."""
    line_comment: str = "//"
    comments: str = _SLASH_COMMENTS
    """Pattern of a comment."""
    strings: str = f"{_DOUBLE}|{_CHARACTER}"
    """Pattern of a string literal."""


def _ecmascript(name: str, extensions: tuple[str, ...], grammar: str) -> Language:
    return Language(
        name,
        extensions,
        grammar,
        functions=("function_declaration", "generator_function_declaration", "method_definition"),
        lambdas=("arrow_function", "function_expression", "generator_function"),
        bindings=(
            "variable_declarator",
            "assignment_expression",
            "pair",
            "field_definition",
            "public_field_definition",
            "export_statement",
        ),
        calls=("call_expression",),
        wrappers=("export_statement", "lexical_declaration", "variable_declaration", "expression_statement"),
        decorators=("decorator",),
        strings=rf"{_DOUBLE}|{_SINGLE}|`(?:[^`\\]|\\[\s\S])*+`",
    )


_ALL = (
    Language(
        "python",
        (".py", ".pyw"),
        "tree_sitter_python:language",
        functions=("function_definition",),
        wrappers=("decorated_definition",),
        line_comment="#",
        comments=r"#[^\n]*|" + _TEXT_BLOCK + r"|'''[\s\S]*?'''",
        strings=f"{_DOUBLE}|{_SINGLE}",
    ),
    Language(
        "java",
        (".java",),
        "tree_sitter_java:language",
        functions=("method_declaration", "constructor_declaration", "compact_constructor_declaration"),
        strings=f"{_TEXT_BLOCK}|{_DOUBLE}|{_CHARACTER}",
    ),
    Language("c", (".c",), "tree_sitter_c:language", functions=("function_definition",), has_macros=True),
    Language(
        "cpp",
        (".cpp", ".cc", ".cxx", ".c++", ".hpp", ".hh", ".hxx", ".h"),  # the C++ grammar also reads C headers
        "tree_sitter_cpp:language",
        functions=("function_definition",),
        lambdas=("lambda_expression",),
        bindings=("init_declarator",),
        wrappers=("template_declaration", "declaration"),
        has_macros=True,
        strings=rf'R"\w{{0,16}}\([\s\S]*?(?:\)\w{{0,16}}"|\Z)|{_DOUBLE}|{_CHARACTER}',
    ),
    _ecmascript("javascript", (".js", ".jsx", ".mjs", ".cjs"), "tree_sitter_javascript:language"),
    _ecmascript("typescript", (".ts", ".mts", ".cts"), "tree_sitter_typescript:language_typescript"),
    _ecmascript("tsx", (".tsx",), "tree_sitter_typescript:language_tsx"),
    Language(
        "go",
        (".go",),
        "tree_sitter_go:language",
        functions=("function_declaration", "method_declaration"),
        lambdas=("func_literal",),
        bindings=("var_spec",),
        calls=("call_expression",),
        wrappers=("var_declaration",),
        strings=f"{_DOUBLE}|{_CHARACTER}|`[^`]*`",
    ),
    Language(
        "rust",
        (".rs",),
        "tree_sitter_rust:language",
        functions=("function_item",),
        decorators=("attribute_item",),
        strings=rf'r#+"[\s\S]*?(?:"#+|\Z)|"(?:[^"\\]|\\[\s\S])*+"|{_CHARACTER}',
    ),
    Language(
        "csharp",
        (".cs",),
        "tree_sitter_c_sharp:language",
        functions=(
            "method_declaration",
            "constructor_declaration",
            "destructor_declaration",
            "operator_declaration",
            "conversion_operator_declaration",
            "local_function_statement",
        ),
        has_macros=True,
        strings=rf'{_TEXT_BLOCK}|@\$?"(?:[^"]|"")*+"|{_DOUBLE}|{_CHARACTER}',
    ),
    Language(
        "kotlin",
        (".kt", ".kts"),
        "tree_sitter_kotlin:language",
        functions=("function_declaration", "secondary_constructor", "anonymous_initializer"),
        lambdas=("lambda_literal",),
        bindings=("property_declaration",),
        calls=("call_expression",),
        strings=f"{_TEXT_BLOCK}|{_DOUBLE}|{_CHARACTER}",
    ),
    Language(
        "php",
        (".php",),
        "tree_sitter_php:language_php",
        functions=("function_definition", "method_declaration"),
        lambdas=("anonymous_function", "arrow_function"),
        bindings=("assignment_expression",),
        calls=("function_call_expression",),
        wrappers=("expression_statement",),
        comments=_SLASH_COMMENTS + r"|#(?!\[)[^\n]*",
        strings=f"{_DOUBLE}|{_SINGLE}",
    ),
    Language(
        "ruby",
        (".rb", ".rake"),
        "tree_sitter_ruby:language",
        functions=("method", "singleton_method"),
        lambdas=("lambda",),
        bindings=("assignment",),
        calls=("call",),
        line_comment="#",
        comments=r"#(?!\{)[^\n]*",
        strings=f"{_DOUBLE}|{_SINGLE}",
    ),
)

LANGUAGES = {language.name: language for language in _ALL}


@cache
def literals(language: Language) -> re.Pattern[str]:
    """Matches a comment (group 1) or a string literal (group 2)."""
    # The look-ahead passes over other characters several times faster than trying each alternative would.
    return re.compile(f"(?=[/#\"'`@Rr])(?:({language.comments})|(?<!\\\\)({language.strings}))")
