# A batched load is all or nothing, and is logged like any other insert.
use strict;
use warnings;

use IPC::Run;
use PostgreSQL::Test::Cluster;
use PostgreSQL::Test::Utils;
use Test::More;
use Time::HiRes qw(usleep);

my $rows = 20000;
my $primary = PostgreSQL::Test::Cluster->new('primary');
$primary->init(allows_streaming => 'logical');

# A checkpoint must not remove WAL that a standby has yet to fetch.
$primary->append_conf('postgresql.conf', 'wal_keep_size = 256MB');
$primary->append_conf('postgresql.conf', "autovacuum = off\nshared_buffers = 16MB");
$primary->start;

# Every 5000th note is long enough for TOAST.
my $good = $primary->basedir . '/good.csv';
my $bad = $primary->basedir . '/bad.csv';
srand(1);
my $content = join '', map {
	"$_," . join('', map { chr(97 + rand 26) } 1 .. ($_ % 5000 ? 20 : 9000)) . "\n"
} 1 .. $rows;
append_to_file($good, $content);
append_to_file($bad, $content . "last,line\n");

sub sql { return $primary->safe_psql('postgres', shift); }

sql(qq{
	CREATE EXTENSION simd_fdw;
	CREATE EXTENSION amcheck;
	CREATE FOREIGN TABLE good (id int, note text) SERVER simd_files OPTIONS (filename '$good', format 'csv');
	CREATE FOREIGN TABLE bad (id int, note text) SERVER simd_files OPTIONS (filename '$bad', format 'csv');
	CREATE TABLE t (id int PRIMARY KEY, note text);
	INSERT INTO t VALUES (0, 'there before');
});
$primary->backup('base');
my $standby = PostgreSQL::Test::Cluster->new('standby');
$standby->init_from_backup($primary, 'base', has_streaming => 1);
$standby->start;

my $digest = "SELECT count(*), md5(string_agg(id || note, ',' ORDER BY id)) FROM";
my $before = sql("$digest t");
my $after = sql("$digest (TABLE t UNION ALL TABLE good) both_parts");

# The digest of t, once its index has been checked.
sub contents
{
	my ($node) = @_;
	$node->safe_psql('postgres', "SELECT bt_index_check('t_pkey', true)");
	return $node->safe_psql('postgres', "$digest t");
}

# Starts a load that sleeps at its last row. Returns psql's handle and the backend's process id.
sub start_stalled_load
{
	my ($errors) = @_;
	my $load = "INSERT INTO t SELECT * FROM good WHERE id < $rows OR pg_sleep(600) IS NULL";
	my $sleeper = "FROM pg_stat_activity WHERE wait_event = 'PgSleep'";

	sql('VACUUM FULL t');
	like(sql("EXPLAIN $load"), qr/simd_fdw batch insert/, 'the stalled load is batched');
	my $psql = IPC::Run::start([ 'psql', '-X', '-d', $primary->connstr('postgres'), '-c', $load ],
		'<', \undef, '>', \my $output, '2>', $errors);
	$primary->poll_query_until('postgres', "SELECT count(*) = 1 $sleeper") or die 'no load began';
	cmp_ok(sql("SELECT pg_relation_size('t')"), '>', 40 * $rows, 'it has written most rows');
	return ($psql, sql("SELECT pid $sleeper"));
}

# Kills the primary and these backends of it with SIGKILL, and starts it again.
sub crash_and_recover
{
	my @backends = @_;

	kill 'KILL', @backends;
	$primary->kill9;

	# The other processes take a moment to leave the shared memory.
	for (1 .. 10 * $PostgreSQL::Test::Utils::timeout_default)
	{
		unlink $primary->data_dir . '/postmaster.pid',
		  $primary->host . '/.s.PGSQL.' . $primary->port . '.lock';
		return if $primary->start(fail_ok => 1);
		usleep(100_000);
	}
	die 'the server did not start again';
}

my $errors;
$primary->psql('postgres', 'INSERT INTO t SELECT * FROM bad', stderr => \$errors);
like($errors, qr/invalid input syntax.*line 20001/s, 'a bad last line fails the load');
is(contents($primary), $before, 'and leaves the table as it was');

