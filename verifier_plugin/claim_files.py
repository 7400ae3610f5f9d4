"""Which files hold claims, told from their syntax trees. No file is run to find out."""

import ast
import re
from collections.abc import Iterator
from pathlib import Path

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)


def is_claim_file(path: Path) -> bool:
    """A Python file, other than a test module, that builds a Claim when it is imported."""
    return builds(path, "Claim")


def builds(path: Path, name: str) -> bool:
    """Whether importing it calls this class of `verifier`, itself or through its functions."""
    if path.suffix != ".py" or _is_test_module(path) or not path.is_file():
        return False
    return _builds(path, name)


def why_not_run(path: Path) -> str | None:
    """Of a file that mentions claims and is no claim file, unless it only serves other files."""
    if _is_test_module(path):
        return "its name is that of a test module" if _builds(path, "Claim") else None
    tree = _tree(path)
    if tree is None or is_claim_file(path) or not _calls(ast.walk(tree)) & _builders(path, "Claim"):
        return None
    siblings = filter(None, map(_tree, path.parent.glob("*.py")))
    if any(path.stem in _relative_imports(other).values() for other in siblings):
        return None
    return "it builds claims only inside functions that it does not call"


def has_tests(path: Path) -> bool:
    names = (getattr(node, "name", "") for node in (_tree(path) or ast.Module([], [])).body)
    return any(name.lower().startswith("test") for name in names)


def _is_test_module(path: Path) -> bool:
    return bool(re.fullmatch(r"test_.*|.*_test|conftest", path.stem))


def _builds(path: Path, name: str) -> bool:
    source = path.read_bytes()
    if b"verifier" not in source and b"from ." not in source:
        return False
    tree = _tree(path)
    if tree is None:  # loading it will report the syntax error
        return f"{name}(".encode() in source and b"verifier" in source
    return bool(_calls(_run_on_import(tree)) & _builders(path, name))


def _tree(path: Path) -> ast.Module | None:
    try:
        return ast.parse(path.read_bytes())
    except (SyntaxError, ValueError, OSError):
        return None


def _run_on_import(node: ast.AST) -> Iterator[ast.AST]:
    is_script = isinstance(node, ast.If) and ast.unparse(node.test) == "__name__ == '__main__'"
    if not isinstance(node, _FUNCTIONS) and not is_script:
        yield node
        for child in ast.iter_child_nodes(node):
            yield from _run_on_import(child)


def _calls(nodes: Iterator[ast.AST]) -> set[str]:
    """What is called, or handed to a call as `map` and `partial` take it."""
    calls = (node for node in nodes if isinstance(node, ast.Call))
    named = (part for call in calls for part in (call.func, *call.args[:1]))
    return {ast.unparse(part) for part in named if isinstance(part, ast.Name | ast.Attribute)}


def _relative_imports(tree: ast.Module) -> dict[tuple[str, str], str]:
    """For each (local name, name in its module), the sibling module. "" stands for all of it."""
    imports = (n for n in ast.walk(tree) if isinstance(n, ast.ImportFrom) and n.level == 1)
    return {
        (alias.asname or alias.name, alias.name if node.module else ""): node.module or alias.name
        for node in imports
        for alias in node.names
    }


def _builders(path: Path, name: str, seen: frozenset[Path] = frozenset()) -> set[str]:
    """The names in this file whose call builds that class."""
    tree, found = None if path in seen else _tree(path), set[str]()
    if tree is None:
        return found
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            found |= {f"{a.asname or a.name}.{name}" for a in node.names if a.name == "verifier"}
        elif isinstance(node, ast.ImportFrom) and node.module == "verifier" and not node.level:
            found |= {a.asname or name for a in node.names if a.name in (name, "*")}
    for (local, original), module in _relative_imports(tree).items():
        theirs = _builders(path.with_name(f"{module}.py"), name, seen | {path})
        if original in ("", "*"):
            found |= {f"{local}.{x}" if not original else x for x in theirs}
        elif original in theirs:
            found.add(local)
    calls = {key: _calls(ast.walk(node)) for node in tree.body for key in _defined(node)}
    while more := {key for key in calls.keys() - found if calls[key] & found}:
        found |= more
    return found


def _defined(node: ast.stmt) -> list[str]:
    if isinstance(node, ast.Assign):
        return list(map(ast.unparse, node.targets))
    return [node.name] if isinstance(node, ast.FunctionDef | ast.ClassDef) else []
