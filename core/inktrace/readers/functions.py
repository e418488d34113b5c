"""Splits source code into functions with tree-sitter."""

import importlib
import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar
from functools import cache

import tree_sitter
from tree_sitter import Node

from inktrace.errors import ReadError
from inktrace.languages import Language
from inktrace.readers.boilerplate import is_licence
from inktrace.units import Unit

# Suites (`describe`, `context`) are left out, so that the tests inside them count one by one.
_TEST_CALL = re.compile(
    rb"(?:Deno\.|[fx])?(?:it|It|test|specify|scenario|should|bench|(?:[bB]efore|[aA]fter)(?:Each|All)?)"
    rb"(?:\.(?:only|skip|each|for|concurrent|serial|failing|skipIf|runIf|beforeEach|afterEach))*(?=[\s(`{])"
)
_TEST_MACRO = re.compile(rb"(?:TEMPLATE_)?(?:TEST_CASE|SCENARIO)\w*\s*\(")
_HAS_CALLBACK = re.compile(rb"=>|\bfunction\b|\bdo\b|\)\s*\{|^\w+\s*\{")
_TITLE = re.compile(r"""(["'`])((?:\\.|[^\\\n]){1,200}?)\1""")
_SPLIT_STRING = re.compile(r'"\s*\n\s*"')
_MAX_NAME = 100


@cache
def _grammar(language: Language) -> tree_sitter.Language:
    module, function = language.grammar.split(":")
    return tree_sitter.Language(getattr(importlib.import_module(module), function)())


def parse(source: bytes, language: Language) -> tree_sitter.Tree:
    return tree_sitter.Parser(_grammar(language)).parse(source)


PARSER: ContextVar[Callable[[bytes, Language], tree_sitter.Tree]] = ContextVar("parser", default=parse)
"""The editor sets one that starts from a buffer's last tree."""


def read_functions(text: str, language: Language, touching: Sequence[int] | None = None) -> list[Unit]:
    """The outermost functions, with their decorators and leading comments.

    `touching` is a sorted list of lines; functions far from all of them may be left out.
    """
    source = text.encode()
    root = PARSER.get()(source, language).root_node
    units = list(_Splitter(source, language, touching).functions(root))
    if root.has_error and touching is None and not language.has_macros and all(unit.skipped for unit in units):
        raise ReadError(f"does not parse as {language.name}: syntax error at line {_first_error(root)}")
    return units


def _first_error(node: Node) -> int:
    while not node.is_error and (child := next((child for child in node.children if child.has_error), None)):
        node = child
    return node.start_point.row + 1


