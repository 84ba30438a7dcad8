# Writing among other sessions, failing commits, a disk that takes no more, and crashes.
use strict;
use warnings;

use File::Find;
use IPC::Run;
use PostgreSQL::Test::Cluster;
use PostgreSQL::Test::Utils;
use Test::More;
use Time::HiRes qw(usleep);

my $node = PostgreSQL::Test::Cluster->new('write');
$node->init(allows_streaming => 1, extra => [ '--encoding=UTF8', '--no-locale' ]);
$node->append_conf('postgresql.conf', "restart_after_crash = on\nmax_files_per_process = 64");
$node->start;
my $dir = $node->basedir . '/files';
mkdir $dir;

sub sql { return $node->safe_psql('postgres', shift); }

# A psql that stays connected. What it is asked returns its output and its errors.
sub open_session
{
	my $session = { in => '', out => '' };
	$session->{run} = IPC::Run::start([ 'psql', '-XAtq', '-d', $node->connstr('postgres') ],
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

# Crashes while rows move to files: in the statement, after it, and between renaming and commit.
sql('CREATE TABLE live AS SELECT n, n % 3 AS k FROM generate_series(1, 3000) n');
my $move = 'WITH moved AS (DELETE FROM live RETURNING *) INSERT INTO archive SELECT * FROM moved';
my $counts = 'SELECT (SELECT count(*) FROM live), (SELECT count(*) FROM archive)';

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
($one, $two) = (open_session(), open_session());
begin_script($two, 'SET synchronous_commit = on; BEGIN; INSERT INTO skew VALUES (4); NOTIFY a; COMMIT;');
$node->poll_query_until('postgres', "SELECT count(*) = 1 FROM pg_stat_activity WHERE wait_event = 'SyncRep'")
  or die 'the commit did not wait';
begin_script($one, "BEGIN; $move; NOTIFY b; COMMIT;");
await_files('archive', qr/^3 named/);
crash($one);
$two->{run}->kill_kill;
is(sql($counts), '3000|3000', 'a crash between renaming and commit repeats the rows');

$one = open_session();
ask($one, "$move;");
crash($one);
is(sql($counts) . ' ' . count_files('archive'), '0|6000 6 named, 0 hidden',
	'a crash after the commit keeps them in the files');

done_testing();
