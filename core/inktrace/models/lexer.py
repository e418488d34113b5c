"""Code as tokens, comments and strings, without anything that a formatter may change.

It reads the text alone, so a function scores the same in its file, in a diff and through the API.
"""

import re
import unicodedata
from dataclasses import dataclass

from inktrace.languages import Language, literals

STRING, COMMENT = "§", "¶"

# Formatters add and remove parentheses, commas, semicolons and line continuations.
_TOKEN = re.compile(r"\w+|[=!+:]=+|[-=]>|::|&&|\|\||[^\w\s(),;\\]")
_COMMENT_MARKS = re.compile(r"""^[ \t]*(?:/[/*]+!?|#+|\*+(?!/)|"{3}|'{3})|(?:\*+/|"{3}|'{3})\Z""", re.MULTILINE)
_COMMENT_OPENER = re.compile(r"""/[/*]{1,2}|#|["']""")
_STRING_PREFIXES = ("", "f", "r", "b", "rf", "fr")
_NOT_IN_STRINGS = str.maketrans("", "", "\"'`\\")
_LONGEST_ANNOTATION = 1000
_PYTHON_DEF = re.compile(r"\bdef\s+\w+\s*\(")
_PYTHON_SIGNATURE = re.compile(r"[][(){},:=]")
_PYTHON_VARIABLE = re.compile(
    r"^([ \t]*(?!(?:else|try|finally|except|lambda)\b)[A-Za-z_][\w.]*)[ \t]*:[ \t]*"
    r"[\w§](?:[\w.§| \t]|\[(?:[^][=:]|\[(?:[^][=:]|\[[^][=:]*+\])*+\])*+\])*+=(?!=)",
    re.MULTILINE,
)


@dataclass(frozen=True, slots=True)
class Lexed:
    tokens: list[str]
    comments: list[str]
    """Each with its opening mark first. A run of line comments is one comment."""
    strings: list[str]


def lex(text: str, language: Language) -> Lexed:
    pieces = literals(language).split(unicodedata.normalize("NFC", text))
    code = [pieces[0]]
    comments: list[str] = []
    strings: list[str] = []
    for index in range(1, len(pieces), 3):
        before, comment, string, after = pieces[index - 1 : index + 3]
        # A formatter may split one comment or string into several, or join them.
        follows = code[-2] if index > 1 and before.strip() in _STRING_PREFIXES else None
        if comment and (comment[0] not in "\"'" or before.rstrip(" \t\nrR")[-1:] in (":", "")):
            words = " ".join(_COMMENT_MARKS.sub("", comment).split())
            if follows == COMMENT and not before.strip():
                comments[-1] += f" {words}"
                code[-1] = after
            else:
                opener = _COMMENT_OPENER.match(comment)
                comments.append(f"{opener.group() if opener else ''} {words}".replace("'", '"', comment[0] == "'"))
                code += (COMMENT, after)
        else:
            words = (string or comment).replace("\\n", " ").translate(_NOT_IN_STRINGS)
            if follows == STRING:
                strings[-1] += words
                code[-1] = after
            else:
                strings.append(words)
                code += (STRING, after)
    joined = "".join(code)
    if language.name == "python":
        joined = _without_annotations(joined)
    return Lexed(_TOKEN.findall(joined), comments, strings)


def _without_annotations(code: str) -> str:
    """Type annotations date Python code, and a model that sees them flags every modern human."""
    kept = []
    position = 0
    for definition in _PYTHON_DEF.finditer(code):
        if definition.start() < position:
            continue
        depth, in_annotation = 1, False
        for mark in _PYTHON_SIGNATURE.finditer(code, definition.end()):
            sign = mark.group()
            depth += (sign in "([{") - (sign in ")]}")
            if in_annotation and ((depth == 1 and sign in ",=") or (depth == 0 and sign == ")")):
                position, in_annotation = mark.start(), False
            elif not in_annotation and depth == 1 and sign == ":":
                kept.append(code[position : mark.start()])
                position, in_annotation = mark.start(), True
            if depth <= 0:
                colon = code.find(":", mark.end(), mark.end() + _LONGEST_ANNOTATION)
                kept.append(code[position : mark.end()])
                position = colon if colon >= 0 else mark.end()
                break
        else:
            break  # never closed, so nothing after it is a signature
    return _PYTHON_VARIABLE.sub(r"\1 =", "".join(kept) + code[position:])
