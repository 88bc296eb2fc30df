#!/usr/bin/env bats
# Where an engine's releases come from, and how its versions are ordered.
# shellcheck source=tests/e2e/history.bash
source "$BATS_TEST_DIRNAME/history.bash"

some_commit=0123456789abcdef0123456789abcdef01234567

# listed ENGINE-KEYS PRODUCT-KEYS [VERSION DAY]...: a set whose engine has no repository.
listed() {
	mkdir -p advisories
	{
		echo "products: {product: {engine: engine, $2}}"
		echo "engines: {engine: {advisories: [advisories], $1 release_dates: ["
		shift 2
		while (($# > 0)); do
			echo "  {version: '$1', date: 2025-$2, source: 'https://example.org/$2'},"
			shift 2
		done
		echo "]}}"
	} >my.yaml
}

usual_list=(1.0.0 01-01 1.1.0 02-01 1.2.0-rc1 02-20 1.2.0 03-01)

@test "with no repository at all, a set locks, lags, checks, audits and reproduces" {
	listed '' 'version: 1.0.0' "${usual_list[@]}"
	osv CVE-2025-1 2025-02-05 'introduced:0 fixed:1.1.0'
	has "$(pinlab lock my.yaml --offline)" "releases listed up to 2025-03-01"
	pinlab lock my.yaml --check --offline
	same "$(at 04-01 pin_status 'state, version, releases_behind, open_advisories')" "behind 1.0.0 2 1"
	same "$(at 04-01 patch_lag 'state, fixed_in, upstream_fixed_on, fix_source')" \
		"exposed 1.1.0 2025-02-01 https://example.org/02-01"
	fails 1 "2 problems" check my.yaml --as-of 2025-04-01 --offline
	has "$output" CVE-2025-1 "move from 1.0.0 to 1.1.0"
	pinlab audit
	pinlab export 1 -o run.tar
	rm -r my.yaml my.lock.json advisories
	pinlab reproduce run.tar --lab other --offline
	pinlab audit --lab other
	pinlab report --lab other
}

@test "the last listed release is not current on a guess, and the gate needs a waiver for that" {
	listed '' 'version: 1.2.0' "${usual_list[@]}"
	osv CVE-2025-1 2025-02-05 'introduced:0 fixed:1.1.0'
	same "$(at 03-02 pin_status 'state, releases_behind')" "unknown -"
	has "$(cat warnings)" "listed up to 2025-03-01"
	has "$(ask "SELECT outcome, reason FROM findings WHERE probe = 'pin'")" unknown "no 'git'"
	has "$(ask "SELECT outcome, reason FROM findings WHERE probe = 'harnesses'")" unmeasured "no 'git'"
	fails 1 "could not be judged" check my.yaml --as-of 2025-03-02
	has "$output" "nothing says whether there are more"
	echo "waivers: [{product: product, waive: stale, reason: checked, expires: 2025-03-09}]" >>my.yaml
	pinlab check my.yaml --as-of 2025-03-02
	listed '' 'version: 1.2.0' "${usual_list[@]}" 1.3.0 05-01
	same "$(at 03-02 pin_status 'state, releases_behind')" "current 0"
	listed '' 'version: 1.1.0' "${usual_list[@]}"
	same "$(at 03-02 pin_status state) $(at 12-01 pin_status state)" "behind unknown"
}

@test "with no git, a commit range, a pinned commit and an unlisted version are unknown" {
	listed '' "git: product, pin: [{path: pin, match: 'engine = (?<pin>.*)'}]" "${usual_list[@]}"
	osv CVE-2025-1 2025-01-05 "introduced:0 fixed:$some_commit"
	osv CVE-2025-2 2025-01-05 'introduced:0 fixed:1.1.0'
	pins 01-10 v1.0.0 02-11 v1.1.0 03-10 "$some_commit" 04-10 v1.3.0
	same "$(at 02-15 patch_lag 'state, downstream_lag_days')" "unknown -|patched 10"
	has "$(at 02-15 patch_lag reason)" "range of commits, which cannot be placed"
	same "$(at 03-15 patch_lag state)" "unknown|unknown"
	same "$(at 04-15 pin_status 'state, open_advisories')" "unknown -"
	has "$(at 04-15 pin_history trail)" "engine has no 'git'" "v1.3.0 is not among the 'release_dates'"
}

@test "an engine that names no source of releases, or an unknown ordering, is refused" {
	listed '' 'version: 1.0.0'
	fails 2 "or its releases under 'release_dates'" lag my.yaml
	listed 'releases: (?<version>.*),' 'version: 1.0.0' "${usual_list[@]}"
	fails 2 "add 'git', or remove it" lag my.yaml
	listed 'versions: dpgk,' 'version: 1.0.0' "${usual_list[@]}"
	fails 2 "dpkg" lag my.yaml
	listed 'versions: dpkg,' 'version: 1.0' 1.0 01-01 0:1.0-0 01-02
	fails 2 "too; remove one" lag my.yaml
}

# debian ID RELEASE FIXED
debian() {
	jq -n --arg id "$1" --arg ecosystem "Debian:$2" --arg fixed "$3" '{id: $id, published: "2025-01-01T00:00:00Z",
		affected: [{package: {ecosystem: $ecosystem, name: "engine"},
		ranges: [{type: "ECOSYSTEM", events: [{fixed: $fixed}, {introduced: "0"}]}]}]}' >"advisories/$1.json"
}

@test "dpkg orders epochs, tildes and revisions, and its distribution's ranges are read" {
	listed "versions: dpkg, packages: ['Debian:12/engine']," "version: '1:1.0-1'" \
		9.0-1 01-01 1:1.0~rc1-1 01-02 1:1.0-1~bpo1 01-03 1:1.0-1 01-04 1:1.0-1+deb12u1 01-05 1:1.0-1.1 01-06
	debian CVE-2025-1 12 9.0-1
	debian CVE-2025-2 12 1:1.0-1~bpo1
	debian CVE-2025-3 12 1:1.0-1+deb12u1
	debian CVE-2025-4 12 1:1.0-1.1
	debian CVE-2025-5 11 1:1.0-1.1
	same "$(at 02-01 pin_status 'version, releases_behind')" "1:1.0-1 2"
	same "$(at 02-01 patch_lag 'state, fixed_in')" \
		"patched 9.0-1|patched 1:1.0-1~bpo1|exposed 1:1.0-1+deb12u1|exposed 1:1.0-1.1"
	fails 1 problems check my.yaml --as-of 2025-02-01
	has "$output" "to 1:1.0-1.1, the nearest"
	pinlab audit
}

@test "tags are ordered by the engine's ordering, also when the set changes it" {
	release v1.0 01-01
	release v1.0-1 01-02
	release v1.0-2 01-03
	mkdir advisories
	pins 01-10 v1.0-2
	write_set
	sed -i 's/\[\\d.\]/[\\d.-]/' my.yaml
	same "$(at 02-01 pin_status 'state, releases_behind')" "behind 1"
	sed -i 's/git: engine/&\n    versions: dpkg/' my.yaml
	same "$(at 02-01 pin_status 'state, releases_behind')" "current 0"
	pinlab lock my.yaml --check
}

@test "named commits stand among the releases where git says that they do" {
	usual_engine
	on 04-02 git -C engine merge -qs ours stable -m merge
	release v1.3.0 05-01
	commit engine 05-02 VERSION next
	for id in $(git -C engine rev-list --all); do
		osv "X-$id" 2025-01-01 "introduced:0 limit:$id"
	done
	pins 01-10 v1.0.0
	pinlab lock my.yaml
	for id in $(git -C engine rev-list --all); do
		same "$(jq ".engines.engine.commits[\"$id\"].depth" my.lock.json)" "$(git -C engine rev-list --count "$id")"
	done
	same "$(jq -c ".engines.engine.commits[\"$(id_of engine stable)\"] | [.in, .holds]" my.lock.json)" \
		'[["v1.0.1..v1.0.1","v1.3.0..v1.3.0"],["v1.0.0..v1.0.1"]]'
}

@test "a large source is one artifact, which has each record's bytes and travels with the run" {
	listed '' 'version: 1.0.0' "${usual_list[@]}"
	osv CVE-2025-1 2025-02-05 'introduced:0 fixed:1.1.0'
	jq '[range(1000; 1300) as $n | .id = "CVE-2025-\($n)"]' advisories/CVE-2025-1.json >advisories/list.json
	same "$(at 04-01 pin_status open_advisories)" 301
	feed=$(ask "SELECT DISTINCT feed FROM advisory_records")
	same "$(ask "SELECT sha256 FROM artifacts WHERE kind = 'advisory'")" "$feed"
	same "$(jq --seq --sort-keys 'select(.id == "CVE-2025-1200")' ".pinlab/store/$feed" | tr -d '\036' | sha)" \
		"$(ask "SELECT sha256 FROM advisory_records WHERE record = 'CVE-2025-1200'")"
	has "$(pinlab why product:CVE-2025-1200)" "${feed:0:12}"
	has "$(pinlab why "$(ask "SELECT sha256 FROM advisory_records WHERE record = 'CVE-2025-1200'")")" "${feed:0:12}"
	pinlab lock my.yaml --check
	pinlab export 1 -o run.tar
	pinlab import run.tar --lab other
	cmp ".pinlab/store/$feed" "other/store/$feed"
	pinlab audit --lab other
	rm -f "other/store/$feed"
	run -1 pinlab audit --lab other
	has "$output" "$feed"
	echo '{' >>advisories/list.json
	fails 2 "list.json:$(wc -l <advisories/list.json): not valid JSON" lag my.yaml
}
