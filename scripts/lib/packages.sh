# shellcheck shell=bash
# Installs the Debian packages that are missing, and no others.

no_cluster_conf=/etc/postgresql-common/createcluster.d/zz-simd_fdw.conf

# packages_for PURPOSE...: prints the packages that these need, one a line.
packages_for() {
	local purpose version
	for purpose; do
		case $purpose in
		server)
			version=$(debian_postgres_version) || exit
			echo "postgresql-$version postgresql-server-dev-$version"
			;;
		build)
			echo make gcc g++ libc6-dev libsimde-dev libfast-float-dev libzstd-dev liblz4-dev zlib1g-dev
			echo libarchive-dev libuchardet-dev libsimdjson-dev libxxhash-dev libpcre2-dev
			echo libcurl4-openssl-dev libexpat1-dev
			# ISA-L is optional, and Debian does not build it everywhere.
			case $(uname -m) in x86_64 | aarch64) echo libisal-dev ;; esac
			;;
		core)
			echo make clang libclang-rt-dev libsimde-dev libfast-float-dev qemu-user
			[[ $(uname -m) == aarch64 ]] || echo gcc-aarch64-linux-gnu g++-aarch64-linux-gnu
			;;
		fuzz) echo clang libclang-rt-dev llvm ;;
		pgaudit)
			version=$(debian_postgres_version) || exit
			echo "postgresql-$version-pgaudit"
			;;
		regress) echo gzip zstd lz4 ;;
		tap) echo perl libipc-run-perl procps gzip zstd lz4 ;;
		programs) echo python3 python3-psycopg2 util-linux gzip zstd lz4 logrotate rsync openssl ;;
		postgres) ;;
		valgrind) echo valgrind ;;
		lint) echo git python3 perl libipc-run-perl clang clang-format clang-tidy shellcheck ;;
		packages)
			echo git unzip perl python3 clang build-essential debhelper gzip zstd lz4 xz-utils
			# After Debian 12, pg_buildext is in a package of its own.
			apt-cache pkgnames postgresql-common-dev
			;;
		assert-server)
			echo make gcc libc6-dev bison flex perl bzip2 pkg-config tzdata debian-archive-keyring
			echo libxml2-dev libicu-dev liblz4-dev zlib1g-dev
			;;
		chroot) echo debootstrap debian-archive-keyring util-linux mount ;;
		bench) echo curl gzip zstd ;;
		*) die "no package list for $purpose" ;;
		esac
	done | tr ' ' '\n' | sort -u
}

can_be_root() { is_root || { command -v sudo >/dev/null && { sudo -n true 2>/dev/null || sudo -v; }; }; }

as_root() { if is_root; then "$@"; else sudo "$@"; fi; }

apt_get() {
	as_root env DEBIAN_FRONTEND=noninteractive NEEDRESTART_SUSPEND=1 \
		apt-get -qq -o DPkg::Lock::Timeout=300 -o Dpkg::Use-Pty=0 "$@" </dev/null
}

listed_mirror() {
	# shellcheck disable=SC2016 # apt expands the format
	apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' 'Identifier: Packages' | grep -m1 .
}

# Prints the address of the Debian archive that this system installs from.
debian_mirror() { listed_mirror || { apt_get update >&2 && listed_mirror; }; }

offered_postgres_version() {
	apt-cache depends postgresql 2>/dev/null | sed -n 's/.*: postgresql-\([0-9]\{2,\}\)$/\1/p' | grep -m1 .
}

# Prints the major version of a supported server that is installed, or else the distribution's own.
debian_postgres_version() {
	local version
	for version in 15 16 17 18 19; do
		if [[ -x /usr/lib/postgresql/$version/bin/postgres ]]; then
			echo "$version"
			return
		fi
	done
	offered_postgres_version && return
	# A new container has no package lists yet.
	can_be_root && apt_get update >&2 && offered_postgres_version && return
	die "cannot install PostgreSQL. As root, run: apt-get update; apt-get install postgresql" \
		"postgresql-server-dev-all $(packages_for build | xargs)"
}

is_installed() { [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$1" 2>/dev/null) =~ (^|$'\n')installed ]]; }

# Upgrading a server's package restarts its clusters, which is for their owner to decide.
would_restart_a_cluster() {
	[[ $(pg_lsclusters 2>/dev/null) == *online* ]] &&
		apt-get -s install --no-install-recommends "$@" |
		grep -E '^Inst postgresql-([0-9]+|common) \[' >/dev/null
}

allow_main_cluster() { [[ ! -e $no_cluster_conf ]] || as_root rm -f "$no_cluster_conf"; }

# Left alone, Debian's server package creates and starts a cluster on port 5432.
forbid_main_cluster() {
	at_exit allow_main_cluster
	as_root mkdir -p "${no_cluster_conf%/*}"
	echo 'create_main_cluster = false' | as_root tee "$no_cluster_conf" >/dev/null
}

install_packages() {
	local by_hand="As root, run: apt-get install $*"
	can_be_root || die "packages are missing, and sudo is not available. $by_hand"
	say "Installing $*"
	apt_get update >&2 || say "apt-get update failed; trying the package lists at hand"
	! would_restart_a_cluster "$@" || die "the missing packages would restart a running cluster. $by_hand"
	if [[ $* =~ postgresql-[0-9] ]]; then forbid_main_cluster; fi
	apt_get install -y --no-install-recommends --no-remove "$@" >/dev/null ||
		die "the missing packages could not be installed. $by_hand"
	allow_main_cluster
}

# require_packages PURPOSE...: without dpkg, the tools are taken to be there.
require_packages() {
	local wanted package missing=()
	command -v dpkg-query >/dev/null || return 0
	wanted=$(packages_for "$@") || exit
	for package in $wanted; do
		is_installed "$package" || missing+=("$package")
	done
	((${#missing[@]} == 0)) || install_packages "${missing[@]}"
}

# conda_environment NAME PACKAGE...: makes NAME in the cache, unless it was made from this very list.
conda_environment() {
	local cache prefix
	cache=$(cache_folder)
	prefix=$cache/$1
	shift
	[[ ! -f $prefix/.packages || $(<"$prefix/.packages") != "$*" ]] || return 0
	command -v micromamba >/dev/null || die "micromamba is needed to install $*"
	say "Installing $* in $prefix"
	rm -rf "$prefix"
	micromamba create -q -y -r "$cache/mamba" -p "$prefix" --override-channels -c conda-forge "$@"
	echo "$*" >"$prefix/.packages"
}

# Installs MinIO and SeaweedFS, and names their folder in SF_S3_PROGRAMS. That takes micromamba.
offer_s3_servers() {
	if command -v micromamba >/dev/null; then conda_environment s3 minio-server seaweedfs; fi
	SF_S3_PROGRAMS=$(cache_folder)/s3/bin
	export SF_S3_PROGRAMS
}
