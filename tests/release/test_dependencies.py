import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

ROOT = Path(__file__).parents[2]


def imported_packages():
    for path in (ROOT / "src").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                modules = [node.module] if isinstance(node, ast.ImportFrom) else [alias.name for alias in node.names]
                yield from (module.partition(".")[0] for module in modules)


def test_every_imported_package_is_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = [needs for extra, needs in project["optional-dependencies"].items() if extra not in ("dev", "benchmarks")]
    declared = {re.match(r"[\w-]+", need)[0] for needs in (project["dependencies"], *extras) for need in needs}
    providers = packages_distributions()
    outside = set(imported_packages()) - sys.stdlib_module_names - {"edgegauge"}
    assert not {
        package
        for package in outside
        if not declared & {name.lower().replace("_", "-") for name in providers.get(package, [package])}
    }
