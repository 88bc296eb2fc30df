#!/usr/bin/env bats
# Products with several engines, and the sources of pins other than git.
# shellcheck disable=SC2119 # verdict needs no options here
# shellcheck source=tests/e2e/gate.bash
source "$BATS_TEST_DIRNAME/gate.bash"
# shellcheck source=tests/e2e/proof.bash
source "$BATS_TEST_DIRNAME/proof.bash"

RULES="{path: pin, match: 'engine = (?<pin>.*)'}, {engine: vmm, path: vmm, match: 'vmm = (?<pin>.*)'}"

# A second engine. Its 1.0.0 is exposed to CVE-1 too, and all before 3.0.0 to an escape, CVE-2.
two_engines() {
	young_engine
	for release in 1.0.0:500 2.0.0:300 3.0.0:100; do
		commit vmm "${release#*:}" VERSION "$release"
		git -C vmm tag "v${release%:*}"
	done
	mv advisories first
	mkdir advisories
	osv CVE-1 "$(ago 299)" 'introduced:0 fixed:2.0.0'
	osv CVE-2 "$(ago 99)" 'introduced:0 fixed:3.0.0' 'database_specific: {impact: "Escape"}'
	mv advisories second
	app "engine: engine, git: product, pin: [$RULES]"
}

# app KEYS [MORE]
app() {
	cat >my.yaml <<-EOF
		engines:
		  engine: {git: engine, releases: '^v(?<version>[\d.]+)$', advisories: [first]}
		  vmm: {git: vmm, releases: '^v(?<version>[\d.]+)$', advisories: [second]}
		products:
		  app: {$1}
		${2:-}
	EOF
}

# today VIEW COLUMNS [CONDITION]: the rows of a new run, sorted, on one line, with NULL as "-".
today() {
	pinlab lag my.yaml --quiet --update >/dev/null 2>warnings || cat warnings
	sqlite3 -nullvalue - -separator ' ' .pinlab/ledger.db \
		"SELECT $2 FROM $1 WHERE run = (SELECT max(run) FROM runs) AND ${3:-1}" | LC_ALL=C sort | paste -sd '|'
}

@test "each engine of a product has its own rows, also where pins and advisories share a name" {
	two_engines
	commit product 450 pin 'engine = v1.0.0' vmm 'vmm = v1.0.0'
	pins 20 v1.3.0
	same "$(today pin_status 'product, engine, label, state, pin_age_days, open_advisories')" \
		"app engine app/engine current 20 0|app vmm app/vmm frozen 450 2"
	same "$(today patch_lag 'engine, advisory, state, downstream_lag_days')" \
		"engine CVE-1 patched 380|vmm CVE-1 exposed 300|vmm CVE-2 exposed 100"
	same "$(today pin_history 'engine, position, pin')" "engine 1 v1.0.0|engine 2 v1.3.0|vmm 1 v1.0.0"
	same "$(today exposed_spans 'engine, advisory, to_day')" \
		"engine CVE-1 $(ago 20)|vmm CVE-1 $(ago 0)|vmm CVE-2 $(ago 0)"
	same "$(jq -c '.products.app.engines | map_values(.history | length)' my.lock.json)" '{"engine":2,"vmm":1}'
	pinlab lock my.yaml --check
	mv product gone
	has "$(pinlab lag my.yaml)" "read from the lock" app/engine app/vmm
	has "$(pinlab lag my.yaml --explain "$(ask "SELECT max(label) FROM pin_status")")" "$(ask "SELECT max(engine) FROM pin_status")"
	has "$(pinlab lag my.yaml --explain app | tr -s ' \n' ' ')" \
		"app/engine figure value because state current" "app/vmm figure value because state frozen"
	has "$(pinlab why app)" "app/engine is current on v1.3.0" "app/vmm is frozen" "vmm:1: v1.0.0"
	has "$(pinlab why app/vmm)" "app/vmm is frozen on v1.0.0 since $(ago 450)"
	has "$(pinlab why app:CVE-1)" "app/vmm:CVE-1 is exposed, 300 days"
	has "$(pinlab why app/engine:CVE-1)" "app/engine:CVE-1 is patched, 380 days" "$(ago 400) to $(ago 20)"
	has "$(pinlab why app:cves:all)" "advisory: CVE-2"
	pinlab report -o report.html
	same "$(grep -c '<svg viewBox' report.html) $(grep -c '<circle' report.html)" "2 3"
}

