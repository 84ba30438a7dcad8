# Files and programs that misbehave. None may crash the server, leak, or pass for a whole result.
use strict;
use warnings;

use Fcntl qw(O_NONBLOCK O_WRONLY);
use File::Temp;
use IPC::Run;
use POSIX qw(mkfifo);
use PostgreSQL::Test::Cluster;
use PostgreSQL::Test::Utils;
use Test::More;
use Time::HiRes qw(usleep);

my $node = PostgreSQL::Test::Cluster->new('faults');
$node->init(extra => [ '--encoding=UTF8', '--no-locale' ]);
$node->start;
my $dir = $node->basedir . '/files';
mkdir $dir;

sub sql { return $node->safe_psql('postgres', shift); }

# What a script prints, errors included, in one session that goes on after them.
sub session
{
	my (undef, $out, $err) = $node->psql('postgres', shift, on_error_stop => 0);
	return "$out\n$err";
}

sub table
{
	my ($name, $columns, $options) = @_;
	sql("CREATE FOREIGN TABLE $name ($columns) SERVER simd_files OPTIONS ($options)");
}

sub put
{
	my ($name, $content) = @_;
	unlink "$dir/$name";
	append_to_file("$dir/$name", $content);
}

# Starts a query in the background. Calling the result waits for it and returns what it printed.
sub launch
{
	my $out = '';
	my $handle = IPC::Run::start([ 'psql', '-XAtq', '-d', $node->connstr('postgres'), '-c', shift ],
		'<', \undef, '>&', \$out, IPC::Run::timeout(120));
	return sub { $handle->finish; return $out; };
}

sub await { $node->poll_query_until('postgres', shift) or die 'timed out'; }

# Polls until a function returns true, and returns whether it did.
sub eventually
{
	my ($condition) = @_;
	for (1 .. 20 * $PostgreSQL::Test::Utils::timeout_default)
	{
		return 1 if $condition->();
		usleep(50_000);
	}
	return 0;
}

