"""Reads the manual's pages: their blocks of code, their links and their anchors."""

import re
from dataclasses import dataclass

from command import CHECKOUT

PAGES = [CHECKOUT / "README.md", CHECKOUT / "CONTRIBUTING.md",
         *sorted(CHECKOUT.glob("docs/**/*.md"))]

# A fenced block with the comment on the line before it, or a block that is hidden in a comment.
BLOCK = re.compile(r"^(?:<!-- (?P<mark>[^\n]*) -->\n)?```(?P<language>\w*)\n(?P<code>.*?)^```$"
                   r"|^<!-- (?P<hidden>cpp)\n(?P<preamble>.*?)^-->$", re.MULTILINE | re.DOTALL)


@dataclass
class Block:
    code: str
    line: int
    mark: str | None


def blocks(page, language):
    text = page.read_text()
    found = []
    for match in BLOCK.finditer(text):
        group = "preamble" if match["hidden"] else "code"
        if language in (match["language"], match["hidden"]):
            line = text.count("\n", 0, match.start(group)) + 1
            found.append(Block(match[group], line, match["mark"]))
    return found


def is_quoted_from_examples(block):
    def squeezed(text):
        return " ".join(text.split())
    return any(squeezed(block.code) in squeezed(path.read_text())
               for path in CHECKOUT.glob("examples/*.*"))


def prose(page):
    return BLOCK.sub("", page.read_text())


def links(page):
    """The targets that are not on the web."""
    return re.findall(r"\]\((?!\w+://)([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose(page)))


def anchors(page):
    """As GitHub names the headings."""
    headings = re.findall(r"^#+ (.*)$", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}
