"""Checks that links within the project lead to a file and a heading that exist."""

import re

from pages import TOP, Page, all_pages


def links_of(page):
    """The file and the anchor of each link that stays within the project."""
    for target in re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`]*`", "", page.prose)):
        if "://" not in target:
            name, _, anchor = target.partition("#")
            yield (page.path.parent / name).resolve() if name else page.path, anchor


def check_links(tap):
    """Also checks that doc/README.md leads to every page."""
    broken = [
        f"{page.name} links to {path.name}#{anchor}"
        for page in all_pages()
        for path, anchor in links_of(page)
        if not path.exists() or (anchor and Page(path).anchors().count(anchor) != 1)
    ]
    tap.check(not broken, "every link has its target", "\n".join(broken))

    contents = Page(TOP / "doc" / "README.md")
    listed = {TOP / "README.md", contents.path} | {path for path, _ in links_of(contents)}
    missing = [page.name for page in all_pages() if page.path not in listed]
    tap.check(not missing, "the table of contents has every page", "\n".join(missing))
