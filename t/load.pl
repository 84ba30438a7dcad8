# simd_fdw_load brings each record to the target or the rejects exactly once: when calls overlap,
# and through a seeded random life of a folder. Set SEED and STEPS to try other lives.
use strict;
use warnings;

use File::Copy qw(copy);
use IO::Compress::Gzip qw(gzip);
use IPC::Run;
use PostgreSQL::Test::Cluster;
use PostgreSQL::Test::Utils;
use Test::More;
use Time::HiRes qw(usleep);

my $node = PostgreSQL::Test::Cluster->new('main');
$node->init;
$node->append_conf('postgresql.conf', "autovacuum = off\nshared_buffers = 16MB");
$node->start;
my $folder = $node->basedir . '/drop';
mkdir $folder or die "$folder: $!";

sub sql { return $node->safe_psql('postgres', shift); }

sql(qq{
	CREATE EXTENSION simd_fdw;
	CREATE FOREIGN TABLE source (id int, note text, line int OPTIONS (metadata 'line_number'))
		SERVER simd_files OPTIONS (filename '$folder/*', format 'csv', header 'match');
	CREATE TABLE target (id int, note text CHECK (note <> 'refused'), line int);
});

sub load
{
	my $more = join '', map { ", $_" } @_;
	return "SELECT string_agg(regexp_replace(filename, '.*/', '') || ' ' || status, ', ')
		FROM simd_fdw_load('source', 'target', '{\"on_error\": \"reject\"$more}');";
}

# Starts psql on some statements, and leaves its session open.
sub start
{
	my $session = { input => shift . "\n\\echo ready\n", output => '', errors => '' };

	$session->{psql} = IPC::Run::start(
		[ 'psql', '-XAtq', '-d', $node->connstr('postgres') ],
		\$session->{input}, \$session->{output}, \$session->{errors},
		IPC::Run::timeout($PostgreSQL::Test::Utils::timeout_default));
	$session->{psql}->pump_nb;
	return $session;
}

# Waits until a session has run its statements.
sub await
{
	my ($session) = @_;
	$session->{psql}->pump until $session->{output} =~ /ready\n/;
	return $session;
}

