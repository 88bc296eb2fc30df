#!/usr/bin/env bats
# How advisory records are found, told apart and read.
# shellcheck source=tests/e2e/history.bash
source "$BATS_TEST_DIRNAME/history.bash"

repo=https://example.org/org/engine

# states PIN...: for each pin, the first letter of each advisory's state, with "c" for both clear ones.
states() {
	local pin products='' n=10
	for pin; do
		commit product 12-01 "pin$((++n))" "$pin"
		products+="  p$n: {engine: engine, git: product, pin: [{path: pin$n, match: '(?<pin>.+)'}]}"$'\n'
	done
	sed -i '/^products:/q' my.yaml
	printf %s "$products" >>my.yaml
	rm -f my.lock.json
	at 12-31 "(SELECT run, product, group_concat(iif(state IN ('exposed', 'unknown'), substr(state, 1, 1), 'c'), '')
		AS letters FROM (SELECT * FROM patch_lag ORDER BY advisory) GROUP BY run, product)" letters | tr '|' ' '
}

# events KIND:BOUND...
events() {
	jq -nc '$ARGS.positional | map(split(":") | {(.[0]): .[1]})' --args "$@"
}

# commits KIND:REVISION...: a GIT range of the engine's.
commits() {
	local event all=()
	for event; do
		[[ $event == *:0 ]] || event=${event%%:*}:$(id_of engine "${event#*:}")
		all+=("$event")
	done
	echo "{\"type\": \"GIT\", \"repo\": \"$repo\", \"events\": $(events "${all[@]}")}"
}

# package ECOSYSTEM NAME KIND:BOUND...: an item of `affected`.
package() {
	echo "{\"package\": {\"ecosystem\": \"$1\", \"name\": \"$2\"},
		\"ranges\": [{\"type\": \"SEMVER\", \"events\": $(events "${@:3}")}]}"
}

# record ID AFFECTED [MEMBERS]
record() {
	osv "$1" 2025-03-05 '' "affected: [$2]${3:+, $3}"
}

# cve ID AFFECTED
cve() {
	jq -n "{dataType: \"CVE_RECORD\", cveMetadata: {cveId: \"$1\", state: \"PUBLISHED\"},
		containers: {cna: {affected: [$2]}}}" >"advisories/$1.json"
}

# branch_release FROM TAG DAY: a release off the main line.
branch_release() {
	git -C engine checkout -q --detach "$1"
	release "$2" "$3"
	git -C engine checkout -q main
}

@test "a commit range with a limit holds only the limit's ancestors, and the limit is no fix" {
	usual_engine
	commit engine 04-02 a a
	early=$(id_of engine)
	git -C engine checkout -q --detach
	commit engine 04-03 b b
	git -C engine branch side
	git -C engine checkout -q main
	release v1.3.0 04-04
	record X-1 "{ranges: [$(commits limit:v1.3.0 introduced:v1.1.0)]}"
	record X-2 "{ranges: [$(commits introduced:0 limit:v1.1.1 limit:v1.0.1)]}"
	same "$(states v1.0.0 v1.0.1 v1.1.0 v1.2.0 "$early" "$(id_of engine side)" v1.3.0)" "ce cc ee ec ec cc cc"
	same "$(at 12-31 advisories 'count(fixed_in)')" 0
}

@test "commit events count in the order of history, whatever their order in the record" {
	usual_engine
	commit engine 04-02 a fixed
	fix=$(id_of engine)
	commit engine 04-03 a broken
	back=$(id_of engine)
	release v1.3.0 04-04
	release v1.4.0 04-05
	record X-1 "{ranges: [$(commits fixed:v1.4.0 fixed:v1.1.1 introduced:v1.2.0 introduced:v1.1.0)]}"
	record X-2 "{ranges: [$(commits "introduced:$back" "fixed:$fix" introduced:v1.1.0)]}"
	record X-3 "{ranges: [$(commits "fixed:$back" "introduced:$fix" introduced:v1.1.0 fixed:v1.2.0)]}"
	record X-4 "{ranges: [$(commits last_affected:v1.3.0 introduced:v1.2.0 last_affected:v1.1.0 introduced:v1.0.0)]}"
	same "$(states v1.1.0 v1.1.1 v1.2.0 "$fix" v1.3.0 v1.4.0)" "eeee ceec eece ecee eece cecc"
}

