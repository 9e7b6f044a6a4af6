"""The plots. This package is the only user of pyqtgraph."""

import PySide6  # noqa: F401  (first, or pyqtgraph would prefer PyQt where both are installed)
