# shellcheck shell=bash
# The main jobs, which show that an installation is whole: its SQL scripts and both of its libraries
# are there, and every library that those link does its work. They run in this order, on a server
# that has preloaded simd_fdw, and leave the extension and a table "prices" in the database.
# shellcheck disable=SC2154 # the caller sets bin, and samples to a folder that is not there yet

# shellcheck disable=SC2034 # the caller runs them
main_jobs=(queries_and_is_updated infers indexes caches loads exports runs_copy reads_a_url)

sql() { PGCLIENTENCODING=UTF8 "$bin/psql" -XAtq -v ON_ERROR_STOP=1 "$@"; }

# expect ANSWER QUERY
expect() {
	local answer
	answer=$(sql -c "$2")
	[[ $answer == "$1" ]] || die "$2 gives \"$answer\" and not \"$1\""
}

# Each compressed format has a library of its own; xz stands for those of libarchive.
write_samples() {
	local tool
	server_folder "$samples"
	for tool in gzip zstd lz4 xz; do
		printf 'id,price\n1,2.5\n2,"4"\n' | "$tool" -c >"$samples/prices.$tool"
	done
	printf '{"id":%d,"buyer":{"city":"%s"}}\n' 1 Oslo 2 Lima >"$samples/orders.jsonl"
	printf '%s\n' id,note '1,Заказ доставлен покупателю вовремя' '2,Посылка вернулась на склад' |
		iconv -f UTF-8 -t KOI8-R >"$samples/notes.csv"
	printf '%s\n' 'id;item' '1;bolt' '2;nut' >"$samples/parts.csv"
}

queries_and_is_updated() {
	sql -c "CREATE EXTENSION simd_fdw VERSION '1.0'"
	sql -c "CREATE FOREIGN TABLE prices (id int, price float8) SERVER simd_files
		OPTIONS (filename '$samples/prices.*', format 'csv', header 'names')"
	expect 42 'SELECT sum(id * price) FROM prices'
	sql -c 'ALTER EXTENSION simd_fdw UPDATE'
	expect 4 "SELECT count(*) FROM simd_fdw_files('prices')"
}

# simdjson parses the orders, uchardet names the encoding of the notes, and PCRE2 matches them.
infers() {
	sql -c "SELECT simd_fdw_create('orders', '$samples/orders.jsonl')"
	sql -c "SELECT simd_fdw_create('notes', '$samples/notes.csv')"
	expect 'Lima|Посылка вернулась на склад' \
		"SELECT buyer->>'city', note FROM orders JOIN notes USING (id) WHERE note ~ ' на (склад|почту)$'"
}

# The index, the cache and the loader know a file again by what xxHash makes of it.
indexes() {
	expect 1 "SELECT simd_fdw_index('orders')"
	expect 0 "SELECT simd_fdw_index('orders')"
}

caches() {
	sql -c "ALTER FOREIGN TABLE prices OPTIONS (cache 'true')"
	# A file is cached only once it has been left alone for a moment.
	sleep 0.3
	expect 12 'SELECT sum(id) FROM prices'
	expect 4 "SELECT count(*) FROM simd_fdw_cache() WHERE column_name = 'id'"
	sql -c 'EXPLAIN ANALYZE SELECT sum(id) FROM prices' | grep 'Cache Blocks Read: 4'
}

loads() {
	sql -c 'CREATE TABLE history (LIKE orders)'
	expect 2 "SELECT sum(rows_loaded) FROM simd_fdw_load('orders', 'history')"
	echo '{"id":3}' >>"$samples/orders.jsonl"
	expect 1 "SELECT sum(rows_loaded) FROM simd_fdw_load('orders', 'history')"
}

exports() {
	expect 3 "SELECT simd_fdw_export('SELECT id FROM history ORDER BY id', '$samples/ids.csv.gz')"
	[[ $(zcat "$samples/ids.csv.gz") == $'id\n1\n2\n3' ]]
}

runs_copy() {
	sql -c "\\copy parts FROM '$samples/parts.csv' (FORMAT auto, CREATE_TABLE true)"
	PGOPTIONS='-c client_min_messages=debug1' sql -c 'COPY parts FROM STDIN (FORMAT csv)' <<<3,rivet 2>&1 |
		grep 'simd_fdw runs this COPY'
	expect $'1,bolt\n2,nut\n3,rivet' 'COPY parts TO STDOUT (FORMAT csv)'
}

# This loads simd_fdw_http. The web server takes a free port, and names it in its first line.
reads_a_url() {
	local greeting
	coproc web { exec python3 -u -m http.server --bind 127.0.0.1 --directory "$samples" 0; }
	# shellcheck disable=SC2064 # the caller's subshell ends with this function
	trap "kill $web_PID" EXIT
	read -r greeting <&"${web[0]}"
	[[ $greeting =~ http://[0-9.:]+ ]]
	sql -c "SELECT simd_fdw_create('served', '${BASH_REMATCH[0]}/parts.csv')"
	expect nut 'SELECT item FROM served WHERE id = 2'
}
