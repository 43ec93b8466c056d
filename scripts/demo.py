"""Sets everything up and serves the demo table. Arguments go to `rulebridge serve`."""

import contextlib
import sys

from environment import PYTHON, prepare, run

if __name__ == "__main__":
    prepare()
    with contextlib.suppress(KeyboardInterrupt):
        sys.exit(run(PYTHON, "-m", "rulebridge.bridge.cli", "serve", "--demo", *sys.argv[1:]))
