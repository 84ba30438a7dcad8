"""Clients that give up, break off, or send what they should not."""

import socket
import struct
from collections import Counter

from statements import numbered
from twins import Mismatch, compare, connect, sift
from wire import COPY_DONE, copy_data, message

ROWS = copy_data(*numbered(3000).splitlines(keepends=True))
BAD_ROW = copy_data(b"x\ty\n")
CUT_SHORT = copy_data(numbered(900))[:-1]
FAIL = message(b"f", b"no more\0")

# What is sent, whether the client then hangs up, and a part of the first error or of the tag.
# One that neither hangs up nor ends the COPY waits for the answer with its connection open.
STREAMS = {
    "CopyFail": (ROWS + FAIL, False, "no more"),
    "CopyFail within a record": (ROWS + copy_data(b"1\ta") + FAIL, False, "no more"),
    "CopyFail after a bad row": (ROWS + BAD_ROW + FAIL, False, "invalid input"),
    "CopyFail after the end marker": (ROWS + copy_data(b"\\.\n") + FAIL, False, "no more"),
    "rows after the end marker": (
        ROWS + copy_data(b"\\.\n") + ROWS + COPY_DONE,
        False,
        "COPY 3000",
    ),
    "a bad row, and then silence": (ROWS + BAD_ROW, False, "invalid input"),
    "a bad row, and silence within a message": (ROWS + BAD_ROW + ROWS[:9], False, "invalid input"),
    "a bad byte, and then silence": (ROWS + copy_data(b"1\t\xff...."), False, "invalid byte"),
    "Flush, Sync and empty messages": (
        message(b"H").join((ROWS, message(b"S") + ROWS, copy_data(b"", b"") + COPY_DONE)),
        False,
        "COPY 6000",
    ),
    "a message for each byte": (
        copy_data(*(bytes([byte]) for byte in "1\té語😀\n".encode() * 500)) + COPY_DONE,
        False,
        "COPY 500",
    ),
    "a query among the rows": (ROWS + message(b"Q", b"SELECT\0"), True, "unexpected message"),
    "a stop between messages": (ROWS, True, "unexpected EOF"),
    "a stop within a length": (ROWS + b"d\0\0", True, "unexpected EOF"),
    "a stop within a message": (ROWS + CUT_SHORT, True, "unexpected EOF"),
    "a stop after a bad row": (ROWS + BAD_ROW + CUT_SHORT, True, "invalid input"),
    "a length that is too small": (
        ROWS + b"d" + struct.pack("!i", 3) + bytes(99),
        True,
        "unexpected EOF",
    ),
    "a length that is too large": (ROWS + b"d\x7f\0\0\0" + bytes(99), True, "unexpected EOF"),
}


def observe(enabled, stream, hangs_up):
    client = connect(**{"simd_fdw.enable_copy": enabled})
    client.run("CREATE TEMP TABLE t (a int, b text)")
    messages = client.begin("COPY t FROM STDIN")
    client.socket.sendall(stream)
    if hangs_up:
        client.socket.shutdown(socket.SHUT_WR)
    messages += client.read_until("EC")
    client.close()
    seen = Counter()
    messages = sift(messages, seen)
    if seen["runs"] != enabled:
        raise Mismatch(f"the wrong one ran it: {seen}")
    return messages


def run_stream(stream, hangs_up, expected):
    theirs = observe(False, stream, hangs_up)
    compare(theirs, observe(True, stream, hangs_up))
    if expected not in str(theirs[-1]):
        raise Mismatch(f"both gave {theirs[-1]}")


def run_extended(twins):
    """A prepared COPY is run twice, so its tree must stay as it was."""
    client = twins.client
    client.run("CREATE TEMP TABLE prepared (a int, b text)")
    for number, sql in enumerate(
        (
            b"COPY prepared FROM STDIN WHERE a < 9",
            b"COPY (SELECT DISTINCT a FROM prepared) TO STDOUT",
        )
    ):
        name = b"copy%d\0" % number
        client.socket.sendall(message(b"P", name + sql + b"\0\0\0"))
        execute = message(b"B", b"\0" + name + bytes(6)) + message(b"E", bytes(5))
        for _ in range(2):
            data = ROWS + COPY_DONE if b"STDIN" in sql else b""
            client.socket.sendall(execute + data + message(b"S"))
            seen = Counter()
            messages = sift(client.read_until("Z"), seen)
            if messages[-2] != ("C", b"COPY 8\0") or not seen["runs"]:
                raise Mismatch(f"{sql}: {messages[-2:]}, {seen}")
