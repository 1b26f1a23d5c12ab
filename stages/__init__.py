"""DVC's way in: each module loads its settings and calls the engine. Internal."""

import os
import sys

# OpenMP's threads spin while they wait for work, and on a shared machine they keep each other off the cores.
# It reads this setting once, as torch loads. A program that only imports a stage keeps its own environment.
if sys.argv[:1] == ["-m"] and "stages." in sys.orig_argv[-len(sys.argv)]:
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
