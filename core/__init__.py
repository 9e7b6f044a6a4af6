"""Everything that needs no window: the document, fitting, files and the `fit` command."""

__version__ = "2.0.0"
