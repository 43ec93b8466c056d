"""Sets everything up and runs every check. With arguments, it runs only pytest, with those."""

import os
import shutil
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from environment import PYTHON, ROOT, TOOLS, prepare, run

PACKAGES = ("grammar", "dsl", "bridge", "rules")


def python_source() -> int:
    """mypy and import-linter go by folders, so they are given the tree as it is installed."""
    with tempfile.TemporaryDirectory() as scratch:
        package = Path(scratch) / "rulebridge"
        for name in PACKAGES:
            shutil.copytree(ROOT / name, package / name, ignore=shutil.ignore_patterns("__pycache__"))
        (package / "__init__.py").touch()
        shutil.copytree(ROOT / "scripts", Path(scratch) / "scripts", ignore=shutil.ignore_patterns("__pycache__"))
        shutil.copy(ROOT / "pyproject.toml", scratch)
        types = run(
            PYTHON, "-m", "mypy", "--cache-dir", ROOT / ".mypy_cache", "rulebridge", "scripts", folder=Path(scratch)
        )
        return run(TOOLS / "lint-imports", "--no-cache", folder=Path(scratch)) or types


def browser_source() -> int:
    npm = shutil.which("npm")
    if npm is None:
        print("Skipped: checking the browser code needs Node.js, and npm was not found.")
        return 1 if os.environ.get("CI") else 0
    return run(npm, "install", "--no-audit", "--no-fund", "--loglevel=error") or run(npm, "run", "--silent", "check")


CHECKS: dict[str, Callable[[], int]] = {
    "ruff": lambda: run(PYTHON, "-m", "ruff", "check", ".") | run(PYTHON, "-m", "ruff", "format", "--check", "."),
    "mypy and import directions": python_source,
    "eslint and tsc": browser_source,
    "pytest": lambda: run(
        PYTHON, "-m", "pytest", "--quiet", "--numprocesses=auto", "--maxprocesses=4", "--dist=loadfile"
    ),
}

if __name__ == "__main__":
    prepare("[dev]")
    if sys.argv[1:]:
        sys.exit(run(PYTHON, "-m", "pytest", *sys.argv[1:]))
    failed = []
    for name, check in CHECKS.items():
        print(f"== {name}", flush=True)
        failed += [name] if check() else []
    sys.exit(f"Failed: {', '.join(failed)}." if failed else 0)
