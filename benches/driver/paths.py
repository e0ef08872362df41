"""Where things are."""

from pathlib import Path

BENCHES = Path(__file__).resolve().parent.parent
LIBRARY = BENCHES.parent
TARGET = BENCHES / "target"
RESULTS = BENCHES / "results.json"
PAGE = LIBRARY / "docs" / "performance.md"
CHART = LIBRARY / "docs" / "performance.svg"
