#!/usr/bin/env bats
# What is kept of an address, which addresses are trusted, and ~.
# shellcheck source=tests/e2e/common.bash
source "$BATS_TEST_DIRNAME/common.bash"

# Makes www/app.git, whose tag v1.0.0 has a file that pins that version.
make_repository() {
	git init -qb main www/app.git
	echo 'from https://example.org/get?tag=v1.0.0' >www/app.git/deps
	git -C www/app.git add .
	git -C www/app.git commit -qm one
	git -C www/app.git tag v1.0.0
	commit=$(git -C www/app.git rev-parse HEAD)
}

# watch FEED...: my.yaml follows that repository, with these advisories.
watch() {
	cat >my.yaml <<-EOF
		engines: {eng: {git: www/app.git, releases: '^v(?<version>.*)', advisories: [$(printf "'%s'," "$@")]}}
		products: {app: {engine: eng, git: www/app.git, pin: [{path: deps, match: 'https://example.org/get\?tag=(?<pin>\S+)'}]}}
	EOF
}

# advisory ID
advisory() {
	jq -n --arg id "$1" '{$id, published: "2020-01-01T00:00:00Z", modified: "2020-01-01T00:00:00Z",
		affected: [{package: {name: "eng", ecosystem: "Go"}, ranges: [{type: "SEMVER", events: [{introduced: "0"}]}]}]}'
}

# The server also plays every other machine, as their proxy.
serve_the_world() {
	serve
	export http_proxy=$server
	far=http://far.invalid
}

two_tools() {
	local version
	for version in 1 2; do
		mkdir -p "www/$version"
		echo "$version" >version
		tar cf "www/$version/tool.tar" version
	done
	old=$(sha www/1/tool.tar)
}

nothing_leaked() {
	run -1 grep -ra --exclude=my.yaml --exclude=requests hunter2 .
}

@test "no parameter of a feed's address is recorded, whatever it is called" {
	serve
	make_repository
	advisory CVE-2020-0001 >www/feed
	watch "$server/ok/feed?"{jwt=hunter2,hunter2,'v=1;code=hunter2'} "$server/redirect/feed?x=hunter2#hunter2"
	pinlab lag my.yaml >log 2>&1
	pinlab export 1 --inputs -o run.tar
	pinlab export 1 --attestation -o envelope
	pinlab report -o report.html
	jq -r .payload envelope | base64 -d >statement
	has "$(<my.lock.json)" "/ok/feed?withheld-" CVE-2020-0001
	nothing_leaked
	pinlab audit
	pinlab reproduce run.tar --lab other --offline
}

@test "no spelling of a password reaches a lock or a message" {
	serve
	for login in bob:hunter2/x bob:x/hunter2 'bob:a hunter2' bob:a@hunter2 'bob:a#hunter2' 'bob:a?hunter2' hunter2; do
		for pin in "url: 'ADDRESS', sha256: $(echo | sha)" "url: 'ADDRESS'" "git: 'ADDRESS'"; do
			echo "artifacts: {a: {${pin/ADDRESS/http://$login@${server#http://}/ok/none}}}" >my.yaml
			run -3 pinlab fetch my.yaml
			echo "$output" >>log
		done
	done
	has "$(<log)" "as %2F"
	run -3 pinlab image build --format tar -o out.tar "$server/ok/none?k=a hunter2#sha256=$(echo | sha)"
	echo "$output" >>log
	nothing_leaked
}

