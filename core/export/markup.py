"""A page of HTML plain enough for Qt to lay out as a PDF too. Whatever is put in stays text."""

import html
from collections.abc import Iterable, Sequence

from core.export.provenance import one_line

_LETTERS_ACROSS = 90

_STYLE = """
body { font-size: 11px; color: #1d232b; background-color: #ffffff; }
h1 { margin: 0 0 2px 0; font-size: x-large; }
h2 { margin: 8px 0 3px 0; font-size: large; }
p { margin: 2px 0; }
.quiet { color: #606a76; }
.equation { font-size: 13px; margin: 4px 0; }
table { border-collapse: collapse; margin-bottom: 6px; }
th, td { padding: 1px 6px; font-size: 11px; }
th { border-bottom: 1px solid #606a76; background-color: #f4f5f7; }
td { border-bottom: 1px solid #dfe2e7; }
.words { padding-left: 16px; }
.whole { white-space: nowrap; }
"""
_BROWSER_STYLE = """
@page { size: A4; margin: 15mm; }
body { font-family: Arial, Helvetica, "Nimbus Sans", sans-serif; }
body { max-width: 680px; margin: 0 auto; overflow-wrap: break-word; }
h1 { font-size: 19px; }
h2 { font-size: 13px; break-after: avoid; }
img { max-width: 100%; height: auto; }
@media print { body { zoom: 0.92; } }
@media screen { body { margin: 24px auto; zoom: 1.3; } }
"""


def page(title: str, body: Iterable[str], for_browser: bool) -> str:
    head = (
        f'<meta charset="utf-8">\n<meta name="viewport" content="width=device-width">\n<title>{escaped(title)}</title>'
    )
    style = f"<style>{_STYLE}{_BROWSER_STYLE if for_browser else ''}</style>"
    lines = ["<!DOCTYPE html>", '<html lang="en">', "<head>", head, style, "</head>", "<body>", *body, "</body></html>"]
    return "\n".join(filter(None, lines)) + "\n"


def heading(text: str) -> str:
    return f"<h2>{escaped(text)}</h2>"


def escaped(text: str) -> str:
    return html.escape(one_line(text))


def escaped_lines(text: str) -> str:
    return "<br>".join(map(escaped, text.split("\n")))


def _class(name: str) -> str:
    return f' class="{name}"' if name else ""


def paragraph(text: str, style: str = "") -> str:
    return f"<p{_class(style)}>{escaped(text)}</p>" if text else ""


def html_table(headings: Sequence[str], rows: Sequence[Sequence[str]], words: Sequence[int] = (0,)) -> str:
    """The columns in `words` are set to the left, and the others, as numbers, to the right."""
    columns = (column for place, column in enumerate(zip(headings, *rows, strict=True)) if place not in words)
    letters = sum(max(len(part) for cell in column for part in cell.split("\n")) + 2 for column in columns)
    # A number is broken across lines only where the table would otherwise run off the page.
    number = "whole" if letters < _LETTERS_ACROSS else ""
    attributes = [
        f'align="left"{_class("words" if place else "")}' if place in words else f'align="right"{_class(number)}'
        for place in range(len(headings))
    ]

    def line(tag: str, cells: Iterable[str]) -> str:
        inner = "".join(f"<{tag} {style}>{cell}</{tag}>" for style, cell in zip(attributes, cells, strict=True))
        return f"<tr>{inner}</tr>"

    head = line("th", map(escaped_lines, headings))
    lines = "\n".join(line("td", map(escaped, row)) for row in rows)
    return f'<table width="100%" cellspacing="0">\n<thead>{head}</thead>\n{lines}\n</table>'
