# shellcheck shell=bash
# A few queries that show that an installation is whole: both of its SQL scripts are there, and
# every library that it links does its job.
# shellcheck disable=SC2154 # the caller sets bin

sql() { PGCLIENTENCODING=UTF8 "$bin/psql" -XAtq -v ON_ERROR_STOP=1 "$@"; }

# expect ANSWER QUERY
expect() {
	local answer
	answer=$(sql -c "$2")
	[[ $answer == "$1" ]] || die "$2 gives \"$answer\" and not \"$1\""
}

# Each compressed format has a library of its own; xz stands for those of libarchive.
write_samples() {
	local folder=$1 tool
	mkdir "$folder"
	for tool in gzip zstd lz4 xz; do
		printf 'id,price\n1,2.5\n2,"4"\n' | "$tool" -c >"$folder/prices.$tool"
	done
	printf '{"id":%d,"buyer":{"city":"%s"}}\n' 1 Oslo 2 Lima >"$folder/orders.jsonl"
	printf '%s\n' id,note '1,Заказ доставлен покупателю вовремя' '2,Посылка вернулась на склад' |
		iconv -f UTF-8 -t KOI8-R >"$folder/notes.csv"
}

# smoke_test FOLDER: makes the folder, and leaves the extension and a table "prices" in the database.
smoke_test() {
	local folder=$1
	write_samples "$folder"

	sql -c "CREATE EXTENSION simd_fdw VERSION '1.0'"
	sql -c "CREATE FOREIGN TABLE prices (id int, price float8) SERVER simd_files
		OPTIONS (filename '$folder/prices.*', format 'csv', header 'names')"
	expect 42 'SELECT sum(id * price) FROM prices'
	sql -c 'ALTER EXTENSION simd_fdw UPDATE'
	expect 4 "SELECT count(*) FROM simd_fdw_files('prices')"

	# simdjson parses the orders, and uchardet names the encoding of the notes.
	sql -c "SELECT simd_fdw_create('orders', '$folder/orders.jsonl')"
	sql -c "SELECT simd_fdw_create('notes', '$folder/notes.csv')"
	expect 'Lima|Посылка вернулась на склад' \
		"SELECT buyer->>'city', note FROM orders JOIN notes USING (id) WHERE id = 2"

	# The index and the loader know a file again by what xxHash makes of it.
	expect 1 "SELECT simd_fdw_index('orders')"
	expect 0 "SELECT simd_fdw_index('orders')"
	sql -c 'CREATE TABLE history (LIKE orders)'
	expect 2 "SELECT sum(rows_loaded) FROM simd_fdw_load('orders', 'history')"
	echo '{"id":3}' >>"$folder/orders.jsonl"
	expect 1 "SELECT sum(rows_loaded) FROM simd_fdw_load('orders', 'history')"
}
