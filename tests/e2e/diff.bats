#!/usr/bin/env bats
# What `diff` says of two wrappers. reproduce.bats has the rest.
# shellcheck source=tests/e2e/common.bash
source "$BATS_TEST_DIRNAME/common.bash"
# shellcheck source=tests/e2e/box.bash
source "$BATS_TEST_DIRNAME/box.bash"

# The part before the tables.
gist() {
	fails 1 different diff "$@"
	gist=${output%%$'\n'Pins*}
}

@test "it first says what a change of flags opened and closed, whatever the targets are called" {
	need user-namespaces
	mkdir work
	box before -- --bind "$PWD/work" /work
	box after -- --share-net
	gist 1 2
	has "$gist" "From before in run 1 to after in run 2" \
		"opened    host_network: the guest can now reach the host's network" \
		"closed    host_write: the guest can no longer change the host's files" "- $PWD/work -> /work" \
		"removed   --bind $PWD/work /work" "added     --share-net"$'\n'
	[[ $output != *host_ipc* ]]
	gist 2 1
	has "$gist" "closed    host_network" "opened    host_write"
	run -1 --separate-stderr pinlab diff 1 2 --json
	same "$(jq -c '[.boundaries[] | [.target, .target_b, .probe, .change]], .command_lines[0].added,
		[.results[] | select(.about == "boundary").item], (.pins | length > 0)' <<<"$output")" \
		'[["before","after","host_network","opened"],["before","after","host_write","closed"]]
["--share-net"]
["host_network","host_write"]
true'
}

@test "where a boundary stays open, it says which paths came and went, as text" {
	need user-namespaces
	mkdir kept old $'new, \033[2J'
	box mine -- --bind "$PWD/kept" /kept --bind "$PWD/old" /old
	box mine -- --bind "$PWD/kept" /kept --bind "$PWD/"$'new, \033[2J' /new
	gist 1 2
	has "$gist" "host_write: still open" "+ $PWD/new\\x2c \\x1b[2J -> /new" "- $PWD/old -> /old"
	[[ $output != *$'\033'* && ${gist%%command line*} != *kept* ]]
}

@test "flags that change no boundary are said to, and the same line is identical" {
	need user-namespaces
	box mine --
	box mine -- --hostname other
	box mine --
	gist 1 2
	has "$gist" "No boundary was opened or closed" "added     --hostname other"
	same "$(pinlab diff 1 3)" "Run 3 against run 1: identical"
}

@test "a boundary that was not measured is not said to have closed" {
	need user-namespaces
	box mine -- --share-net
	run pinlab measure --name mine --pass boundary -- false
	fails 1 incomplete diff 1 2
	has "$output" "host_network: was open, and is now unmeasured"
	[[ $output != *"no longer"* ]]
}

@test "a program that changed under the same line is shown" {
	need user-namespaces
	mkdir bin
	cp "$(command -v bwrap)" bin
	PATH=$PWD/bin:$PATH box mine --
	before=$(sha bin/bwrap)
	echo >>bin/bwrap
	PATH=$PWD/bin:$PATH box mine --
	run pinlab diff 1 2
	has "$output" "The programs that enforce it changed" "bwrap: from " "(${before:0:12}) to " "($(sha bin/bwrap | head -c 12))"
}

@test "two runs that judged nothing get no all-clear" {
	exits 3 pinlab measure -- false a
	exits 3 pinlab measure -- false b
	run -1 pinlab diff 1 2
	has "$output" "Neither run could judge host_devices"
	[[ $output != *"No boundary was opened"* ]]
}
