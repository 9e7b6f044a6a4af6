"""The first import of Qt."""

import builtins
from importlib import import_module


def load_qt() -> None:
    """Without the wrapper that PySide puts around `__import__`, for naming styles that Tugfit does not use.

    It reads the source of every later module, which costs a tenth of the launch and 22 MB.
    """
    plain = builtins.__import__
    import_module("PySide6.QtCore")
    builtins.__import__ = plain
