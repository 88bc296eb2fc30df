#!/usr/bin/env bats
# The gate: what fails it, what is waived, and how fresh its knowledge must be.
# shellcheck source=tests/e2e/gate.bash
source "$BATS_TEST_DIRNAME/gate.bash"

waive() {
	write_set '' "waivers: [{product: product, waive: $1, reason: planned, expires: $(ago "${2:-0}")}]"
}

@test "frozen pins and open advisories fail, until they are waived or the waiver expires" {
	young_engine
	osv CVE-1 "$(ago 399)" 'introduced:0 fixed:1.1.0' 'aliases: ["GHSA-a"]'
	pins 450 v1.0.0
	same "$(verdict --as-of "$(ago 420)")" 0
	same "$(verdict --as-of "$(ago 460)")" "1 unknown:unknown"
	fails 1 "2 problems" check my.yaml --strict
	waive GHSA-a
	same "$(verdict)" "1 frozen:fails CVE-1:waived"
	waive frozen 1
	same "$(verdict)" "1 frozen:fails CVE-1:fails"
	has "$(said '.problems[0].detail')" "for 450 days and is 3 releases behind; its waiver expired on $(ago 1)"
	pins 5 v1.3.0
	run -0 pinlab check my.yaml
	has "$output" "product has no problem 'frozen' to waive" "No pin is frozen and no advisory is open."
	write_set '' 'waivers: [{product: product, waive: frozen, expires: 2025-09-01}]'
	fails 2 "the key 'reason' is missing" check my.yaml
}

@test "it judges today and says so, whatever day the set, a commit or an advisory has" {
	young_engine
	pins 50 v1.2.0 -30 v1.0.0
	osv CVE-2 "$(ago -2)" 'introduced:0 fixed:1.1.0'
	write_set '' "as_of: $(ago 40)"
	same "$(verdict) $(said .as_of)" "1 CVE-1:fails CVE-2:fails $(ago 0)"
	fails 1 "2 problems" check my.yaml
	has "$output" "as of $(ago 0)"
	same "$(verdict --as-of "$(ago 40)")" 0
	has "$(pinlab reproduce 1)" identical
	pinlab audit
}

@test "a pin that is floating, gone, unreadable or not upstream's fails, unless that is waived" {
	young_engine
	pins 50 v1.2.0
	while IFS='|' read -r text words; do
		printf '%b\n' "$text" >product/pin
		write_set
		same "$(verdict)" "1 unknown:unknown"
		has "$(said '.problems[0].detail')" "$words"
		waive unknown
		same "$(verdict)" "0 unknown:waived"
	done <<-'EOF'
		engine = main|is floating
		engine = ^1.2.0|is floating
		engine = <v1.2.0|is floating
		engine = v9.9.9|is no release, branch or commit
		engine=v1.0.0|the pin is gone
		# engine = v1.2.0|the pin is gone
		\xff\xfee\0n\0g\0|pin is not UTF-8 text; save it as UTF-8
	EOF
	write_set
	rm product/pin
	same "$(verdict)" "1 unknown:unknown"
}

@test "a waiver for one pin that cannot be judged does not cover another that is exposed" {
	young_engine
	commit product 50 pin 'engine = main\nengine = v1.0.0'
	waive unknown
	same "$(verdict)" "1 unknown:waived CVE-1:fails"
}

@test "an advisory that cannot tell fails, but one that cannot tell about an earlier pin does not" {
	young_engine
	pins 50 main 40 v1.2.0
	osv CVE-2 "$(ago 20)" 'introduced:1.3.0'
	same "$(verdict)" 0
	osv CVE-3 "$(ago 20)" ''
	same "$(verdict)" "1 CVE-3:unknown"
}

@test "a source that is missing, unread or empty fails, and lag does not count it as none open" {
	serve
	young_engine
	pins 50 v1.2.0
	mkdir empty
	echo '{}' >www/query
	for sources in ' ' 'advisories, empty' 'advisories, osv:Go/enigne'; do
		write_set
		same "$(verdict --update --mirror "https://api.osv.dev/v1=$server/ok")" "1 unread:unknown"
		same "$(ask "SELECT open_advisories IS NULL FROM pin_status ORDER BY run DESC LIMIT 1")" 1
	done
	has "$(said '.problems[0].detail')" "osv:Go/enigne has no record about engine"
	rm my.lock.json
	same "$(verdict --offline)" "1 unread:unknown"
	has "$(said '.problems[0].detail')" "was not read"
	waive unread
	same "$(verdict --offline)" "0 unread:waived"
}

@test "advisories that have gone stale fail offline, and are fetched anew online" {
	serve
	sources="'$server/ok/feed.json'" young_engine
	cp advisories/CVE-1.json www/feed.json
	pins 50 v1.2.0
	pinlab lock my.yaml
	osv CVE-2 "$(ago 1)" 'introduced:0 fixed:1.3.0'
	jq -s . advisories/* >www/feed.json
	age_lock 30
	same "$(verdict --offline)" 0
	age_lock 31
	same "$(verdict --offline)" "1 stale:unknown"
	has "$(said '.problems[0].detail')" "were last refreshed on $(ago 31)"
	same "$(verdict --offline --update)" "1 stale:unknown"
	same "$(verdict --offline --limit source-age=31)" 0
	same "$(verdict --offline --mirror "$server/ok=$PWD/www")" "1 CVE-2:fails"
	same "$(verdict)" "1 CVE-2:fails"
	same "$(jq -r '.refreshed[].day' my.lock.json)" "$(ago 31)"
	same "$(verdict --update) $(jq -r '.refreshed[].day' my.lock.json)" "1 CVE-2:fails $(ago 0)"
}

@test "releases go stale in the lock, in the lab's cache, and in a clone that is not fetched" {
	young_engine
	pins 50 v1.2.0
	git clone -q engine copy
	git -C copy reset -q --hard v1.2.0
	touch -d '40 days ago' copy/.git/{packed-refs,description}
	git -C copy gc -q
	same "$(verdict --mirror engine=copy)" "1 stale:unknown"
	git -C copy fetch -q
	same "$(verdict --mirror engine=copy)" 0

	git -C engine reset -q --hard v1.2.0
	serve_git engine
	sed -i "s,git: engine,git: $server/engine," my.yaml
	pinlab lock my.yaml
	age_lock 31
	same "$(verdict --offline)" "1 stale:unknown"
	ago 31 >"$(echo .pinlab/cache/git/*/pinlab-fetched)"
	same "$(verdict --offline --update)" "1 stale:unknown"
	same "$(verdict)" 0
}