# Is this process a sleep command that has not ended?
sub is_sleeping { return (eval { slurp_file("/proc/$_[0]/stat") } // '') =~ /\(sleep\) [^Z]/; }

my $parallel = 'SET parallel_setup_cost = 0; SET min_parallel_table_scan_size = 0;';
sql(q{
	CREATE EXTENSION simd_fdw;
	CREATE VIEW descriptors AS SELECT count(*) FROM pg_ls_dir('/proc/self/fd');
	CREATE VIEW peak AS
		SELECT substring(pg_read_file('/proc/self/status') FROM 'VmHWM:\s*(\d+)')::int / 1024 AS mb;
	CREATE PROCEDURE shell(command text) LANGUAGE plpgsql AS
		$$ BEGIN EXECUTE format('COPY (SELECT WHERE false) TO PROGRAM %L', command); END $$;
});

# Files that cannot be read.
table('one', 'n int, t text', "filename '$dir/one', format 'csv'");
like(session('TABLE one LIMIT 0'), qr/could not open file .*No such file/, 'missing');
mkdir "$dir/one";
like(session('TABLE one'), qr/is a directory/, 'a directory');
rmdir "$dir/one";
put('one', '');
is(sql('SELECT count(*) FROM one'), 0, 'empty');
chmod 0, "$dir/one";
like(session('TABLE one'), qr/could not open file .*Permission denied/, 'unreadable');
like(sql('EXPLAIN TABLE one'), qr/Foreign Scan/, 'which is no error to the planner');
srand(1);
put('one', join '', map { chr rand 256 } 1 .. 100000);
like(session('SELECT count(*) FROM one; SELECT 42'), qr/^42\n.*ERROR/s, 'binary junk');

# Files that change in mid-scan. The cursor has read one chunk of several by then.
my $rows = 200000;
my $lines = join '', map { "$_,some text\n" } 1 .. $rows;
sub after_change
{
	put('one', $lines);
	return session(qq{BEGIN; DECLARE c CURSOR FOR TABLE one; MOVE 1 IN c; CALL shell('cd $dir; $_[0]');
		MOVE ALL IN c; \\echo :ROW_COUNT});
}
like(after_change('truncate -s 100 one'), qr/was truncated during the scan/, 'truncated behind');
like(after_change('truncate -s 1000000 one'), qr/was truncated during the scan/, 'truncated ahead');
like(after_change('yes 9,a new and longer text | head -n 200000 > one'), qr/was truncated during the scan/,
	'truncated and written past its old size');
like(after_change('echo 0,x > new; mv new one'), qr/^199999\s*$/, 'replaced: the old one is read');
like(after_change('echo 0,x >> one'), qr/^200000\s*$/, 'appended to: the new row is read');

# The file changes after the leader has opened it and before any worker starts. The postmaster is
# stopped until then, and the leader is held at its first row until the workers have done their part.
for my $gate ('first_row', 'last_row')
{
	mkfifo("$dir/$gate", 0600);
	table($gate, 'n int', "filename '$dir/$gate'");
}
sql(qq{CREATE FUNCTION gate(n int) RETURNS bool PARALLEL SAFE LANGUAGE plpgsql AS \$\$
	BEGIN
		IF n = 1 THEN PERFORM FROM first_row; ELSE PERFORM FROM last_row; END IF;
		RETURN true;
	END \$\$});

# Waits until a process is held at a gate. It goes on when the handle that is returned is closed.
sub reach_gate
{
	my ($gate, $handle) = @_;
	ok(eventually(sub { sysopen $handle, "$dir/$gate", O_WRONLY | O_NONBLOCK }), "$gate is reached");
	return $handle;
}

sub parallel_after_change
{
	my ($change, $await_workers, $is_left_to_leader) = @_;
	my $postmaster = slurp_file($node->data_dir . '/postmaster.pid') =~ s/\n.*//sr;
	put('one', $lines);
	my $finish = launch("$parallel CALL shell('kill -STOP $postmaster');
		SELECT count(*) FROM one WHERE n NOT IN (1, $rows) OR gate(n)");
	my $leader = reach_gate('first_row');
	system('sh', '-c', "cd $dir; $change");
	kill 'CONT', $postmaster;
	$await_workers->();
	close $leader;
	close reach_gate('last_row') if $is_left_to_leader;
	return $finish->();
}

# Workers that find another file, or none, leave all chunks to the leader.
for my $change ('echo junk > new; mv new one', 'mv one one.1')
{
	my $workers_wait = sub {
		await("SELECT count(*) = 2 FROM pg_stat_activity
			WHERE backend_type = 'parallel worker' AND wait_event_type IN ('Extension', 'IPC')");
	};
	is(parallel_after_change($change, $workers_wait, 1), "$rows\n", "under workers: $change");
}
is(parallel_after_change('echo 9,x >> one', sub { close reach_gate('last_row') }),
	"$rows\n", 'workers read to the size at first open');

# Rotations that race with the listing and the opening. Each file holds the number of its generation.
mkdir "$dir/rotated";
put("rotated/a.log.$_", (9 - $_) . "\n") for 1 .. 8;
table('rotated', 'n int', "filename '$dir/rotated/a.log*'");
my $rotator = IPC::Run::start([ $^X, '-e', q{
	chdir shift;
	for my $generation (9 .. 100000)
	{
		unlink 'a.log.8';
		rename "a.log.$_", 'a.log.' . ($_ + 1) for reverse 1 .. 7;
		open my $file, '>', 'new';
		print $file "$generation\n";
		close $file;
		rename 'new', 'a.log.1';
		select undef, undef, undef, 0.001;
	}}, "$dir/rotated" ]);
is(session(q{DO $$
	DECLARE
		generations int[];
	BEGIN
		FOR i IN 1 .. 1000 LOOP
			BEGIN
				generations := ARRAY(SELECT n FROM rotated ORDER BY n);
				ASSERT generations = ARRAY(SELECT generate_series(generations[1], generations[cardinality(generations)]))
					AND cardinality(generations) >= 7, generations::text;
			EXCEPTION WHEN io_error OR undefined_file THEN
			END;
		END LOOP;
	END $$}), "\n", 'no scan beside a rotation repeats or misses a file');
$rotator->kill_kill;

# The death of a worker ends the query, and not the server.
my $finish = launch("$parallel SELECT count(*) FROM one WHERE pg_sleep(n * 0 + 0.01) IS NOT NULL");
await("SELECT count(*) > 0 FROM pg_stat_activity WHERE backend_type = 'parallel worker' AND wait_event = 'PgSleep'");
sql("SELECT pg_terminate_backend(min(pid)) FROM pg_stat_activity WHERE backend_type = 'parallel worker'");
like($finish->(), qr/terminating/, 'a worker is terminated');

# Endless records. The memory is the limit's 64 MB and some, however much input there is.
my %endless = (
	'an open quote' => q{printf ''1,a\n2,b\n3,"''; yes},
	'no line end' => q{printf ''1,a\n2,b\n''; cat /dev/zero},
	'only delimiters' => q{printf ''1,a\n2,b\n''; tr ''\0'' , < /dev/zero});
for my $kind (sort keys %endless)
{
	table('endless', 'n int, t text', "program '$endless{$kind}', format 'csv'");
	my $out = session('SELECT sum(n) FROM endless; TABLE peak; DROP FOREIGN TABLE endless');
	like($out, qr/longer than max_record_size.*line 3/s, "$kind is refused");
	cmp_ok(($out =~ /^(\d+)/)[0], '<', 130, "$kind takes bounded memory");
}
put('one', "1,a\n2,b\n");
truncate "$dir/one", 5 * 2**30;
like(session("$parallel SELECT sum(n) FROM one"), qr/longer than max_record_size.*line 3/s,
	'no line end in 5 GB, in parallel');

# Offsets past 4 GB. The holes of a sparse file are comments; in shared memory, reading them is free.
my $sparse = File::Temp->new(DIR => -w '/dev/shm' ? '/dev/shm' : $dir);
for my $n (1 .. 2100)
{
	print $sparse "$n\n#";
	seek $sparse, 2**21, 1;
	print $sparse "\n";
}
print $sparse "2101\n";
close $sparse;
table('far', "n int, line int OPTIONS (metadata 'line_number')", "filename '$sparse', comment '#'");
is(sql("SET max_parallel_workers_per_gather = $_; SELECT count(*), sum(n), max(line) FROM far"),
	'2101|2208151|4201', "4.4 GB with $_ workers")
  for 0, 2;

# Memory does not grow with the data, whatever path the rows take.
table('long', 'n int, j jsonb, t text',
	"program 'yes \"1;{};abc\nx;1;bad\n2\" | head -n \$(cat $dir/count)', delimiter ';', on_error 'ignore'");
my @peaks = map {
	put('count', $_);
	(session('SELECT count(j) FROM long WHERE n % 2 = 1; TABLE peak') =~ /^\d+\n(\d+)/)[0];
} 100000, 1000000;
cmp_ok($peaks[1], '<=', $peaks[0] + 3, 'ten times the data takes the same memory');

# Nor with the number of scans that a plan has finished. LLVM alone would take 80 MB.
put('one', substr $lines, 0, index($lines, "\n25000,") + 1);
sql('CREATE TABLE parent (n int, t text)');
sql(join '', map {
	"CREATE FOREIGN TABLE child$_ () INHERITS (parent) SERVER simd_files OPTIONS (filename '$dir/one', format 'csv');"
} 1 .. 200);
@peaks = session('SET max_parallel_workers_per_gather = 0; SET jit = off;
	SELECT FROM parent LIMIT 1; TABLE peak; SELECT sum(n) > 0 FROM parent; TABLE peak') =~ /^(\d+)$/mg;
cmp_ok($peaks[1], '<', $peaks[0] + 20, '200 children are read in the memory of a few');

# A timeout works while no row comes out. None of these queries ends by itself.
mkfifo("$dir/fifo", 0600);
table('filtered', 'n int', "program 'yes 1'");
table('skipped', 'n int, m int', "program 'yes x', on_error 'ignore'");
table('silent', 'n int', "program 'trap \"\" INT TERM; sleep 1000 & echo \$! > $dir/pid; wait'");
table('lingering', 'n int', "program 'exec >&-; sleep 1000'");
table('fifo', 'n int', "filename '$dir/fifo'");
table('brief', 'n int', "program 'true'");

# A session's first program opens a pipe that stays. Files do not count, as the catalogs' stay open.
my $count_pipes = q{SELECT pg_backend_pid() AS pid, count(*) FROM brief \gset
	\setenv BACKEND :pid
	\! echo pipes $(find -L /proc/$BACKEND/fd -maxdepth 1 -type p | wc -l)
};
for my $source ('filtered WHERE n = 2', 'filtered WHERE n % 2 = 0', 'skipped', 'silent', 'lingering', 'fifo')
{
	my $out = session("$count_pipes SET statement_timeout = 200 \\; SELECT * FROM $source;\n$count_pipes");
	my @counts = $out =~ /^pipes (\d+)$/mg;
	like($out, qr/statement timeout/, "timeout on $source");
	ok(@counts == 2 && $counts[0] == $counts[1], "no descriptor leaks from $source");
}

$finish = launch('SELECT sum(n) FROM fifo');
append_to_file("$dir/fifo", "1\n2\n");
is($finish->(), "3\n", 'a FIFO is read when its writer comes');
unlink "$dir/pid";
$finish = launch('TABLE silent');
await("SELECT type = 'PROGRAM' FROM pg_stat_progress_copy");
eventually(sub { -s "$dir/pid" }) or die 'the program did not start';
my $pid = slurp_file("$dir/pid") + 0;
sql('SELECT pg_cancel_backend(pid) FROM pg_stat_progress_copy');
like($finish->(), qr/canceling statement/, 'cancel');
ok(eventually(sub { !is_sleeping($pid) }), "a program's own child is killed too");

# The server's log gets a program's standard error, also from what it leaves in the background.
table('failing', 'n int', "program 'echo last \$((6 * 7)) >&2; exit 1'");
session('TABLE failing');
like(slurp_file($node->logfile), qr/^last 42$/m, "a failed program's words are logged");
table('daemon', 'n int', "program '(cat $dir/fifo >&2; touch $dir/survived) >/dev/null & echo 1'");
is(sql('TABLE daemon'), 1, 'a process in the background is not waited for');
append_to_file("$dir/fifo", "from the background\n");
ok(eventually(sub { -e "$dir/survived" && slurp_file($node->logfile) =~ /^from the background$/m }),
	'and can still write to the log');

# 10,000 files, one descriptor.
mkdir "$dir/many";
put("many/$_", "$_\n") for 1 .. 10000;
table('many', 'n int', "filename '$dir/many/*'");
is(sql("$_ SELECT count(*), sum(n) FROM many"), '10000|50005000', "10,000 files $_") for '', $parallel;
my @counts = session('BEGIN; DECLARE c CURSOR FOR TABLE many; MOVE 1 IN c; TABLE descriptors;
	TABLE descriptors; MOVE 9000 IN c; TABLE descriptors; CLOSE c; TABLE descriptors') =~ /^(\d+)$/mg;
is("@counts[2, 3]", join(' ', $counts[1], $counts[1] - 1), 'one is open at a time');
mkdir "$dir/many/locked", 0;
table('tree', 'n int', "filename '$dir/many/**'");
like(session('TABLE tree'), qr/could not look into/, 'a folder that cannot be listed is an error');
rmdir "$dir/many/locked";

# Streams of many blocks, whole and cut.
for my $packer ('gzip', 'zstd', 'lz4')
{
	put('plain', $lines);
	system_or_bail('sh', '-c', "$packer -c < $dir/plain > $dir/one");
	is(sql('SELECT count(*), max(n) FROM one'), "$rows|$rows", $packer);
	truncate "$dir/one", (-s "$dir/one") / 2;
	like(session('SELECT count(*) FROM one'), qr/could not decompress $packer data from "\Q$dir\E\/one"/,
		"$packer, cut");
}

$node->stop;
unlike(slurp_file($node->logfile), qr/terminated by signal|leak/, 'nothing crashed or leaked');

# A program and its own child end with the backend, even if that has no chance to clean up.
my %endings = (
	'pg_terminate_backend' => sub { sql("SELECT pg_terminate_backend($_[0])") },
	'an immediate shutdown' => sub { $node->stop('immediate') },
	'a killed backend' => sub { kill 'KILL', $_[0] });
for my $ending (sort keys %endings)
{
	$node->start;
	unlink "$dir/pid";
	$finish = launch('TABLE silent');
	eventually(sub { -s "$dir/pid" }) or die 'the program did not start';
	$pid = slurp_file("$dir/pid") + 0;
	ok(eventually(sub { is_sleeping($pid) }), "the program runs before $ending");
	$endings{$ending}->(sql('SELECT pid FROM pg_stat_progress_copy'));
	$finish->();
	ok(eventually(sub { !is_sleeping($pid) }), 'and not after');

	# After a crash the server goes down by itself, as the test cluster does not restart.
	$node->stop('immediate', fail_ok => 1);
	eventually(sub { !-e $node->data_dir . '/postmaster.pid' });
}
done_testing();
