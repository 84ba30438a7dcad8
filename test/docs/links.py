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
    """Also checks that the README leads to every page."""
    broken = [
        f"{page.path.name} links to {path.name}#{anchor}"
        for page in all_pages()
        for path, anchor in links_of(page)
        if not path.exists() or (anchor and Page(path).anchors().count(anchor) != 1)
    ]
    tap.check(not broken, "every link has its target", "\n".join(broken))

    readme = Page(TOP / "README.md")
    listed = {readme.path} | {path for path, _ in links_of(readme)}
    missing = [page.path.name for page in all_pages() if page.path not in listed]
    tap.check(not missing, "the README links to every page", "\n".join(missing))
