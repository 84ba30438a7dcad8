# COPY with the library preloaded: other extensions' hooks, dumps, and logical decoding.
use strict;
use warnings;

use PostgreSQL::Test::Cluster;
use PostgreSQL::Test::Utils;
use Test::More;

my $node = PostgreSQL::Test::Cluster->new('copy');
$node->init(allows_streaming => 'logical', extra => [ '--encoding=UTF8', '--no-locale' ]);
$node->start;
my $dir = $node->basedir;

sub sql { return $node->safe_psql($_[1] // 'postgres', $_[0]); }

sub preload
{
	$node->append_conf('postgresql.conf', "shared_preload_libraries = '$_[0]'");
	$node->restart;
	return;
}

# What statements tell their client, down to the level that names who runs a COPY.
sub messages
{
	my (undef, undef, $messages) = $node->psql('postgres', "SET client_min_messages = debug1; $_[0]");
	return $messages;
}

my $copies = "COPY small FROM PROGRAM 'seq 5000'; COPY small (n) TO STDOUT; COPY (TABLE small) TO STDOUT;";
sub count_ours { return scalar(() = $_[0] =~ /simd_fdw runs this COPY/g); }

sql(q{
	CREATE TABLE small (n int);
	CREATE TABLE mixed (id int PRIMARY KEY, day date, at timestamptz, price numeric(9,2), note text,
		tags text[], raw bytea, twice int GENERATED ALWAYS AS (2 * id) STORED);
	INSERT INTO mixed SELECT n, date '2024-01-01' + n, timestamptz '2024-01-01' + n * interval '1 h',
		nullif(n % 50, 0) / 7.0, repeat(e'é\t\\\\.\n"', n % 9), ARRAY['a b', NULL], sha224(n::text::bytea)
	FROM generate_series(1, 5000) n;
});

like(messages("LOAD 'simd_fdw'; $copies"), qr/enable_copy is off/, 'loading the library changes no COPY');
is(count_ours(messages("LOAD 'simd_fdw'; SET simd_fdw.enable_copy = on; $copies")), 3, 'until it is switched on');
preload('simd_fdw');
is(count_ours(messages($copies)), 3, 'preloading switches it on');

# Recent releases put a random key into each dump.
sub dump_of
{
	my ($database, $enabled) = @_;
	local $ENV{PGOPTIONS} = "-c simd_fdw.enable_copy=$enabled";
	system_or_bail('pg_dump', '-f', "$dir/dump.sql", '-d', $node->connstr($database));
	return slurp_file("$dir/dump.sql") =~ s/^\\(un)?restrict .*//mgr;
}

my $dump = dump_of('postgres', 'off');
ok(dump_of('postgres', 'on') eq $dump, 'a dump is the same, byte for byte');
for my $level (0, 1)
{
	local $ENV{PGOPTIONS} = '-c log_min_messages=debug2';
	my $log_start = -s $node->logfile;
	sql("CREATE DATABASE restored$level");
	system_or_bail('pg_dump', '-Fc', "-Z$level", '-f', "$dir/dump", '-d', $node->connstr('postgres'));
	system_or_bail('pg_restore', '--exit-on-error', '-d', $node->connstr("restored$level"), "$dir/dump");
	like(slurp_file($node->logfile, $log_start), qr/has split [1-9]\d* of 5000 records/,
		"pg_restore takes the fast path at compression level $level");
	ok(dump_of("restored$level", 'off') eq $dump, 'and gives the same data');
}

sql("SELECT pg_create_logical_replication_slot('changes', 'test_decoding')");
my @changes = map {
	sql("SET simd_fdw.enable_copy = $_; COPY small FROM PROGRAM 'seq 5000'");
	sql("SELECT data FROM pg_logical_slot_get_changes('changes', NULL, NULL) WHERE data LIKE 'table%'");
} ('off', 'on');
ok($changes[0] eq $changes[1] && $changes[1] =~ /:5000$/, 'logical decoding sees the same rows');

my $libraries = sql("SELECT setting FROM pg_config WHERE name = 'PKGLIBDIR'");

# Checks that another extension sees the same whoever runs a COPY, in both orders of loading.
sub check_beside
{
	my ($other, $observe, $expected) = @_;
  SKIP:
	{
		skip("this server has no $other", 5) unless -e "$libraries/$other.so";
		my %seen;
		for my $order ("simd_fdw, $other", "$other, simd_fdw")
		{
			preload($order);
			sql("CREATE EXTENSION IF NOT EXISTS $other; TRUNCATE small");
			is(count_ours(messages($copies)), $order =~ /^simd_fdw/ ? 3 : 0, "who runs COPY under $order");
			$seen{$order} = $observe->();
		}
		like(messages($copies), qr/utility hook would be skipped/, 'and why');
		like($seen{"simd_fdw, $other"}, $expected, "$other sees our COPY");
		is($seen{"simd_fdw, $other"}, $seen{"$other, simd_fdw"}, "as it sees the server's");
		sql("DROP EXTENSION $other");
	}
	return;
}

check_beside(
	'pgaudit',
	sub {
		my $settings = "SET pgaudit.log = 'read, write'; SET pgaudit.log_relation = on; SET pgaudit.log_client = on;";
		return join("\n", messages("$settings $copies") =~ /AUDIT.*/g);
	},
	qr/WRITE,.*public\.small.*READ,.*public\.small/s);
check_beside(
	'pg_stat_statements',
	sub {
		sql("SET pg_stat_statements.track = 'all'; SELECT pg_stat_statements_reset(); $copies");
		return sql("SELECT query, toplevel, calls, rows FROM pg_stat_statements WHERE query LIKE '%small%' ORDER BY 1, 2");
	},
	qr/FROM PROGRAM.*\|t\|1\|5000/);

SKIP:
{
	skip('this server has no pgaudit', 2) unless -e "$libraries/pgaudit.so";
	sql('CREATE EXTENSION IF NOT EXISTS simd_fdw');
	for my $order ('simd_fdw, pgaudit', 'pgaudit, simd_fdw')
	{
		preload($order);
		like(
			messages(q{
				SET pgaudit.log = 'ddl, read, write'; SET pgaudit.log_relation = on; SET pgaudit.log_client = on;
				COPY made FROM PROGRAM 'seq 9' (FORMAT auto, CREATE_TABLE);
				COPY made TO STDOUT (escape_formulas); DROP TABLE made;}),
			qr/DDL,CREATE TABLE,.*WRITE,INSERT,TABLE,public\.made.*READ,SELECT,TABLE,public\.made/s,
			"a COPY with our options is audited under '$order'");
	}
}

$node->set_standby_mode;
preload('simd_fdw');
like(messages("COPY missing FROM PROGRAM 'true'"), qr/cannot execute COPY during recovery/,
	'a standby refuses COPY FROM before it looks for the table');
is(count_ours(messages('COPY small TO STDOUT')), 1, 'and COPY TO is ours there too');

$node->stop;
done_testing();