@test "a fix that is the tag of a release branch does not leave later branches exposed" {
	usual_engine
	branch_release v1.2.0 v1.2.1 04-10
	release v1.3.0 05-01
	# As osv.dev writes a CVE: no package, tags' commits for bounds, and every tag that it found between.
	record CVE-2025-1 "{ranges: [$(commits introduced:0 fixed:v1.0.1)], versions: [\"v1.0.0\", \"nightly\", \"api/v1.3.0\"]}"
	record CVE-2025-2 "{ranges: [$(commits introduced:0 fixed:v1.0.1 introduced:v1.2.0 fixed:v1.2.1)]}"
	record CVE-2025-3 "{ranges: [$(commits introduced:0 fixed:v1.0.1), $(commits introduced:0 fixed:v1.2.1)]}"
	record CVE-2025-4 "{ranges: [$(commits introduced:0 last_affected:v1.0.1 last_affected:v1.2.1)]}"
	# 1.1.0 is older than 1.0.1, so it cannot have had that fix, and nothing says that it needs none.
	same "$(states v1.0.0 v1.0.1 v1.1.0 v1.2.0 v1.2.1 v1.3.0)" "eeee ccce uuee ceee ccce cccc"
}

@test "a commit on one release branch neither clears nor condemns the next" {
	usual_engine
	git -C engine checkout -q --detach v1.2.0
	commit engine 04-09 a backport
	backport=$(id_of engine)
	branch_release "$backport" v1.2.1 04-10
	release v1.3.0 05-01
	release v1.3.1 05-02
	record X-1 "{ranges: [$(commits introduced:0 "fixed:$backport")]}"
	record X-2 "{ranges: [$(commits introduced:v1.2.1 fixed:v1.3.1)]}"
	same "$(states v1.2.0 v1.2.1 v1.3.0 v1.3.1)" "ec ce uu uc"
	has "$(at 12-31 patch_lag reason)" "which leaves 1.3.0 in doubt"
}

@test "beside a range of versions, a range of commits counts where it tells of other releases" {
	usual_engine
	release v1.3.0 05-01
	versions="{type: \"SEMVER\", events: $(events introduced:1.0.0 fixed:1.0.1)}"
	record X-1 "{ranges: [$versions, $(commits introduced:v1.2.0 fixed:v1.3.0)]}"
	record X-2 "{ranges: [$versions, $(commits introduced:v1.0.0 fixed:v1.1.0)]}"
	same "$(states v1.0.0 v1.0.1 v1.2.0 v1.3.0)" "ee cc ec cc"
}

@test "of several repositories in one entry, only the engine's counts" {
	usual_engine
	other="{type: \"GIT\", repo: \"https://example.org/org/library\", events: $(events introduced:0)}"
	record X-1 "{ranges: [$other, $(commits introduced:v1.1.0 fixed:v1.1.1)]}"
	record X-2 "{ranges: [$(commits introduced:v1.1.0 fixed:v1.1.1), $other]}"
	record X-3 "{ranges: [$other]}"
	same "$(states v1.1.0 v1.2.0)" "ee cc"
}

@test "a release is judged in the Go module that its go.mod names" {
	release v1.13.1 01-01
	release v28.0.0 01-02
	commit engine 01-03 go.mod 'module example.org/engine/v2 // since 29'
	git -C engine tag v2.0.0-beta.7
	git -C engine tag v29.0.0
	release v2.0.0-beta.8 02-01
	release v29.1.0 02-02
	mkdir advisories
	write_set
	record GO-1 "$(package Go example.org/engine introduced:0), $(package Go example.org/engine/v2 introduced:0 fixed:2.0.0-beta.8)"
	record GO-2 "$(package Go example.org/engine introduced:0 fixed:28.0.0+incompatible)"
	same "$(states v1.13.1 v28.0.0+incompatible v2.0.0-beta.7 v29.0.0 v2.0.0-beta.8 v29.1.0)" "ee ec ec ec cc cc"
}

