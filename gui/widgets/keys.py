"""Keys as this system names them: what Qt calls Ctrl is ⌘ on a Mac."""

from PySide6.QtGui import QKeySequence


def key_name(keys: str) -> str:
    """Of a shortcut in Qt's portable form, such as "Ctrl+S"."""
    return QKeySequence(keys).toString(QKeySequence.SequenceFormat.NativeText)


def modifier_name(modifier: str) -> str:
    """Of "Ctrl" or "Shift" alone, which Qt names only as the start of a shortcut."""
    return key_name(f"{modifier}+A").removesuffix("A").removesuffix("+")
