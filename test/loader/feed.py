"""A vendor's feed that is loaded by key, against a plain model of what the target should hold.

Files come late, are corrected, grow, are error pages for a while, and gain fields. The model
applies one line after another, and knows nothing of batches, ledgers or fingerprints.
"""

import json
import shutil

from harness import literal, options_clause

DAYS = 12
ERROR_PAGE = "<html>\n<body>Try again later</body>\n</html>\n"


class Feed:
    def __init__(self, server, scratch, rng, on_error):
        self.server, self.rng, self.path = server, rng, scratch / "feed"
        self.options = {"key": ["shop", "item"], "on_change": "replace", "on_new_field": "add"}
        self.options |= {"on_file_error": "skip", "on_error": on_error}
        self.fields = ["shop", "item", "price"]
        self.files = {}  # For each name, its fields and its records; None for an error page.
        self.loaded = {}  # The same, as far as it has been loaded.
        self.rows = {}
        self.history = []
        self.serial = 0
        shutil.rmtree(self.path, ignore_errors=True)
        self.path.mkdir()
        options = {"filename": self.path / "*.csv", "format": "csv", "header": "names"}
        server.run(f"""DROP FOREIGN TABLE IF EXISTS source;
            DROP TABLE IF EXISTS target, target_loads, target_rejects;
            CREATE TABLE target (shop text, item bigint, price int CHECK (price >= 0), file text,
                PRIMARY KEY (shop, item));
            CREATE FOREIGN TABLE source (shop text, item int, price int,
                file text OPTIONS (metadata 'filename'))
                SERVER simd_files {options_clause(options)}""")

    def records(self, fields):
        """Some good records, and perhaps a bad one whose key no other has."""
        rng = self.rng
        keys = [(rng.choice("ab"), rng.randrange(8)) for _ in range(rng.randrange(1, 10))]
        records = [{"shop": shop, "item": item} for shop, item in keys]
        records = [dict.fromkeys(fields, rng.randrange(2, 5)) | record for record in records]
        self.serial += 1
        records.append(records[0] | {"shop": "c", "item": self.serial})
        rng.shuffle(records)
        if rng.random() < 0.2:
            bad = records[0] | {"shop": "d", "price": rng.choice([-1, "free"])}
            records.insert(rng.randrange(len(records)), bad)
        return records

    def deliver(self):
        name = f"day-{self.rng.randrange(DAYS):02}.csv"
        old, chance = self.files.get(name), self.rng.random()
        if chance < 0.15 and self.loaded:
            self.fields = [*self.fields, f"extra_{len(self.fields)}"]
        if chance > 0.85:
            new = None
        elif chance > 0.65 and old is not None:
            new = (old[0], old[1] + self.records(old[0]))
        else:
            fields = self.rng.sample(self.fields, len(self.fields))
            kept = [] if old is None else self.rng.sample(old[1], len(old[1]) // 2)
            new = (fields, self.records(fields) + [dict.fromkeys(fields, 7) | r for r in kept])
        self.files[name] = new
        self.history.append(f"{name}: {new}")
        if new is None:
            (self.path / name).write_text(ERROR_PAGE)
        else:
            lines = [new[0], *([record[field] for field in new[0]] for record in new[1])]
            (self.path / name).write_text("".join(",".join(map(str, x)) + "\n" for x in lines))

    def apply(self, name):
        """Brings the model up to date with a file, and returns its status."""
        if self.files[name] is None:
            return "failed"
        fields, records = self.files[name]
        old_fields, old = self.loaded.get(name, (fields, []))
        has_grown = old_fields == fields and records[: len(old)] == old
        new = records[len(old) :] if has_grown else records
        good = [record for record in new if record["shop"] != "d"]
        if good != new and self.options["on_error"] == "stop":
            return "failed"
        if not has_grown:
            self.rows = {key: row for key, row in self.rows.items() if row["file"] != name}
        for record in good:
            key = (record["shop"], record["item"])
            if key not in self.rows or self.rows[key]["file"] <= name:
                self.rows[key] = record | {"file": name}
        self.loaded[name] = (fields, records)
        if not has_grown:
            return "replaced"
        return ("appended" if old else "loaded") if new else None

    def call(self, **more):
        options = literal(json.dumps(self.options | more))
        outcome = self.server.attempt(
            "SELECT regexp_replace(filename, '.*/', ''), status"
            f" FROM simd_fdw_load('source', 'target', {options})"
        )
        return outcome.message or outcome.rows

    def live(self, steps):
        """Returns what went wrong, or None."""
        for _ in range(steps):
            for _ in range(self.rng.randrange(4) if self.loaded else 1):
                self.deliver()
            statuses = [(name, self.apply(name)) for name in sorted(self.files)]
            statuses = [pair for pair in statuses if pair[1] is not None]
            self.server.run(f"SET simd_fdw.enable_batch_insert = {self.rng.random() < 0.7}")
            foreseen, reported = self.call(dry_run=True), self.call()
            self.history.append(f"load: {reported}")
            self.server.run("RESET simd_fdw.enable_batch_insert")
            rows = {}
            for (row,) in self.server.run("SELECT jsonb_strip_nulls(to_jsonb(t)) FROM target t"):
                rows[row["shop"], row["item"]] = row | {"file": row["file"].rpartition("/")[2]}
            if foreseen != statuses or reported != statuses or rows != self.rows:
                wrong = [(rows.get(key), self.rows.get(key)) for key in rows | self.rows]
                wrong = [pair for pair in wrong if pair[0] != pair[1]]
                return "\n".join([*self.history[-8:], f"{foreseen=}", f"{statuses=}", f"{wrong=}"])
        return None
