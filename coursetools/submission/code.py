"""Take a student's code apart at its top-level statements, even around a syntax error."""

import ast
import re
import sys
import warnings
from functools import lru_cache

from IPython.core.inputtransformer2 import TransformerManager

_STARTS_STATEMENT = re.compile(r"(?!else\b|elif\b|except\b|finally\b)[^\s#)\]}]")
# Magics that only wrap a cell, which can run as if they were not there.
_WRAPPER = re.compile(r"\A\s*%%(time|timeit|capture|prun)\b.*")
_LINE_MAGIC = re.compile(r"^([ \t]*)(!|%(?!%)).*", re.M)
_IPYTHON = TransformerManager()
# An unclosed bracket or string is given up on after this many top-level lines.
LONGEST_RESCUE = 40


@lru_cache(maxsize=256)
def parsed(text: str) -> ast.Module | None:
    """Parse a cell's code, or return None if it is not valid in a notebook."""
    for transform in (str, _IPYTHON.transform_cell):
        try:
            with warnings.catch_warnings(action="ignore"):
                return ast.parse(transform(text))
        except (SyntaxError, ValueError, RuntimeError, MemoryError):
            continue
    return None


def as_python(text: str) -> str:
    """Return a cell with a `pass` for each magic or shell command, so that its lines stay put."""
    return _LINE_MAGIC.sub(r"\1pass", _WRAPPER.sub("", text))


def statements(source: str) -> list[str]:
    """Split code into the shortest valid runs of lines, and the invalid lines between them."""
    lines = _WRAPPER.sub("", source).split("\n")
    starts = [n for n, line in enumerate(lines) if n == 0 or _STARTS_STATEMENT.match(line)]
    found, bounds, position = [], [*starts, len(lines)], 0
    while position < len(starts):
        ends = bounds[position + 1 : position + 1 + LONGEST_RESCUE]
        texts = ("\n".join(lines[starts[position] : end]) for end in ends)
        used = next((n for n, text in enumerate(texts, start=1) if parsed(text)), 1)
        found.append("\n".join(lines[starts[position] : ends[used - 1]]))
        position += used
    return found


def continues(first: str, second: str) -> bool:
    """Tell whether two cells look like one that was split in the middle of a statement."""
    is_indented = re.sub(r"\A(\s*(#.*)?\n)*", "", second)[:1].isspace()
    return (is_indented or not parsed(first)) and bool(parsed(f"{first.rstrip()}\n{second}"))


def only_defines(text: str, *, may_call: bool = False) -> bool:
    """Tell whether running the code can bind names, but change no object that exists already.

    With `may_call`, calls are taken to change none.
    """
    tree = parsed(text)
    pending: list[ast.AST] = list(tree.body) if tree else []
    for node in pending:
        is_write = (
            isinstance(node, ast.Attribute | ast.Subscript) and type(node.ctx) is not ast.Load
        )
        if is_write or isinstance(node, ast.AugAssign | ast.ClassDef):
            return False
        if isinstance(node, ast.Call) and not may_call:
            return False
        if isinstance(node, ast.FunctionDef):
            pending += [node.args, *(ast.Call(mark, [], []) for mark in node.decorator_list)]
        elif not isinstance(node, ast.Lambda):
            pending += ast.iter_child_nodes(node)
    return True


def does_nothing(text: str) -> bool:
    """Tell whether code only holds places open: comments, stubs, `pass`, `x = None`, `x = ...`."""

    def is_placeholder(node: ast.stmt) -> bool:
        match node:
            case ast.FunctionDef() | ast.ClassDef():
                return all(map(is_placeholder, node.body))
            case ast.Raise():
                return "NotImplementedError" in ast.unparse(node)
            case ast.Return(None):
                return True
            case ast.Assign(value=ast.Constant(value)) | ast.Return(ast.Constant(value)):
                return value is None or value is ...
        return isinstance(node, ast.Pass) or (
            isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        )

    tree = parsed(text)
    return tree is not None and all(map(is_placeholder, tree.body))


def defines(text: str, name: str) -> bool:
    """Tell whether the code looks as if it defined `name`.

    This never decides what is graded; the kernel does.
    """
    return name in text and bool(re.search(rf"^\s*(def +{name}\b|{name} *[:=])", text, re.M))


def imported_modules(cells: list[str]) -> list[str]:
    """Return the libraries that these cells import at their top level."""
    found = []
    for node in (
        node for text in cells if "import" in text and (t := parsed(text)) for node in t.body
    ):
        if isinstance(node, ast.Import):
            found += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module:
            found.append(node.module)
    return [n for n in dict.fromkeys(found) if n.partition(".")[0] not in sys.stdlib_module_names]
