# A name lookup that never ends can be cancelled, and proxies and credentials in the environment are
# ignored. A stand-in for getaddrinfo keeps the lookup on this machine.
use strict;
use warnings;

use IO::Socket::INET;
use PostgreSQL::Test::Cluster;
use PostgreSQL::Test::Utils;
use Test::More;

# libcurl knows localhost by itself. Even without the stand-in, this name needs no name server.
my ($name) = grep { !/(^|\.)localhost$/ }
  map { /^(?:127\.[\d.]+|::1)\s+([^#]*)/ ? split(' ', $1) : () } split /\n/, slurp_file('/etc/hosts');

my $node = PostgreSQL::Test::Cluster->new('name_lookup');
$node->init;
my $dir = $node->basedir;
append_to_file("$dir/lookup.c", <<~"C");
	#include <dlfcn.h>
	#include <netdb.h>
	#include <stdio.h>
	#include <string.h>
	#include <unistd.h>
	int getaddrinfo(const char *name, const char *port, const struct addrinfo *hints, struct addrinfo **found)
	{
		__typeof__(getaddrinfo) *real = dlsym(RTLD_NEXT, "getaddrinfo");
		if (strcmp(name, "${\ ($name // '')}") != 0)
			return real(name, port, &(struct addrinfo){.ai_flags = AI_NUMERICHOST}, found);
		fclose(fopen("$dir/asked", "w"));
		for (;;)
			pause();
	}
	C
system_or_bail('gcc', '-D_GNU_SOURCE', '-shared', '-fPIC', '-o', "$dir/lookup.so", "$dir/lookup.c");

my ($service, $proxy) = map { IO::Socket::INET->new(LocalAddr => '127.0.0.1', Listen => 5, Blocking => 0) } 1, 2;
{
	local $ENV{LD_PRELOAD} = "$dir/lookup.so";
	local @ENV{qw(http_proxy all_proxy)} = ('http://127.0.0.1:' . $proxy->sockport) x 2;
	local @ENV{qw(no_proxy NO_PROXY)} = ('', '');
	local @ENV{qw(AWS_ACCESS_KEY_ID AWS_SECRET_ACCESS_KEY)} = ('key', 'secret');
	$node->start;
}
$node->safe_psql('postgres', "CREATE EXTENSION simd_fdw;
	CREATE SERVER lake FOREIGN DATA WRAPPER simd_fdw
		OPTIONS (directory 's3://lake', endpoint 'http://127.0.0.1:${\ $service->sockport}');
	CREATE FOREIGN TABLE silent (n int) SERVER lake OPTIONS (path 'a.csv')");

# The kernel takes the connection and the request, though nobody answers.
$node->safe_psql('postgres', 'EXPLAIN (COSTS OFF) TABLE silent');
my $request = join '', readline $service->accept;
like($request, qr{^GET /lake/a.csv }, 'a request goes straight to its server');
ok(!$proxy->accept, '... and not to a proxy');
unlike($request, qr/Authorization/i, '... and has no credentials from the environment');

SKIP:
{
	skip '/etc/hosts has no second name for loopback', 3 unless $name;
	my (undef, $output, $messages) = $node->psql('postgres', "
		CREATE FOREIGN TABLE far (n int) SERVER simd_files OPTIONS (filename 'http://$name:1/a.csv');
		SET simd_fdw.http_timeout = '1h'; SET statement_timeout = 500; TABLE far;
		RESET statement_timeout; SELECT 'alive'", on_error_stop => 0, timeout => $PostgreSQL::Test::Utils::timeout_default);
	ok(-e "$dir/asked", 'the name is looked up');
	like($messages, qr/statement timeout/, '... which can be cancelled');
	is($output, 'alive', '... and the session goes on');
}

done_testing();
