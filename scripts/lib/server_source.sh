# shellcheck shell=bash
# Fetches PostgreSQL's source from Debian's source package.

package=postgresql-18
suite=forky

# Runs apt with a source list and package lists of its own, so that the system's stay as they are.
private_apt() {
	apt-get -qq -o Dir::Etc::SourceList="$scratch/sources.list" -o Dir::Etc::SourceParts=- \
		-o Dir::State::Lists="$scratch/lists" -o Dir::Cache="$scratch/cache" \
		-o APT::Sandbox::User="$(id -un)" "$@" </dev/null
}

remove_scratch() { rm -rf "$scratch"; }

# Unpacks the source into $scratch/source, which goes on exit.
fetch_source() {
	local mirror
	scratch=$(mktemp -d)
	at_exit remove_scratch
	mirror=$(debian_mirror) || die "apt knows no Debian archive to take $package from"
	mkdir -p "$scratch"/{lists/partial,cache,source}
	echo "deb-src $mirror $suite main" >"$scratch/sources.list"
	private_apt update
	(cd "$scratch" && private_apt source --download-only "$package")
	# Debian's patches move the installation's folders, so the release is built as it was published.
	tar -xf "$scratch/$package"_*.orig.tar.bz2 -C "$scratch/source" --strip-components=1
}
