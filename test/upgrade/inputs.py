"""The files that the recorded tables read. A file here never changes; add another instead."""

import gzip
import io
import zipfile


def zipped(members: dict[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content)
    return buffer.getvalue()


PLAIN = b"1\tnut\n2\t\\N\n3\ttab\\there\n"
FILES = {
    "plain.txt": PLAIN,
    "plain.txt.gz": gzip.compress(PLAIN),
    "latin1.txt": b"caf\xe9\n",
    "utf16.csv": "\ufeff1,caf\xe9\r\n".encode("utf-16-le"),
    "copy.bin": b"PGCOPY\n\xff\r\n\0" + bytes(8) + b"\0\2\0\0\0\4\0\0\0\7\0\0\0\3nut\xff\xff",
    "quoted.csv": b"1||'it\\'s || here'||D\n2||nil||'nil'\n",
    "stray.csv": b'1,5" nail\n2,6" nail\n',
    "report.csv": b"Stock\nid,name,\n# checked\n1,nut,\n,,\n\n2,bolt,\nEnd of report\n",
    "ragged.csv": b"1\n2,3\n4,5,6\n",
    "unfinished.csv": b"1,100\n2,20",
    "parts.csv": b"id,item,price\n1,nut,0.10\n2,bolt,free\n3,pin,2\n",
    "bad.csv": b"1,nut,0.10\n2,bolt,free\n3,washer\n4,caf\xe9,1\n5,pin,2\n",
    "long.txt": b"x" * 5000 + b"\n",
    "titled.csv": b"Stock\n\nItem;size, weight;{a,b};Price\nnut;M3;x;0.10\nbolt;M4;y;0.25\n",
    "nulls.csv": b',"",NA, x \nNULL,,"NA", \n',
    "german.csv": b"1.234,56;0,5;12.000;03.04.2021;25.12.21 18:30;01.07.21 12:00\n",
    "typed.txt": b"1\t-9000000000\t1.5e3\tyes\ta0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11\tab\tab"
    b'\t{"a":1}\t{1,2}\t1 day\n',
    "rides/year=2023/city=New%20York/a.csv": b"fare\n1\n2.50\n",
    "rides/year=2024/city=__HIVE_DEFAULT_PARTITION__/a.csv": b"fare\n4\n",
    # For the options of 1.1.
    "team/items.csv": b"id,item\n1,nut\n2,bolt\n",
    "members.zip": zipped({"a.csv": b"1,nut\n", "b/c.csv": b"2,bolt\n", "README": b"Parts\n"}),
    "mysql.csv": b'1,"say \\"hi\\"",a\\,b\n2,\\N,x\\ty\n',
    "formulas.csv": b'id,code\n1,="007"\n2,="010"\n',
    "units.csv": b"length,mass\nm,kg\nfirst,1,2\nsecond,3,4\n",
    "noted.csv": b"id,qty\n1,4\n2,5\n\nSource: the stock room\n",
    "money.csv": b'$1.50,12.5%,(7.25),7.25-,ja,1700000000\n"2 EUR",3%,1,1,nein,0\n',
    "renamed/a.csv": b"id,qty\n1,4\n",
    "renamed/b.csv": b"Quantity,id\n5,2\n",
    "orders.jsonl": b'{"id":1,"buyer":{"city":"Oslo"},"tags":["a","b"]}\n{"id":2,"tags":[null]}\n',
    "orders.json": b'[\n {"id": 1, "paid": true},\n {"id": 2, "paid": null}\n]\n',
    "access.log": b'10.0.0.1 - ann [05/Mar/2024:14:00:01 +0100] "GET /a HTTP/1.1" 200 17'
    b' "-" "curl"\n'
    b'10.0.0.2 - - [05/Mar/2024:14:00:02 +0100] "POST /b HTTP/1.1" 404 - "http://x/" "a b"\n',
    "padded.log": b"2024-03-05T14:00:01 INFO  started up\n2024-03-05T14:00:02 ERROR disk full\n",
    "iis.log": b"#Fields: date time cs-method sc-status\n2024-03-05 14:00:01 GET 200\n",
    "stock.txt": "id name   cents\n 1 Nuß    00150\n 2 bolt   01225\n".encode(),
    "bytes.txt": "1Nuß  a\n2bolt  b\n".encode(),
    # For the defaults that 1.2 has changed.
    "team/inches.csv": b'id,item\n1,3" nail\n2,4" nail\nid,item\n3,bolt\n,\n',
    "after_quote.csv": b'1,"big" nut\n',
    "again.csv": b"id,item\na,nut\nid,item\nb,bolt\n",
    "empty_rows.csv": b"id,item\n1,nut\n,\n2,bolt\n",
    "spaced.csv": b"id, item, qty\n1, nut, 4\n2, bolt, 5\n",
    "total.csv": b"item,note,qty\nnut,small,4\nbolt,long,5\nTotal,,9\n",
    "no_total.csv": b"company,city,staff\nShell,London,4\nEni,Rome,5\nTotal,,7\n",
    "euros.csv": b"nut;2,50\n",
    "ended.txt": b"1\tnut\n\\.\n2\tbolt\n",
    "linked/a.txt": b"1\tnut\n",
    "outward/a.txt": b"1\tnut\n",
    "rooms.csv": b"room,beds\nRoom 1,4\nRoom 2,5\nRoom 3,6\nRoom 4\n",
    "western.csv": b"item;price\nCr\xe8me br\xfbl\xe9e;1,50\nK\xe4sesp\xe4tzle;2,25\n",
    "utf8.txt": "café\n".encode(),
}
LINKS = {"linked/current.txt": "a.txt", "outward/b.txt": "../plain.txt"}
