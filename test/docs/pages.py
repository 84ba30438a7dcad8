"""Reads the manual's Markdown: fenced blocks, headings and tables."""

import re
import textwrap
from pathlib import Path
from typing import NamedTuple

TOP = Path(__file__).resolve().parent.parent.parent

BLOCK = re.compile(
    r"^(?: *<!-- (?P<mark>[^\n]*) -->\n)? *```(?P<language>\w*)\n(?P<text>.*?)^ *```\n",
    re.MULTILINE | re.DOTALL,
)


class Block(NamedTuple):
    """A fenced block. Its mark is the text of an HTML comment on the line above it."""

    line: int
    language: str
    mark: str
    text: str
    follows_block: bool


class Row(NamedTuple):
    """A row of a table, with the title of its ## section and the table's first heading."""

    section: str
    table: str
    cells: list


class Page:
    """A Markdown file."""

    def __init__(self, path):
        self.path = path
        self.name = str(path.relative_to(TOP))
        self.text = path.read_text(encoding="utf-8")
        self.prose = BLOCK.sub("", self.text)

    def substitute(self, replacements):
        """Puts real values for those that the page's examples make up."""
        for made_up, real in replacements.items():
            self.text = self.text.replace(made_up, real)

    def blocks(self):
        """The fenced blocks, in order."""
        end = 0
        for found in BLOCK.finditer(self.text):
            yield Block(
                line=self.text.count("\n", 0, found.start()) + 1,
                language=found["language"],
                mark=found["mark"] or "",
                text=textwrap.dedent(found["text"]),
                follows_block=not self.text[end : found.start()].strip(),
            )
            end = found.end()

    def anchors(self):
        """The headings, spelled as in a link."""
        titles = re.findall(r"^#+ (.*)", self.prose, re.MULTILINE)
        return [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]

    def rows(self):
        """The rows of all tables, without their headings."""
        section, table = "", None
        for line in self.prose.splitlines():
            if line.startswith("## "):
                section = line[3:]
            if not line.startswith("|"):
                table = None
                continue
            cells = [cell.strip().replace("\\|", "|") for cell in re.split(r"(?<!\\)\|", line)]
            if table is None:
                table = cells[1]
            elif not line.startswith("|--"):
                yield Row(section, table, cells[1:-1])


def all_pages():
    """The README, the changelog, and everything in doc/."""
    return [Page(path) for path in sorted([*TOP.glob("*.md"), *TOP.glob("doc/**/*.md")])]


def reference_page(name):
    """A page of doc/reference/."""
    return Page(TOP / "doc" / "reference" / f"{name}.md")


def code_spans(text):
    """What a text has in backquotes."""
    return re.findall(r"`([^`]+)`", text)
