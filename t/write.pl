# Writing among other sessions, failing commits, a disk that takes no more, crashes and clones.
use strict;
use warnings;

use File::Find;
use File::Path qw(rmtree);
use IPC::Run;
use PostgreSQL::Test::Cluster;
use PostgreSQL::Test::Utils;
use Test::More;
use Time::HiRes qw(usleep);

my $node = PostgreSQL::Test::Cluster->new('write');
$node->init(allows_streaming => 1, extra => [ '--encoding=UTF8', '--no-locale' ]);

# A checkpoint must not remove WAL that a standby has yet to fetch.
$node->append_conf('postgresql.conf', 'wal_keep_size = 256MB');
$node->append_conf('postgresql.conf', "restart_after_crash = on\nmax_files_per_process = 64");
$node->start;
my $dir = $node->basedir . '/files';
mkdir $dir;

sub sql { return $node->safe_psql('postgres', shift); }

# A psql that stays connected. What it is asked returns its output and its errors.
sub open_session
{
	my $session = { in => '', out => '' };
	$session->{run} = IPC::Run::start([ 'psql', '-XAtq', '-d', $node->connstr(shift // 'postgres') ],
		'<', \$session->{in}, '>&', \$session->{out},
		IPC::Run::timeout($PostgreSQL::Test::Utils::timeout_default));
	$session->{pid} = ask($session, 'SELECT pg_backend_pid();');
	return $session;
}

sub ask
{
	my ($session, $script) = @_;
	$session->{out} = '';
	$session->{in} .= "$script\n\\echo done\n";
	$session->{run}->pump until $session->{out} =~ /done\n$/;
	return $session->{out} =~ s/\n?done\n$//r;
}

# Starts a script, and does not wait for it.
sub begin_script
{
	my ($session, $script) = @_;
	$session->{in} .= "$script\n";
	$session->{run}->pump_nb while length $session->{in};
}

# Kills a session's backend, and waits until the server has recovered.
sub crash
{
	my ($session) = @_;
	my $offset = -s $node->logfile;
	kill 'KILL', $session->{pid};
	$node->wait_for_log(qr/ready to accept connections/, $offset);
	$session->{run}->kill_kill;
	$node->poll_query_until('postgres', 'SELECT true') or die 'the server did not come back';
}

# How many files beneath a folder have their own names, and how many have hidden ones.
sub count_files
{
	my @counts = (0, 0);
	find(sub { $counts[ /^\./ ? 1 : 0 ]++ if -f }, "$dir/$_[0]") if -d "$dir/$_[0]";
	return "$counts[0] named, $counts[1] hidden";
}

sub await_files
{
	my ($folder, $pattern) = @_;
	for (1 .. 100 * $PostgreSQL::Test::Utils::timeout_default)
	{
		return if count_files($folder) =~ $pattern;
		usleep(10_000);
	}
	die "files in $folder never became $pattern";
}

sub table
{
	my ($name) = @_;
	sql("CREATE FOREIGN TABLE $name (n int, k int OPTIONS (metadata 'partition')) SERVER simd_files
		OPTIONS (filename '$dir/$name/**/*.csv', write_to '$dir/$name/*.csv', format 'csv')");
}

sql('CREATE EXTENSION simd_fdw');
table($_) for qw(shared refused limited archive many);
my ($one, $two) = (open_session(), open_session());

ask($one, 'BEGIN; INSERT INTO shared VALUES (1, 1);');
is(sql('INSERT INTO shared VALUES (2, 1); SELECT n FROM shared'), '2',
	'another session does not see uncommitted files');
is(ask($one, 'COMMIT; SELECT sum(n) FROM shared;'), '3', 'nor does it take them for leftovers');

ask($two, 'BEGIN; INSERT INTO shared VALUES (4, 4);');
sql("SELECT pg_terminate_backend($two->{pid}, 60000)");
$two->{run}->kill_kill;
ok(!-e "$dir/shared/k=4", 'a session that is terminated removes its files and folders');

# The server finds a serialization failure only after the files have been renamed.
sql('CREATE TABLE skew (n int)');
$two = open_session();
ask($_, 'BEGIN ISOLATION LEVEL SERIALIZABLE; TABLE skew;') for $one, $two;
ask($one, 'INSERT INTO skew VALUES (1);');
ask($two, 'INSERT INTO skew VALUES (2); INSERT INTO refused VALUES (1, 1), (2, 2);');
ask($one, 'COMMIT;');
like(ask($two, 'COMMIT;'), qr/could not serialize/, 'a commit can fail late');
ok(!-e "$dir/refused", 'and then its files are removed again');

ask($two, 'BEGIN; INSERT INTO skew VALUES (3); INSERT INTO refused VALUES (1, 1), (2, 2);');
unlink glob "$dir/refused/k=2/.simd_fdw-*";
like(ask($two, 'COMMIT;'), qr/could not rename/, 'a file that has gone fails the commit');
is(count_files('refused') . sql('TABLE skew'), '0 named, 0 hidden1', 'which keeps nothing');

# A change of a directory and a new write_to cannot pass each other.
sql("CREATE ROLE keeper IN ROLE pg_read_server_files;
	CREATE SERVER team FOREIGN DATA WRAPPER simd_fdw OPTIONS (directory '$dir');
	ALTER SERVER team OWNER TO keeper");
my $redirect = "SET LOCAL ROLE keeper; ALTER SERVER team OPTIONS (SET directory '$dir/other');";
my $declare = "CREATE FOREIGN TABLE team (n int) SERVER team OPTIONS (path '*', write_to '*');";
ask($one, "BEGIN; $redirect");
like(ask($two, $declare), qr/directory is being changed/, 'write_to is refused while a directory changes');
ask($one, 'ROLLBACK;');
ask($two, "BEGIN; $declare");
begin_script($one, "BEGIN ISOLATION LEVEL REPEATABLE READ; $redirect");
$node->poll_query_until('postgres', 'SELECT count(*) = 1 FROM pg_locks WHERE NOT granted')
  or die 'the change did not wait';
ask($two, 'COMMIT;');
like(ask($one, 'ROLLBACK;'), qr/permission denied to change/, 'and a change waits to see a new write_to');

# A limit on the size of files stands in for a full disk.
append_to_file("$dir/old.txt", "old\n");
system_or_bail('prlimit', "--pid=$two->{pid}", '--fsize=1000000');
my $rows = 'SELECT n, 1 FROM (SELECT generate_series(1, 170000)) g (n)';
like(ask($two, "INSERT INTO limited $rows;"), qr/could not write to file/,
	'an INSERT fails if its file cannot grow');
like(ask($two, "SELECT simd_fdw_export('$rows', '$dir/old.txt');"), qr/could not write to file/,
	'so does an export');
is(slurp_file("$dir/old.txt") . count_files(''), "old\n3 named, 0 hidden", 'and both leave nothing');
$two->{run}->finish;

# With 64 descriptors: 200 folders, and 80 foreign partitions.
sql('INSERT INTO many SELECT n, n % 200 FROM generate_series(1, 1000) n');
is(count_files('many'), '200 named, 0 hidden', 'many folders need few open files');
sql('CREATE TABLE parent (n int) PARTITION BY LIST (n);' . join '', map {
	"CREATE FOREIGN TABLE child$_ PARTITION OF parent FOR VALUES IN ($_) SERVER simd_files
	OPTIONS (filename '$dir/parent/$_/*', write_to '$dir/parent/$_/*');" } 0 .. 79);
sql('INSERT INTO parent SELECT n % 80 FROM generate_series(1, 800) n');
is(count_files('parent') . sql('SELECT count(*) FROM child79 WHERE n = 79'), '80 named, 0 hidden10',
	'and so do many foreign partitions');

# Rows move to files while others read.
sql('CREATE TABLE live (n int, k int)');
my $move = 'WITH moved AS (DELETE FROM live RETURNING *) INSERT INTO archive SELECT * FROM moved';
my $counts = 'SELECT (SELECT count(*) FROM live), (SELECT count(*) FROM archive)';

sub start_afresh
{
	rmtree("$dir/archive");
	sql('TRUNCATE live; INSERT INTO live SELECT n, n % 3 FROM generate_series(1, 3000) n');
}

sub count_manifests { return sql("SELECT count(*) FROM pg_ls_dir('simd_fdw_commits')"); }

start_afresh();
sql("CREATE FOREIGN TABLE altered (a int, b int) SERVER simd_files
	OPTIONS (filename '$dir/altered/*', write_to '$dir/altered/*', header 'match');
	INSERT INTO altered VALUES (1, 2);
	ALTER TABLE altered DROP a, ADD c int DEFAULT 3;
	ALTER TABLE altered RENAME b TO a;
	ALTER TABLE altered ALTER c SET DEFAULT 4");
sql('CREATE DATABASE other');
system_or_bail('pg_dump', '-d', $node->connstr('postgres'), '-f', "$dir/../dump.sql");
$node->safe_psql('other', slurp_file("$dir/../dump.sql"));
is($node->safe_psql('other', 'ALTER TABLE altered ADD b int; INSERT INTO altered VALUES (5); TABLE altered'),
	"2|3|\n5|4|", 'what columns were in old files survives a dump');
$two = open_session('other');
ask($_, 'BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1;') for $one, $two;
sql("BEGIN; SAVEPOINT a; $move; ROLLBACK TO a; SAVEPOINT b; $move; RELEASE b; COMMIT");
is(sql($counts), '0|3000', 'a new snapshot sees rows that have been moved in the files');
is(ask($one, "$counts;"), '3000|0', 'an old one sees them in the table');
is(ask($two, 'SELECT count(*) FROM archive;'), '0', 'also in a database that was restored from a dump');
is(ask($one, "SELECT count(*) FROM simd_fdw_files('archive');"), '0', 'and its listings agree');
my $mode = $node->pg_version < 16 ? 'force_parallel_mode' : 'debug_parallel_query';
is(ask($one, "SET LOCAL $mode = on; SELECT n FROM archive; RESET $mode;"), '', 'as do its workers');
is(ask($one, 'INSERT INTO archive VALUES (1, 1); SELECT count(*) FROM archive;'), '1',
	'it sees its own files');
system_or_bail('cp', '-a', "$dir/archive", "$dir/copy");
is(ask($two, "CREATE FOREIGN TABLE copy (n int) SERVER simd_files OPTIONS (filename '$dir/copy/**');
	SELECT count(*) FROM copy;"), '3000', 'and all of a folder that has been copied');
ask($_, 'ROLLBACK;') for $one, $two;
$two->{run}->finish;
is(sql($counts) . ' ' . count_manifests(), '0|3000 0', 'manifests go when no snapshot needs them');

# Crashes in the statement, after it, and at each step of the commit.
start_afresh();
begin_script($one, "$move WHERE n < 2000 OR pg_sleep(600) IS NULL;");
await_files('archive', qr/ 3 hidden/);
crash($one);
is(sql($counts), '3000|0', 'a crash in the statement loses no row');

$one = open_session();
ask($one, "BEGIN; $move;");
is(count_files('archive'), '0 named, 3 hidden', 'the next writer removes the leftovers');
crash($one);
is(sql($counts), '3000|0', 'a crash before the commit loses no row');

# To stop a commit after the renaming, it is made to wait for the lock that NOTIFY takes at that
# point. Another commit holds that lock for as long as it waits for a standby that never comes.
$node->append_conf('postgresql.conf', "synchronous_standby_names = 'none'\nsynchronous_commit = local");
$node->restart;

sub await_standby
{
	$node->poll_query_until('postgres', "SELECT count(*) = 1 FROM pg_stat_activity WHERE wait_event = 'SyncRep'")
	  or die 'the commit did not wait';
}

sub move_up_to_commit
{
	start_afresh();
	($one, $two) = (open_session(), open_session());
	begin_script($two, 'SET synchronous_commit = on; BEGIN; INSERT INTO skew VALUES (4); NOTIFY a; COMMIT;');
	await_standby();
	begin_script($one, "BEGIN; $move; NOTIFY b; COMMIT;");
	await_files('archive', qr/^3 named/);
}

sub crash_both
{
	crash($one);
	$two->{run}->kill_kill;
}

move_up_to_commit();
is(sql($counts), '3000|0', 'files that have been renamed are not seen before the commit');

# In a clone that is made now the transaction counts as aborted, and yet it goes on to commit.
$node->backup('committing');
my $clone = PostgreSQL::Test::Cluster->new('clone');
$clone->init_from_backup($node, 'committing', has_streaming => 1);
$clone->append_conf('postgresql.conf', 'max_files_per_process = 1000');
$clone->start;
is($clone->safe_psql('postgres', 'SELECT count(*) FROM archive'), '3000', 'a standby hides no file');
$clone->promote;
is($clone->safe_psql('postgres', 'SELECT count(*) FROM archive'), '3000', 'nor does a clone');
$clone->stop;
sql("SELECT pg_cancel_backend($two->{pid})");
is(ask($one, "$counts;"), '0|3000', 'and the commit shows them all');
$_->{run}->finish for $one, $two;

move_up_to_commit();
crash_both();
system_or_bail('cp', '-a', "$dir/archive/.", "$dir/crashed");
is(sql($counts) . ' ' . count_files('archive'), '3000|0 0 named, 0 hidden',
	'after a crash between renaming and commit, a reader removes the files');
table('crashed');
is(sql('SELECT count(*) FROM crashed'), '3000', 'but not copies of them');

move_up_to_commit();
my ($marker) = glob "$dir/archive/k=1/.simd_fdw-*";
my ($last) = glob "$dir/archive/k=0/*";
rename $last, $marker =~ s{/k=1/}{/k=0/}r or die $!;
crash_both();
is(sql("$move; $counts") . ' ' . count_files('archive'), '0|3000 3 named, 0 hidden',
	'and so does a writer, also if only some have been renamed');

move_up_to_commit();
crash_both();
rename "$dir/archive", "$dir/away" or die $!;
sql('TABLE shared');
rename "$dir/away", "$dir/archive" or die $!;
chmod 0555, glob "$dir/archive/k=*";
is(sql($counts), '3000|0', 'files that cannot be removed yet stay hidden');
chmod 0755, glob "$dir/archive/k=*";
is(sql($counts) . ' ' . count_files('archive'), '3000|0 0 named, 0 hidden', 'until they can');

# A snapshot of the data directory's disk keeps inodes. Only the marker tells what happened later.
move_up_to_commit();
crash_both();
unlink glob "$dir/archive/k=*/.simd_fdw-*";
is(sql('SELECT count(*) FROM archive'), '3000', 'files are kept if their commit was ended elsewhere');

start_afresh();
$one = open_session();
ask($one, "SET synchronous_commit = off; $move;");
crash($one);
is(sql($counts) . ' ' . count_files('archive'), '0|3000 3 named, 0 hidden',
	'a commit leaves only its files, and is never asynchronous');

sub crash_after_commit_record
{
	start_afresh();
	$one = open_session();
	begin_script($one, "SET synchronous_commit = on; $move;");
	await_standby();
	crash($one);
}

crash_after_commit_record();
is(sql($counts), '0|3000', 'a crash just after the commit record keeps the rows in the files');

crash_after_commit_record();
$node->stop;
system_or_bail('pg_resetwal', '-x', 2**21, $node->data_dir);
$node->start;
sql('ALTER DATABASE template0 ALLOW_CONNECTIONS true');
$node->safe_psql($_, 'VACUUM (FREEZE)') for qw(postgres other template0 template1);
ok(!-e $node->data_dir . '/pg_xact/0000', 'the commit log has been truncated');
is(sql($counts) . ' ' . count_manifests(), '0|3000 0', 'which hides no file, and ends all manifests');

done_testing();
