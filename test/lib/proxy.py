"""A proxy on loopback that notes each request, and adds delay and faults. It can also answer."""

import contextlib
import http.client
import socket
import ssl
import struct
import threading
import time
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

PIECE = 1 << 20


class Exchange(BaseHTTPRequestHandler):
    """One connection. A rule is given it for each request, and calls one of the methods below."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: "Proxy"
    upstream: http.client.HTTPConnection | None = None

    def handle(self) -> None:
        self.server.nconnections += 1
        with contextlib.suppress(OSError):
            super().handle()

    def do_GET(self) -> None:
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.seen.append((self.command, self.path, dict(self.headers)))
        time.sleep(self.server.delay)
        self.server.rule(self)

    do_DELETE = do_HEAD = do_POST = do_PUT = do_GET

    def log_message(self, format: str, *arguments: object) -> None:
        pass

    def answer(self, status: int, body: bytes = b"", **headers: object) -> None:
        """A header that is None is left out; with no length, closing ends the body."""
        self.send_response_only(status)
        for name, value in {"Content_Length": len(body), **headers}.items():
            if value is not None:
                self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        self.wfile.write(body)
        self.close_connection = headers.get("Content_Length", len(body)) != len(body)

    def ask_upstream(self) -> http.client.HTTPResponse:
        self.upstream = self.upstream or http.client.HTTPConnection("127.0.0.1", self.server.behind)
        self.upstream.request(self.command, self.path, self.body or None, dict(self.headers))
        return self.upstream.getresponse()

    def forward(self, most: int = 1 << 62) -> None:
        """Passes the request on, and breaks off after so many bytes of the answer."""
        answer = self.ask_upstream()
        headers = {k: v for k, v in answer.getheaders() if k.lower() != "transfer-encoding"}
        if answer.length is None:
            return self.answer(answer.status, answer.read(), **headers)
        self.answer(answer.status, b"", Content_Length=None, **headers)
        self.close_connection = answer.length > most
        while piece := answer.read1(min(PIECE, most)):
            most -= self.wfile.write(piece)
        answer.close()

    def reset(self) -> None:
        self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        self.close_connection = True

    def stall(self) -> None:
        """Says nothing until the client hangs up."""
        self.server.has_stalled.set()
        self.rfile.read(1)
        self.close_connection = True


class Proxy(ThreadingHTTPServer):
    """Stands before the server on another port of loopback, if any. It speaks TLS with a key."""

    request_queue_size = 512

    def __init__(self, behind: int = 0, delay: float = 0, key_and_certificate: Path | None = None):
        super().__init__(("127.0.0.1", 0), Exchange)
        self.behind, self.delay = behind, delay
        self.rule: Callable[[Exchange], None] = Exchange.forward
        self.seen: list[tuple[str, str, dict[str, str]]] = []
        self.nconnections = 0
        self.has_stalled = threading.Event()
        self.url = f"http{'s' if key_and_certificate else ''}://127.0.0.1:{self.server_address[1]}"
        if key_and_certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(key_and_certificate)
            self.socket = context.wrap_socket(self.socket, server_side=True)
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def server_bind(self) -> None:
        """The inherited one looks up the address's name."""
        self.socket.bind(self.server_address)
        self.server_address = self.socket.getsockname()

    def start_over(self, rule: Callable[[Exchange], None] = Exchange.forward) -> None:
        self.rule, self.seen, self.nconnections = rule, [], 0
        self.has_stalled.clear()
