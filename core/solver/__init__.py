"""The numerical methods. They work on arrays, and know nothing of documents or of any one model."""
