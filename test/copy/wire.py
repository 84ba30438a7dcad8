"""A client that speaks the protocol itself, so that a test sees and shapes each message."""

import os
import socket
import struct

PATIENCE = 60  # seconds; only a test that is about to fail waits so long
# Where in the source an error was raised is all that may differ.
SOURCE_FIELDS = b"FLR"


def message(kind, body=b""):
    return kind + struct.pack("!i", len(body) + 4) + body


def copy_data(*pieces):
    """A CopyData message for each piece."""
    return b"".join(message(b"d", piece) for piece in pieces)


COPY_DONE = message(b"c")


def parse_report(body):
    """The fields of an error or a notice."""
    fields = (field for field in body.split(b"\0") if field and field[0] not in SOURCE_FIELDS)
    return {chr(field[0]): field[1:].decode("utf-8", "backslashreplace") for field in fields}


class Client:
    """A session on the server that PGHOST and its kin name, which must trust it."""

    def __init__(self, database=None, **settings):
        environment = os.environ
        self.socket = socket.socket(socket.AF_UNIX)
        self.socket.settimeout(PATIENCE)
        self.socket.connect(f"{environment['PGHOST']}/.s.PGSQL.{environment['PGPORT']}")
        self.input = self.socket.makefile("rb")
        start = {"user": environment["PGUSER"], "database": database or environment["PGDATABASE"]}
        pairs = "".join(f"{name}\0{value}\0" for name, value in (start | settings).items())
        self.socket.sendall(message(b"", struct.pack("!hh", 3, 0) + pairs.encode() + b"\0"))
        self.read_until("Z")

    def close(self):
        self.input.close()
        self.socket.close()

    def read_until(self, kinds):
        """The messages up to one of these kinds, or up to the end of the connection."""
        messages = []
        while len(head := self.input.read(5)) == 5:
            kind, body = chr(head[0]), self.input.read(struct.unpack("!i", head[1:])[0] - 4)
            messages.append((kind, parse_report(body) if kind in "EN" else body))
            if kind in kinds:
                break
        return messages

    def begin(self, sql):
        """Sends a query, and returns the messages until it ends or waits for data."""
        self.socket.sendall(message(b"Q", sql.encode() + b"\0"))
        return self.read_until("GZ")

    def exchange(self, sql, stream=COPY_DONE):
        """All messages of a query. If it asks for data, it gets these bytes."""
        messages = self.begin(sql)
        if messages[-1][0] == "G":
            self.socket.sendall(stream)
            messages += self.read_until("Z")
        return messages

    def run(self, sql):
        """The first value of the last row, if there is one. An error raises."""
        value = None
        for kind, body in self.exchange(sql):
            if kind == "E":
                raise RuntimeError(f"{sql}\n{body}")
            if kind == "D":
                value = body[6:].decode("utf-8", "backslashreplace")
        return value
