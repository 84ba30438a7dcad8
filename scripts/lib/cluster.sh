# shellcheck shell=bash
# Throwaway clusters. Everything lives in one temporary folder, $work, which goes on exit.
# shellcheck disable=SC2154 # build.sh sets pg_config

# The server refuses to run as root. Unlike postgres, nobody cannot touch a real cluster's files.
become_server=(setpriv)
if is_root; then
	become_server+=(--reuid=nobody --regid="$(id -g nobody)" --clear-groups)
fi

# A command to run the server under, such as valgrind.
server_wrapper=()
server_pids=()

# Starts in /, because the server's user may be shut out of the current folder.
as_server() { "${become_server[@]}" env -C / HOME="${work:-/}" "$@"; }

# server_folder PATH: makes a folder that the server can write to.
server_folder() {
	mkdir -p "$1"
	if is_root; then chown -R nobody: "$1"; fi
}

# Can the server's user read this file, or everything in this folder?
server_can_read() {
	local unreadable
	unreadable=$(as_server find -L "$1" ! -readable -print -quit 2>/dev/null) && [[ -z $unreadable ]]
}

# Stops every server whose data is in $work, those of interrupted TAP tests too.
remove_work() {
	local pid_file
	while IFS= read -r -d '' pid_file; do
		as_server "$bin/pg_ctl" stop -s -m immediate -D "${pid_file%/*}" >/dev/null 2>&1 || true
	done < <(find "$work" -name postmaster.pid -print0)
	chmod -R u+rwX "$work"
	rm -rf "$work"
}

# TMPDIR is passed over if the server could not use it, or a socket's path would be too long.
make_work() {
	local parent
	parent=$(realpath -m -- "${TMPDIR:-/tmp}")
	if [[ ! $parent =~ ^/[[:alnum:]/._-]{0,50}$ ]] || ! as_server test -x "$parent"; then
		parent=$(realpath /tmp)
	fi
	work=$(mktemp -d "$parent/simd_fdw.XXXXXX")
	at_exit remove_work
	if is_root; then
		chgrp "$(id -g nobody)" "$work"
		chmod 750 "$work"
	fi
}

# link_missing FROM TO: links whatever TO lacks, except an installed simd_fdw.
link_missing() {
	local entry name links=()
	mkdir -p "$2"
	for entry in "$1"/*; do
		name=${entry##*/}
		if [[ $name == simd_fdw* || -L $2/$name ]]; then
			continue
		elif [[ -d $2/$name ]]; then
			link_missing "$entry" "$2/$name"
		elif [[ -e $entry && ! -e $2/$name ]]; then
			links+=("$entry")
		fi
	done
	((${#links[@]} == 0)) || ln -s -t "$2" "${links[@]}"
}

# conda moves programs by overwriting their built-in paths, which defeats PostgreSQL's relative
# look-up. It leaves room after each path, so the private copies can be moved in the same way.
rewrite_built_in_paths() {
	local root=$1 option
	for option in --sharedir --pkglibdir; do
		OLD=$("$pg_config" $option) ROOT=$root perl -0777 -pi -e '
			my $room = length $ENV{ROOT};
			s/(?<=\0)\Q$ENV{OLD}\E\0{$room}(?=\0)/$ENV{ROOT}$ENV{OLD}/g' "${@:2}"
	done
}

is_relocated() { [[ $("$bin/pg_config" --sharedir) == "$work"/* ]]; }

# link_server ROOT: makes a private server around the extension below ROOT, and sets bin.
# PostgreSQL finds its libraries and extensions relative to its executable, so a copy of that in a
# tree of links is a whole server. The links come last: nothing can be written through one.
link_server() {
	local root=$1 original folder
	original=$("$pg_config" --bindir)
	as_server test -x "$original/postgres" ||
		die "$original/postgres is missing, or user $(as_server id -un) cannot run it"
	bin=$root$original
	mkdir -p "$bin"
	cp "$original"/{postgres,initdb,pg_ctl,pg_config} "$bin"
	for folder in "$original" "$("$pg_config" --pkglibdir)" "$("$pg_config" --sharedir)"; do
		link_missing "$folder" "$root$folder"
	done
	# Programs may look for their shared libraries in ../lib.
	link_missing "${original%/*}/lib" "${bin%/*}/lib"
	is_relocated || rewrite_built_in_paths "$root" "$bin"/{postgres,initdb,pg_config}
	is_relocated || die "the server of $pg_config cannot run from another folder"
}

# start_cluster NAME BINDIR [SETTING=VALUE...]: its socket, log and data are in $work/NAME.
start_cluster() {
	local home=$work/$1 programs=$2 setting options=()
	shift 2
	for setting in listen_addresses= "unix_socket_directories=$home" port=5432 jit=off fsync=off "$@"; do
		options+=(-c "$setting")
	done
	server_folder "$home"
	as_server "$programs/initdb" -N -A trust -U postgres -E UTF8 --no-locale -D "$home/data" \
		>"$home/log" 2>&1 || die "initdb failed: $(<"$home/log")"
	# In its own session it survives a Ctrl-C meant for psql; it still ends if this script is killed.
	setsid "${become_server[@]}" --pdeathsig=QUIT env -C / HOME="$home" "${server_wrapper[@]}" \
		"$programs/postgres" -D "$home/data" "${options[@]}" >"$home/log" 2>&1 </dev/null &
	server_pids+=($!)
	until "$programs/pg_isready" -q -h "$home" -p 5432 -U postgres -d postgres; do
		kill -0 "${server_pids[-1]}" 2>/dev/null || die "the server did not start: $(<"$home/log")"
		sleep 0.1
	done
}

# Variables such as PGSERVICE and PGHOSTADDR would lead clients to somebody's real server.
forget_pg_environment() {
	local name
	for name in $(compgen -e PG); do
		unset "$name"
	done
}

# A function that puts the extension below the folder that it is given.
installer=build_extension

# Makes the private installation for the chosen server.
prepare_server() {
	forget_pg_environment
	make_work
	"$installer" "$work/root"
	link_server "$work/root"
	export PATH=$bin:$PATH
}

# start_main_cluster [SETTING=VALUE...]: starts the private server, and points clients at it.
start_main_cluster() {
	start_cluster main "$bin" "$@"
	export PGHOST=$work/main PGPORT=5432 PGUSER=postgres PGDATABASE=postgres
}
