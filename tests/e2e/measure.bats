#!/usr/bin/env bats
# The command measure: its line, its gate, its output, and its runs in the ledger.
# shellcheck disable=SC2030,SC2031 # each test has its own variables
# shellcheck source=tests/e2e/common.bash
source "$BATS_TEST_DIRNAME/common.bash"

tight=(bwrap --unshare-all --new-session --clearenv --cap-drop ALL --ro-bind '{probe}' /probe)

# verdict [OPTION]... -- [FLAG]...: the exit status, and each problem's result, with flags added to a tight line.
verdict() {
	local status=0 options=()
	while [[ $1 != -- ]]; do
		options+=("$1")
		shift
	done
	measure --pass boundary --json --quiet "${options[@]}" -- "${tight[@]}" "${@:2}" /probe \
		>"$BATS_TEST_TMPDIR/result.json" 2>"$BATS_TEST_TMPDIR/messages" || status=$?
	said "[\"$status\", (.problems[] | .probe + \":\" + .result)] | join(\" \")"
}

# said FILTER: from the last verdict's JSON.
said() {
	jq -r "$1" "$BATS_TEST_TMPDIR/result.json"
}

measure() {
	bare pinlab measure "$@"
}

# A wrapper that confines nothing, and notes what it was given.
make_script() {
	cat >"$1" <<-'EOF'
		#!/bin/bash
		while [[ $1 != -- ]]; do echo "$1"; shift; done >given
		id -u >uid
		exec "${@:2}"
	EOF
	chmod +x "$1"
}

