# Reading ahead must leave the server the descriptors that it needs to wait.
use strict;
use warnings;

use IO::Socket::INET;
use POSIX ();
use PostgreSQL::Test::Cluster;
use Test::More;
use Time::HiRes qw(usleep);

my $node = PostgreSQL::Test::Cluster->new('remote_descriptors');
$node->init;
$node->append_conf('postgresql.conf', 'max_files_per_process = 64');
$node->start;

# A web server on which every file is one byte. It answers one at a time, so that requests pile up.
my $listener = IO::Socket::INET->new(LocalAddr => '127.0.0.1', Listen => 128)
  or die "could not listen: $!";
my $server = fork // die "could not fork: $!";
if ($server == 0)
{
	local $SIG{PIPE} = 'IGNORE';
	local $SIG{TERM} = 'DEFAULT';
	local $/ = "\r\n\r\n";
	alarm 300;
	while (my $client = $listener->accept)
	{
		readline $client;
		usleep 2000;
		print $client "HTTP/1.1 206 Partial Content\r\nConnection: close\r\nETag: \"1\"\r\n"
		  . "Content-Range: bytes 0-0/1\r\nContent-Length: 1\r\n\r\n7";
	}
	POSIX::_exit(0);
}

my $port = $listener->sockport;
my $names = join ',', 1 .. 40;
my (undef, $output, $errors) = $node->psql(
	'postgres', qq{
	CREATE EXTENSION simd_fdw;
	CREATE SERVER web FOREIGN DATA WRAPPER simd_fdw OPTIONS (directory 'http://127.0.0.1:$port');
	CREATE FOREIGN TABLE sevens (n int) SERVER web OPTIONS (path '{$names}.csv', format 'csv');
	SELECT sum(n) FROM sevens});
kill 'TERM', $server;
waitpid $server, 0;
is($output . $errors, 280, 'more files are read ahead than there are descriptors');

done_testing;
