# The extension among the server's other parts: progress, dumps, standbys and database encodings.
use strict;
use warnings;

use PostgreSQL::Test::Cluster;
use PostgreSQL::Test::Utils;
use Test::More;

my $node = PostgreSQL::Test::Cluster->new('server');
$node->init(allows_streaming => 1, extra => [ '--encoding=UTF8', '--no-locale' ]);

# A checkpoint must not remove WAL that a standby has yet to fetch.
$node->append_conf('postgresql.conf', 'wal_keep_size = 256MB');
$node->start;
my $dir = $node->basedir;

sub sql { return $node->safe_psql($_[1] // 'postgres', $_[0]); }

append_to_file("$dir/prices.csv", "Price;Id\n1,5;1\nNA;2\nfree;3\n");
append_to_file("$dir/long.txt", "12345\n" x 200000);
sql(qq{
	CREATE EXTENSION simd_fdw;
	CREATE ROLE analyst;
	GRANT USAGE ON FOREIGN SERVER simd_files TO analyst;
	CREATE SERVER own FOREIGN DATA WRAPPER simd_fdw;
	CREATE FOREIGN TABLE prices (
		id int, price numeric OPTIONS (decimal_separator ',', null_values '{NA,"\\\\N"}'),
		line int OPTIONS (metadata 'line_number')
	) SERVER simd_files OPTIONS (filename '$dir/prices.csv', format 'csv', header 'names', on_error 'ignore');
	CREATE FOREIGN TABLE long (n int) SERVER own OPTIONS (filename '$dir/long.txt');
});
my $prices = "1|1.5|2\n2||3";

my $progress = q{SELECT pg_stat_clear_snapshot() IS NULL, relid::regclass, command, type, bytes_total,
	bytes_processed BETWEEN 500000 AND 900000, tuples_processed BETWEEN 100000 AND 102000
	FROM pg_stat_progress_copy;};
is( sql(qq{BEGIN; DECLARE c CURSOR FOR TABLE long; MOVE 100000 IN c; $progress
		SELECT count(*) FROM prices; SELECT FROM pg_stat_clear_snapshot(); $progress
		CLOSE c; SELECT FROM pg_stat_clear_snapshot(); $progress}) =~ s/\n+/\n/gr =~ s/\n$//r,
	"f|long|COPY FROM|FILE|1200000|t|t\n2\nf|long|COPY FROM|FILE|1200000|t|t",
	'a scan shows its progress, keeps the slot from a second one, and gives it back');

sql('CREATE DATABASE restored');
system_or_bail('pg_dump', '-Fc', '-f', "$dir/dump", '-d', $node->connstr('postgres'));
system_or_bail('pg_restore', '--exit-on-error', '-d', $node->connstr('restored'), "$dir/dump");
is(sql('TABLE prices', 'restored'), $prices, 'a restored table gives the same rows');
is(sql("SELECT count(*), has_server_privilege('analyst', 'simd_files', 'USAGE') FROM long", 'restored'),
	'200000|t', "so do a user's server and the grants on ours");

$node->backup('base');
my $standby = PostgreSQL::Test::Cluster->new('standby');
$standby->init_from_backup($node, 'base', has_streaming => 1);
$standby->start;
is($standby->safe_psql('postgres', "TABLE prices; SELECT line_number, record FROM simd_fdw_rejects('prices')"),
	"$prices\n4|free;3", 'a standby scans and lists rejects');
$standby->stop;

# Database encoding, file encoding, more options, the file, and its values in hex or the error.
my @cases = (
	[ 'LATIN1', 'UTF8', '', "\xc3\xa9\tb\n", 'e9 62' ],
	[ 'LATIN1', 'UTF16LE', '', "\xe9\0\t\0b\0", 'e9 62' ],
	[ 'LATIN1', 'UTF8', '', "\xe2\x82\xac\tb\n", '22P05' ],
	[ 'LATIN1', 'UTF8', ", invalid_bytes 'replace'", "\xe2\x82\xac\tb\0\n", '3f 62' ],
	[ 'LATIN1', 'LATIN1', ", delimiter E'\\xa7'", "\xe9\xa7b\n", 'e9 62' ],
	[ 'LATIN1', 'SJIS', '', "a\tb\n", '42883' ],
	[ 'EUC_JP', 'SJIS', '', "\x95\x5c\tb\n", 'c9bd 62' ],
	[ 'EUC_JP', 'EUC_JP', '', "\xc9\tb\n", '22021' ],
	[ 'EUC_JIS_2004', 'UTF8', '', "a\t" . "\xe3\x81\x8b\xe3\x82\x9a" x 9000, '61 ' . 'a4f7' x 9000 ],
	[ 'EUC_JIS_2004', 'UTF8', '', "a\t" . "\xe3\x81\x82" x 20000, '61 ' . 'a4a2' x 20000 ],
	[ 'SQL_ASCII', 'SQL_ASCII', '', "\xff\tb\n", 'ff 62' ],
	[ 'SQL_ASCII', 'SQL_ASCII', '', "a\0\tb\n", '22021' ],
	[ 'SQL_ASCII', 'UTF8', '', "\xff\tb\n", '22021' ],
	[ 'SQL_ASCII', 'SJIS', '', "\x83\x41\tb\n", '8341 62' ],
	[ 'SQL_ASCII', 'SJIS', '', "\x83\tb\n", '22021' ]);
my %made;
for my $case (@cases)
{
	my ($database, $encoding, $options, $content, $wanted) = @$case;
	if (!$made{$database}++)
	{
		sql(qq{CREATE DATABASE "$database" ENCODING '$database' TEMPLATE template0});
		sql('CREATE EXTENSION simd_fdw', $database);
	}
	unlink "$dir/encoded";
	append_to_file("$dir/encoded", $content);
	my (undef, $out, $err) = $node->psql($database, qq{\\set VERBOSITY sqlstate
		BEGIN;
		CREATE FOREIGN TABLE t (a text, b text) SERVER simd_files
			OPTIONS (filename '$dir/encoded', encoding '$encoding' $options);
		SELECT encode(convert_to(a, '$database'), 'hex') || ' ' || encode(convert_to(b, '$database'), 'hex') FROM t});
	is($out . $err =~ s/.*ERROR:  //sr, $wanted, "$encoding$options in a $database database");
}

done_testing();
