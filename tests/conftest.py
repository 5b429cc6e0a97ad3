"""What holds for every pytest suite."""

import os

# Suites may run side by side, and none depends on undisturbed timings.
os.environ["PARETUNE_TURNS"] = "off"
