# shellcheck shell=bash
# Chooses a server and builds the extension for it under build/.
# shellcheck disable=SC2154 # common.sh sets top

# Further arguments for the build, such as a second makefile.
make_arguments=()

# major_version PG_CONFIG
major_version() { "$1" --version | sed 's/^PostgreSQL \([0-9]*\).*/\1/'; }

default_pg_config() {
	if command -v dpkg-query >/dev/null; then
		echo "/usr/lib/postgresql/$(debian_postgres_version)/bin/pg_config"
	else
		echo pg_config
	fi
}

# choose_server PG_CONFIG [PURPOSE...]: installs packages, and sets pg_config, pg_major and build.
# An empty PG_CONFIG means the distribution's server.
choose_server() {
	local given=$1
	shift
	if [[ -z $given ]]; then
		require_packages server build "$@"
		given=$(default_pg_config)
	else
		require_packages build "$@"
	fi
	pg_config=$(command -v -- "$given") || die "cannot run $given"
	pg_config=$(realpath -s -- "$pg_config")
	pg_major=$(major_version "$pg_config")
	((pg_major >= 15)) || die "simd_fdw needs PostgreSQL 15 or later, and $pg_config is $pg_major"
	build=$top/build/pg$pg_major-$({ "$pg_config" && printf %s "${SF_COPT:-}"; } | cksum | cut -d' ' -f1)
}

# A conda server keeps its compiler beside pg_config, and its PGXS does not set VPATH.
run_make() {
	PATH=${pg_config%/*}:$PATH make -s -C "$build" -f source/Makefile VPATH=source \
		PG_CONFIG="$pg_config" with_llvm=no COPT="-g ${SF_COPT:-}" "$@"
}

# make would link any objects that a plain "make" left in the checkout, whichever server they were
# built for, so it is shown a copy without them. Times are kept, so builds stay incremental.
copy_sources() {
	rm -rf "$build/source"
	mkdir -p "$build"
	tar -C "$top" -c --format=posix --exclude='*.o' --exclude='*.bc' --exclude='*.so' \
		--exclude=./.git --exclude='./.*_cache' --exclude=./build --exclude=./results \
		--exclude=./tmp_check . |
		tar -C "$build" -x --no-same-owner --no-same-permissions --one-top-level=source
}

# build_extension DESTDIR: builds, and installs below DESTDIR.
build_extension() {
	say "Building simd_fdw for $("$pg_config" --version)"
	mkdir -p "$build"
	{
		flock 9
		copy_sources
		run_make -j"$(nproc)" install DESTDIR="$1" "${make_arguments[@]}" >&2 || die "the build failed"
	} 9>"$build/lock"
}
