"""The immutable document, its edits and their history."""
