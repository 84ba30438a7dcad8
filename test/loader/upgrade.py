"""A ledger that release 1.1 wrote goes on with no record lost or doubled.

ledger.json has the entries that 1.1 wrote during BEFORE, and the ids that it loaded. To change
BEFORE, install 1.1 in a server and run test/loader/run --record there.
"""

import json
import subprocess
import time
import zipfile
from pathlib import Path

from folder import Folder, restore
from harness import Server, literal

RECORDING = Path(__file__).with_name("ledger.json")
SEEN = ("size", "mtime_ns", "ctime_ns", "inode")

# Shell commands, each followed by a call. "w N FILE" appends a record; "new FILE" makes a header.
BEFORE = [
    "new app.log; w 1 app.log; new cut.log; w 2 cut.log; new quiet.log; w 3 quiet.log",
    "seq 100000 112000 | sed s/$/,x/ >> app.log; mv app.log app.log.1; new app.log; w 4 app.log",
    "gzip -n app.log.1; mv app.log.1.gz app.log.2.gz; mv app.log app.log.1; new app.log",
    "w 5 app.log; mv quiet.log quiet.log.1; : > quiet.log; new slow.log; w 6 slow.log",
    "new day-1.csv; w 7 day-1.csv; ln -s day-1.csv current; new gone-1.csv; w 8 gone-1.csv",
    "rm gone-1.csv; w 9 slow.log; printf 10,ha >> slow.log; touch -d '2 minutes ago' slow.log",
    # This call meets gzip at work, and a record that is half written.
    "gzip -nk app.log.1; printf 11, >> app.log; w 12 cut.log",
]

# The rotations go on, and the calls are now this release's.
AFTER = [
    "rm app.log.1; mv app.log.2.gz app.log.3.gz; mv app.log.1.gz app.log.2.gz; echo x >> app.log;"
    " mv app.log app.log.1; new app.log; w 13 app.log; w 14 cut.log; cp cut.log cut.log.1;"
    " new cut.log; w 15 cut.log; mv quiet.log.1 quiet.log.2; mv quiet.log quiet.log.1;"
    " : > quiet.log; w 16 day-1.csv; touch -d '1 hour ago' slow.log",
    "new day-2.csv; w 17 day-2.csv; ln -sf day-2.csv current; mv one.csv.zip two.csv.zip",
    "echo lf >> slow.log; mv quiet.log.1 quiet.log.2; mv quiet.log quiet.log.1; : > quiet.log",
    "rm app.log.3.gz; gzip app.log.1; w 18 app.log; w 19 current",
]


def shell(folder, command):
    functions = 'new() { echo id,note > "$1"; }; w() { echo "$1,x" >> "$2"; }'
    subprocess.run(["sh", "-ec", f"{functions}; {command}"], cwd=folder.path, check=True)


def replay(folder, call):
    """Goes through BEFORE, and returns what stat said of each file at each call."""
    looks = {}
    with zipfile.ZipFile(folder.path / "one.csv.zip", "w") as archive:
        archive.writestr(zipfile.ZipInfo("one.csv"), "id,note\n20,x\n")
    for number, command in enumerate(BEFORE):
        shell(folder, command)
        call()
        for path in folder.path.iterdir():
            status = path.stat()
            facts = (status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino)
            looks[f"{number} {path.name}"] = dict(zip(SEEN, facts, strict=True))
    return looks


def record(scratch):
    server = Server()
    versions = "SELECT max(version) FROM pg_available_extension_versions WHERE name = 'simd_fdw'"
    assert server.run(versions) == [("1.1",)], "this is not release 1.1"
    folder = Folder(server, scratch / "old", header=True)
    looks = replay(folder, folder.call)
    assert folder.problem is None, folder.problem

    ((entries,),) = server.run("SELECT json_agg(l ORDER BY filename) FROM target_loads l")
    for entry in entries:
        entry["look"] = next(k for k, facts in looks.items() if facts.items() <= entry.items())
    ((columns,),) = server.run("""
        SELECT string_agg(concat_ws(' ', attname, atttypid::regtype, 'NOT NULL',
            'DEFAULT ' || pg_get_expr(adbin, adrelid)), ', ' ORDER BY attnum)
        FROM pg_attribute LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum)
        WHERE attrelid = 'target_loads'::regclass AND attnum > 0""")
    ((rows,),) = server.run("SELECT range_agg(int4range(id, id + 1))::text FROM target")
    recording = {"columns": columns, "ids": rows, "entries": entries}
    RECORDING.write_text(json.dumps(recording, indent=1).replace(str(folder.path), "/data") + "\n")


def go_on(scratch, is_live, update_at):
    """Returns what went wrong, or None. The extension is updated before that step of AFTER."""
    server = Server()
    server.run("""DROP EXTENSION simd_fdw CASCADE; CREATE EXTENSION simd_fdw VERSION '1.1';
        CREATE ROLE regress_sf_old_ledger""")
    folder = Folder(server, scratch / "old", header=True)
    recording = json.loads(RECORDING.read_text().replace("/data", str(folder.path)))

    # The pause stands for a call, and lets the clock that dates files move on.
    looks = replay(folder, lambda: time.sleep(0.011))
    entries = [entry | looks[entry["look"]] if is_live else entry for entry in recording["entries"]]
    if not is_live:
        restore(folder.path)
    server.run(f"""CREATE TABLE target_loads ({recording["columns"]}, PRIMARY KEY (id));
        CREATE INDEX ON target_loads USING hash (filename);
        INSERT INTO target_loads SELECT *
            FROM json_populate_recordset(NULL::target_loads, {literal(json.dumps(entries))});
        INSERT INTO target SELECT generate_series(lower(r), upper(r) - 1), 'x'
            FROM unnest({literal(recording["ids"])}::int4multirange) r;
        GRANT SELECT ON source TO regress_sf_old_ledger;
        GRANT SELECT, INSERT ON target TO regress_sf_old_ledger;
        GRANT SELECT, INSERT, UPDATE ON target_loads TO regress_sf_old_ledger""")
    folder.wanted = set(folder.loaded())

    for number, command in enumerate(AFTER):
        if number == update_at:
            server.run("RESET ROLE; ALTER EXTENSION simd_fdw UPDATE")
        server.run("SET ROLE regress_sf_old_ledger")
        shell(folder, command)
        folder.load()
    if folder.call() != []:
        folder.fail("something is left to do")
    server.run("RESET ROLE; DROP OWNED BY regress_sf_old_ledger; DROP ROLE regress_sf_old_ledger")
    return folder.problem
