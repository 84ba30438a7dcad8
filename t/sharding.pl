# The recipes of doc/scaling.md that need more than one server or a client for object storage.
use strict;
use warnings;

use File::Path qw(make_path);
use IO::Compress::Gzip qw(gzip);
use PostgreSQL::Test::Cluster;
use PostgreSQL::Test::Utils;
use Test::More;

# The page's blocks for this test, in order, under their opening comments.
my %blocks;
my $page = slurp_file('doc/scaling.md');
push @{ $blocks{$1} }, $2 while $page =~ m{<!-- tested by t/sharding\.pl -->\n```sql\n-- (.*?)\n(.*?)```}sg;

sub next_block { return shift @{ $blocks{ $_[0] } } // die "the page has no further block \"$_[0]\""; }

# Stands in for the object store's client: it serves files from its own folder.
my $store = PostgreSQL::Test::Utils::tempdir;
append_to_file("$store/aws", qq{#!/bin/sh\nexec cat "$store/\${3##*/}"\n});
chmod 0755, "$store/aws";
$ENV{PATH} = "$store:$ENV{PATH}";

# Starts a server that logs its plans, and whose time zone is neither the files' nor postgres_fdw's.
sub start_server
{
	my $server = PostgreSQL::Test::Cluster->new($_[0]);
	$server->init(extra => [ '--encoding=UTF8', '--no-locale' ]);
	$server->append_conf('postgresql.conf', q{
		timezone = 'Asia/Tokyo'
		session_preload_libraries = auto_explain
		auto_explain.log_min_duration = 0
		auto_explain.log_analyze = on
		auto_explain.log_timing = off
		auto_explain.log_nested_statements = on
		min_parallel_table_scan_size = 0
		parallel_setup_cost = 0
		parallel_tuple_cost = 0
	});
	$server->start;
	return $server;
}

# Writes a region's two files, in LATIN1, where a server's table looks for them.
sub write_region
{
	my ($server, $region, $rows) = @_;
	my $folder = $server->basedir . "/sales/region=$region";
	my @products = ("caf\xe9", '"tea, green"', "\"two\nlines\"", '');
	make_path($folder);
	for my $month (1, 7)
	{
		append_to_file("$folder/$month.csv", join '', "sold,product,amount\n", map {
			sprintf "2024-%02d-%02d %02d:30,%s,%s\n", $month, 1 + $_ % 28, $_ % 24, $products[ $_ % 4 ],
				$_ % 11 ? $_ * $month % 997 / 4 : ''
		} 1 .. $rows);
	}
}

my ($coordinator, $east, $west, $single) = map { start_server($_) } qw(coordinator east west single);
my %nodes = (node1 => $east, node2 => $west);
write_region($_, 'east', 6000) for $east, $single;
write_region($_, 'west', 4000) for $west, $single;

sub sql { return $coordinator->safe_psql('postgres', $_[0]); }
sub plan_of { return sql("EXPLAIN (ANALYZE, VERBOSE, COSTS OFF, TIMING OFF) $_[0]"); }
sub error_of { return ($coordinator->psql('postgres', $_[0]))[2]; }
sub count_of { return scalar(() = $_[0] =~ /$_[1]/g); }

sub run_on_nodes
{
	my $block = next_block($_[0]);
	$_->safe_psql('postgres', $block =~ s{/data/}{$_->basedir . '/'}ger) for $east, $west, $single;
}

sub run_on_coordinator
{
	sql(next_block('On the coordinator') =~
			s{host '(\w+)'}{sprintf "host '%s', port '%d'", $nodes{$1}->host, $nodes{$1}->port}ger);
}

# Compares the coordinator's rows, in any order, with those of one server that has all the files.
sub same_answer
{
	my ($query, $name, $single_query) = @_;
	my @got = sort split /\n/, sql($query);
	my @expected = sort split /\n/, $single->safe_psql('postgres', $single_query // $query);
	die "no rows for $query" unless @expected;
	is_deeply(\@got, \@expected, $name);
}

# The plans that a node ran for a query on the coordinator.
sub plans_on
{
	my ($node, $query) = @_;
	my $offset = -s $node->logfile;
	sql($query);
	return slurp_file($node->logfile, $offset);
}

run_on_nodes('On each node');
run_on_coordinator();

is(sql('SELECT count(*) FROM sales'), 20000, 'the coordinator sees the files of both nodes');
same_answer('TABLE sales', "its rows are a single server's");

my $filter = "SELECT * FROM sales WHERE amount > 240 AND sold >= '2024-07-01'";
same_answer($filter, 'so are those of a filter');
my $plan = plan_of($filter);
is(count_of($plan, 'Async Foreign Scan'), 2, 'the nodes scan at the same time');
is(count_of($plan, 'Remote SQL: .* WHERE .*amount > '), 2, 'the filter is sent to them');
unlike($plan, qr/Filter:/, 'and the coordinator filters nothing');
unlike(plan_of("SELECT * FROM sales WHERE region = 'east'"), qr/sales_west/, 'the partition key prunes nodes');

my $by_key = next_block('Runs on the nodes');
same_answer($by_key, 'aggregates by the partition key are right');
$plan = plan_of($by_key);
is(count_of($plan, 'Remote SQL: .*avg\(amount\).* WHERE .* GROUP BY'), 2, 'they run on the nodes');
is(count_of($plan, 'Async Foreign Scan \(actual rows=1[ .]'), 2, 'which send a row each, at the same time');

my $by_product = 'SELECT product, avg(amount) FROM sales GROUP BY product';
same_answer($by_product, 'other aggregates are right');
unlike(plan_of($_), qr/Remote SQL: .*(avg|sum|count)\(/, "but stay on the coordinator: $_")
	for $by_product, 'SELECT count(*) FROM sales';

run_on_nodes('On each node');
run_on_coordinator();
my $combined = next_block("Combines the nodes' totals");
same_answer($combined, 'views that aggregate first give the same answer', $by_product);
is(count_of(plan_of($combined), 'Async Foreign Scan .*actual rows=4[ .]'), 2, 'from a row for each group');

my $parallel = qr/Workers Launched: [1-9].*Parallel Foreign Scan/s;
like($east->safe_psql('postgres', 'EXPLAIN ANALYZE TABLE product_totals'), $parallel,
	'on its node the view is scanned in parallel');
like(plans_on($east, $combined), qr/->  Foreign Scan on sales/, 'through a cursor it is not');
run_on_nodes('On each node, for parallel scans');
like(plans_on($east, $combined), $parallel, 'behind a function it is again');
same_answer($combined, 'with the same answer', $by_product);

like(plan_of('SELECT * FROM sales WHERE sold > now()'), qr/Filter: .*now\(\)/, 'now() is not sent to the nodes');

my $first = "SELECT min(sold) FROM sales WHERE region = 'east'";
$east->safe_psql('postgres', 'ALTER FOREIGN TABLE sales OPTIONS (DROP timezone)');
is($east->safe_psql('postgres', $first), '2024-01-01 00:30:00+09', 'without timezone a node uses its own');
is(sql($first), '2024-01-01 09:30:00+09', 'but UTC for the coordinator');

$east->safe_psql('postgres', 'ALTER FOREIGN TABLE sales OPTIONS (DROP encoding)');
like(error_of('TABLE sales'), qr/invalid byte sequence for encoding "UTF8".*1\.csv", line \d/s,
	'without encoding a node reads UTF-8; the error names file and line');

$east->stop;
like(error_of('TABLE sales'), qr/could not connect to server "node1"/, 'a node that is down fails a query');
is(sql("SELECT count(*) FROM sales WHERE region = 'west'"), 8000, 'unless it is pruned');

write_region($west, 'north', 5);
is(sql("SELECT count(*) FROM sales_west WHERE region = 'north'; SELECT count(*) FROM sales WHERE region = 'north'"),
	"10\n0", 'partition bounds are not checked');

gzip(\"id,city,fare\n1,Lima,7.50\n2,Oslo,21\n", "$store/2022.csv.gz") or die 'gzip failed';
is($single->safe_psql('postgres', next_block('Reads an object')), '2|28.50', 'a program reads a compressed object');
unlink "$store/2022.csv.gz";
like(($single->psql('postgres', 'TABLE archived_rides'))[2], qr/program "aws .*" failed/,
	'a failed download is an error');

is_deeply([ map { @$_ } values %blocks ], [], 'every block that the page leaves to this test was run');

done_testing();
