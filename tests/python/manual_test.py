"""The blocks of Python on each page of the manual that imports latjit run as one program."""

import pytest
from command import CHECKOUT
from pages import PAGES, blocks

import latjit as lj


def program(page):
    return "\n".join(block.code for block in blocks(page, "python") if not block.mark)


@pytest.mark.parametrize("page", [page for page in PAGES if "import latjit" in program(page)],
                         ids=lambda page: page.name)
def test_a_page_runs(page, python, tmp_path):
    (tmp_path / "examples").symlink_to(CHECKOUT / "examples")
    python(program(page))


def test_the_reference_has_every_name():
    text = (CHECKOUT / "docs/reference/python.md").read_text()
    assert [name for name in lj.__all__ if f"`{name}" not in text and name != "__version__"] == []
