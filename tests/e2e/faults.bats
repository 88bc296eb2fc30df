#!/usr/bin/env bats
# Engines that misbehave. Each is a script that stands where bubblewrap would.
# shellcheck source=tests/e2e/common.bash
source "$BATS_TEST_DIRNAME/common.bash"

# engine NAME SCRIPT
engine() {
	printf '#!/bin/sh\n%s\n' "$2" >"$1"
	artifacts+="  $1: {url: $1, sha256: $(sha "$1")}"$'\n'
	targets+="  $1: {driver: bwrap, runtime: $1, image: guest}"$'\n'
	printf 'artifacts:\n%simages: {guest: }\ntargets:\n  none: {driver: none}\n%s' \
		"$artifacts" "$targets" >my.yaml
}

reason() {
	ask "SELECT DISTINCT outcome, reason FROM findings WHERE target = '$1' AND axis = 'leakage'"
}

@test "an engine that is missing, hangs, crashes, floods or babbles costs only its own target" {
	engine missing true
	engine hangs 'exec /bin/sleep 60'
	engine crashes 'echo last words >&2; kill -SEGV $$'
	engine floods 'exec /usr/bin/yes'
	engine babbles 'printf "\033[2J nonsense\n"'
	# shellcheck disable=SC2016 # for the script
	engine works 'for last; do :; done; exec rootfs/pinlab/probe "$last"'
	rm missing
	run -0 pinlab up my.yaml --limit sandbox-time=3 --limit guest-output=1M
	has "$(reason missing)" "unmeasured cannot fetch missing" "No such file"
	has "$(reason hangs)" "unmeasured" "--limit sandbox-time"
	has "$(reason crashes)" "unmeasured" "signal 11" "last words"
	has "$(reason floods)" "unmeasured" "--limit guest-output"
	has "$(reason babbles)" "unmeasured the sandbox printed no report"
	has "$(reason works)" leaked
	same "$(ask "SELECT count(*) FROM launches WHERE target = 'hangs'")" 2
	has "$output" "Unmeasured:" "last words"
	store_is_clean
}

@test "a run in which only the control was measured exits 3, and is still recorded" {
	engine broken 'exit 1'
	fails 3 "no sandbox could be measured" up my.yaml
	same "$(ask "SELECT status FROM runs")" complete
	pinlab run my.yaml --target none
}

@test "what an engine takes from the host is hashed into the run" {
	engine script 'exit 1'
	run -3 pinlab up my.yaml
	same "$(ask "SELECT DISTINCT sha256 FROM launch_inputs WHERE role = 'host' AND name = '/bin/sh'")" "$(sha /bin/sh)"
	has "$(ask "SELECT name FROM launch_inputs WHERE role = 'host'")" libc.so
}

@test "a launch that fails costs only its own axis" {
	# shellcheck disable=SC2016 # for the script
	engine picky 'for last; do :; done; [ "$last" = leakage ] && exit 1; exec rootfs/pinlab/probe "$last"'
	# shellcheck disable=SC2016
	engine slow 'for last; do :; done; [ "$last" = leakage ] && exec /bin/sleep 60; exec rootfs/pinlab/probe "$last"'
	run -0 pinlab run my.yaml --target picky --target slow --pass leakage --pass surface --limit sandbox-time=5
	same "$(ask "SELECT target, outcome <> 'unmeasured' FROM findings WHERE probe IN ('boot.id', 'ptrace')
		ORDER BY target, axis" | xargs)" "picky 0 picky 1 slow 0 slow 1"
}
