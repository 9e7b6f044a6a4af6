"""The importer's messages, as the window words them."""

import re


def without_options(message: str, place: str = "“Read as…”") -> str:
    """The importer names the command's options. In the window, their place is the preview."""
    message = re.sub(r"\bUse --[\w-]+", f"Use {place}", message)
    return re.sub(r"with --[\w-]+(?: \w+(?: or --[\w-]+ \w+)+)?", f"under {place}", message)
