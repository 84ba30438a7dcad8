# The manual's recipes that need more than one server or a client for object storage.
use strict;
use warnings;

use IO::Compress::Gzip qw(gzip);
use PostgreSQL::Test::Cluster;
use PostgreSQL::Test::Utils;
use Test::More;

# The page's blocks for this test, in order, under their opening comments.
my %blocks;
my $page = join '', map { slurp_file("doc/reference/$_.md") } qw(shards files);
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

# A folder that all nodes see stands in for the bucket; test/s3 shares the objects of a real one.
my $bucket = PostgreSQL::Test::Utils::tempdir;
my @products = ("caf\xc3\xa9", '"tea, green"', "\"two\nlines\"", '');
for my $month (1 .. 10)
{
	append_to_file("$bucket/$month.csv", join '', "sold,product,amount\n", map {
		sprintf "2024-%02d-%02d %02d:30,%s,%s\n", $month, 1 + $_ % 28, $_ % 24, $products[ $_ % 4 ],
			$_ % 11 ? $_ * $month % 997 / 4 : ''
	} 1 .. 2000);
}

my ($coordinator, $first, $second, $single) = map { start_server($_) } qw(coordinator first second single);
my %nodes = (node1 => $first, node2 => $second);

sub sql { return $coordinator->safe_psql('postgres', $_[0]); }
sub plan_of { return sql("EXPLAIN (ANALYZE, VERBOSE, COSTS OFF, TIMING OFF) $_[0]"); }
sub error_of { return ($coordinator->psql('postgres', $_[0]))[2]; }
sub count_of { return scalar(() = $_[0] =~ /$_[1]/g); }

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

my $on_node = next_block('On each node, with its own number for 1') =~ s{s3://shop/sales}{$bucket}r;
$first->safe_psql('postgres', $on_node);
$second->safe_psql('postgres', $on_node =~ s/'1'/'2'/gr);
$single->safe_psql('postgres', $on_node =~ s/shard_count '2'/shard_count '1'/r);
sql(next_block('On the coordinator') =~
		s{host '(\w+)'}{sprintf "host '%s', port '%d'", $nodes{$1}->host, $nodes{$1}->port}ger);

is(sql('SELECT count(*), count(DISTINCT node) FROM sales'), '20000|2', 'both nodes have a share');
same_answer('SELECT sold, product, amount FROM sales', "together they have a single server's rows");

my $filter = "SELECT sold, amount FROM sales WHERE amount > 240 AND sold >= '2024-07-01'";
same_answer($filter, 'also under a filter');
my $plan = plan_of($filter);
is(count_of($plan, 'Async Foreign Scan'), 2, 'the nodes scan at the same time');
is(count_of($plan, 'Remote SQL: .* WHERE .*amount > '), 2, 'the filter is sent to them');
unlike($plan, qr/Filter:/, 'and the coordinator filters nothing');
like(plan_of('SELECT * FROM sales WHERE sold > now()'), qr/Filter: .*now\(\)/, 'now() is not sent to the nodes');

my $by_product = 'SELECT product, avg(amount) FROM sales GROUP BY product';
same_answer($by_product, 'aggregates are right');
unlike(plan_of($by_product), qr/Remote SQL: .*(avg|sum|count)\(/, 'but stay on the coordinator');
my $combined = next_block("Combines the nodes' totals");
same_answer($combined, 'grouping twice gives the same answer', $by_product);
is(count_of(plan_of($combined), 'Async Foreign Scan \(actual rows=4[ .]'), 2, 'from a row for each group and node');

my $parallel = qr/Workers Launched: [1-9].*Parallel Foreign Scan/s;
like(plans_on($first, $combined), qr/->  Foreign Scan on sales/, 'through a cursor a node has no workers');
$first->safe_psql('postgres', next_block('On each node, for parallel scans'));
sql('CREATE FOREIGN TABLE product_totals (product text, n bigint, total numeric) SERVER node1');
like(plans_on($first, 'TABLE product_totals'), $parallel, 'behind a function it has');
is(sql('SELECT sum(total) FROM product_totals'), sql('SELECT sum(amount) FROM sales_1'), 'with the same answer');

my $earliest = 'SELECT min(sold) FROM sales';
$_->safe_psql('postgres', 'ALTER FOREIGN TABLE sales OPTIONS (DROP timezone)') for $first, $second, $single;
is($single->safe_psql('postgres', $earliest), '2024-01-01 00:30:00+09', 'without timezone a node uses its own');
is(sql($earliest), '2024-01-01 09:30:00+09', 'but UTC for the coordinator');

append_to_file("$bucket/1.csv", "never,tea,1\n");
like(error_of('TABLE sales'), qr/invalid input syntax.*1\.csv", line \d/s, "a node's error names file and line");

unlink "$bucket/1.csv";
$first->stop;
like(error_of('TABLE sales'), qr/could not connect to server "node1"/, 'a node that is down fails a query');

gzip(\"id,city,fare\n1,Lima,7.50\n2,Oslo,21\n", "$store/2022.csv.gz") or die 'gzip failed';
is($single->safe_psql('postgres', next_block('Reads an object')), '2|28.50', 'a program reads a compressed object');
unlink "$store/2022.csv.gz";
like(($single->psql('postgres', 'TABLE archived_rides'))[2], qr/program "aws .*" failed/,
	'a failed download is an error');

is_deeply([ map { @$_ } values %blocks ], [], 'every block that the page leaves to this test was run');

done_testing();
