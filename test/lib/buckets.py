"""Real S3 servers on loopback, and a client that is enough to fill and inspect a bucket."""

import hashlib
import hmac
import http.client
import json
import os
import re
import socket
import subprocess
import time
from contextlib import ExitStack
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import quote, urlencode

KEY, SECRET = "tester", "s3cr3t-of-the-tester"
REGION = "eu-west-1"


def free_ports(count: int) -> list[int]:
    with ExitStack() as stack:
        sockets = [
            stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)
        ]
        return [one.getsockname()[1] for one in sockets]


def signed_headers(
    method: str, host: str, target: str, body: bytes, service: str
) -> dict[str, str]:
    """Version 4 of AWS's signature, for a target that is already in the canonical form."""
    moment = datetime.now(UTC).strftime("%Y%m%dT%H%M%SZ")
    digest = hashlib.sha256(body).hexdigest()
    headers = {"host": host, "x-amz-content-sha256": digest, "x-amz-date": moment}
    path, _, query = target.partition("?")
    lines = "".join(f"{name}:{value}\n" for name, value in headers.items())
    request = "\n".join([method, path, query, lines, ";".join(headers), digest])
    scope = [moment[:8], REGION, service, "aws4_request"]
    text = [
        "AWS4-HMAC-SHA256",
        moment,
        "/".join(scope),
        hashlib.sha256(request.encode()).hexdigest(),
    ]
    key = f"AWS4{SECRET}".encode()
    for step in [*scope, "\n".join(text)]:
        key = hmac.digest(key, step.encode(), "sha256")
    proof = f"Credential={KEY}/{'/'.join(scope)}, SignedHeaders={';'.join(headers)}"
    return {**headers, "Authorization": f"AWS4-HMAC-SHA256 {proof}, Signature={key.hex()}"}


class Refused(Exception):
    """An answer other than a success."""


class Service:
    """A running server with the bucket "lake". It ends with this process."""

    def __init__(self, command: list[str], port: int, folder: Path, **environment: str):
        self.port = port
        self.log = folder / "log"
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                ["setpriv", "--pdeathsig=KILL", *command],
                cwd=folder,
                env={"PATH": os.environ["PATH"], "HOME": str(folder), **environment},
                stdout=log,
                stderr=log,
            )

    def close(self) -> None:
        self.process.kill()
        self.process.wait()

    def ask(self, method: str, target: str, body: bytes = b"", service: str = "s3") -> bytes:
        host = f"127.0.0.1:{self.port}"
        headers = signed_headers(method, host, target, body, service)
        if service == "sts":
            headers["Content-Type"] = "application/x-www-form-urlencoded"
        connection = http.client.HTTPConnection(host)
        try:
            connection.request(method, target, body, headers)
            answer = connection.getresponse()
            text = answer.read()
        finally:
            connection.close()
        if answer.status >= 300:
            raise Refused(f"{method} {target}: {answer.status} {text!r}")
        return text

    def wait(self) -> None:
        """Returns once the bucket takes objects."""
        for _ in range(1200):
            try:
                if b"<Name>lake</Name>" not in self.ask("GET", "/"):
                    self.ask("PUT", "/lake")
                return self.put("ready", b"yes")
            except (OSError, Refused):
                if self.process.poll() is not None:
                    break
                time.sleep(0.1)
        raise RuntimeError(f"the S3 server did not start: {self.log.read_text()[-2000:]}")

    def put(self, key: str, body: bytes) -> None:
        self.ask("PUT", f"/lake/{quote(key)}", body)

    def get(self, key: str) -> bytes:
        return self.ask("GET", f"/lake/{quote(key)}")

    def keys(self, prefix: str) -> list[str]:
        page = self.ask("GET", f"/lake?list-type=2&prefix={quote(prefix, safe='')}")
        return re.findall("<Key>(.*?)</Key>", page.decode())

    def uploads(self) -> list[str]:
        """The keys of the uploads that are neither completed nor aborted."""
        return re.findall("<Key>(.*?)</Key>", self.ask("GET", "/lake?uploads=").decode())

    def lend(self, *actions: str) -> dict[str, str]:
        """Temporary credentials for only these actions, under the names of credential_process."""
        allowed = {"Effect": "Allow", "Action": actions, "Resource": ["arn:aws:s3:::*"]}
        policy = json.dumps({"Version": "2012-10-17", "Statement": [allowed]})
        form = urlencode({"Action": "AssumeRole", "Version": "2011-06-15", "Policy": policy})
        answer = self.ask("POST", "/", form.encode(), "sts").decode()
        return dict(re.findall("<(AccessKeyId|SecretAccessKey|SessionToken)>(.*?)<", answer))


def start_minio(programs: Path, folder: Path) -> Service:
    folder.mkdir()
    (port,) = free_ports(1)
    return Service(
        [str(programs / "minio"), "server", "--quiet", f"--address=127.0.0.1:{port}", "data"],
        port,
        folder,
        MINIO_ROOT_USER=KEY,
        MINIO_ROOT_PASSWORD=SECRET,
        MINIO_SITE_REGION=REGION,
        MINIO_UPDATE="off",
        MINIO_CALLHOME_ENABLE="off",
        MINIO_BROWSER="off",
    )


def start_seaweedfs(programs: Path, folder: Path) -> Service:
    folder.mkdir()
    identity = {"name": KEY, "credentials": [{"accessKey": KEY, "secretKey": SECRET}]}
    rights = ["Admin", "Read", "List", "Write"]
    (folder / "s3.json").write_text(json.dumps({"identities": [{**identity, "actions": rights}]}))
    parts = ("s3", "master", "volume", "filer")
    names = [f"{part}.port{kind}" for part in parts for kind in ("", ".grpc")]
    ports = dict(zip(names, free_ports(len(names)), strict=True))
    flags = {
        **ports,
        "ip": "127.0.0.1",
        "ip.bind": "127.0.0.1",
        "dir": folder,
        "master.telemetry": "false",
        "master.electionTimeout": "100ms",
        "master.volumeSizeLimitMB": 256,
        "volume.max": 32,
        "volume.minFreeSpace": 0,
        "filer.localSocket": folder / "filer.sock",
        "s3.localSocket": folder / "s3.sock",
        "s3.port.iceberg": 0,
        "s3.config": "s3.json",
    }
    command = [str(programs / "weed"), "server", "-s3", *(f"-{k}={v}" for k, v in flags.items())]
    return Service(command, ports["s3.port"], folder)