@test "a tight line passes on one screen, and leaves nothing outside the lab" {
	need user-namespaces
	run -0 --separate-stderr measure --offline -- "${tight[@]}" /probe
	has "$output" "bwrap --unshare-all" "programs  $(bwrap --version | sed 's/bubblewrap/bwrap/')" "the host's own" \
		"closed    host_write host_home" "leakage   leaked " "surface   reached " "stacking  " "PASSED    every boundary is closed"
	((${#lines[@]} <= 24))
	same "$(find . -name '*.lock.json' -o -name '*.yaml')" ""
	same "$(ask "SELECT command, set_name, targets FROM run")" "measure measure bwrap"
	same "$(ask "SELECT DISTINCT axis FROM findings ORDER BY axis" | paste -sd ' ')" "boundary leakage stacking surface"
	store_is_clean
}

@test "an open boundary says what, why and how, in text, JSON and SARIF" {
	need user-namespaces
	mkdir 'my work'
	run -1 --separate-stderr measure --pass boundary --allow host_network --sarif out.sarif -- \
		"${tight[@]}" --share-net --bind 'my work' /work /probe
	has "$output" "OPEN      host_write" "$PWD/my work -> /work" "  why     What the guest writes" \
		"--ro-bind '$PWD/my work' /work" "allowed   host_network" "FAILED    open: host_write"
	has "$stderr" "open: host_write" --allow
	same "$(jq -c '[.version, (.runs[0] | .tool.driver as $tool | .results[] | select(.ruleId != "host_sockets")
		| [$tool.rules[.ruleIndex].id, .level, has("suppressions")])]' out.sarif)" \
		'["2.1.0",["host_write","error",false],["host_network","note",true]]'
	has "$(jq -r '.runs[0].results[0].message.text' out.sarif)" "--ro-bind '$PWD/my work' /work"
	same "$(verdict -- --bind 'my work' /work) $(said .passed)" "1 host_write:fails false"
	echo 'targets: {none: {driver: none}}' >my.yaml
	same "$(said "keys - $(pinlab run my.yaml --pass leakage --json | jq -c keys) | join(\" \")")" "passed problems"
	same "$(said "$(pinlab run my.yaml --pass leakage --json | jq -c keys) - keys")" "[]"
}

@test "an allowed path covers what is at or below it on the host, however it is spelt" {
	need user-namespaces
	mkdir -p 'a,b/sub' 'a,bc' other
	ln -s 'a,b' link
	# shellcheck disable=SC2088 # for pinlab to expand
	for path in 'a,b' './a,b/' link "$PWD//a,b/." 'other/../a,b' '~/a,b' /; do
		same "$(HOME=$PWD/ verdict --allow "host_write=$path" -- --bind 'a,b/sub' /work)" "0 host_write:allowed"
	done
	same "$(verdict --allow 'host_write=a,b' -- --bind 'a,bc' /work)" "1 host_write:fails"
	same "$(verdict --allow 'host_write=a,b/sub' -- --bind 'a,b' /work)" "1 host_write:fails"
	same "$(verdict --allow 'host_write=a,b' -- --bind 'a,b' /work --bind other /new)" "1 host_write:fails"
	same "$(said '.problems[0] | .not_allowed[], (.fix | test("/work"))')" "$PWD/other -> /new"$'\nfalse'
	same "$(verdict --allow 'host_write=a,b' --allow host_write=other -- --bind 'a,b' /work --bind other /new)" "0 host_write:allowed"
}

@test "a guest's path can be allowed, but no mount from elsewhere hides below it or in the workspace's place" {
	need user-namespaces
	mkdir -p here/work/sub own/work other
	top=$PWD
	cd here
	same "$(verdict --allow host_write=/work/ -- --bind work /work)" "0 host_write:allowed"
	same "$(verdict --allow host_write=/work -- --bind work /work --bind ../other /work/sub)" "1 host_write:fails"
	same "$(verdict --allow host_write=work -- --bind work "$PWD/work" --bind ../other "$PWD/work/sub")" "1 host_write:fails"
	same "$(verdict --allow "host_write=$PWD/work" -- --bind ../other "$PWD/work")" "1 host_write:fails"
	same "$(HOME=$top/own verdict --allow "host_write=$top/own/work" -- --bind ../other "$top/own/work")" "1 host_write:fails"
	same "$(verdict --allow "host_write=$top/own/work" -- --bind ../other "$top/own/work")" "0 host_write:allowed"
}

@test "a variable is allowed by name, but not the whole environment, and an idle allowance is pointed out" {
	need user-namespaces
	export MY_TOKEN=sesame-open-up OTHER_TOKEN=another-secret-word
	same "$(verdict -- --setenv MY_TOKEN "$MY_TOKEN")" "1 host_env:fails"
	same "$(verdict --allow host_ipc,host_env=MY_TOKEN,UNSET -- --setenv MY_TOKEN "$MY_TOKEN")" "0 host_env:allowed"
	same "$(grep -o -- '--allow .* matches nothing' messages)" $'--allow host_ipc matches nothing\n--allow host_env=UNSET matches nothing'
	same "$(verdict --allow host_env=MY -- --setenv MY_TOKEN "$MY_TOKEN")" "1 host_env:fails"
	tight=("${tight[@]/--clearenv/--die-with-parent}")
	same "$(verdict --allow host_env=MY_TOKEN,OTHER_TOKEN --)" "1 host_env:fails"
	same "$(verdict --allow host_env --)" "0 host_env:allowed"
	run -1 grep -r "$MY_TOKEN" .pinlab result.json
}

@test "a closed boundary's caveat is shown" {
	need user-namespaces
	run -0 measure --pass boundary -- "${tight[@]}" --proc /proc --remount-ro /proc /probe
	has "$output" "caveat    host_env: " /proc/1/environ
	run -1 measure --pass boundary -- "${tight[@]}" --ro-bind /proc /proc /probe
	has "$output" "caveat    host_env: " /proc/PID/environ
	run -0 measure --pass boundary -- env -i "$(command -v bwrap)" "${tight[@]:1}" --proc /proc --remount-ro /proc /probe
	[[ $output != *caveat* ]]
}

@test "a boundary that cannot be judged fails unless it is allowed, and no path excuses it" {
	need user-namespaces
	mkdir work
	# shellcheck disable=SC2016 # for that shell
	tight=(sh -c 'case "$*" in *"/probe boundary"*) exit 1 ;; esac; exec "$@"' sh "${tight[@]}")
	others=$(printf 'host_%s,' home sockets env fds network processes ipc settings devices terminal root)
	same "$(verdict --pass leakage --allow "${others}host_write=/" -- --bind work /work | cut -d ' ' -f 1-3)" \
		"1 host_write:unknown host_home:allowed"
	has "$(<messages)" "pinlab: could not be judged: host_write;"
	same "$(verdict --pass leakage --allow "${others}host_write" -- | cut -d ' ' -f 1-2)" "0 host_write:allowed"
	run -1 --separate-stderr measure --pass boundary,leakage -- "${tight[@]}" /probe
	same "$(grep -c UNJUDGED <<<"$output")" 1
	has "$output" "UNJUDGED  host_write host_home " "host_root: unmeasured: the wrapper exited"
}

@test "what is not judged never passes" {
	need user-namespaces
	fails 1 "the gate was not judged" measure --pass leakage --json --sarif out.sarif -- "${tight[@]}" /probe
	same "$(jq .passed <<<"$output") $(jq -r '.runs[0].results[] | .ruleId + " " + .level' out.sarif)" "false unjudged error"
	all=$(printf 'host_%s,' write home sockets env fds network processes ipc settings devices terminal root)
	fails 3 "the probe did not run" measure --allow "$all" --json -- true
	same "$(jq .passed <<<"$output")" false
	fails 3 "the probe did not run" measure --allow host_write=/ --json -- false
	same "$(jq -r '.problems[0] | .probe + " " + .result' <<<"$output")" "host_write unknown"
}

@test "wrong usage exits 2 before anything is recorded" {
	fails 2 "goes after '--'" measure bwrap --ro-bind / /
	fails 2 "measure needs -- WRAPPER" measure --
	fails 2 "there is no program bwarp" measure -- bwarp
	fails 2 "no quotes around the whole line" measure -- 'bwrap --ro-bind / /'
	fails 2 "start the line with env" measure -- A=b true
	touch script
	fails 2 "chmod +x" measure -- ./script
	fails 2 "did you mean 'host_write'" measure --allow host_wirte=. -- true
	fails 2 "did you mean 'host_network'" measure --allow network -- true
	fails 2 "takes no path" measure --allow host_network=lo -- true
	fails 2 "names nothing" measure --allow host_write= -- true
	fails 2 "starts with a probe" measure --allow /tmp -- true
	fails 2 "only names of variables" measure --allow 'host_env=*' -- true
	fails 2 "not a valid name" measure --name 'a b' -- true
	fails 2 "did you mean 'boundary'" measure --pass boundry -- true
	[ ! -e .pinlab ]
	chmod +x script
	fails 2 "choose another output" measure --sarif script -- ./script
}

@test "the words are taken as typed, and the target is named after the wrapper" {
	make_script 'my box.sh'
	make_script box
	# shellcheck disable=SC2088 # to stay as it is
	run -1 measure --pass leakage -- './my box.sh' '~/x' '' --help --json 'a,b' --
	same "$(<given)" $'~/x\n\n--help\n--json\na,b'
	run -1 measure --pass leakage -- env -u X A=b timeout -s KILL 60 nice -n 1 ./box --
	run -1 measure --pass leakage --name mine -- ./box --
	run -1 measure --pass leakage -- sh -c 'exec "$@"' sh
	same "$(ask "SELECT targets FROM run ORDER BY run" | paste -sd ' ')" "my-box.sh box mine sh"
}

@test "it needs no root, and under sudo the wrapper is the invoking user's unless --as-root" {
	need root
	make_home
	cd "$home"
	make_script box
	chown -R 65534:65534 .
	run -2 setpriv --reuid 65534 --regid 65534 --clear-groups ./pinlab measure --as-root -- ./box --
	has "$output" "--as-root needs root"
	run -1 setpriv --reuid 65534 --regid 65534 --clear-groups ./pinlab measure --pass leakage -- ./box --
	same "$(<uid)" 65534
	export SUDO_UID=65534 SUDO_GID=65534
	run -1 measure --pass leakage --as-root -- ./box --
	same "$(<uid)" 0
	run -1 measure --pass leakage --sarif out.sarif -- ./box --
	same "$(<uid) $(find . ! -user 65534)" "65534 "
	same "$(jq -r '.runs[0].results[0].locations[0].physicalLocation.artifactLocation.uri' out.sarif)" box
	mkdir roots
	touch roots/file
	fails 2 "would run as root" measure --lab roots -- ./box --
}

@test "a run is audited, explained and reproduced, and a stranger's line runs only when trusted" {
	need user-namespaces
	make_script box
	mkdir work
	run -0 measure --pass boundary --allow host_write=work -- ./box -- "${tight[@]}" --bind work /work /probe
	pinlab audit
	has "$(pinlab why box:host_write)" "$PWD/work -> /work"
	has "$(bare pinlab reproduce 1)" identical
	pinlab export 1 --inputs -o run.tar
	export PINLAB_LAB=second
	rm given
	pinlab import run.tar
	pinlab audit
	pinlab report
	fails 2 "does not trust" reproduce 1
	fails 2 "does not trust" reproduce run.tar --host here
	fails 1 "not every target ran" reproduce 1 --host vm --offline
	[ ! -e given ]
	has "$(bare pinlab reproduce 1 --trust)" identical
	[ -e given ]
}

@test "a line with a secret is reproduced from the variable, or else must be typed again" {
	make_script box
	export MY_TOKEN=sesame-open-up
	run -1 measure --pass leakage -- ./box --token "$MY_TOKEN" --
	rm given
	pinlab reproduce 1
	has "$(<given)" sesame-open-up
	run -1 measure --pass leakage -- ./box --token hunter-two-2-secret --
	has "$output" "{withheld}"
	fails 2 "'pinlab measure' again, and then run 'pinlab diff 3 latest'" reproduce 3
	same "$(ask "SELECT count(*) FROM runs")" 3
	run -1 grep -r -e sesame-open-up -e hunter-two .pinlab
}
