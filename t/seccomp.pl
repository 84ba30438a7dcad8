# A server with a directory, where the system call openat2 is missing or forbidden.
use strict;
use warnings;

use Errno qw(ENOSYS EPERM);
use POSIX qw(uname);
use PostgreSQL::Test::Cluster;
use PostgreSQL::Test::Utils;
use Test::More;

my $prctl = { x86_64 => 157, aarch64 => 167 }->{ (uname)[4] };
plan skip_all => 'the number of prctl is not known here' unless $prctl;

# Has openat2 fail in this process and in all that it starts. The latest filter's error counts.
sub forbid_openat2
{
	my ($errno) = @_;
	my $filter = pack '(SCCL)*',
	  0x20, 0, 0, 0,                   # load the call's number
	  0x15, 0, 1, 437,                 # if it is openat2,
	  0x06, 0, 0, 0x50000 | $errno,    # fail,
	  0x06, 0, 0, 0x7fff0000;          # and else go on
	my $program = pack 'S x6 P', 4, $filter;
	my ($no_new_privileges, $seccomp, $filter_mode) = (38, 22, 2);
	return syscall($prctl, $no_new_privileges, 1, 0, 0, 0) == 0
	  && syscall($prctl, $seccomp, $filter_mode, $program) == 0;
}

plan skip_all => 'seccomp is not available' unless forbid_openat2(ENOSYS);

my $node = PostgreSQL::Test::Cluster->new('seccomp');
$node->init;
$node->start;
my $dir = PostgreSQL::Test::Utils::tempdir;
append_to_file("$dir/_target", "1\n");
symlink '_target', "$dir/a.csv" or die $!;
$node->safe_psql('postgres', "CREATE EXTENSION simd_fdw;
	CREATE SERVER team FOREIGN DATA WRAPPER simd_fdw OPTIONS (directory '$dir');
	CREATE FOREIGN TABLE one (n int) SERVER team OPTIONS (path 'a.csv');
	CREATE FOREIGN TABLE many (n int) SERVER team OPTIONS (path '*.csv', write_to '*.csv');
	CREATE FOREIGN TABLE anywhere (n int) SERVER simd_files OPTIONS (filename '$dir/*.csv')");

my $hint = qr/HINT: .*Linux 5\.6.*seccomp/;
like(($node->psql('postgres', $_))[2], $hint, "$_ names the cause")
  for 'TABLE one', 'TABLE many', 'INSERT INTO many VALUES (1)';
is($node->safe_psql('postgres', 'TABLE anywhere'), '1', 'other servers do without the call');

$node->stop;
forbid_openat2(EPERM) or die $!;
$node->start;
like(($node->psql('postgres', 'TABLE one'))[2], $hint, 'a filter that answers EPERM is recognised too');

done_testing();
