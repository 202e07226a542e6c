"""Starts queuesafe from the Action's own files: `python -I -S run.py PACKAGES ARGUMENT...`.

With -I and -S, nothing is imported from the checked project or from the runner's own packages.
Running from the source saves building a wheel, and with it an unpinned build backend.
"""

import os
import sys

source = os.path.join(os.path.dirname(os.path.dirname(os.path.abspath(__file__))), "src")
sys.path += [source, sys.argv.pop(1)]

from queuesafe.commands.main import run  # noqa: E402

sys.exit(run())