my ($psql, $pid) = start_stalled_load(\$errors);
is( sql("SELECT bytes_processed > 0 AND bytes_total = @{[ -s $good ]}
			AND tuples_processed BETWEEN $rows / 2 AND $rows
		FROM pg_stat_progress_copy WHERE pid = $pid"),
	't', 'pg_stat_progress_copy shows the load');
sql("SELECT pg_cancel_backend($pid)");
$psql->finish;
like($errors, qr/canceling statement/, 'a load can be cancelled');
is(contents($primary), $before, 'which leaves the table as it was');

# Switching segments flushes the unfinished load's WAL, so that recovery replays it.
($psql, $pid) = start_stalled_load(\$errors);
sql('SELECT pg_switch_wal()');
crash_and_recover($pid);
$psql->finish;
is(contents($primary), $before, 'a crash in mid-load leaves the table as it was');

sql("SELECT pg_create_logical_replication_slot('changes', 'test_decoding')");
sql('CHECKPOINT');
my $plan = sql('EXPLAIN (ANALYZE, WAL) INSERT INTO t SELECT * FROM good');
like($plan, qr/Rows Batched: $rows\b/, "a connection's first statement is batched");
crash_and_recover();
is(contents($primary), $after, 'a committed load survives a crash');
$primary->wait_for_catchup($standby);
is(contents($standby), $after, 'and reaches the standby');

my $changes = "SELECT data FROM pg_logical_slot_get_changes('changes', NULL, NULL) WHERE data ~ '^table'";
my $decoded = sql($changes);
sql('TRUNCATE t');
sql($changes);
sql('SET simd_fdw.enable_batch_insert = off; INSERT INTO t SELECT * FROM good');
is(scalar(() = $decoded =~ /INSERT:/g), $rows, 'logical decoding sees every row');
ok($decoded eq sql($changes), 'just as after an ordinary INSERT');
$standby->stop;

sql('CREATE TABLE counted (LIKE t)');
like(sql('EXPLAIN (ANALYZE, WAL) INSERT INTO counted SELECT * FROM good'),
	qr/WAL: records=\d{3} /, 'WAL is written by the page, not by the row');
ok( $primary->poll_query_until('postgres',
		"SELECT n_tup_ins = $rows AND n_live_tup = $rows FROM pg_stat_user_tables WHERE relname = 'counted'"),
	'the statistics count the rows');

# A foreign partition, which is a table of this same server, beside a local one.
sql(qq{
	CREATE EXTENSION postgres_fdw;
	CREATE SERVER self FOREIGN DATA WRAPPER postgres_fdw
		OPTIONS (host '@{[ $primary->host ]}', port '@{[ $primary->port ]}', dbname 'postgres', batch_size '7');
	CREATE USER MAPPING FOR CURRENT_USER SERVER self;
	CREATE TABLE behind (LIKE t);
	CREATE TABLE mixed (LIKE t) PARTITION BY RANGE ((id % 100));
	CREATE TABLE near PARTITION OF mixed DEFAULT;
	CREATE FOREIGN TABLE far PARTITION OF mixed FOR VALUES FROM (0) TO (1)
		SERVER self OPTIONS (table_name 'behind');
});
like(sql('EXPLAIN ANALYZE INSERT INTO mixed SELECT * FROM good'),
	qr/Rows Batched: 19800\b.*Rows Inserted Singly: 200\b/s, 'a foreign partition gets its rows singly');
is(sql("$digest mixed"), sql("$digest good"), 'and none is lost');
unlike(sql('EXPLAIN INSERT INTO far SELECT * FROM good'), qr/batch insert/,
	'a foreign target is left to the server');

# Two serializable transactions each find the table empty and load it.
sql('TRUNCATE counted');
my $other = $primary->background_psql('postgres', on_error_stop => 0);
my $look = 'BEGIN ISOLATION LEVEL SERIALIZABLE; SELECT count(*) FROM counted;';
my $load = 'INSERT INTO counted SELECT * FROM good; COMMIT;';
$other->query_safe($look);
sql("$look $load");
my ($state) = $other->query("$load\n\\echo :LAST_ERROR_SQLSTATE");
like($state, qr/^40001$/m, 'write skew is detected');
$other->quit;
is(sql('SELECT count(*) FROM counted'), $rows, 'and only one load stays');

$primary->stop;
done_testing();
