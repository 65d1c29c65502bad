"""A report's table. The terminal, the app, Markdown and HTML each draw it their own way."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Section:
    title: str
    headings: list[str]
    rows: list[list[str]]
    note: str = ""
