"""Who may import whom."""

import ast
from pathlib import Path

import pytest

import cisa_text.methods

ROOT = Path(__file__).parents[1]
# A folder imports only from itself and the rows below its own.
ROWS = [
    {"cli"},
    {"studies"},
    {"runs"},
    {"training", "synthetic", "report"},
    {"methods", "evaluation"},
    {"data", "transforms", "encoder"},
    {"hooks", "settings", "options", "causal", "errors", "store", "atomic", "heap"},
]


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"a relative import in {path}"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


@pytest.mark.parametrize(
    "part", sorted(path.stem for path in (ROOT / "cisa_text").glob("[a-z]*") if path.suffix != ".typed")
)
def test_imports_run_downwards(part):
    (row,) = [number for number, parts in enumerate(ROWS) if part in parts]
    is_lowest = row == len(ROWS) - 1
    allowed = {part}.union(*ROWS[row if is_lowest else row + 1 :])
    for path in [*(ROOT / "cisa_text").glob(f"{part}/**/*.py"), *(ROOT / "cisa_text").glob(f"{part}.py")]:
        names = list(imports(path))
        assert {name.split(".")[1] for name in names if name.startswith("cisa_text.")} <= allowed, path
        forbidden = {"cisa_text_methods", *["torch"] * (is_lowest or part == "data")}
        assert not forbidden & {name.partition(".")[0] for name in names}, path


@pytest.mark.parametrize("path", sorted(ROOT.glob("plugins/*/*.py")), ids=lambda path: path.stem)
def test_a_built_in_method_uses_only_the_public_api(path):
    public = {f"cisa_text.methods.{name}" for name in cisa_text.methods.__all__}
    assert {name for name in imports(path) if name.partition(".")[0] == "cisa_text"} <= public
