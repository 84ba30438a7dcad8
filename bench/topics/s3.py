"""Scans of MinIO on loopback, through the tests' proxy, which adds 30 ms to each request.

The server and the proxy share the machine with whoever is timed. DuckDB is left out: it does not
load conda-forge's build of httpfs, which is not signed.
"""

import gzip
import json
import sys
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from harness.comparison import SHELL, Bench, Comparison, Entry, Figure
from harness.datasets import LINEITEM, LINEITEM_PIECES
from harness.peers import CLICKHOUSE, OURS
from harness.sql import column_list, literal

sys.path.append(str(Path(__file__).resolve().parents[2] / "test" / "lib"))

from buckets import KEY, REGION, SECRET, Service, start_minio
from proxy import Proxy

TITLE = "S3, with 30 ms added to each request"
DELAY_S = 0.03
QUERY = "SELECT count(*), sum(partkey), max(shipdate) FROM {}"
MOST_MEMORY_MB = 100


def fill(bench: Bench, service: Service) -> None:
    """curl gets its objects without credentials."""
    service.wait()
    anyone = {"Effect": "Allow", "Principal": "*", "Action": "s3:GetObject"}
    policy = {"Version": "2012-10-17", "Statement": [{**anyone, "Resource": "arn:aws:s3:::lake/*"}]}
    service.ask("PUT", "/lake?policy=", json.dumps(policy).encode())
    service.put("large.csv", bench.store.path(LINEITEM).read_bytes())
    for path in bench.store.files(LINEITEM_PIECES) if bench.wants("s3-small") else []:
        service.put(f"small/{path.name}.gz", gzip.compress(path.read_bytes(), 6))


def declare(bench: Bench, name: str, server: str, source: str) -> str:
    bench.sql(f"""DROP FOREIGN TABLE IF EXISTS {name};
        CREATE FOREIGN TABLE {name} ({column_list(LINEITEM)})
        SERVER {server} OPTIONS ({source}, format 'csv', header 'true')""")
    return QUERY.format(name)


def scans(bench: Bench, url: str, processes: int) -> Iterator[Comparison]:
    def entries(path: str, command: str) -> Iterator[Entry]:
        yield Entry(OURS, declare(bench, "in_s3", "lake", f"path '{path}'"), processes=processes)
        by_curl = declare(bench, "by_curl", "simd_files", f"program {literal(command)}")
        yield Entry("program 'curl'", by_curl, target=2)
        source = f"s3('{url}/lake/{path}', '{KEY}', '{SECRET}', 'CSVWithNames')"
        yield Entry("ClickHouse", QUERY.format(source), CLICKHOUSE, 2, processes)

    title = f"{TITLE}, {processes} process{'es' * (processes > 1)}"
    curl = f"curl -fsS --noproxy '*' {url}/lake"
    if bench.wants("s3-large"):
        local = QUERY.format(bench.table(LINEITEM))
        yield Comparison(
            title,
            "s3-large",
            *entries("large.csv", f"{curl}/large.csv"),
            Entry("Local file", local, processes=processes),
            Entry("Download", f"{curl}/large.csv >/dev/null", SHELL, 1 / 1.5, compare=False),
        )
    if bench.wants("s3-small"):
        command = f"{curl}/small/[0000-0999].csv.gz | gzip -dc"
        yield Comparison(title, "s3-small", *entries("small/*.csv.gz", command))


def memory(bench: Bench) -> Figure:
    """The most that a session's process holds of its own, as rows go by."""
    declare(bench, "in_s3", "lake", "path 'large.csv'")
    own = "substring(pg_read_file('/proc/self/status') FROM 'RssAnon:\\s*(\\d+)')::int / 1024"
    found = bench.sql(f"SELECT max({own}) FROM in_s3 WHERE orderkey % 1000 = 1")
    size = int(found[0][0])
    return Figure(
        TITLE, "Memory", f"{size} MB", f"under {MOST_MEMORY_MB} MB", size < MOST_MEMORY_MB
    )


def comparisons(bench: Bench) -> Iterator[Comparison | Figure]:
    if not bench.wants("s3-large") and not bench.wants("s3-small"):
        return
    programs = bench.peers.conda("minio", "minio-server") / "bin"
    with closing(start_minio(programs, bench.scratch("s3") / "minio")) as service:
        fill(bench, service)
        proxy = Proxy(service.port, DELAY_S)
        bench.sql(f"""DROP SERVER IF EXISTS lake CASCADE;
            CREATE SERVER lake FOREIGN DATA WRAPPER simd_fdw
                OPTIONS (directory 's3://lake', endpoint '{proxy.url}', region '{REGION}');
            CREATE USER MAPPING FOR PUBLIC SERVER lake
                OPTIONS (access_key_id '{KEY}', secret_access_key '{SECRET}')""")
        for processes in bench.processes:
            yield from scans(bench, proxy.url, processes)
        yield memory(bench)
        proxy.shutdown()
