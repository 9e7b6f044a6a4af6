"""Failures of the computer, put as plainly as any other refusal."""

from core.errors import Refusal

REFUSED = 2  # the exit status
OUT_OF_MEMORY = "There is not enough memory for that. Close other programs, or use fewer rows or terms."


def as_refusal(error: Refusal | MemoryError | OSError) -> Refusal:
    if isinstance(error, MemoryError):
        return Refusal(OUT_OF_MEMORY)
    if isinstance(error, OSError):
        subject = f"“{error.filename}”" if error.filename else "A file"
        return Refusal(f"{subject} could not be used: {error.strerror or error}.")
    return error