@test "a run with several engines is compared, audited, exported and reproduced" {
	two_engines
	commit product 450 pin 'engine = v1.0.0' vmm 'vmm = v1.0.0'
	pinlab lag my.yaml
	commit product 20 vmm 'vmm = v3.0.0'
	pinlab lag my.yaml --update
	run pinlab diff 1 2
	has "$output" app/vmm v3.0.0
	[[ $output != *app/engine* ]]
	pinlab audit
	has "$(pinlab reproduce 1)" identical
	pinlab export 2 -o run.tar
	pinlab --lab other import run.tar
	pinlab --lab other audit
	same "$(sqlite3 other/ledger.db 'SELECT label, state FROM pin_status ORDER BY 1' | xargs)" \
		"app/engine|frozen app/vmm|current"
	change "UPDATE exposure SET state = 'patched' WHERE part = 'engine'"
	reseal "$(ask 'SELECT entry FROM run WHERE run = 2')"
	objects "its rows in the table exposure do not follow from the lock: the patch lag of app:engine:CVE-1"
}

@test "a product is never judged better than its worst engine, which the reason names" {
	two_engines
	commit product 450 pin 'engine = v1.3.0' vmm 'vmm = v1.0.0'
	same "$(today findings 'probe, outcome, value' "probe IN ('pin', 'open_advisories', 'escape')")" \
		"escape counted 1|open_advisories exposed 2|pin frozen 2"
	has "$(today findings reason "probe = 'pin'")" "vmm: frozen 2, 1.0.0 is 2 releases behind" "engine: current 0"
	has "$(today qualification 'question, verdict, because')" "patching fails" "escape fails cadence: open to CVE-2 in vmm"
	# The outcome is the frozen engine's, and the rank that of the one further behind.
	pins 10 v1.0.0
	same "$(today findings 'outcome, value' "probe = 'pin'")" "frozen 3"
	commit product 5 pin 'engine = v1.3.0' vmm 'vmm = v9.9.9'
	same "$(today findings 'probe, outcome, value' "probe IN ('pin', 'open_advisories')")" \
		"open_advisories unknown -|pin unknown -"
	same "$(today qualification verdict "question = 'patching'")" unmeasured
	commit product 4 vmm 'vmm = v3.0.0'
	same "$(today qualification verdict "question = 'patching'")" qualifies
}

@test "the gate judges every place of every engine, and a waiver covers only its own" {
	two_engines
	commit product 450 pin 'engine = v1.1.0' vmm 'vmm = v3.0.0' old 'vmm = v1.0.0'
	keys="engine: engine, git: product, pin: [${RULES/path: vmm/path: [vmm, old]}]"
	app "$keys"
	same "$(today pin_status 'engine, version, state')" "engine 1.1.0 frozen|vmm 1.0.0 frozen"
	same "$(verdict)" "1 frozen:fails frozen:fails CVE-1:fails CVE-2:fails"
	same "$(said '.pins[] | [.product, .engine, .path, .move_to] | join(",")' | xargs)" \
		"app,engine,pin,v1.3.0 app,vmm,old,v3.0.0 app,vmm,vmm,"
	until="product: app, reason: planned, expires: $(ago 0)"
	app "$keys" "waivers: [{$until, waive: frozen, engine: vmm}, {$until, waive: CVE-2}, {$until, waive: CVE-1, engine: engine}]"
	same "$(verdict)" "1 frozen:fails frozen:waived CVE-1:fails CVE-2:waived"
	same "$(said '[.problems[].engine] | join(" ")')" "engine vmm vmm vmm"
	run -1 pinlab check my.yaml
	has "$output" "app/vmm: move from v1.0.0 to v3.0.0" "no problem 'CVE-1' in engine to waive"
	app "$keys" "waivers: [{$until, waive: frozen}]"
	fails 2 "app pins engine and vmm; name the one that is meant with 'engine'" check my.yaml
}

