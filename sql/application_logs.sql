-- The logs of applications: entries of several lines, named layouts, and their inference.
CREATE SCHEMA al;
SET search_path = al, public;
SET timezone = 'UTC';
SET datestyle = ISO;
\set VERBOSITY terse
\pset format unaligned
\pset tuples_only on

-- Infers a table from some text, and shows its options, its columns and its rows.
CREATE FUNCTION inferred(content text, options jsonb DEFAULT '{}') RETURNS SETOF text LANGUAGE plpgsql AS $$
BEGIN
	PERFORM put('application.log', content);
	PERFORM simd_fdw_create('t', 'sf_test/application.log', options);
	RETURN QUERY SELECT string_agg(o, ', ' ORDER BY o COLLATE "C") FROM pg_foreign_table, unnest(ftoptions) o
		WHERE ftrelid = 't'::regclass AND o !~ '^(filename|encoding|format)=';
	RETURN QUERY SELECT string_agg(attname || ' ' || atttypid::regtype, ', ' ORDER BY attnum)
		FROM pg_attribute WHERE attrelid = 't'::regclass AND attnum > 0 AND atttypid <> 'text'::regtype;
	RETURN QUERY SELECT json_strip_nulls(to_json(t))::text FROM t;
	DROP FOREIGN TABLE t;
END $$;

