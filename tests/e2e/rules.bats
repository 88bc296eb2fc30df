#!/usr/bin/env bats
# Rules and probes are free to change: what an audit, an import and a comparison make of an older run.
# shellcheck source=tests/e2e/proof.bash
source "$BATS_TEST_DIRNAME/proof.bash"
# shellcheck source=tests/e2e/history.bash
source "$BATS_TEST_DIRNAME/history.bash"

# Brings a copy of pinlab's source, as it stands, to ./source. Its objects serve all tests here.
copy_source() {
	top=$BATS_TEST_DIRNAME/../..
	if [[ ! -d $BATS_FILE_TMPDIR/source ]]; then
		mkdir "$BATS_FILE_TMPDIR/source"
		cp -a "$top"/{Makefile,base,db,images,ledger,orchestrator,pins,provision,scripts,tests} "$BATS_FILE_TMPDIR/source"
		build_in "$BATS_FILE_TMPDIR/source"
	fi
	cp -a "$BATS_FILE_TMPDIR/source" .
}

build_in() {
	env -u MAKEFLAGS -u MAKELEVEL make -s -C "$1" -j2 BUILD=build SANITIZE= CFLAGS=-O0 >/dev/null
}

# later FILE SED-SCRIPT: changes that copy, and builds it as ./later.
later() {
	sed -i -E "$2" "source/$1"
	run -1 cmp -s "$top/$1" "source/$1"
	build_in source
	cp source/build/pinlab later
}

# Seals the latest run as one that format 1 wrote.
make_old() {
	change "UPDATE run SET rules = NULL, probes = NULL WHERE run = (SELECT max(run) FROM run)"
	reseal "$(ask "SELECT max(entry) FROM run")"
}

@test "a run stays sound after a probe is added and a rule is changed" {
	control --pass leakage
	pinlab export 1 -o run.tar

	copy_source
	# shellcheck disable=SC2016 # for sed
	later images/guest/commands/leakage.def '$a PROBE("kernel.type", PUBLIC, { "/proc/sys/kernel/ostype", each_file })'
	same "$(./later audit --json | jq -c '[.ok, .not_judged_again, .notes]')" \
		'[true,[],["run 1: made without the probe leakage:kernel.type"]]'
	cp -r .pinlab second
	./later run my.yaml --pass leakage --quiet --lab second
	./later diff 1 2 --json --lab second >diff.json
	has "$(jq -r '.not_compared[] | .item + " " + .b' diff.json)" "kernel.type leaked Linux"
	has "$(./later reproduce 1 --lab second)" "Not measured by both" kernel.type "identical"

	later orchestrator/verdicts/qualification.yaml 's/leaks_failing: [0-9]+/leaks_failing: 500/'
	run -1 ./later audit
	later orchestrator/plan/rules.h 's/RULES_VERSION = [0-9]+/RULES_VERSION = 999/'
	run -0 ./later audit
	has "$output" "run 1: not judged again" \
		"none:reconnaissance was recorded as verdict fails; today's rules give verdict conditional"
	has "$(./later import run.tar --lab third)" "It is not judged again" "today's rules give verdict conditional"
	./later audit --lab third
	change "UPDATE finding SET outcome = 'hidden' WHERE probe = 'boot.id'"
	run -1 ./later audit
}

@test "a new axis is one module and one row, and everything finds it there" {
	control --pass leakage
	copy_source
	cp "$top/tests/examples/bait_axis.c" source/orchestrator/axes/bait.c
	cp "$top/tests/examples/bait_guest.c" source/images/guest/commands/bait.c
	later orchestrator/axes/axes.c 's/ROW\(cves\)/ROW(bait) &/'
	mkdir bait
	export TMPDIR=$PWD/bait
	cat >my.yaml <<-'EOF'
		targets:
		  open: {driver: command, answered_by: host, exec: [env, '{probe}', '{command}']}
		  stuck: {driver: command, exec: [sh, -c, '[ $1 != bait ] || sleep 60; exec $0 $1', '{probe}', '{command}']}
		qualification:
		  rules:
		    - {question: escape, verdict: fails, sql: "SELECT target, 'old' FROM findings WHERE outcome = 'seen'"}
		    - {question: escape, verdict: conditional, axes: bait, sql: "SELECT target, 'new' FROM run_findings"}
	EOF
	run -0 ./later run my.yaml --target open --pass bait --verbose
	has "$output" SEEN "1 of 1" "seen: files that the guest saw"
	same "$(ask "SELECT measure, figure FROM orderings WHERE run = 2")" "files seen 1"
	same "$(ask "SELECT because FROM qualification WHERE run = 2 AND question = 'escape'")" new
	has "$(./later report 2 -o -)" "<h2>Bait</h2>" 'data-tone="bad"><a href="#open:bait:file">seen'
	./later audit
	rmdir bait
	mkdir bait

	./later run my.yaml --target stuck --pass bait 3>&- &
	started+=($!)
	wait_for compgen -G 'bait/*.bait'
	kill -9 "${started[0]}"
	wait "${started[0]}" || true
	compgen -G 'bait/*.bait'
	wait_for bash -c './later lock my.yaml && rmdir bait'

	unset TMPDIR
	change "UPDATE finding SET outcome = 'unseen' WHERE outcome = 'seen'"
	reseal "$(ask "SELECT entry FROM run WHERE run = 2")"
	run -1 ./later audit
	has "$output" "open:bait:file does not follow from what the probe printed"
}

@test "a bundle that claims to be old shows as not judged again, wherever it is shown" {
	control --pass leakage
	change "UPDATE finding SET outcome = 'hidden' WHERE probe = 'boot.id'"
	make_old
	pinlab export 1 -o run.tar
	export PINLAB_LAB=second
	pinlab import run.tar --json >imported
	same "$(jq -r '.judged_again, .differences[0]' imported)" \
		$'false\n'"none:leakage:boot.id was recorded as hidden; today's rules give leaked"
	same "$(pinlab audit --json | jq -c '[.ok, .not_judged_again]') $(ask "SELECT rules FROM runs")" "[true,[1]] 1"
	has "$(pinlab why none:boot.id 2>&1)" "run 1 is not judged again"
	fails 1 different reproduce 1 --trust
	has "$output" "run 1 is not judged again"
	pinlab report 1 -o report.html
	has "$(<report.html)" "not judged again"
}

@test "the audit lists an old all-clear that was wrong" {
	usual_engine
	osv CVE-2025-1 2025-03-05 'introduced:0 fixed:1.0.1'
	pins 01-10 v1.0.0
	pinlab lag my.yaml --quiet
	change "UPDATE exposure SET state = 'patched'"
	make_old
	pins 04-10 main
	fails 1 "could not be judged" check my.yaml
	make_old
	run -0 pinlab audit
	has "$output" "run 1: the patch lag of product:CVE-2025-1 was recorded as state patched; today's rules give state exposed" \
		"run 2: today's gate fails product on 'unknown': main is floating" "runs 1, 2: not judged again"
}

@test "the audit lists an old check that passed only for its set's day" {
	usual_engine
	osv CVE-2025-1 2025-03-05 'introduced:0 fixed:1.0.1'
	pins 01-10 v1.0.0
	echo 'as_of: 2025-01-20' >>my.yaml
	pinlab check my.yaml --as-of 2025-01-20
	make_old
	has "$(pinlab audit)" "today's gate fails product on 'CVE-2025-1'"
}
