"""The one owner of the document, and the work that keeps its result current."""
