"""Writes the methods of `AsyncClient` from those of `Client`: `make openapi`.

It reads source and imports none of it, so it works however stale the last result is.
"""

import ast
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

PACKAGE = Path(__file__).parent.parent / "shared" / "trackrecord" / "client"
ASYNC_FILE = PACKAGE / "async_calls.py"
HEADER = '''"""Generated from the methods of `Client` by `make openapi`. Don't edit it."""
# ruff: noqa: E501
from collections.abc import AsyncIterator
from trackrecord.client.async_session import AsyncSession, remembered
'''
# Where `Session` waits. Everything else that is awaited leads to one of these.
WAITS = {"self._http.send", "self._sleep"}


class Translator(ast.NodeTransformer):
    def __init__(self, methods: list[ast.FunctionDef]) -> None:
        self._properties = {f"self.{it.name}" for it in methods if _is_cached(it)}
        self._iterators = {f"self.{it.name}" for it in methods if _gives_iterator(it)}
        self._coroutines = WAITS | {f"self.{it.name}" for it in methods} - self._iterators
        self._iterator_variables: set[str] = set()
        self._in_iterator = False

    def method(self, node: ast.FunctionDef) -> ast.AsyncFunctionDef:
        self._iterator_variables, self._in_iterator = set(), _gives_iterator(node)
        self.generic_visit(node)
        if self._in_iterator and node.returns:
            node.returns = ast.Name(f"Async{ast.unparse(node.returns)}")
        if _is_cached(node):
            node.decorator_list = [ast.Name("property"), ast.Name("remembered")]
        return ast.AsyncFunctionDef(**vars(node))

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        self.generic_visit(node)
        return ast.Await(node) if ast.unparse(node) in self._properties else node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        called = ast.unparse(node.func)
        if called == "list" and node.args and self._is_async(node.args[0]):
            return ast.ListComp(ast.Name("item"), [ast.comprehension(ast.Name("item"), node.args[0], [], 1)])
        return ast.Await(node) if called in self._coroutines else node

    def visit_Assign(self, node: ast.Assign) -> ast.AST:
        self.generic_visit(node)
        if self._is_async(node.value):
            self._iterator_variables.add(ast.unparse(node.targets[0]))
        return node

    def visit_comprehension(self, node: ast.comprehension) -> ast.AST:
        self.generic_visit(node)
        node.is_async = self._is_async(node.iter)
        return node

    def visit_For(self, node: ast.For) -> ast.AST:
        self.generic_visit(node)
        return ast.AsyncFor(**vars(node)) if self._is_async(node.iter) else node

    def visit_Return(self, node: ast.Return) -> ast.AST:
        self.generic_visit(node)
        return self._yield_each(node.value) if self._in_iterator and node.value else node

    def visit_Expr(self, node: ast.Expr) -> ast.AST:
        self.generic_visit(node)
        return self._yield_each(node.value.value) if isinstance(node.value, ast.YieldFrom) else node

    def _yield_each(self, items: ast.expr) -> ast.stmt:
        if not isinstance(items, ast.GeneratorExp):
            items = ast.GeneratorExp(ast.Name("item"), [ast.comprehension(ast.Name("item"), items, [], 0)])
        body: ast.stmt = ast.Expr(ast.Yield(items.elt))
        for loop in reversed(items.generators):
            for condition in reversed(loop.ifs):
                body = ast.If(condition, [body], [])
            body = (ast.AsyncFor if self._is_async(loop.iter) else ast.For)(
                loop.target, loop.iter, [body], []
            )
        return body

    def _is_async(self, items: ast.expr) -> bool:
        if isinstance(items, ast.GeneratorExp):
            return any(loop.is_async for loop in items.generators)
        if isinstance(items, ast.Call):
            return ast.unparse(items.func) in self._iterators
        return ast.unparse(items) in self._iterator_variables


def written() -> str:
    files = [file for file in sorted(PACKAGE.glob("*.py")) if not file.name.startswith("async_")]
    modules = {file.stem: ast.parse(file.read_text(encoding="utf-8")) for file in files}
    classes = {it.name: it for tree in modules.values() for it in tree.body if isinstance(it, ast.ClassDef)}
    subjects = [name for name in map(ast.unparse, classes["Client"].bases) if name.endswith("Calls")]
    wanted = [classes[name] for name in dict.fromkeys(_bases_first(subjects, classes))]
    translator = Translator([it for cls in wanted for it in cls.body if isinstance(it, ast.FunctionDef)])
    parts = [HEADER]
    for name, tree in modules.items():
        if any(cls in tree.body for cls in wanted):
            parts += _imports(name, tree)
    for cls in wanted:
        cls.name, cls.bases = f"Async{cls.name}", [ast.Name(f"Async{ast.unparse(it)}") for it in cls.bases]
        cls.body = [translator.method(it) if isinstance(it, ast.FunctionDef) else it for it in cls.body]
        parts.append(ast.unparse(ast.fix_missing_locations(cls)))
    parts.append(f"class AsyncCalls({', '.join(f'Async{name}' for name in subjects)}): pass")
    return _ruff(_ruff("\n".join(parts), "check", "--fix-only", "--select=I,F401"), "format")


def _bases_first(names: list[str], classes: dict[str, ast.ClassDef]) -> Iterator[str]:
    for name in names:
        if name != "Session":
            yield from _bases_first([ast.unparse(base) for base in classes[name].bases], classes)
            yield name


def _imports(module: str, tree: ast.Module) -> Iterator[str]:
    """Every name that the module's methods can see. Ruff drops those that they don't use."""
    for node in tree.body:
        match node:
            case ast.ImportFrom(module="trackrecord.client.connection"):
                pass  # That module's own turn brings these in, some from where they are defined.
            case ast.Import() | ast.ImportFrom():
                yield ast.unparse(node)
            case (
                ast.ClassDef(name=name)
                | ast.FunctionDef(name=name)
                | ast.Assign(targets=[ast.Name(name)])
                | ast.AnnAssign(target=ast.Name(name))
            ) if name != "__all__":
                yield f"from trackrecord.client.{module} import {name}"


def _is_cached(method: ast.FunctionDef) -> bool:
    return "cached_property" in map(ast.unparse, method.decorator_list)


def _gives_iterator(method: ast.FunctionDef) -> bool:
    return method.returns is not None and ast.unparse(method.returns).startswith("Iterator[")


def _ruff(source: str, *arguments: str) -> str:
    command = [sys.executable, "-m", "ruff", *arguments, "--quiet", "--stdin-filename", str(ASYNC_FILE)]
    return subprocess.check_output(command, input=source, encoding="utf-8", cwd=PACKAGE.parents[2])


if __name__ == "__main__":
    ASYNC_FILE.write_text(written(), encoding="utf-8")
