# The server's own logs, written in a zone whose abbreviation means another zone to the server.
use strict;
use warnings;

use PostgreSQL::Test::Cluster;
use PostgreSQL::Test::Utils;
use Test::More;

my $node = PostgreSQL::Test::Cluster->new('server_log');
$node->init;
$node->append_conf('postgresql.conf', "logging_collector = on
	log_destination = 'csvlog,jsonlog'
	log_timezone = 'Asia/Shanghai'
	timezone = 'UTC'");
$node->start;
$node->safe_psql('postgres', q(CREATE EXTENSION simd_fdw;
	DO $$ BEGIN RAISE LOG 'started at %', (SELECT floor(extract(epoch FROM backend_start))
		FROM pg_stat_activity WHERE pid = pg_backend_pid()); END $$));
ok($node->poll_query_until('postgres', "SELECT pg_read_file(pg_current_logfile('jsonlog')) ~ '\"started at .*\\n'"),
	'the collector has written the entry');

for my $zone ('Asia/Shanghai', 'America/Chicago')
{
	$node->append_conf('postgresql.conf', "log_timezone = '$zone'\nlog_directory = 'later'");
	$node->restart;
	for ([ 'csv', 'session_start_time' ], [ 'json', 'session_start' ])
	{
		my ($extension, $start) = @$_;
		my $answer = $node->safe_psql('postgres', "SET client_min_messages = warning;
			SELECT FROM simd_fdw_create('server_log', 'log/*.$extension');
			SELECT message = 'started at ' || extract(epoch FROM $start)::bigint
				FROM server_log WHERE message ^@ 'started at ';
			DROP FOREIGN TABLE server_log");
		like($answer, qr/^\s*t$/, "${extension}log has the right times on a server in $zone");
	}
}

done_testing();
