# The index among the server's other parts, and how many files the planner opens.
use strict;
use warnings;

use PostgreSQL::Test::Cluster;
use PostgreSQL::Test::Utils;
use Test::More;

my $node = PostgreSQL::Test::Cluster->new('index');
$node->init(allows_streaming => 1, extra => [ '--encoding=UTF8', '--no-locale' ]);

# A checkpoint must not remove WAL that a standby has yet to fetch.
$node->append_conf('postgresql.conf', 'wal_keep_size = 256MB');
$node->start;
my $dir = $node->basedir;

sub sql { return $node->safe_psql($_[1] // 'postgres', $_[0]); }

append_to_file("$dir/numbers", join('', map { "$_\n" } 1 .. 200000));
sql(qq{
	CREATE ROLE analyst;
	ALTER DEFAULT PRIVILEGES GRANT ALL ON TABLES TO analyst, PUBLIC;
	CREATE EXTENSION simd_fdw;
	CREATE FOREIGN TABLE numbers (n int) SERVER simd_files OPTIONS (filename '$dir/numbers');
	SELECT simd_fdw_index('numbers');
});
my $query = 'SELECT n FROM numbers WHERE n = 150000';
my $skips = qr/Blocks Read: 1\s+Blocks Skipped: 4\b/;

is(sql("SELECT has_table_privilege('analyst', 'simd_fdw_index_data', 'SELECT, INSERT, TRUNCATE, TRIGGER')"),
	'f', 'default privileges give no rights on the index');
is(sql("BEGIN; $query; SELECT pg_current_xact_id_if_assigned() IS NULL"), "150000\nt", 'a query writes nothing');

sql('CREATE DATABASE restored');
system_or_bail('pg_dump', '-Fc', '-f', "$dir/dump", '-d', $node->connstr('postgres'));
system_or_bail('pg_restore', '--exit-on-error', '-d', $node->connstr('restored'), "$dir/dump");
is(sql("$query; SELECT count(*) FROM simd_fdw_index_data; SELECT simd_fdw_index('numbers')", 'restored'),
	"150000\n0\n1", 'a restored table has no index until it is made again');

sql('CREATE SCHEMA moved; ALTER EXTENSION simd_fdw SET SCHEMA moved', 'restored');
like(sql("EXPLAIN ANALYZE $query", 'restored'), $skips, 'the index moves with the extension');

$node->backup('base');
my $standby = PostgreSQL::Test::Cluster->new('standby');
$standby->init_from_backup($node, 'base', has_streaming => 1);
$standby->start;
like($standby->safe_psql('postgres', "EXPLAIN ANALYZE $query"), $skips, 'a standby uses the index');
like(($standby->psql('postgres', "SELECT simd_fdw_index('numbers')"))[2], qr/read-only transaction/,
	'and refuses to change it');
$standby->stop;

# The index of a temporary table outlives its session, but not the next drop of a foreign table.
sql(qq{CREATE FOREIGN TABLE pg_temp.short (n int) SERVER simd_files OPTIONS (filename '$dir/numbers');
	SELECT simd_fdw_index('short')});
$node->poll_query_until('postgres', "SELECT count(*) = 0 FROM pg_class WHERE relname = 'short'");
is(sql('SET session_replication_role = replica; DROP FOREIGN TABLE numbers; SELECT count(*) FROM simd_fdw_index_data'),
	'0', 'no entry is left when the tables are gone');

# Each file that is read costs the backend at least one read call, which Linux counts.
SKIP:
{
	skip 'there is no /proc/self/io', 1 unless -r '/proc/self/io';
	mkdir "$dir/parts";
	sql("COPY (SELECT 1, 2) TO '$dir/one.bin' (FORMAT binary)");
	append_to_file("$dir/parts/$_.bin", slurp_file("$dir/one.bin")) for 1 .. 100;
	my $calls = q{SELECT 'calls', substring(pg_read_file('/proc/self/io') FROM 'syscr: (\d+)');};
	my (undef, $before, $after) = sql(qq{
		CREATE FOREIGN TABLE parts (a int, b int) SERVER simd_files OPTIONS (filename '$dir/parts/*', format 'binary');
		EXPLAIN TABLE parts; $calls $calls EXPLAIN TABLE parts; $calls}) =~ /calls\|(\d+)/g;
	cmp_ok($after - $before, '<', 50, 'planning reads only a few of 100 binary files');
}

done_testing();
