"""Plain web servers, with all that they may lack, and the guards that need no bucket."""

import ctypes
import gzip
import re
import subprocess
import zlib
from pathlib import Path

from harness import literal, options_clause
from lake import LARGE, LARGE_COUNT, PARALLEL, rows, same, total
from proxy import Proxy

SOURCE = Path(__file__).resolve().parent.parent.parent / "src"


def serve(body, ranges=True, **headers):
    """A rule for a proxy that answers every request with one file."""

    def rule(exchange):
        if not ranges or "Range" not in exchange.headers:
            return exchange.answer(200, body, **headers)
        first, last = map(int, re.findall(r"\d+", exchange.headers["Range"]))
        part = body[first : last + 1]
        span = f"bytes {first}-{first + len(part) - 1}/{len(body)}"
        exchange.answer(206 if part else 416, part, Content_Range=span, **headers)

    return rule


def with_tls(lake):
    """A proxy whose certificate is its own authority, and that certificate's file."""
    both = lake.folder / "tls.pem"
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    names = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", "-"]
    made = subprocess.run([*request.split(), *names], capture_output=True, check=True)
    both.write_bytes(made.stdout)
    return Proxy(key_and_certificate=both), both


def test_the_module_is_loaded_on_first_use(lake):
    def is_loaded():
        maps = lake.run("SELECT pg_read_file('/proc/self/maps')")[0][0]
        return "simd_fdw_http" in maps

    lake.proxy.start_over(serve(rows(0, 3)))
    lake.table(f"{lake.proxy.url}/a.csv")
    assert not is_loaded()
    same(lake.total(), total(3))
    assert is_loaded()


def test_ranges_with_an_etag_make_a_regular_file(lake):
    lake.proxy.start_over(serve(LARGE, ETag='"1"'))
    lake.table(f"{lake.proxy.url}/a b/ü.csv")
    lake.run(PARALLEL)
    same(lake.total(), total(LARGE_COUNT))
    same({path for _, path, _ in lake.proxy.seen}, {"/a%20b/%C3%BC.csv"})
    lake.run("SELECT simd_fdw_index('t')")
    assert "Blocks Read: 1" in lake.explain("SELECT * FROM t WHERE id = 70000")
    lake.proxy.start_over(serve(rows(0, 5), ETag='"2"'))
    same(lake.total(), total(5))


def test_a_server_may_lack_anything(lake):
    body = b"id,note\n" + rows(0, 12000)
    servers = [
        serve(body),
        serve(body, ETag='W/"1"'),
        serve(body, ranges=False, ETag='"1"'),
        serve(body, ranges=False, Content_Length=None),
        serve(gzip.compress(body), ETag='"1"', Content_Encoding="gzip"),
        serve(zlib.compress(body), ranges=False, Content_Encoding="deflate"),
        serve(gzip.compress(body), ranges=False),
    ]
    for i, rule in enumerate(servers):
        lake.proxy.start_over(rule)
        lake.run(f"SELECT simd_fdw_create('t{i}', '{lake.proxy.url}/a.csv')")
        same((i, lake.total(f"t{i}")), (i, total(12000)))
        lake.session.attempt(f"SELECT simd_fdw_index('t{i}')")
        assert "Blocks Skipped" not in lake.explain(f"SELECT * FROM t{i} WHERE id = 1")
    lake.proxy.start_over(serve(b"", ETag='"1"'))
    same(lake.total("t0"), (0, None))


def test_a_file_without_a_date_is_loaded_whole(lake):
    lake.proxy.start_over(serve(rows(0, 3).rstrip(), ETag=f'"{"a" * 64}"'))
    lake.table(f"{lake.proxy.url}/a.csv")
    lake.run("CREATE TABLE target (LIKE t)")
    for _ in range(2):
        lake.run("SELECT simd_fdw_load('t', 'target')")
        same(lake.total("target"), total(3))


