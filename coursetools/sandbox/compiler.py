"""Compile the course's own cells once, so that each student's process need not do it again."""

import ast
from types import CodeType
from typing import Any

from IPython.core.compilerop import CachingCompiler, code_name


class Precompiler(CachingCompiler):
    """IPython's compiler, with the results for some cells worked out ahead.

    A result is used only if IPython asks with the very same text and options. Any other cell is
    compiled as usual.
    """

    def __init__(self) -> None:
        super().__init__()
        self._names: dict[str, str] = {}
        self._trees: dict[tuple[Any, ...], ast.AST] = {}
        self._code: dict[tuple[Any, ...], CodeType] = {}

    def precompile(self, cell: str) -> None:
        """Compile a cell as IPython will: statement by statement, showing the last one's value."""
        if "__future__" in cell:
            # Compiling this cell changes the options for later ones, so it must happen in its turn.
            return
        # IPython's own name has the cell's number in it, which differs from student to student.
        name = self._names[cell] = code_name(cell)
        tree: Any = self.ast_parse(cell, name)
        self._trees[cell, name, "exec", self.flags] = tree
        with self.extra_flags(ast.PyCF_ALLOW_TOP_LEVEL_AWAIT):
            for node in tree.body:
                is_shown = node is tree.body[-1] and isinstance(node, ast.Expr)
                part = ast.Interactive([node]) if is_shown else ast.Module([node], [])
                mode = "single" if is_shown else "exec"
                self._code[node, name, mode, self.flags] = self(part, name, mode)

    def get_code_name(self, raw_code: str, transformed_code: str, number: int) -> str:
        return self._names.get(transformed_code) or code_name(transformed_code, number)

    def ast_parse(self, source: str, filename: str = "<unknown>", symbol: str = "exec") -> ast.AST:
        known = self._trees.get((source, filename, symbol, self.flags))
        return known or super().ast_parse(source, filename, symbol)

    def __call__(self, source: Any, filename: Any, symbol: str, *args: Any, **options: Any) -> Any:
        statements = source.body if isinstance(source, ast.Module | ast.Interactive) else []
        known = self._code.get((*statements, filename, symbol, self.flags))
        return known or super().__call__(source, filename, symbol, *args, **options)
