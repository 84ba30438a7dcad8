"""An index entry that 1.1 made is not believed, and is renewed.

The file's records differ under the defaults of 1.2, so the entry's count and values are wrong.
A dump has no index. So the recorded entry is put back, with the path and the state that its file
has here, which is how a server finds it after its library has been replaced.
"""

import struct

from harness import Server, Tap
from releases import DATA, Recording

TABLE = "indexed.inches"
COUNT = f"SELECT count(*) FROM {TABLE}"


def records_of(server: Server) -> list[str]:
    rows = server.run("SELECT encode(record, 'hex') FROM simd_fdw_index_data ORDER BY number")
    return [record for (record,) in rows]


def put_back(server: Server, records: list[str]) -> None:
    """Makes an index, and replaces the records of its one entry."""
    status = (DATA / "team/inches.csv").stat()
    state = struct.pack(
        "=3qQ", status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino
    )
    server.run(f"SELECT simd_fdw_index('{TABLE}', '{{item}}')")
    server.run("DELETE FROM simd_fdw_index_data WHERE number > 0")
    server.run(
        f"UPDATE simd_fdw_index_data SET record = '\\x{state.hex()}{records[0][2 * len(state) :]}'"
    )
    for number, record in enumerate(records[1:], 1):
        server.run(
            f"INSERT INTO simd_fdw_index_data SELECT foreign_table, path_hash, {number},"
            f" '\\x{record}' FROM simd_fdw_index_data WHERE number = 0"
        )


def is_believed(server: Server) -> bool:
    return "'Files Not Indexed': 0" in str(server.run(f"EXPLAIN (ANALYZE, FORMAT JSON) {COUNT}"))


def record(server: Server, restored: Server) -> dict[str, list[str]]:
    """Returns the entry under the major version, without which it would be invalid anyway."""
    records = records_of(server)
    put_back(restored, records)
    assert is_believed(restored), (
        "the release that made the entry must believe it when it is put back"
    )
    return {str(server.major): records}


def check(tap: Tap, recording: Recording, server: Server, when: str) -> None:
    entries = recording.load("index.json")
    server.run("BEGIN")
    put_back(server, entries.get(str(server.major), entries[max(entries)]))
    for believed, renewed, state in ((False, 1, "an old entry"), (True, 0, "its successor")):
        got = (
            server.run(COUNT),
            server.run(f"SELECT id FROM {TABLE} WHERE item = '4\" nail'"),
            is_believed(server),
            server.run(f"SELECT simd_fdw_index('{TABLE}')"),
        )
        good = got == ([(3,)], [("2",)], believed, [(renewed,)])
        tap.check(good, f"{recording.name}: right rows with {state} {when}", str(got))
    server.run("ROLLBACK")