def test_a_body_that_is_compressed_a_thousandfold(lake):
    body = gzip.compress((b"1," + b"1" * 100_000 + b"\n") * 1000)
    lake.proxy.start_over(serve(body, ranges=False, Content_Encoding="gzip"))
    lake.table(f"{lake.proxy.url}/a.csv")
    same(lake.total(), (1000, 1000))


def test_a_stream_that_breaks_off_is_an_error(lake):
    lake.proxy.start_over(serve(rows(0, 9), ranges=False, Content_Length=9999))
    lake.table(f"{lake.proxy.url}/a.csv")
    lake.refusal("TABLE t", "58030", "Try again")


def test_a_directory_on_a_web_server(lake):
    lake.proxy.start_over(serve(rows(0, 3), ETag='"1"'))
    lake.server(directory=f"{lake.proxy.url}/pub/")
    lake.mapping("PUBLIC", access_key_id="key", secret_access_key="secret")
    lake.table("{a,b%2F#}.csv")
    same(lake.total(), (6, 6))
    same({path for _, path, _ in lake.proxy.seen}, {"/pub/a.csv", "/pub/b%252F%23.csv"})
    assert not any("Authorization" in headers for _, _, headers in lake.proxy.seen)
    lake.table("*.csv")
    lake.refusal("TABLE t", "0A000", "no listing")
    lake.table("..;/a.csv")
    lake.refusal("TABLE t", "42501")
    lake.refusal(lake.export("SELECT 1", "a.csv"), "0A000", "cannot write")


def test_tls_is_verified(lake):
    proxy, authority = with_tls(lake)
    proxy.start_over(serve(rows(0, 3)))
    lake.server(directory=proxy.url)
    lake.table("a.csv")
    lake.refusal("TABLE t", "58030", "ca_file")
    same(proxy.seen, [])
    lake.run(f"ALTER SERVER lake OPTIONS (ca_file {literal(authority)})")
    same(lake.total(), total(3))

    # libcurl knows this name without a lookup, and the certificate is not for it.
    other_name = proxy.url.replace("127.0.0.1", "localhost")
    lake.run(f"ALTER SERVER lake OPTIONS (SET directory {literal(other_name)})")
    lake.refusal("TABLE t", "58030", "ca_file")


def test_redirects(lake):
    def redirect(location):
        file = serve(rows(0, 3), ETag='"1"')
        return lambda e: file(e) if e.path == "/b.csv" else e.answer(302, Location=location)

    secure, authority = with_tls(lake)
    lake.server(ca_file=authority)
    lake.mapping("PUBLIC", access_key_id="key", secret_access_key="secret")
    for name, url in (("t", lake.proxy.url), ("u", secure.url)):
        lake.run(f"""CREATE FOREIGN TABLE {name} (id int, note text) SERVER lake
            OPTIONS (filename '{url}/a.csv?token=1', format 'csv')""")
    secure.start_over(redirect(f"{lake.proxy.url}/b.csv"))
    for location in ("b.csv", f"{secure.url}/b.csv"):
        lake.proxy.start_over(redirect(location))
        same(lake.total(), total(3))
    assert secure.seen and not re.search("token|Authorization", str(secure.seen))
    lake.proxy.start_over(redirect("/a.csv"))
    lake.refusal("TABLE u", "58030", "from https to http")
    same(lake.proxy.seen, [])
    lake.refusal("TABLE t", "58030", "too many")
    lake.proxy.start_over(redirect(f"file://{authority}"))
    lake.refusal("TABLE t", "58030", "neither http nor https")
    lake.proxy.start_over(redirect(lake.proxy.url.replace("//", "//me:pw@") + "/b.csv"))
    assert "pw" not in lake.refusal("TABLE t", "58030", "user name")