@test "nor does a malformed proxy's password, or a parameter on its way to a local mirror" {
	serve
	make_repository
	echo tool >www/tool
	printf '%s\n' "artifacts: {a: {url: '$server/ok/tool?k=hunter2', sha256: $(sha www/tool)}," \
		"b: {git: '${server/http/https}/ok/app.git'}}" >my.yaml
	for proxy in {http://,}bob:{hunter2/x,'a hunter2'}@127.0.0.1:1; do
		no_proxy='' NO_PROXY='' http_proxy=$proxy https_proxy=$proxy run -3 pinlab fetch my.yaml
		echo "$output" >>log
	done
	pinlab fetch my.yaml --mirror "$server/ok/=www/" --mirror "${server/http/https}/ok/=www/" >>log 2>&1
	nothing_leaked
}

@test "addresses that differ only in what is withheld are not confused" {
	serve
	make_repository
	advisory CVE-2020-0001 >www/feed
	watch "$server/ok/feed?key=a"
	pinlab lock my.yaml
	advisory CVE-2020-0002 >www/feed
	watch "$server/ok/feed?key="{a,b}
	pinlab lock my.yaml
	has "$(<my.lock.json)" CVE-2020-0001 CVE-2020-0002

	for key in a b; do
		echo "$key" >www/tool
		echo "artifacts: {tool: {url: '$server/ok/tool?key=$key'}}" >tool.yaml
		pinlab fetch tool.yaml
		cmp www/tool ".pinlab/store/$(jq -r .artifacts.tool.sha256 .pinlab/locks/tool.host.lock.json)"
	done
}

@test "a pattern and a query are locked as they are written" {
	mkdir www
	make_repository
	mkdir feed
	advisory CVE-2020-0001 >feed/one.json
	watch feed
	pinlab lag my.yaml
	same "$(jq -r '.set.products.app.pin[0].match' my.lock.json)" 'https://example.org/get\?tag=(?<pin>\S+)'
	sql="SELECT length('https://a:b@c/?key=' || 'd')"
	echo "claims: [{claim: length, subject: app, published: 20, sql: \"$sql\"}]" >>my.yaml
	pinlab lag my.yaml
	same "$(jq -r '.set.claims[0].sql' my.lock.json)" "$sql"
	pinlab audit
}

@test "a pin whose address is withheld is reproduced from the store, or says what to do" {
	serve
	# shellcheck disable=SC2016 # for the script
	printf '#!/bin/sh\nfor last; do :; done; exec rootfs/pinlab/probe "$last"\n' >www/bwrap
	printf '%s\n' "artifacts: {tool: {url: '$server/ok/bwrap?k=hunter2', sha256: $(sha www/bwrap)}}" \
		"images: {guest: }" "targets: {a: {driver: bwrap, runtime: tool, image: guest}}" >my.yaml
	pinlab run my.yaml --pass leakage
	pinlab reproduce 1 --offline
	rm -f ".pinlab/store/$(sha www/bwrap)"
	run ! pinlab reproduce 1
	has "$output" "run 'pinlab fetch' on the set itself"
	pinlab reproduce 1 --mirror "$server/ok/bwrap=$server/redirect/bwrap?k=hunter2"
	nothing_leaked
}

@test "a file is not locked from another machine's plain HTTP on its own word" {
	serve_the_world
	two_tools
	(cd www/1 && sha256sum tool.tar >SUMS)
	for pin in "url: $far/ok/1/tool.tar" "url: $server/away/1/tool.tar" "url: https://far.invalid/ok/1/tool.tar" \
		"url: $server/ok/1/tool.tar, checksums: $far/ok/1/SUMS" "url: $server/ok/1/tool.tar, checksums: $server/away/1/SUMS"; do
		echo "artifacts: {tool: {$pin}}" >my.yaml
		fails 2 "by plain HTTP" lock my.yaml --mirror "https://far.invalid=$far"
		[ ! -e ".pinlab/store/$old" ]
	done
	run -1 grep ^/ok/ requests
	for word in "sha256: $old" "sha512: $(sha512sum <www/1/tool.tar | cut -c 1-128)" "checksums: www/1/SUMS"; do
		rm -rf .pinlab my.lock.json
		echo "artifacts: {tool: {url: $far/ok/1/tool.tar, $word}}" >my.yaml
		pinlab fetch my.yaml
		cmp www/1/tool.tar ".pinlab/store/$old"
	done
}

@test "no proxy answers for loopback where there is no hash" {
	serve
	two_tools
	make_repository
	echo "artifacts: {tool: {url: $server/ok/1/tool.tar}, tree: {git: $server/ok/app.git}}" >my.yaml
	no_proxy='' NO_PROXY='' http_proxy=http://127.0.0.1:1 pinlab fetch my.yaml
}

@test "a git tree comes over an unencrypted line only by its commit" {
	mkdir www
	make_repository
	for address in {http,git}://far.invalid/app.git; do
		echo "artifacts: {tree: {git: '$address', ref: v1.0.0}}" >my.yaml
		fails 2 "is not encrypted" lock my.yaml --offline
		fails 2 "is not encrypted" image build --format tar -o out.tar "git:$address#v1.0.0" --offline
		pinlab lock my.yaml --mirror "${address%app.git}=www/"
		sed -i "s/v1.0.0/$commit/" my.yaml
		fails 3 "not fetched under --offline" lock my.yaml --offline
		rm my.lock.json
	done
}

@test "a new address with an old hash fails in a warm lab, in a set" {
	serve
	two_tools
	for word in "sha256: $old" "sha512: $(sha512sum <www/1/tool.tar | cut -c 1-128)"; do
		for base in "$server/ok" www; do
			echo "artifacts: {tool: {url: $base/1/tool.tar, $word}}" >my.yaml
			pinlab fetch my.yaml
			sed -i s,/1/,/2/, my.yaml
			fails 3 "its SHA-" fetch my.yaml
		done
	done
	echo "artifacts: {tool: {url: $server/ok/3/tool.tar, sha256: $old}}" >my.yaml
	fails 3 "HTTP 404" fetch my.yaml
	fails 3 "not fetched under --offline" fetch my.yaml --offline
	echo "artifacts: {one: {url: www/1/tool.tar, sha256: $old}, two: {url: www/2/tool.tar, sha256: $old}}" >my.yaml
	fails 3 "cannot fetch two" fetch my.yaml --lab cold
}

@test "and in an image's input or a recipe" {
	serve
	two_tools
	pinlab image build --format tar -o out.tar "$server/ok/1/tool.tar#sha256=$old"
	fails 3 "but $old is pinned" image build --format tar -o out.tar "$server/ok/2/tool.tar#sha256=$old"
	echo "from: '$server/ok/2/tool.tar#sha256=$old'" >recipe.yaml
	fails 3 "but $old is pinned" image build --format tar -o out.tar --recipe recipe.yaml
}

@test "what came from a mirror is then at hand offline, and a file that moved is fetched once" {
	serve
	two_tools
	echo "artifacts: {tool: {url: https://far.invalid/tool.tar, sha256: $old}}" >my.yaml
	pinlab fetch my.yaml --mirror "https://far.invalid=$server/ok/1"
	pinlab fetch my.yaml --offline
	input="https://far.invalid/other/tool.tar#sha256=$old"
	pinlab image build --format tar -o out.tar "$input" --mirror "https://far.invalid/other=www/1"
	pinlab image build --format tar -o out.tar "$input" --offline
	cp www/1/tool.tar www/moved.tar
	sed -i "s,https://far.invalid/tool,$server/ok/moved," my.yaml
	pinlab fetch my.yaml
	pinlab fetch my.yaml
	same "$(grep -c moved requests)" 1
}

@test "~ is the home directory in a set, a recipe, an option, an operand and PINLAB_LAB" {
	export HOME=$PWD
	mkdir www elsewhere
	make_repository
	two_tools
	echo "artifacts: {tree: {git: ~/www/app.git}, tool: {url: ~/www/1/tool.tar}, far: {url: https://far.invalid/tool.tar}}" >elsewhere/my.yaml
	echo "from: ['~/www/1/tool.tar', 'git:~/www/app.git#$commit']" >elsewhere/recipe.yaml
	cd elsewhere
	tilde='~'
	pinlab fetch "$tilde/elsewhere/my.yaml" "--lab=$tilde/one" "--mirror=https://far.invalid=$tilde/www/2"
	PINLAB_LAB=$tilde/two pinlab image build --format tar "-o$tilde/out.tar" --recipe "$tilde/elsewhere/recipe.yaml"
	same "$(tar tf ../out.tar deps version | xargs)" "deps version"
	ls ../{one,two}/ledger.db
	has "$(<my.lock.json)" "\"$tilde/www/app.git\""
	[ ! -e "$tilde" ]
}

@test "under sudo, ~ is the invoking user's" {
	need_root
	HOME=$PWD SUDO_UID=$(id -u nobody) SUDO_GID=$(id -g nobody) fails 2 "$(getent passwd nobody | cut -d : -f 6)/my.yaml" lock \~/my.yaml
}

@test "a local file or folder with a colon in its name is no SSH address" {
	mkdir a:b
	echo tool >a:b/tool:1
	echo "artifacts: {tool: {url: 'tool:1'}}" >a:b/my.yaml
	pinlab fetch a:b/my.yaml
	cd a:b
	pinlab fetch my.yaml
	cmp tool:1 ".pinlab/store/$(sha tool:1)"
}

@test "a mistyped address leaks no token" {
	mkdir sets
	for address in {,https:/,https//}'example.invalid/tool?token=HUNTER2' HUNTER2@example.invalid/tool; do
		echo "artifacts: {tool: {url: '$address'}}" >sets/my.yaml
		pinlab lock "$PWD/sets/my.yaml" --offline >said 2>&1 || true
		has "$(cat said)" example.invalid
		run -1 grep -r --exclude=my.yaml HUNTER2 said sets .pinlab
	done
}