class _Splitter:
    def __init__(self, source: bytes, language: Language, touching: Sequence[int] | None) -> None:
        self.source = source
        self.language = language
        self.touching = touching

    def functions(self, root: Node) -> Iterator[Unit]:
        # A walk that stops at each function visits a fraction of the nodes that a query would.
        language = self.language
        pending = root.named_children[::-1]
        passed: list[Node] = []
        while pending:
            node = pending.pop()
            kind = node.type
            if "comment" in kind or kind in language.decorators:
                passed.append(node)
                continue
            if not self._wanted(node):
                continue
            found = self._function(node, kind)
            if found:
                name, first = found
                yield self._unit(name, first, node, passed)
                passed.clear()
            elif node.named_child_count:
                pending.extend(node.named_children[::-1])

    def _wanted(self, node: Node) -> bool:
        if self.touching is None:
            return True
        index = bisect_left(self.touching, node.start_point.row + 1)
        return index < len(self.touching) and self.touching[index] <= node.end_point.row + 1

    def _function(self, node: Node, kind: str) -> tuple[Node | str, Node] | None:
        """The name and the first node of the function that `node` ends, if it ends one."""
        language = self.language
        if kind in language.functions:
            return _name(node) or "init", node
        if kind in language.bindings and self._is_lambda(node.named_children[-1] if node.named_child_count else None):
            return _name(node) or "default", node
        if kind in language.lambdas and (name := node.child_by_field_name("name")):
            return name, node
        if kind in language.calls and (call := _TEST_CALL.match(self.source, node.start_byte, node.end_byte)):
            if _HAS_CALLBACK.search(self.source[node.start_byte : node.end_byte]):
                return self._title(node) or call.group().decode(), node
        elif kind == "compound_statement":
            # Catch2 and doctest: the grammar sees a call, then a block.
            macro = node.prev_named_sibling
            if macro and _TEST_MACRO.match(self.source, macro.start_byte):
                return self._title(macro) or "test", macro
        return None

    def _is_lambda(self, value: Node | None) -> bool:
        """Looks through one wrapping call too, as in `const Row = memo(() => ...)`."""
        if value and value.type == "expression_list":
            value = value.named_child(0)
        elif value and value.type in self.language.calls and (arguments := value.child_by_field_name("arguments")):
            value = arguments.named_child(0) if arguments.named_child_count else None
        return value is not None and value.type in self.language.lambdas

    def _title(self, call: Node) -> str | None:
        opening = self.source[call.start_byte : min(call.end_byte, call.start_byte + 400)].decode(errors="ignore")
        title = _TITLE.search(_SPLIT_STRING.sub("", opening.partition("=>")[0].partition(" do\n")[0]))
        return title.group(2).replace("\\", "") if title else None

    def _unit(self, name: Node | str, first: Node, last: Node, passed: list[Node]) -> Unit:
        name_line = (first if isinstance(name, str) else name).start_point.row + 1
        broken = last.has_error and not self.language.has_macros
        while (parent := first.parent) and parent.type in self.language.wrappers and _holds_one(parent, first):
            first = last = parent
        first = self._with_leading(first, passed)
        start, end = first.start_byte, last.end_byte
        text = self.source[start:end].decode().rstrip()
        start_column = len(self.source[start - first.start_point.column : start].decode()) + 1
        start_line = first.start_point.row + 1
        more_lines = text.count("\n")
        label = name if isinstance(name, str) else self.source[name.start_byte : name.end_byte].decode()
        return Unit(
            "function",
            " ".join(label.split())[:_MAX_NAME],
            text,
            start_line,
            start_line + more_lines,
            start_column,
            len(text) - text.rfind("\n") if more_lines else start_column + len(text),
            name_line,
            self.language.name,
            skipped="does not parse" if broken else None,
        )

    def _with_leading(self, first: Node, passed: list[Node]) -> Node:
        """Extends `first` over its decorators and the comments directly above it."""
        chain = [first]
        for node in reversed(passed):
            top = chain[-1]
            if node.end_byte > top.start_byte:
                continue
            gap = self.source[node.end_byte - 1 : top.start_byte]
            if gap[1:].strip():
                break
            if "comment" in node.type:
                trails_code = self.source[node.start_byte - node.start_point.column : node.start_byte].strip()
                if trails_code or gap.count(b"\n") > 1:
                    break
            chain.append(node)
        if is_licence(self.source[chain[-1].start_byte : first.start_byte].decode()):
            return next(node for node in reversed(chain) if "comment" not in node.type)
        return chain[-1]


def _holds_one(wrapper: Node, inner: Node) -> bool:
    return sum(child.type == inner.type for child in wrapper.named_children) == 1


def _name(node: Node) -> Node | None:
    if declarator := node.child_by_field_name("declarator"):
        # C and C++ bury the name under pointers, references and the parameter list.
        while declarator.type.endswith("_declarator") and declarator.named_child_count:
            declarator = declarator.child_by_field_name("declarator") or declarator.named_children[-1]
        return declarator
    for field in ("name", "left", "key", "property", "operator"):
        if name := node.child_by_field_name(field):
            return name
    return next((child for child in node.children if child.type in ("variable_declaration", "constructor")), None)