@test "a pre-release that holds the commit of a pseudo-version has its fix" {
	release v0.1.0 01-01
	release v1.0.0-rc9 01-02
	commit engine 01-03 a fixed
	fixed=1.0.0-rc9.0.20250103120000-$(id_of engine | cut -c-12)
	branch_release v1.0.0-rc9 v1.0.0-rc10 01-04
	release v1.0.0-rc90 01-05
	release v1.0.0 01-06
	mkdir advisories
	write_set
	record GO-1 "$(package Go engine introduced:0 "fixed:$fixed")"
	same "$(states v1.0.0-rc9 v1.0.0-rc10 v1.0.0-rc90)" "e u c"
}

@test "tags of different commits are different releases, whatever version the pattern takes from them" {
	for tag in v1.0.0+k3s1 v1.0.0+k3s2 v1.1.0-r1 v1.1.0-r2 v1.2 v1.2.0; do
		release "$tag" "01-1$((++n))"
	done
	mkdir advisories
	write_set
	sed -i 's/)\$/)([+-].+)?$/' my.yaml
	osv X-1 2025-03-05 'introduced:0 fixed:1.0.0+k3s2'
	osv X-2 2025-03-05 'introduced:0 fixed:1.1.0-r2'
	osv X-3 2025-03-05 'introduced:0 fixed:1.2.0'
	same "$(states v1.0.0+k3s1 1.0.0+k3s2 v1.1.0-r1 1.1.0-r2 v1.2 v1.2.0 1.0.0 1.0.0+k3s3)" "eee cee cee cce cce ccc uuu uuu"
	same "$(at 12-31 advisories fixed_in)" "v1.0.0+k3s2|v1.1.0-r2|v1.2.0"
}

@test "a record about two CVEs merges neither their ranges nor their waivers" {
	usual_engine
	osv GO-1 2025-03-05 'introduced:0 fixed:1.2.0' 'aliases: ["CVE-2025-1", "CVE-2025-2", "GHSA-a", "GHSA-b"]'
	osv GHSA-a 2025-03-06 'introduced:0 fixed:1.1.0' 'aliases: ["CVE-2025-1", "GO-1"]'
	same "$(states v1.0.0 v1.1.1 v1.2.0)" "ee ce cc"
	same "$(at 12-31 advisories 'advisory, aliases, fixed_in')" \
		"CVE-2025-1 CVE-2025-1 GHSA-a v1.1.0|CVE-2025-2 CVE-2025-2 v1.2.0"
	cp my.yaml plain.yaml
	while read -r waived left; do
		echo "waivers: [{product: p11, waive: $waived, reason: r, expires: 2099-01-01}]" | cat plain.yaml - >my.yaml
		run -1 pinlab check my.yaml --as-of 2025-12-31
		same "$(grep -cE '^p11 +CVE-2025-[12] +fails' <<<"$output")" "$left"
	done <<-EOF
		CVE-2025-1 1
		GHSA-a 1
		GO-1 2
	EOF
	# If neither CVE accounts for what the shared record says, it is not dropped.
	osv GHSA-b 2025-03-06 'introduced:0 fixed:1.1.0' 'aliases: ["CVE-2025-2"]'
	same "$(states v1.1.1)" uu
}