@test "the catalogue goes stale after its last day, unless OSV carries on" {
	serve
	sources=catalogue:libkrun young_engine
	pins 50 v1.2.0
	same "$(verdict)" "1 stale:unknown"
	jq '{vulns: [.]}' advisories/CVE-1.json >www/query
	sources='catalogue:libkrun, osv:Go/engine' write_set
	same "$(verdict --mirror "https://api.osv.dev/v1=$server/ok")" 0
}

@test "it names the nearest release that is clear of everything, or says what stays open" {
	young_engine
	release v1.4.0 20
	pins 50 v1.0.0
	osv CVE-2 "$(ago 20)" 'introduced:0 fixed:1.2.0'
	osv CVE-3 "$(ago 20)" 'introduced:1.2.0 fixed:1.3.0'
	fails 1 "2 problems" check my.yaml
	has "$output" "move from v1.0.0 to v1.3.0, the nearest release that closes everything open"
	osv CVE-4 "$(ago 20)" 'introduced:0'
	verdict
	has "$(said '.pins[] | .move_to, .advice')" $'v1.3.0\n' "not clear of CVE-4"
	pins 5 v1.3.0
	same "$(verdict) $(said '.pins[].move_to')" "1 CVE-4:fails null"
	rm advisories/CVE-4.json
	pins 300 v1.1.0
	rm advisories/CVE-2.json
	same "$(verdict) $(said '.pins[].move_to')" "1 frozen:fails v1.4.0"
}

@test "init writes a set that stays fresh, copies a shipped one with its lock, and replaces nothing" {
	serve
	pinlab init
	fails 3 "not fetched under --offline" lag pins.yaml --offline
	release v9.0.0 500
	commit product 400 script/setup/runc-version v9.0.0
	jq -n '{vulns: [{id: "GO-1", affected: [{package: {ecosystem: "Go", name: "github.com/opencontainers/runc"},
		ranges: [{type: "SEMVER", events: [{introduced: "0"}, {fixed: "9.0.0"}]}]}]}]}' >www/query
	pinlab check pins.yaml --update --limit source-age=1 --mirror "https://api.osv.dev/v1=$server/ok" \
		--mirror https://github.com/opencontainers/runc=engine --mirror https://github.com/containerd/containerd=product
	fails 2 "exists already" init
	pinlab init mine.yaml --from study
	has "$(pinlab lag mine.yaml --offline)" "history read from the lock"
}

@test "a lock of format 1 answers lag as it is, and the gate does not take its feeds for fresh" {
	serve
	sources="'$server/ok/feed.json?token=s3cret'" young_engine
	cp advisories/CVE-1.json www/feed.json
	pins 50 v1.0.0 40 v1.2.0
	pinlab lock my.yaml
	jq '.format = 1 | del(.refreshed, .products[].format) | walk(if type == "string" then sub("withheld-.*"; "token=") else . end)' \
		my.lock.json >old
	mv old my.lock.json
	same "$(verdict --offline --lab other)" "1 stale:unknown"
	same "$(verdict --lab other)" 0
	has "$(pinlab lag my.yaml --offline --lab third --explain product)" "CVE-1" patched
}

@test "SARIF marks the pin's line, or the set's for what is in no file, and suppresses what is waived" {
	young_engine
	commit product 450 'a b/pin' '# ours\nengine = v1.0.0'
	sarif() {
		jq -r '.runs[0] | .tool.driver.rules as $rules | .results[] | .locations[0].physicalLocation as $at
			| "\($rules[.ruleIndex].id) \(.level) \(has("suppressions")) \($at.artifactLocation.uri):\($at.region.startLine)"' out.sarif
	}
	rule="{path: a b/pin, match: 'engine = (?<pin>.*)'}"
	write_set "$rule" "waivers: [{product: product, waive: frozen, reason: planned, expires: $(ago 0)}]"
	fails 1 "1 problem" check my.yaml --sarif out.sarif
	same "$(sarif)" $'frozen note true a%20b/pin:2\nCVE-1 error false a%20b/pin:2'
	has "$(jq -r '.version, .runs[0].results[1].message.text' out.sarif)" 2.1.0 "move from v1.0.0 to v1.1.0"
	commit product 5 'a b/pin' 'engine = v1.3.0'
	pinlab check my.yaml --sarif out.sarif
	same "$(jq -c '.runs[0].results' out.sarif)" "[]"
	sources=' ' write_set "$rule"
	fails 1 "could not be judged" check my.yaml --sarif out.sarif
	has "$(sarif)" "unread error false my.yaml:"
	fails 2 "my.yaml is a set" check my.yaml --sarif my.yaml
}
