"""The recorded answers that have changed on purpose, and the changelog's steps to get them back."""

from typing import NamedTuple

from releases import EXPORT, MARKED_EXPORT, reading


class Refused(NamedTuple):
    naming: str  # what the error must name


class Change(NamedTuple):
    now: list[str] | Refused
    old_reading: str | None  # a statement that gives the old answer


def of_table(name: str, now: list[str] | Refused, step: str | None) -> dict[str, Change]:
    old_reading = step and f"ALTER FOREIGN TABLE {name} {step}; {reading(name)}"
    return {reading(name): Change(now, old_reading)}


CHANGES = {
    **of_table("inches", ['(1,"5"" nail")', '(2,"6"" nail")'], "OPTIONS (stray_quotes 'copy')"),
    **of_table("after_quote", Refused("closing quote"), "OPTIONS (stray_quotes 'warn')"),
    **of_table("undeclared", Refused("encoding"), "OPTIONS (encoding 'LATIN1')"),
    **of_table("undeclared_utf8", ["(café)"], "OPTIONS (encoding 'LATIN1')"),
    **of_table("header_again", ["(a,nut)", "(b,bolt)"], "OPTIONS (repeated_header 'keep')"),
    **of_table("empty_rows", ["(1,nut)", "(2,bolt)"], "OPTIONS (skip_empty_rows 'false')"),
    **of_table("spaced", ["(1,nut)", "(2,bolt)"], "OPTIONS (trim 'false')"),
    **of_table("total", Refused("footer_labels"), "OPTIONS (footer_labels '{}')"),
    **of_table("swapped", Refused("header 'names'"), "OPTIONS (SET header '1')"),
    **of_table("none_found", Refused("header"), None),
    **of_table("required", Refused("missing_value"), "ALTER qty DROP NOT NULL"),
    **of_table("euros", ["(nut,$2.50)"], None),
    **of_table("ended", Refused("comment"), None),
    **of_table("outward", Refused("follow_links"), "OPTIONS (follow_links 'true')"),
    **of_table("linked", ["(1,nut)"], None),
    # 1.1 kept a repeated header as a row, and took all the rows of rooms.csv for a footer.
    **of_table("inferred_again", ["(a,nut)", "(b,bolt)"], "OPTIONS (repeated_header 'keep')"),
    **of_table(
        "inferred_inches",
        ["(,)", '(1,"3"" nail")', '(2,"4"" nail")', "(3,bolt)"],
        "OPTIONS (repeated_header 'keep')",
    ),
    **of_table("inferred_rooms", Refused("footer_labels"), None),
    EXPORT: Change(["id,item\n1,=A1\n"], EXPORT.replace("{}", '{"format": "text"}')),
    MARKED_EXPORT: Change(
        ["\\357\\273\\2771,'=A1\n"],
        MARKED_EXPORT.replace("true}", 'true, "escape_formulas": false}'),
    ),
}
