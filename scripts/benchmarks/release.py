"""Release 1.0 as a baseline, taken from this repository's own history."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from environment import ROOT

COMMIT = "dc80661"


@contextmanager
def first_release() -> Iterator[dict[str, str]]:
    """Gives the environment in which this Python, as a child process, imports release 1.0 as `rulebridge`."""
    with tempfile.TemporaryDirectory() as scratch:
        archive = Path(scratch) / "release.zip"
        git = [
            "git",
            "archive",
            "--prefix=rulebridge/",
            f"--output={archive}",
            COMMIT,
            "bridge",
            "dsl",
            "grammar",
            "rules",
        ]
        if subprocess.run(git, cwd=ROOT, check=False).returncode:
            raise RuntimeError(f"This needs a clone with commit {COMMIT}. In a shallow one, run git fetch --unshallow.")
        shutil.unpack_archive(archive, scratch)
        env = os.environ | {"PYTHONPATH": scratch}
        where = [sys.executable, "-c", "import rulebridge.dsl; print(rulebridge.dsl.__file__)"]
        if not Path(subprocess.check_output(where, env=env, text=True).strip()).is_relative_to(scratch):
            raise RuntimeError("The installed rulebridge hides release 1.0.")
        yield env