@test "an engine keeps the history that only the lock has when another is added or dropped" {
	two_engines
	commit product 450 pin 'engine = v1.1.0' vmm 'vmm = v1.0.0'
	app "engine: engine, git: product, pin: [${RULES%%, \{*}]"
	same "$(today pin_status 'label, pin_age_days')" "app 450"
	same "$(jq '.products.app | has("history")' my.lock.json)" true
	rm -rf product
	commit product 10 pin 'engine = v1.1.0' vmm 'vmm = v1.0.0'
	app "git: product, pin: [${RULES/path: pin/engine: engine, path: pin}]"
	same "$(today pin_status 'label, pin_age_days')" "app/engine 450|app/vmm 10"
	app "engine: engine, git: product, pin: [${RULES%%, \{*}]"
	same "$(today pin_status 'label, pin_age_days')" "app 450"
	app "git: product, pin: [${RULES#*\}, }]"
	same "$(today pin_status 'engine, pin, pin_age_days')" "vmm v1.0.0 10"
}

@test "in a shallow clone, the lock dates the pins of each engine and the work tree has the last word" {
	two_engines
	commit product 450 pin 'engine = v1.1.0' vmm 'vmm = v3.0.0'
	commit product 5
	pinlab lock my.yaml
	mv product full
	git clone -q --depth 1 "file://$PWD/full" product
	same "$(verdict) $(said '.problems[].engine')" "1 frozen:fails engine"
	echo 'engine = v1.3.0' >product/pin
	same "$(verdict)" 0
	echo '# vmm = v3.0.0' >product/vmm
	same "$(verdict) $(said '.problems[].engine')" "1 unknown:unknown vmm"
	pinlab audit
}

@test "an override is about one engine" {
	two_engines
	commit product 20 pin 'engine = ours' vmm 'vmm = ours'
	app "engine: engine, git: product, pin: [$RULES], overrides: [{engine: vmm, pin: ours, version: 3.0.0, source: notes}]"
	same "$(today pin_status 'engine, version, state')" "engine - unknown|vmm 3.0.0 current"
}

@test "a stated version has no age, and passes as not frozen only where that is certain" {
	two_engines
	app "engine: engine, version: 1.0.0"
	same "$(today pin_status 'state, version, pinned_on, pin_age_days, version_age_days, commit_id, releases_behind, open_advisories')" \
		"unknown 1.0.0 - - - - 3 1"
	same "$(today patch_lag 'state, adopted_on, downstream_lag_days')" "exposed - -"
	same "$(today pin_history pin)$(today exposed_spans advisory)" ""
	same "$(verdict)" "1 unknown:unknown CVE-1:fails"
	has "$(said '.problems[0].detail')" "it may be frozen, but a stated version has no age"
	has "$(pinlab lag my.yaml --explain app)" "the set states it" "since a day that is not known"
	has "$(pinlab why app)" "the set states the version"
	pinlab report -o report.html
	# Two releases behind, but only 60 days old.
	release v1.4.0 10
	app "engine: engine, version: v1.2.0"
	same "$(today pin_status 'state, releases_behind') $(verdict)" "behind 2 0"
	mv first advisories
	osv CVE-3 "$(ago 9)" 'introduced:1.3.0 fixed:1.4.0'
	mv advisories first
	same "$(today patch_lag 'advisory, state, downstream_lag_days')" "CVE-1 patched -|CVE-3 never-affected -"
	app "engine: engine, version: 9.0.0"
	same "$(verdict)" "1 unknown:unknown"
	has "$(said '.problems[0].detail')" "the lock has no such release of engine"
	has "$(pinlab reproduce 1)" identical
	pinlab audit
}

@test "a product that is described wrongly is refused with the fix" {
	two_engines
	commit product 20 pin 'engine = v1.3.0' vmm 'vmm = v3.0.0'
	while IFS='|' read -r keys words; do
		app "$keys"
		fails 2 "$words" lag my.yaml
	done <<-EOF
		git: product, pin: [$RULES]|the key 'engine' is missing; add it here or to the product
		engine: engine, git: product, pin: [${RULES/engine: vmm/engine: vm}]|unknown engine 'vm'
		git: product, pin: [{engine: vmm, path: a, submodule: true, through: {git: b, tag: c, pin: [$RULES]}}]|move 'engine' to the rule
		engine: vmm, rolling: true, overrides: [{engine: engine, pin: a, version: 1.0.0, source: b}]|app pins vmm; name the one
		version: 1.0.0|the key 'engine' is missing
		engine: engine|or the 'version' that it ships
		engine: engine, version: 1.0.0, rolling: true|give either
		engine: engine, version: 1.0.0, git: product, pin: [$RULES]|give either
		engine: engine, version: 1.0.0, git: product|remove 'git'
		engine: engine, version: latest|expected a version such as 1.2.3
	EOF
}
