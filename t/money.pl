# Money under locales with a decimal comma, and with no decimals.
use strict;
use warnings;

use PostgreSQL::Test::Cluster;
use PostgreSQL::Test::Utils;
use Test::More;

my $dir = PostgreSQL::Test::Utils::tempdir;
for my $locale ('de_DE', 'ja_JP')
{
	plan skip_all => "localedef cannot make $locale"
	  unless run_log([ 'localedef', '-i', $locale, '-f', 'UTF-8', "$dir/$locale.UTF-8" ]);
}
$ENV{LOCPATH} = $dir;

my $node = PostgreSQL::Test::Cluster->new('money');
$node->init(extra => [ '--locale=C', '--encoding=UTF8' ]);
$node->start;
$node->safe_psql('postgres', 'CREATE EXTENSION simd_fdw');

# The amount that a file gives, or the error.
sub amount
{
	my ($locale, $content, $options, $column_options) = @_;
	unlink "$dir/amount";
	append_to_file("$dir/amount", "$content\n");
	my (undef, $rows, $error) = $node->psql('postgres', "BEGIN; SET lc_monetary = '$locale.UTF-8';
		CREATE FOREIGN TABLE t (v money @{[ $column_options // '' ]})
			SERVER simd_files OPTIONS (filename '$dir/amount', $options);
		SELECT v::numeric FROM t");
	return $rows . $error;
}

is(amount('de_DE', '1,234.50', "thousands_separator ','"), '1234.50', 'a point under a locale with a comma');
is(amount('de_DE', '-1.234,50 €', "decimal_separator ','"), '-1234.50', "the locale's own spelling");
like(amount('de_DE', '1.200 €', "currency '€'"), qr/would separate thousands/, 'a point that may mean either');
is(amount('ja_JP', '1.234,00', "decimal_separator ',', thousands_separator '.'"), '1234', 'zeros after the last decimal');
like(amount('ja_JP', '2,50', "decimal_separator ','"), qr/rounded to the 0 decimals/, 'no value is rounded');
is(amount('de_DE', qq({"v": 12.5}\n{"v": "1.234,50 €"}), "format 'json'"), "12.50\n1234.50", 'a number of JSON has a point');
is(amount('de_DE', '0012345-', "format 'fixed'", "OPTIONS (width '8', implied_decimals '2')"), '-123.45', 'implied decimals');
like(amount('de_DE', '{"v": 0.1255}', "format 'json'"), qr/for type money: "0.1255".*rounded/s, 'nor is JSON rounded');
is( $node->safe_psql('postgres', "SET lc_monetary = 'de_DE.UTF-8';
		CREATE FOREIGN TABLE written (v money) SERVER simd_files
			OPTIONS (filename '$dir/*.txt', write_to '$dir/*.txt', decimal_separator '.');
		INSERT INTO written VALUES (1234.5::money);
		SELECT v::numeric FROM written"),
	'1234.50', 'a table reads back what it has written');

done_testing();