def test_which_addresses_are_public(lake):
    library = lake.folder / "address.so"
    build = ["gcc", "-shared", "-fPIC", "-I", SOURCE, SOURCE / "http/address.c", "-o", library]
    subprocess.run(build, check=True)
    is_public = ctypes.CDLL(str(library)).sf_is_public_address
    is_public.restype = ctypes.c_bool
    public = "192.0.2.1 172.15.255.255 172.32.0.0 100.128.0.0 2001:db8::1 ::ffff:192.0.2.1"
    private = """0.0.0.0 10.9.8.7 100.64.0.1 127.1.2.3 169.254.1.1 172.16.0.0 172.31.255.255
        192.168.1.1 224.0.0.1 255.255.255.255 :: ::1 fe80::1 fe80::1%lo fd00::1 ::ffff:10.0.0.1
        64:ff9b::7f00:1 2002:c0a8:101:: nonsense"""
    found = [text for text in f"{public} {private}".split() if is_public(text.encode())]
    same(found, public.split())


def test_messages_leave_out_the_query_string(lake):
    lake.proxy.start_over(serve(b"id,note\n1,x\n", ETag='"1"'))
    url = f"{lake.proxy.url}/a.csv?token=hush*[1]"
    lake.run(f"""SELECT simd_fdw_create('t', '{url}#top', '{{"add_filename": true}}')""")
    shown = [lake.explain("TABLE t"), lake.run("TABLE t"), lake.run("SELECT simd_fdw_files('t')")]
    same({path for _, path, _ in lake.proxy.seen}, {"/a.csv?token=hush*[1]"})
    shown.append(lake.refusal(f"SELECT simd_fdw_create('t', '{url}')", "42P07"))
    lake.proxy.start_over(serve(b"id,note\nbad,x\n"))
    shown.append(lake.refusal("TABLE t", "22P02", "a.csv"))
    lake.proxy.start_over(lambda exchange: exchange.answer(404))
    shown.append(lake.refusal("TABLE t", "58P01", "a.csv", "404"))
    shown.append(lake.refusal(f"SELECT simd_fdw_infer('u', '{url}')", "58P01", "a.csv"))
    assert "hush" not in str(shown), shown


def test_bad_options_are_refused(lake):
    bucket = {"directory": "s3://lake", "endpoint": lake.proxy.url}
    servers = [{"directory": d} for d in ("s3://", "s3://a b", "https://me:pw@x/", "http://x/?a")]
    servers += [{**bucket, "endpoint": e} for e in ("x:9000", "http://me:pw@x", "http://x/lake")]
    servers += [{**bucket, "region": "a.b/"}, {"directory": "/data", "region": "eu-west-1"}]
    for options in servers:
        create = f"CREATE SERVER bad FOREIGN DATA WRAPPER simd_fdw {options_clause(options)}"
        assert "pw" not in lake.refusal(create, "22023")
    for url in ("http://me:pw@127.0.0.1/a.csv", "s3://lake/a.csv"):
        create = f"CREATE FOREIGN TABLE bad () SERVER simd_files OPTIONS (filename '{url}')"
        assert "pw" not in lake.refusal(create, "22023")
        assert "pw" not in lake.refusal(f"SELECT simd_fdw_infer('bad', '{url}')", "22023")
    half = "CREATE USER MAPPING FOR PUBLIC SERVER simd_files OPTIONS (access_key_id 'a')"
    lake.refusal(half, "22023", "together")
    lake.refusal(
        f"SET LOCAL ROLE s3_guest; SELECT simd_fdw_infer('t', '{lake.proxy.url}')", "42501"
    )


def test_an_export_beneath_a_local_directory(lake):
    folder = lake.folder / "exports"
    folder.mkdir()
    folder.chmod(0o777)
    lake.server(directory=folder)
    for value in (1, 2):
        lake.run(lake.export(f"SELECT {value}", "a.csv"))
        same((folder / "a.csv").read_text(), f"{value}\n")
    for path in ("../a.csv", f"{folder}/a.csv"):
        lake.refusal(lake.export("SELECT 1", path), "42501")
