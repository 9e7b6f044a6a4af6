"""The one error that users are meant to see."""


class Refusal(Exception):
    """Something cannot be done. The message is a plain sentence that names the cause and, if any, the cure."""
