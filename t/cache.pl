# The column cache among processes: cancels, crashes, a full disk, damage, its limit and a standby.
use strict;
use warnings;

use File::Find;
use IPC::Run;
use PostgreSQL::Test::Cluster;
use PostgreSQL::Test::Utils;
use Test::More;
use Time::HiRes qw(usleep);

my $node = PostgreSQL::Test::Cluster->new('cache');
$node->init(allows_streaming => 1, extra => [ '--encoding=UTF8', '--no-locale', '--allow-group-access' ]);
$node->append_conf('postgresql.conf', q{
	wal_keep_size = 256MB
	restart_after_crash = on
	remove_temp_files_after_crash = off
	max_parallel_workers_per_gather = 0
	simd_fdw.chunk_size = 16kB
});
$node->start;
my $dir = $node->basedir;
my $cache = $node->data_dir . '/base/pgsql_tmp/pgsql_tmp_simd_fdw';

sub sql { return $node->safe_psql('postgres', $_[0]); }
sub totals { return "SELECT count(*), sum(n), sum(length(hash)), max(hash) FROM $_[0]"; }
sub clear { sql('SELECT simd_fdw_clear_cache(ftrelid) FROM pg_foreign_table'); return; }
sub cached { return sql(q{SELECT string_agg(DISTINCT foreign_table::text, ' ') FROM simd_fdw_cache()}); }

# The blocks that a query has had to parse.
sub parsed { return (($_[1] // $node)->safe_psql('postgres', "EXPLAIN ANALYZE $_[0]") =~ /Blocks Parsed: (\d+)/)[0]; }

sub paths
{
	my @found;
	find({ wanted => sub { push @found, $_ }, no_chdir => 1 }, $cache) if -d $cache;
	return @found;
}

sub disk_size
{
	my $size = 0;
	$size += -s for grep { -f } paths();
	return $size;
}

sub set_size
{
	$node->append_conf('postgresql.conf', "simd_fdw.cache_size = $_[0]");
	$node->reload;
	$node->poll_query_until('postgres', "SHOW simd_fdw.cache_size", $_[0]);
	return;
}

sql(qq{
	CREATE EXTENSION simd_fdw;
	ALTER SERVER simd_files OPTIONS (cache 'true');
	COPY (SELECT n, md5(n::text) FROM generate_series(1, 50000) n) TO '$dir/rows';
});
sql("CREATE FOREIGN TABLE $_ (n int, hash text) SERVER simd_files OPTIONS (filename '$dir/rows')") for qw(a b c);
my $right = sql('SET simd_fdw.enable_cache = off;' . totals('a'));
usleep(300_000);

is(sql('BEGIN READ ONLY;' . totals('a') . '; SELECT pg_current_xact_id_if_assigned() IS NULL'),
	"$right\nt", 'a read-only transaction fills the cache');
is(parsed(totals('a')), 0, 'and another session reads it');
is((grep { (stat)[2] & 077 } paths()), 0, 'not even the group may look at it');

# The query stops itself in the middle of a block.
my $stopped = 'SELECT max(hash) FROM a WHERE CASE WHEN n = 30000 THEN %s ELSE true END';
clear();
like(($node->psql('postgres', sprintf $stopped, 'pg_cancel_backend(pg_backend_pid()) AND pg_sleep(60) IS NULL'))[2],
	qr/canceling statement/, 'a query is cancelled');
is(sql(totals('a')), $right, 'and leaves only whole blocks');

clear();
sql(q{CREATE FUNCTION crash() RETURNS bool LANGUAGE plpgsql AS
	$$ BEGIN EXECUTE format('COPY (SELECT) TO PROGRAM ''kill -9 %s''', pg_backend_pid()); RETURN true; END $$});
$node->psql('postgres', sprintf $stopped, 'crash()');
$node->wait_for_log(qr/reinitializing.*ready to accept connections/s);
$node->poll_query_until('postgres', 'SELECT true');
is(cached(), 'a', 'a crash leaves blocks');
is(sql(totals('a')), $right, 'which are whole');

clear();
my @outputs = ('') x 4;
my @sessions = map {
	IPC::Run::start([ 'psql', '-XAt', '-d', $node->connstr('postgres'), ('-c', totals('a')) x 2 ], '>', \$outputs[$_])
} keys @outputs;
$_->finish for @sessions;
is(join('', @outputs), "$right\n" x 8, 'several sessions fill the same columns');
is(parsed(totals('a')), 0, 'and leave them complete');

# One byte of each column's first blocks changes, in the header or in the body.
for my $place (30, -1)
{
	for my $path (grep { m{/\d/[02]$} } paths())
	{
		open my $file, '+<:raw', $path or die "$path: $!";
		my $bytes = do { local $/; <$file> };
		substr($bytes, $place, 1) ^= "\1";
		seek $file, 0, 0;
		print $file $bytes;
		close $file;
	}
	is(sql(totals('a')), $right, "damage at byte $place is noticed");
	sql(totals('a')) for 1, 2;
	is(parsed(totals('a')), 0, 'and mended');
}

SKIP:
{
	skip 'there is no /dev/full', 2 unless -c '/dev/full';
	symlink '/dev/full', "$cache/new" or die $!;
	is(sql(totals('b')), $right, 'a query succeeds on a full disk');
	is(cached(), 'a', 'and adds nothing');
}

$node->backup('base');
ok(!-e $node->backup_dir . '/base/base/pgsql_tmp', 'a backup leaves the cache out');
my $standby = PostgreSQL::Test::Cluster->new('standby');
$standby->init_from_backup($node, 'base', has_streaming => 1);
$standby->start;
is($standby->safe_psql('postgres', totals('a')), $right, 'a standby fills its own');
is(parsed(totals('a'), $standby), 0, 'and reads it');
$standby->stop;

# Each table takes nearly 2 MB.
set_size('4608kB');
sql(totals($_)) for qw(b a c);
is(sql(q{SELECT count(*) FROM simd_fdw_cache() WHERE foreign_table = 'b'::regclass AND column_name = 'hash'}),
	0, 'the least recently used goes first');
is(parsed(totals('a')) + parsed(totals('c')), 0, 'and the others stay');
cmp_ok(disk_size(), '<=', 4608 * 1024, 'the cache is within its size');

set_size('1MB');
is(sql(totals('b')), $right, 'a table is larger than the cache');
cmp_ok(disk_size(), '<=', 1024 * 1024, 'which has shrunk');
sql(totals('b'));
like(sql('EXPLAIN ANALYZE ' . totals('b')), qr/Blocks Read: [1-9].*Cache Written: 0 kB/s, 'and keeps a part of it');
is(parsed('SELECT count(*) FROM b'), 0, 'and where all its blocks start');

set_size('0');
like(sql('EXPLAIN (ANALYZE, VERBOSE) SELECT count(*) FROM b'), qr/Counts Only: true.*Blocks Parsed: 0/s,
	'without room, a file is read as if there were no cache');
set_size('1MB');

sql('CREATE DATABASE gone');
$node->safe_psql('gone', qq{CREATE EXTENSION simd_fdw;
	CREATE FOREIGN TABLE t (n int, hash text) SERVER simd_files OPTIONS (filename '$dir/rows', cache 'true');
	SELECT sum(n) FROM t});
clear();
cmp_ok(disk_size(), '>', 50000, 'another database has its own entries');
sql('DROP DATABASE gone');
is(cached(), '', 'which are not listed here');
cmp_ok(disk_size(), '<', 100, 'and go after it');

sql(totals('a'));
$node->restart;
ok(!-e $cache, 'a restart empties the cache');

done_testing();