# Ends a session after a last statement, and returns all that it printed.
sub finish
{
	my ($session, $last) = @_;
	await($session)->{input} .= ($last // '') . "\n\\q\n";
	$session->{psql}->finish;
	return $session->{errors} . $session->{output} =~ s/\n?ready\n//r;
}

sub await_blocked_call
{
	my ($session) = @_;
	$session->{psql}->pump while length $session->{input};
	return $node->poll_query_until('postgres',
		"SELECT count(*) = 1 FROM pg_locks WHERE locktype = 'advisory' AND NOT granted");
}

# Kills the server in the middle of a transaction that has loaded, and starts it again.
sub crash_during_load
{
	my $session = await(start('BEGIN; SELECT pg_backend_pid(); ' . load() . 'SELECT pg_switch_wal();'));

	kill 'KILL', $session->{output} =~ /^(\d+)/;
	$node->kill9;
	$session->{psql}->kill_kill;
	for (1 .. 10 * $PostgreSQL::Test::Utils::timeout_default)
	{
		unlink $node->data_dir . '/postmaster.pid', $node->host . '/.s.PGSQL.' . $node->port . '.lock';
		return if $node->start(fail_ok => 1);
		usleep(100_000);
	}
	die 'the server did not start again';
}

# What has been written: "id@line" of the good records, and the text of the bad ones.
my (@good, @bad);
my $last_id = 0;

# The text of some new records of a file. Its next line number is moved on.
sub records
{
	my ($line, $count) = @_;
	my $text = '';

	for (1 .. $count)
	{
		my ($id, $kind) = (++$last_id, rand);
		my $record =
			$kind < 0.01 ? "x$id,unreadable"
		  : $kind < 0.02 ? "$id,refused"
		  : $kind < 0.20 ? qq{$id,"two\nlines"}
		  : "$id," . 'n' x (1 + rand 200);

		$kind < 0.02 ? push @bad, $record : push @good, "$id\@$$line";
		$$line += 1 + $record =~ tr/\n//;
		$text .= "$record\n";
	}
	return $text;
}

sub deliver
{
	my ($name) = @_;
	my $line = 2;
	append_to_file("$folder/$name", "id,note\n" . records(\$line, 1 + int rand 5));
}

sub check_exactly_once
{
	my ($when) = @_;
	is(sql("SELECT string_agg(id || '\@' || line, ' ' ORDER BY id) FROM target"), "@good",
		"the target has each good record once $when");
	is(sql(qq{SELECT string_agg(record, ' ' ORDER BY record COLLATE "C") FROM target_rejects}),
		join(' ', sort @bad), 'and the rejects have each bad one');
}

srand($ENV{SEED} // 1);
my $share = '"share": true';
my $one_file = '"max_files": 1';

# The second call waits even for the ledger to be created.
deliver('a');
my $first = await(start('BEGIN; ' . load($share)));
my $second = start(load($share));
ok(await_blocked_call($second), 'a call waits for the one that creates the ledger');
is(finish($first, 'COMMIT;') . '|' . finish($second), 'a loaded|', 'and then finds nothing new');

deliver('b');
$first = await(start('BEGIN; ' . load()));
$second = start(load());
ok(await_blocked_call($second), 'calls take turns');
finish($first, 'ROLLBACK;');
is(finish($second), 'b loaded', 'the second loads what the first rolled back');

# Names share locks by a hash of the full path, so any few of these may go to the same call.
deliver("c$_") for 1 .. 8;
$first = await(start('BEGIN; ' . load($share, $one_file)));
like(sql(load($share)), qr/^c[2-8] loaded/, 'calls that share do not wait, and take other files');
is(finish($first, 'COMMIT;'), 'c1 loaded', 'the first keeps its own');
sql(load());

deliver('d');
$first = await(start('BEGIN; ' . load($share)));
rename "$folder/d", "$folder/d.1" or die $!;
$second = start(load($share));
ok(await_blocked_call($second), 'they take turns if a file has been rotated in between');
finish($first, 'COMMIT;');
is(finish($second), 'd.1 rotated', 'so that it is recognised');
check_exactly_once('after calls that overlap');

# The log's writer flushes anywhere, even in the header, but finishes its line before a rotation.
my $log = "$folder/log";
my ($unwritten, $log_line) = ("id,note\n", 2);
my @rotated;    # whether each of log.1, log.2 and so on is compressed

sub flush_log { append_to_file($log, substr($unwritten, 0, shift, '')); }

sub rotate
{
	my ($by_copy) = @_;

	flush_log(length $unwritten);
	for my $n (reverse 1 .. @rotated)
	{
		my $ending = $rotated[ $n - 1 ] ? '.gz' : '';
		rename "$log.$n$ending", "$log." . ($n + 1) . $ending or die $!;
	}
	unshift @rotated, 0;
	($by_copy ? copy($log, "$log.1") && truncate($log, 0) : rename($log, "$log.1")) or die $!;
	($unwritten, $log_line) = ("id,note\n", 2);
}

sub compress_one
{
	my $n = 1 + int rand @rotated;

	return if !@rotated || $rotated[ $n - 1 ]++;
	gzip("$log.$n" => "$log.$n.gz") && unlink "$log.$n" or die $!;
}

sub append_to_log
{
	$unwritten .= records(\$log_line, int rand(rand() < 0.1 ? 1500 : 8));
	flush_log(int rand(1 + length $unwritten));
}

# A slow machine must not make a half-written line look finished.
my $patient = '"settle_time": "1 day"';
my @errors;

sub load_concurrently
{
	my @calls = map { start(load($patient, rand() < 0.7 ? $share : ())) } 1 .. 3;
	append_to_log();
	push @errors, grep { /ERROR/ } map { finish($_) } @calls;
}

my @events = (
	(\&append_to_log) x 7,
	sub { rotate(0) },
	sub { rotate(1) },
	\&compress_one,
	sub { deliver(sprintf 'late-%04d-%d', rand 10000, $last_id) },
	(sub { sql(load($patient)) }) x 3,
	sub { sql(load($patient, $one_file)) },
	sub { sql('BEGIN; ' . load($patient) . 'ROLLBACK') },
	\&load_concurrently);

my $steps = $ENV{STEPS} // 150;
for my $step (1 .. $steps)
{
	$events[ rand @events ]->();
	crash_during_load() if $step % 70 == 0;
}
flush_log(length $unwritten);
sql(load());
is("@errors", '', 'no call failed');
check_exactly_once('after a random life');
is(sql(load()), '', 'nothing is left');
is(sql('SELECT sum(rows_loaded), sum(rows_rejected) FROM target_loads'), @good . '|' . @bad,
	"the ledger's counts agree");

# The ledger is dumped with the rows.
my $dump = $node->basedir . '/dump.sql';
$node->command_ok([ 'pg_dump', '-f', $dump, 'postgres' ], 'the database is dumped');
sql('CREATE DATABASE restored');
$node->safe_psql('restored', slurp_file($dump));
deliver('z');
is($node->safe_psql('restored', load()), 'z loaded', 'a restored ledger carries on');

# Under key, another session may take a key after the load has found it free.
my $feed = $node->basedir . '/feed';
mkdir $feed or die "$feed: $!";
append_to_file("$feed/1", "id,v\n1,file\n2,file\n");
sql(qq{
	CREATE FOREIGN TABLE feed (id int, v text)
		SERVER simd_files OPTIONS (filename '$feed/*', format 'csv', header 'names');
	CREATE TABLE keyed (id int PRIMARY KEY, v text);
});
my $upsert = q{SELECT sum(rows_loaded) FROM simd_fdw_load('feed', 'keyed', '{"key": "id", "on_new_field": "add"}');};
my $writer = await(start("BEGIN; INSERT INTO keyed VALUES (2, 'other');"));
my $upserter = start($upsert);
$upserter->{psql}->pump while length $upserter->{input};
$node->poll_query_until('postgres', 'SELECT count(*) = 1 FROM pg_locks WHERE NOT granted') or die;
finish($writer, 'COMMIT;');
is(finish($upserter), '2', 'an upsert waits for a key that another session takes');
is(sql('SELECT v FROM keyed ORDER BY id'), "file\nfile", 'and updates that row');

# A call that waits for its turn does not keep the running one from adding a column.
my $adder = await(start("BEGIN; SET client_min_messages = warning; $upsert"));
my $waiter = start($upsert);
ok(await_blocked_call($waiter), 'a second call waits');
append_to_file("$feed/2", "id,v,w\n1,file,7\n");
is(finish($adder, "$upsert COMMIT;") . finish($waiter), "1\n", 'and neither fails');
is(sql('SELECT sum(w) FROM keyed'), '7', 'the column is added');

done_testing();
