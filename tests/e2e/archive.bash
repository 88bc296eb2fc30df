# shellcheck shell=bash
# Signed apt archives below ./www, laid out as Ubuntu's is, and a host's apt settings in ./etc/apt.
# shellcheck source=tests/e2e/common.bash
source "$BATS_TEST_DIRNAME/common.bash"

# deb ARCHIVE SUITE NAME VERSION [DEPENDS]
deb() {
	mkdir -p control/DEBIAN "www/$1/pool/$2"
	printf 'Package: %s\nVersion: %s\nArchitecture: all\nMaintainer: none\nDescription: from %s\n' \
		"$3" "$4" "$1" >control/DEBIAN/control
	[[ -z ${5:-} ]] || echo "Depends: $5" >>control/DEBIAN/control
	dpkg-deb --root-owner-group --build control "www/$1/pool/$2" >/dev/null
}

# release ARCHIVE SUITE ORIGIN [FIELD...]: indexes and signs what `deb` put there.
release() (
	mkdir -p "www/$1"
	cd "www/$1" || exit
	local indexes=dists/$2/main/binary-amd64
	rm -rf "dists/$2"
	mkdir -p "$indexes" "pool/$2"
	apt-ftparchive packages "pool/$2" >"$indexes/Packages"
	{
		printf '%s\n' "Origin: $3" "Label: $3" "Suite: $2" "Codename: ${2%%-*}" \
			"Architectures: amd64" "Components: main" "${@:4}"
		apt-ftparchive release "dists/$2"
	} >Release
	gpg --quiet --clearsign --output "dists/$2/InRelease" Release
	mv Release "dists/$2"
)

# Sets `sources` to the folder for them, and `lock` to the file that pins my.yaml's packages.
apt_host() {
	export GNUPGHOME=$PWD/gnupg APT_CONFIG=$PWD/apt.conf
	mkdir -m 700 gnupg
	gpg --quiet --batch --passphrase '' --quick-generate-key test ed25519 3>&-
	gpg --export >key.gpg
	mkdir -p etc/apt/{apt.conf,auth.conf,sources.list,preferences}.d lists/partial
	printf '%s "%s";\n' Dir::Etc "$PWD/etc/apt" Dir::State::lists "$PWD/lists" \
		Acquire::Retries 0 >apt.conf
	# shellcheck disable=SC2034 # for the test
	sources=etc/apt/sources.list.d lock=.pinlab/locks/my.host.lock.json
	serve
}

# serve_as HOST: another server, which apt is told is HOST's proxy.
serve_as() {
	local server
	rm port
	serve
	echo "Acquire::http::Proxy::$1 \"$server\";" >>apt.conf
}

# stanza URI SUITES [FIELD...], as in noble's ubuntu.sources
stanza() {
	printf '%s\n' "Types: deb" "URIs: $1" "Suites: $2" "Components: main" \
		"Signed-By: ${keyring:-$PWD/key.gpg}" "${@:3}" ""
}

clean_up() {
	gpgconf --kill gpg-agent
}
