"""Runs a statement with simd_fdw.enable_copy off and on, and compares all that can be seen."""

import re
from collections import Counter
from itertools import zip_longest

from wire import COPY_DONE, Client

# With the smallest chunk_size, no input is too small for the fast path.
SETTINGS = {
    "session_preload_libraries": "simd_fdw",
    "client_min_messages": "debug2",
    "simd_fdw.chunk_size": "64",
}


class Mismatch(Exception):
    pass


def connect(database=None, **settings):
    return Client(database, **(SETTINGS | settings))


def sift(messages, seen):
    """Drops the debugging messages, and counts what they tell."""
    kept = []
    for kind, body in messages:
        if kind != "N" or body["V"] != "DEBUG":
            kept.append((kind, body))
        elif counts := re.match(r"simd_fdw has split (\d+)", body["M"]):
            seen["split"] += int(counts[1])
        elif verb := re.match(r"simd_fdw (runs|leaves) this COPY", body["M"]):
            seen[verb[1]] += 1
    return kept


def compare(theirs, ours):
    for number, (expected, found) in enumerate(zip_longest(theirs, ours)):
        if expected != found:
            raise Mismatch(f"item {number}\nserver: {expected!s:.700}\nours:   {found!s:.700}")


def rows_of(table):
    """A query for a table's rows and their places."""
    row = "concat(tableoid::regclass, ctid, ROW(t.*))"
    return f"SELECT string_agg({row}, ' ' ORDER BY tableoid::regclass::text, ctid) FROM {table} t"


class Twins:
    """Each run has a transaction of its own, in which setup makes its tables."""

    def __init__(self, client):
        self.client = client
        self.seen = Counter()

    def observe(self, enabled, setup, sql, stream, look, output):
        client = self.client
        self.seen.clear()
        client.run(f"BEGIN; SET LOCAL simd_fdw.enable_copy = {enabled}; {setup}")
        messages = sift(client.exchange(sql, stream), self.seen)
        if look:
            messages += [each for each in client.exchange(look) if each[0] in "DE"]
        client.run("ROLLBACK")
        if output and output.exists():
            messages.append(("file", (output.stat().st_mode, output.read_bytes())))
            output.unlink()
        return messages

    def run(self, setup, sql, stream=COPY_DONE, look="", output=None):
        """Returns what both runs gave. Then seen tells what simd_fdw did in the second."""
        theirs = self.observe(False, setup, sql, stream, look, output)
        if self.seen["runs"]:
            raise Mismatch("simd_fdw ran a COPY although it was switched off")
        compare(theirs, self.observe(True, setup, sql, stream, look, output))
        return theirs
