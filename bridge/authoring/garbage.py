"""Frees the rules that are no longer used.

Checked rules are full of circles, and outlive the young collections. At the pace that the command line sets, a full
collection comes only after a hundred drafts, and a quicker pace would slow all loading.
"""

import gc
import sys

_GROWTH = 2
_in_use: int | None = None


def sweep() -> None:
    """Call it before loading rules again. It collects only when memory has doubled, so the cost stays small."""
    global _in_use
    blocks = sys.getallocatedblocks()
    if _in_use is None:
        # The rules that are about to be loaded are no garbage, so the measure is taken next time.
        _in_use = 0
    elif _in_use and blocks > _in_use * _GROWTH:
        gc.collect()
        _in_use = sys.getallocatedblocks()
    else:
        _in_use = min(_in_use or blocks, blocks)