@test "a namesake in another ecosystem is not the engine, and a lone stranger is not adopted" {
	usual_engine
	record X-1 "$(package npm engine introduced:0)"
	record X-2 "$(package Debian:12 engine introduced:0)"
	record X-3 "$(package PyPI engine introduced:0), $(package Go example.org/engine introduced:0 fixed:1.0.1)"
	record X-4 "$(package crates.io engine introduced:0)"
	cve CVE-2025-1 '{collectionURL: "https://npmjs.example", packageName: "engine", defaultStatus: "affected"}'
	same "$(states v1.0.0 v1.2.0)" "eu cu"
	has "$(<warnings)" "passed over 3 records" npm/engine
	has "$(at 12-31 patch_lag reason)" "it is about crates.io/engine, which may not be this engine"
	sed -i 's|^    git: engine|&\n    packages: [npm/engine]|' my.yaml
	same "$(states v1.2.0)" ee
	rm advisories/*
	sed -i /packages/d my.yaml
	record X-5 "$(package Go example.org/stranger introduced:0)"
	same "$(at 12-31 pin_status open_advisories) $(at 12-31 patch_lag 'count(*)')" "- 0"
}

@test "Red Hat's packages and a product called Kernel are not passed over" {
	usual_engine
	rhel='vendor: "Red Hat", product: "Red Hat Enterprise Linux 9", defaultStatus: "affected",
		collectionURL: "https://access.redhat.com/downloads/content/package-browser/"'
	rpm='versions: [{version: "4:1.0.0-2.el9", lessThan: "*", versionType: "rpm", status: "unaffected"}]'
	upstream='defaultStatus: "unaffected", versions: [{version: "0", lessThan: "1.1.1", status: "affected"}]'
	cve CVE-2025-1 "{$rhel, packageName: \"virt:rhel/engine-kvm\"}"
	cve CVE-2025-2 "{$rhel, packageName: \"engine\", $rpm}"
	cve CVE-2025-3 "{$rhel, packageName: \"engine\", $rpm}, {packageName: \"engine\", $upstream}"
	cve CVE-2025-4 "{$rhel, packageName: \"other\"}"
	cve CVE-2025-5 "{vendor: \"Linux\", product: \"Kernel\", packageName: \"kernel\", repo: \"https://git.kernel.org\", $upstream}"
	same "$(states v1.1.0 v1.1.1)" "uue uuc"
	mv engine linux
	sed -i 's/git: engine/git: linux/' my.yaml
	same "$(states v1.1.0 v1.1.1)" "uuee uucc"
}

@test "every file in a folder is read, refused by name, or named as no record" {
	usual_engine
	pins 01-10 v1.0.0
	for n in 1 2 3 4; do osv "X-$n" 2025-03-05 'introduced:0 fixed:1.0.1'; done
	mkdir advisories/.old
	mv advisories/X-1.json advisories/.old/one.json.txt
	mv advisories/X-2.json advisories/.two
	mv advisories/X-3.json three
	ln -s ../three advisories/link
	ln -s . advisories/loop
	cat >advisories/X-5.yaml <<-'EOF'
		id: X-5
		published: 2025-03-05T00:00:00Z
		affected:
		- ranges:
		  - {type: ECOSYSTEM, events: [introduced: 0, fixed: 1.10]}
	EOF
	echo Ours. | tee advisories/README.md >advisories/LICENSE
	git init -q advisories
	run -0 --separate-stderr pinlab lag my.yaml
	has "$stderr" "not advisories: .git, LICENSE, README.md"
	same "$(ask 'SELECT open_advisories FROM pin_status')" 5
	has "$(ask "SELECT reason FROM patch_lag WHERE advisory = 'X-5'")" "<1.10"
	while IFS='|' read -r make words; do
		(cd advisories && eval "$make")
		fails 2 "$words" lag my.yaml
		rm advisories/bad*
	done <<-'EOF'
		echo notes >bad.txt|bad.txt:1: not valid JSON
		echo 'a: b' >bad.yml|bad.yml: neither an OSV record
		echo '{"vulns": {"id": "X-6"}}' >bad.json|bad.json: 'vulns' is not a list
		echo '{"id": "X-6", "affected": [{"ranges": {}}]}' >bad.json|'ranges' is not a list
		cd .. && cve bad '{versions: [{version: "0", lessthan: "2"}]}'|did you mean 'lessThan'
		ln -s gone bad|bad leads to no file
		mkfifo bad|bad is neither a file nor a folder
	EOF
}

@test "an answer of the OSV API that is no list of records fails, and leaves the lock as it was" {
	serve
	sources=osv:Go/engine usual_engine
	pins 01-10 v1.0.0
	osv CVE-2025-1 2025-03-05 'introduced:0 fixed:1.0.1'
	jq '{vulns: [.]}' advisories/CVE-2025-1.json >www/query
	update=(lock my.yaml --update --mirror "https://api.osv.dev/v1=$server/paged")
	pinlab "${update[@]}"
	cp my.lock.json before
	for answer in '{"code": 8, "message": "quota"}' '{"error": "x", "vulns": []}' '{"vulns": null}' '[]' \
		'{"results": []}' '{"vulns": [], "next_page_token": 1}' '{"vulns": [7]}' '<html>' ''; do
		echo "$answer" >www/query
		fails 3 "$server/paged/query: " "${update[@]}"
		cmp before my.lock.json
	done
	echo '{"vulns": [], "next_page_token": "more"}' >page.json
	sed 's|osv:Go/engine|page.json|' my.yaml >page.yaml
	fails 2 "page.json is one page of a longer answer" lag page.yaml
	echo '{}' >www/query
	pinlab "${update[@]}"
	same "$(jq '.engines.engine.records | length' my.lock.json)" 0
}

@test "a commit id that looks like a pre-release is not taken for one" {
	usual_engine
	osv X-1 2025-03-05 'introduced:1.1.0'
	same "$(states 1b20f3e 1.1.1-b2)" "u e"
}

@test "a start on a release branch leaves later branches in doubt while no fix is released" {
	usual_engine
	commit engine 04-02 a fixed
	record X-1 "{ranges: [$(commits introduced:v1.0.1 fixed:main)]}"
	record X-2 "{ranges: [$(commits introduced:v1.0.1)]}"
	same "$(states v1.0.0 v1.0.1 v1.2.0 "$(id_of engine)")" "cc ee uu cu"
}

@test "beside the engine's entry, one that may be the engine's leaves its own range in doubt" {
	usual_engine
	record X-1 "$(package Go engine introduced:0 fixed:1.0.1), $(package crates.io engine introduced:0 fixed:1.2.0)"
	cve CVE-2025-1 '{product: "engine for Linux", versions: [{version: "< 1.2.0", status: "affected"}]},
		{product: "engine", versions: [{version: "< 1.0.1", status: "affected"}]}'
	same "$(states v1.0.0 v1.1.0 v1.2.0)" "ee uu cc"
	has "$(at 12-31 patch_lag reason)" "it also names crates.io/engine"
}

@test "a distribution's versions are not upstream's, and a purl names a package" {
	usual_engine
	below() { echo "versions: [{version: \"0\", lessThan: \"$1\", status: \"affected\"}]"; }
	cve CVE-2025-1 "{vendor: \"SUSE\", product: \"SUSE Linux Enterprise Server 15\", packageName: \"engine\", $(below 1.0.1)}"
	cve CVE-2025-2 "{vendor: \"Canonical\", product: \"engine\", $(below 1.0.1-0ubuntu3)}"
	record X-1 '{package: {purl: "pkg:npm/left-pad"}, versions: ["1.2.0"]}'
	record X-2 '{package: {purl: "pkg:golang/example.org/engine@v1"}, versions: ["1.2.0"]}'
	same "$(states v1.2.0)" uue
	has "$(<warnings)" npm/left-pad
}

@test "only a time that has come withdraws a record" {
	usual_engine
	for year in 0001 2025 2999; do
		osv "X-$year" 2025-03-05 introduced:0 "withdrawn: \"$year-01-01T00:00:00Z\""
	done
	same "$(states v1.0.0)" ee
}

@test "a folder's records count under any name, and its answers need their last page" {
	usual_engine
	for n in 1 2 3; do osv "X-$n" 2025-03-05 introduced:0; done
	mkdir advisories/.github
	echo 'on: push' >advisories/.github/ci.yml
	mv advisories/X-1.json advisories/.github
	mv advisories/X-2.json advisories/NOTICE-2025-001
	jq '{vulns: [.], next_page_token: "more"}' advisories/X-3.json >advisories/page1.json
	rm advisories/X-3.json
	pins 01-10 v1.0.0
	fails 2 "page1.json is one page of a longer answer" lag my.yaml
	echo '{}' >advisories/page2.json
	same "$(states v1.0.0)" eee
}
