# shellcheck shell=bash
# What every script needs: the source tree's location, messages, and work to do on exit.

set -euo pipefail
umask 022

top=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
exit_hooks=()

say() { printf '%s\n' "$*" >&2; }

die() {
	say "${0##*/}: $*"
	exit 2
}

is_root() { ((EUID == 0)); }

# Prints the calling script's opening comment.
usage() { sed -n '2,/^[^#]/s/^# \{0,1\}//p' "$0"; }

# Prints a folder that outlives the checkout and that a server started by this user can read.
cache_folder() {
	if [[ -n ${SF_CACHE:-} ]]; then
		realpath -m -- "$SF_CACHE"
	elif is_root; then
		echo /var/cache/simd_fdw
	else
		echo "${XDG_CACHE_HOME:-$HOME/.cache}/simd_fdw"
	fi
}

# at_exit FUNCTION: calls it however the script ends, last registered first.
at_exit() { exit_hooks=("$1" "${exit_hooks[@]}"); }

run_exit_hooks() {
	local hook
	trap '' HUP INT PIPE TERM
	for hook in "${exit_hooks[@]}"; do
		"$hook" || true
	done
}

trap run_exit_hooks EXIT
trap 'exit 129' HUP
trap 'exit 130' INT
trap 'exit 141' PIPE
trap 'exit 143' TERM

# shellcheck source=scripts/lib/packages.sh
. "$top/scripts/lib/packages.sh"
# shellcheck source=scripts/lib/build.sh
. "$top/scripts/lib/build.sh"
# shellcheck source=scripts/lib/cluster.sh
. "$top/scripts/lib/cluster.sh"