-- Templates that are made for a log: log4j, Python, Spring, Elasticsearch, zap, Go, Apache, Django.
SELECT inferred(E'2024-03-05 10:00:07,455 ERROR [pool-1] org.example.Cart - Cannot save cart 17, giving up
java.lang.IllegalStateException: cart is closed\n\tat org.example.Cart.save(Cart.java:41)
2024-03-05 10:00:09,031 WARN  [pool-2] org.example.Stock - Low: nut, bolt, pin\n');
SELECT inferred(E'2024-03-05 10:00:07,455 - shop.cart - ERROR - failed\r\nTraceback:\r\n\r\n  File "a.py"\r\n\r
2024-03-05 10:00:08,000 - root - INFO - -\r\n');
SELECT inferred(E'  .   ____\n :: Spring Boot ::\n
2024-03-05T10:00:07.455+01:00  INFO 4711 --- [           main] o.s.b.Application      : Starting up
2024-03-05T10:00:08.000+01:00 ERROR 4711 --- [nio-8080-exec-1] o.a.c.c.C.[Tomcat].[/] : Failed: twice\n');
SELECT inferred(E'[2024-03-05T10:00:07,455][INFO ][o.e.n.Node   ] started\n[2024-03-05T10:00:08,000][ERROR][o.e.b.Boot] no [disk]\n');
SELECT inferred(E'2024-03-05T10:00:07.455Z\tINFO\tmain.go:12\tstarted up\n2024-03-05T10:00:08.000Z\tERROR\tdb.go:7\tlost\nmain.run\n');
SELECT inferred(E'2024/03/05 10:00:07 listening on :8080\n2024/03/05 10:00:08 panic, at last\ngoroutine 1:\n');
SELECT inferred(E'[Tue Mar 05 10:00:07 2024] [error] [client 192.0.2.1] File does not exist: /a
[Tue Mar 05 10:00:08 2024] [notice] caught SIGTERM\n');
SELECT inferred(E'INFO 2024-03-05 10:00:07,455 cart saved\nWARNING 2024-03-05 10:00:08,000 stock is low, 3 left\n');
SELECT inferred(E'10:00:07.455 [main] INFO  a.B - up\n10:00:08.000 [pool 2] DEBUG a.C - busy\n');
SELECT inferred(E'1709632801.120 INFO up\n1709632802.455 WARN nearly full\n');
SELECT inferred(E'edge 2024-03-05T10:00:01Z 192.0.2.1 200 "GET /a HTTP/1.1" "Tool/2 (X11)"
edge 2024-03-05T10:00:02Z - 503 "GET /b?x=1,2 HTTP/1.1" "-"\n');

SELECT inferred(E'2024-03-05T10:00:01Z INFO cart: saved\n2024-03-05T10:00:02Z WARN stock: low\n');
SELECT inferred(E'2024-03-05 10:00:07,455:INFO:cart:saved it\n2024-03-05 10:00:08,000:ERROR:stock:low\n');
SELECT inferred(E'[2024-03-05 10:00:07,455: INFO/Main] ready\n[2024-03-05 10:00:08,000: ERROR/Pool-1] lost it\n');
SELECT inferred(E'1:M 05 Mar 2024 10:00:07.455 * Ready to accept\n1:M 05 Mar 2024 10:00:08.000 # Low memory\n');
SELECT inferred(E'I, [2024-03-05T10:00:07.455000 #12]  INFO -- : up\nE, [2024-03-05T10:00:08.000000 #12] ERROR -- : down now\n');
SELECT inferred(E'2024-03-05 10:00:07.4550|INFO|Shop.Cart|saved\n2024-03-05 10:00:08.0000|ERROR|Shop.Stock|a|b\n');
SELECT inferred(E'Mar 05, 2024 10:00:07 AM org.example.Cart save\nSEVERE: closed\n');
SELECT inferred(E'2024-03-05 10:00:05 -03 ann shop 88 ERROR:  no\n2024-03-05 10:00:05 -03 ann shop 88 STATEMENT:  SELECT\n\tx\n');

-- Fields before the time, banners, and levels that are padded or end a longer field.
SELECT inferred(E'[GIN-debug] [WARNING] Running in "debug" mode. Switch to "release" mode in production.
 - using env:\texport GIN_MODE=release

[GIN-debug] GET    /ping                     --> main.main.func1 (3 handlers)
[GIN] 2024/03/05 - 10:00:01 | 200 |      45.2µs |       127.0.0.1 | GET      "/ping"
[GIN] 2024/03/05 - 10:00:02 | 404 |    1.204ms |             ::1 | POST     "/a/b?x=1"
[GIN] 2024/03/05 - 10:00:03 | 500 |   12.5s |   192.0.2.14 | DELETE   "/cart/7"\n');
SELECT inferred(E'[Nest] 123  - 03/15/2024, 10:00:01 AM     LOG [NestFactory] Starting Nest application...
[Nest] 123  - 03/15/2024, 10:00:01 AM     LOG [InstanceLoader] AppModule dependencies initialized +12ms
[Nest] 123  - 03/15/2024, 1:00:02 PM   ERROR [ExceptionsHandler] Cannot read x, y
Error: boom
    at Foo.bar (/app/a.js:1:2)
[Nest] 123  - 03/15/2024, 1:00:03 PM    WARN [Cart] low\n');
SELECT inferred(E'\uFEFF2024-03-05 10:00:01, Info                  CBS    Loaded Servicing Stack v6.1.7601.23505 with Core: C:\\Windows\\cbscore.dll\r
2024-03-05 10:00:02, Info                  CSI    00000001@2016/9/27:20:30:31.455 WcpInitialize (wcp.dll version 0.0.0.6) called\r
2024-03-05 10:00:03, Error                 CBS    Failed to start, giving up [HRESULT = 0x80004005 - E_FAIL]\r\n');
SELECT inferred(E'Starting shop v1.2, please wait
  ___ banner ___

time=2024-03-05T10:00:01Z level=info msg="request done" status=200
time=2024-03-05T10:00:03Z level=error msg=failed status=503
time=2024-03-05T10:00:04Z level=info msg=ok\n');
SELECT inferred(E'Watching for file changes with StatReloader
Performing system checks...

March 05, 2024 - 10:00:00
Django version 5.0, using settings ''shop.settings''
[05/Mar/2024 10:00:01] "GET / HTTP/1.1" 200 10697
Not Found: /favicon.ico
[05/Mar/2024 10:00:02] "GET /favicon.ico HTTP/1.1" 404 2110
[05/Mar/2024 10:00:03] "POST /a HTTP/1.1" 302 0\n');
SELECT inferred(E'--------- beginning of main
03-17 16:13:38.811  1702  2395 D WindowManager: printFreezingDisplayLogs, token=Token{78af589}
03-17 16:13:38.819  1702  8671 I PowerManagerService: acquire lock=233570404, flags=0x1
--------- beginning of crash
03-17 16:13:38.820 12345 12345 F libc    : Fatal signal 11
03-17 16:13:38.839  1702  2113 E AndroidRuntime: \tat a.b(C.java:1)\n');
SELECT inferred(E'Setting default log level to "WARN".
17/06/09 20:10:40 INFO executor.CoarseGrainedExecutorBackend: Registered signal handlers for [TERM, HUP, INT]
17/06/09 20:10:40 INFO spark.SecurityManager: Changing view acls to: yarn,curi
17/06/09 20:10:41 ERROR Executor: Exception in task 0.0
java.lang.X
\tat a\n');
SELECT inferred(E'081109 203615 148 INFO dfs.DataNode$PacketResponder: PacketResponder 1 for block blk_38865049064139660 terminating
081109 203807 222 INFO dfs.DataNode$PacketResponder: PacketResponder 0 for block blk_-6952295868487656571 terminating
081109 204005 35 WARN dfs.FSNamesystem: BLOCK* NameSystem.addStoredBlock: blockMap updated, size 67108864\n');
SELECT inferred(E'2015-07-29 17:41:44,747 - INFO  [QuorumPeer[myid=1]/0:0:0:0:0:0:0:0:2181:FastLeaderElection@774] - Notification time out: 3200
2015-07-29 19:04:12,394 - INFO  [/10.10.34.11:3888:QuorumCnxManager$Listener@493] - Received connection
2015-07-29 19:04:29,071 - WARN  [SendWorker:188978561024:QuorumCnxManager$SendWorker@688] - Send worker leaving\n');
SELECT inferred(E'[Tue Mar 05 10:00:07.455123 2024] [mpm_event:notice] [pid 1:tid 14] AH00489: Apache configured -- resuming
[Tue Mar 05 10:00:08.455123 2024] [core:error] [pid 12:tid 15] [client 192.0.2.1:5] AH00126: Invalid URI, x\n');
SELECT inferred(E'[2024-03-05 10:00:07] production.ERROR: boom {"a":1,"b":2}
[stacktrace]
#0 /a.php(1): x()
"} 
[2024-03-05 10:00:08] production.INFO: ok [] []\n');
SELECT inferred(E'web-1  | 2024-03-05 10:00:07,455 INFO up now
db-1   | 2024-03-05 10:00:08,455 ERROR down, again
web-1  | 2024-03-05 10:00:09,455 WARN hm\n');
SELECT inferred(E'2024-03-05 10:00:07,455 fail2ban.filter         [812]: INFO    [sshd] Found 1.2.3.4
2024-03-05 10:00:08,455 fail2ban.actions        [812]: NOTICE  [sshd] Ban 1.2.3.4\n');
SELECT inferred(E'1:C 05 Mar 2024 10:00:07.455 # oO0OoO0OoO0Oo Redis is starting oO0OoO0OoO0Oo
1:C 05 Mar 2024 10:00:07.455 * Redis version=7.2.4, bits=64, commit=00000000, modified=0, pid=1, just started
                _._
           _.-``__ ''''-._
1:M 05 Mar 2024 10:00:08.000 * Ready to accept connections tcp
1:signal-handler (1709632809) Received SIGTERM scheduling shutdown...
1:M 05 Mar 2024 10:00:09.000 - DB saved on disk\n');
SELECT inferred(E' INFO 2024-03-05 10:00:07 up\nERROR 2024-03-05 10:00:08 down\n WARN 2024-03-05 10:00:09 low\n');

-- Colours are dropped, unless only messages have them.
SELECT inferred(E'\x1b[32m[Nest] 123  - \x1b[39m03/15/2024, 10:00:00 AM \x1b[32m    LOG\x1b[39m \x1b[38;5;3m[NestFactory] \x1b[39m\x1b[32mStarting Nest\x1b[39m
\x1b[31m[Nest] 123  - \x1b[39m03/15/2024, 10:00:01 AM \x1b[31m  ERROR\x1b[39m \x1b[38;5;3m[Cart] \x1b[39m\x1b[31mit failed, twice\x1b[39m
\x1b[33m[Nest] 123  - \x1b[39m03/15/2024, 10:00:02 AM \x1b[33m   WARN\x1b[39m \x1b[38;5;3m[Stock] \x1b[39m\x1b[33mlow\x1b[39m\n');
SELECT inferred(E'2024-03-05 10:00:00,123 [\x1b[32mINFO\x1b[0m] up and running
2024-03-05 10:00:01,123 [\x1b[1;31mERROR\x1b[0m] failed, twice
\tat a.b
2024-03-05 10:00:02,123 [\x1b[33mWARN\x1b[0m] low\n');
SELECT inferred(E'\x1b[32m2024-03-05 10:00:00.123\x1b[0m | \x1b[1mINFO    \x1b[0m | \x1b[36mshop\x1b[0m:\x1b[36mrun\x1b[0m:\x1b[36m10\x1b[0m - \x1b[1mup and running\x1b[0m
\x1b[32m2024-03-05 10:00:01.123\x1b[0m | \x1b[31m\x1b[1mERROR   \x1b[0m | \x1b[36mshop\x1b[0m:\x1b[36mrun\x1b[0m:\x1b[36m11\x1b[0m - \x1b[1mfailed, twice\x1b[0m
\x1b[32m2024-03-05 10:00:02.123\x1b[0m | \x1b[33m\x1b[1mWARNING \x1b[0m | \x1b[36mshop\x1b[0m:\x1b[36mrun\x1b[0m:\x1b[36m12\x1b[0m - \x1b[1mlow\x1b[0m\n');
SELECT inferred(E'2024-03-05 10:00:07 INFO \x1b[1mup\x1b[0m\n2024-03-05 10:00:08 WARN low\n');

-- No log is cut at the comma of its milliseconds, whatever stands around its times.
SELECT inferred(replace(replace(layout, '@', '2024-03-05 10:00:07,455'), '~', E'\n')) FROM unnest(ARRAY[
	'@ epoch 1 loss 0.5~@ epoch 2 loss 0.4~', 'starting~@ up~@ down, again~', E'\tat a~@ up~@ down~',
	'Picked up OPTIONS: a=1,b=2~@ up~@ down~', '@-shop-up~@-shop-down~',
	'@[INFO] up~@[WARN] down~', '(@) INFO up~(@) WARN down~', '[@ INFO] up~[@ WARN] down~', 'INFO:@:up~WARN:@:down~',
	'  File "a.py", line 1~    x()~  File "b.py", line 2~KeyError: 1~@ INFO up~@ WARN down~',
	'INFO  [main] @ up, at last~WARN  [pool 1] @ down~', '[main] INFO @ up~[pool 1] WARN @ down~']) layout;

-- Other spellings of a time are one field, of a time type.
SELECT inferred(format(E'%1$s INFO up\n%1$s WARN down again\n', spelling)) FROM unnest(ARRAY[
	'2024-06-05 14:00:01 Europe/Berlin', '20240605 140001', '20240605T140001Z', '2024-06-05  9:00:01',
	'2024-06-05 14:00:01:250', '2024-06-05_14:00:01', 'Wed Jun  5 14:00:01 UTC 2024']) spelling;
SELECT put('spellings.log', E'2024-06-05 14:00:01 America/Port-au-Prince INFO x\n20240605 140001 INFO x\n2024-06-05 14:00:01 app/main x\n');
CREATE FOREIGN TABLE spellings (ts timestamp, level text, message text) SERVER simd_files
	OPTIONS (filename 'sf_test/spellings.log', format 'log', log_format '$ts $level $message');
SELECT * FROM spellings;
ALTER FOREIGN TABLE spellings OPTIONS (SET log_format '$ts $level ${message...}');
SELECT * FROM spellings;
SELECT put('spellings.log', E'2024-06-05 14:00:01 Europe/Berlin\n');
ALTER FOREIGN TABLE spellings OPTIONS (SET log_format '$level $ts $message'), ALTER ts TYPE time;
SELECT * FROM spellings;

-- So is the time of a log in JSON, such as Docker's, though it has nanoseconds.
SELECT inferred(E'{"log":"up","time":"2024-03-05T10:00:07.455Z"}\n{"log":"down","time":"2024-03-05T10:00:08.123456789Z"}\n');

-- The named layouts.
SELECT inferred(E'I0305 10:00:07.455123       1 main.go:12] Starting\nE0305 10:00:08.455123      17 db.go:7] lost: a, b\n\tat c\n');
SELECT inferred(E'2024-03-05 10:00:05 UTC client backend ann LOG:  a\n2024-03-05 10:00:06 UTC checkpointer  LOG:  b worker
2024-03-05 10:00:07 UTC logical replication apply worker  LOG:  c\n2024-03-05 10:00:08 UTC walsender worker LOG:  d\n',
	'{"log_format": "postgres:%t %b %u "}');
SELECT inferred(E'Mar  5 10:00:01 web1 cron[411]: (ann) CMD (backup --all)
Mar  5 10:00:07 web1 kernel: eth0[1]: link up, 1000 Mbps\nMar 15 10:00:08 web1 last message repeated 2 times\n');
SELECT inferred(E'2024-03-05T10:00:01.120000+01:00 web1 systemd[1]: Started Daily cleanup.
2024-03-05T10:00:07.455123+01:00 web1 kernel: usb 1-1: new device, number 4\n');
SELECT inferred(E'<34>Oct 11 22:14:15 web1 su: failed for ann\n');
SELECT inferred(E'<34>1 2024-03-05T10:00:01.003Z web1 su - ID47 - \uFEFFfailed for ann
<165>1 2024-03-05T10:00:02-07:00 192.0.2.1 app 8710 - [a@1 b="c] \\"d"][e f="g"] done\n<13>1 - - - - - [a]\n');
SELECT inferred(E'time=2024-03-05T10:00:01Z level=info msg="request \\"a\\" done" status=200 cached
time=2024-03-05T10:00:03Z status= level=error msg="it failed"\n\tat main.go:7\n');
SELECT inferred(E'ts=2024-03-05T10:00:01.123456789Z msg=up\n');
SELECT inferred(E'2024-03-05T10:00:01.120000000Z stdout P one \n2024-03-05T10:00:02.000000000Z stderr F   cold, 0 keys
2024-03-05T10:00:03.000000000Z stdout P long\n2024-03-05T10:00:04.000000000Z stdout F  line\n2024-03-05T10:00:05.000000000Z stdout F \n');
SELECT inferred(E'2024/03/05 10:00:01 [error] 31#31: *7 open() "/a" failed, client: 192.0.2.1\n2024/03/05 10:00:02 [notice] 1#1: exit\n');
SELECT inferred(E'2024-03-05 10:00:05.300 UTC [88] ann@shop STATEMENT:  SELECT x,\n\t  y\n\tFROM parts
2024-03-05 10:05:00.000 UTC [69] LOG:  checkpoint by a@b ERROR:  time\n');
SELECT inferred(E'2024-03-05 10:00:05 UTC:192.0.2.1(5012):ann@shop:[88]:ERROR:  no\n2024-03-05 10:00:06 UTC::@:[69]:LOG:  yes\n');
SELECT inferred(E'1709632805.300 88    ann pgAdmin 4 - DB:shop ERROR:  no\n1709632806.000 69    LOG:  yes\n',
	'{"log_format": "postgres:%n %-5p %q%u %a "}');
SELECT inferred(E'2024-03-05 10:00:05 UTC [client backend] ann@shop ERROR:  no\n2024-03-05 10:00:06 UTC [walwriter] LOG:  yes
2024-03-05 10:00:07 archived\n', '{"log_format": "postgres:%t [%b] %q%u@%d "}');
SELECT inferred(E'https 2024-03-05T10:00:01.120000Z app/shop/0a1b 192.0.2.1:50121 192.0.2.200:80 0.001 0.020 0.000 200 200 130 512 "GET https://example.org:443/a HTTP/1.1" "Fetcher/1.0 (X11; Linux)"
https 2024-03-05T10:00:02.120000Z app/shop/0a1b 192.0.2.2:50122 - -1 -1 -1 503 - 130 88 "GET https://example.org:443/b?x=1,2 HTTP/1.1" "Tool/2" AES TLSv1.2 arn:a "Root=1-5" "example.org" "-" 1 2024-03-05T10:00:02.000000Z "forward" "-" "-" "a:80 b:80" "502 503" "-" "-" TID_1 "-" "-"\n');
SELECT inferred(E'2024-03-05T10:00:01.120000Z shop 192.0.2.1:2817 10.0.0.1:80 0.000073 0.001048 0.000057 200 200 0 29 "GET http://example.org:80/ HTTP/1.1" "curl/7.38.0" - -\n');
SELECT inferred(E'tls 2.0 2024-03-05T10:00:01 net/shop/c6e7 g3d4 192.0.2.1:51341 10.0.0.1:443 5 2 98 246 - arn:a - AES tlsv12 - example.org h2 h2 "h2","http/1.1" 2024-03-05T10:00:00\n');
SELECT inferred(E'79a5 shop [05/Mar/2024:10:00:38 +0000] 192.0.2.3 79a5 3E57 REST.GET.OBJECT a.txt "GET /a.txt HTTP/1.1" 200 - 113 113 7 6 "-" ""Tool" 2" - s9lz= SigV4 AES AuthHeader shop.example.org TLSV1.2 - -
79a5 shop [05/Mar/2024:10:00:39 +0000] - AmazonS3 3E58 S3.EXPIRE.OBJECT b.txt - - - - 5 - - - - -\n');
SELECT inferred(E'#separator \\x09\n#fields\tts\tuid\tid.orig_p\tquery\tlocal\n#types\ttime\tstring\tport\tstring\tbool
1709632801.120000\t007\t80\t"a b"\tT\n1709632802.455000\t8\t-\t(empty)\tF\n#close\t2024-03-05-11-00-00\n');

-- Tables that begin with a time are no logs.
SELECT content, simd_fdw_infer('t', 'sf_test/table' || n) ~ 'format ''log''' FROM unnest(ARRAY[
	E'2024-03-05 10:00:01,5,north\n2024-03-05 10:00:02,7,south side\n',
	E'2024-03-05 10:00:01 UTC,north\n2024-03-05 10:00:02 UTC,south side\n',
	E'2024-03-05 10:00:01\t5\tnorth\n2024-03-05 10:00:02\t7\tsouth side\n',
	E'time\tlevel\ttext\n2024-03-05 10:00:01\tINFO\tup\n2024-03-05 10:00:02\tWARN\tdown\n',
	E'2024-03-05 10:00:01|north\n2024-03-05 10:00:02|south side\n',
	E'2024-03-05 10:00:01 north 5.5 7\n2024-03-05 10:00:02 south 6.5 8\n',
	E'2024-03-05 10:00:01 ; north\n2024-03-05 10:00:02 ; south side\n',
	E'seen,address\n2024-03-05 10:00:01,120 Main St\n2024-03-05 10:00:02,455 High St\n',
	E'2024-03-05 10:00:01,120 Main St\n2024-03-05 10:00:02,7 High St\n',
	E'2024-03-05 10:00:01-05,north\n2024-03-05 10:00:02-05,south side\n',
	E'2024-03-05T10:00:01+01:00[Europe/Oslo],north\n2024-03-05T10:00:02+01:00[Europe/Oslo],south side\n',
	E'2024-03-05 10:00:01,INFO,cart,saved it\n2024-03-05 10:00:02,ERROR,stock,low\n',
	E'2024-03-05 10:00:01, INFO, cart, saved it\n2024-03-05 10:00:02, ERROR, stock, low\n',
	E'id,note\n1,called at 2024-03-05 10:00:01 about error x\n2,called at 2024-03-05 10:00:02 about info y\n',
	E'name  seen                 side    note\nann   2024-03-05 10:00:01  E       went home\nbob   2024-03-05 10:00:02  W       came\n',
	E'-rw-r--r-- 1 ann ann 120 Mar  5 10:00 a.txt\n-rw-r--r-- 1 ann ann 4120 Mar  5 10:01 b c.txt\n',
	E'1\t2024-03-05 10:00:01\tE\twent home\n2\t2024-03-05 10:00:02\tW\tcame in\n',
	E'Exported 2024-03-05 10:00:01 by ann\nid,item\n1,nut\n2,bolt\n',
	E'id,trace\n1,"x\n2024-03-05 10:00:01 INFO a\n2024-03-05 10:00:02 INFO b"\n',
	E'id,tags\na=1 b=2,x\na=3 b=4,y\n',
	E'(2024-03-05 10:00:01),5\n(2024-03-05 10:00:02),7\n',
	E'2024-03-05 10:00:01,120\n2024-03-05 10:00:02,455\n',
	E'10:00 breakfast\n12:30 lunch with Ann\n'
]) WITH ORDINALITY c (content, n), put('table' || n, content);

-- Templates that are declared.
SELECT put('declared.log', E'left over\n2024-03-05 10:00:07,455 [ERROR] failed\n# note\n12:30 is no day\n\n'
	'2024-03-05 10:00:08 no level\n\tat a\n2024-03-05 10:00:09 [INFO ]\n2024-03-05 10:00:10 [WARN] last\n\tat b');
CREATE FOREIGN TABLE declared (seen timestamp, level text, message text, line int OPTIONS (metadata 'line_number'))
	SERVER simd_files OPTIONS (filename 'sf_test/declared.log', format 'log', comment '#',
		log_format '$seen [$level] ${message...}', on_error 'ignore');
SELECT to_json(d) FROM declared d;
SELECT line_number, message, to_json(record) FROM simd_fdw_rejects('declared');
SELECT explained('SELECT seen FROM declared', 'Slow Conversions') AS slow_times;
ALTER FOREIGN TABLE declared OPTIONS (null_padding 'true', unfinished_line 'skip',
	SET log_format E'$seen [$level] ${message...}\n$seen ${message...}');
SELECT to_json(d) FROM declared d;
SELECT outcome(format('ALTER FOREIGN TABLE declared OPTIONS (SET log_format %L)', template)) FROM unnest(ARRAY[
	'${a:colour}', '${a...} $b', '${a:number...}', E'${a...}\n$a', E'$a ${b...}\n${a...}', repeat(E'$a\n', 11),
	'postgres:%u%d', 'postgres:' || repeat('%a ', 200)]) template;

-- An invalid byte in any of its lines makes an entry bad, and so does its whole length.
SELECT put_bytes('declared.log', '2024-03-05 10:00:07 a\012\377\0122024-03-05 10:00:08 b\012');
ALTER FOREIGN TABLE declared OPTIONS (DROP unfinished_line);
SELECT message FROM declared;
SELECT put('declared.log', E'2024-03-05 10:00:07 a\n' || repeat(E'\tat b\n', 20000));
SELECT length(message) FROM declared;
ALTER FOREIGN TABLE declared OPTIONS (max_record_size '1kB');
SELECT length(message) FROM declared;

-- The last entry of a growing log is loaded once the next has started, or the file is finished.
ALTER FOREIGN TABLE declared OPTIONS (DROP max_record_size, DROP on_error);
CREATE TABLE loaded (LIKE declared);
CREATE FUNCTION grow(more text, options jsonb DEFAULT '{}') RETURNS SETOF json LANGUAGE plpgsql AS $$
BEGIN
	CALL shell(format('printf %L | tr @ ''\n'' >> declared.log', more));
	PERFORM simd_fdw_load('declared', 'loaded', options);
	RETURN QUERY SELECT json_agg(json_build_array(line, message) ORDER BY line) FROM loaded;
END $$;
CALL shell('rm declared.log');
SELECT grow('2024-03-05 10:00:01 one@2024-03-05 10:00:02 two@');
SELECT grow(' at a@ at');
SELECT grow(' b@2024-03-05 10:00:03 three@');
SELECT grow(' at c@', '{"settle_time": "0"}');

-- So is a container's entry once its last part has come.
ALTER FOREIGN TABLE declared OPTIONS (SET log_format 'cri'),
	ALTER seen OPTIONS (header_name 'time'), ALTER level OPTIONS (header_name 'stream');
CALL shell('rm declared.log');
TRUNCATE loaded, loaded_loads;
SELECT grow('2024-03-05T10:00:01Z stdout F one@2024-03-05T10:00:02Z stdout P tw@2024-03-05T10:00:03Z stderr F three@');
SELECT grow('2024-03-05T10:00:04Z stdout F o@');

SET client_min_messages = warning;
DROP SCHEMA al CASCADE;
