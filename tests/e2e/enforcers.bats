#!/usr/bin/env bats
# What `measure` records of a wrapper: the programs that enforce it, and none of its secrets.
# shellcheck disable=SC2016 # the scripts are for other shells
# shellcheck source=tests/e2e/common.bash
source "$BATS_TEST_DIRNAME/common.bash"

# measure WORD...: each of these wrappers leaves a boundary open.
measure() {
	run -1 pinlab measure -- "$@"
	same "$(ask "SELECT outcome FROM findings WHERE probe = 'host_env' AND target <> 'none' AND outcome = 'unmeasured'")" ""
}

# script PATH LINE...
script() {
	mkdir -p "$(dirname "$1")"
	printf '%s\n' "${@:2}" >"$1"
	chmod +x "$1"
}

names() {
	ask "SELECT name FROM programs WHERE run = (SELECT max(run) FROM runs) ORDER BY position" | xargs
}

@test "the sandbox is recorded with its version and hash, and its launchers and the probe are not" {
	need user-namespaces
	measure env A=1 nice timeout 60 bwrap --ro-bind / / --ro-bind /usr/bin/jq /usr/bin/jq --unshare-all
	bwrap=$(realpath "$(command -v bwrap)")
	same "$(ask "SELECT position, name, version, path, sha256, found_by FROM programs")" \
		"1 bwrap $(bwrap --version | cut -d ' ' -f 2) $bwrap $(sha "$bwrap") process"
	same "$(ask "SELECT DISTINCT sha256 FROM launch_inputs WHERE name = '$bwrap'")" "$(sha "$bwrap")"
}

@test "a script of an npm package is recorded with its interpreter and the sandbox that it starts" {
	need user-namespaces
	script node_modules/box/bin/cli '#!/usr/bin/env perl' 'system("bw" . "rap", qw(--ro-bind / / --unshare-all), @ARGV)'
	echo '{"version": "1.2.3-rc.1"}' >node_modules/box/package.json
	ln -s node_modules/box/bin/cli box
	measure ./box
	same "$(names)" "box perl bwrap"
	same "$(ask "SELECT version, sha256 FROM programs WHERE name = 'box'")" "1.2.3-rc.1 $(sha box)"
	same "$(ask "SELECT version FROM programs WHERE name = 'perl'")" "$(perl -e 'printf "%vd", $^V')"
}

@test "programs that become the next one are found by their names, also in a script" {
	need user-namespaces
	script wrap '#!/bin/sh' '# exec chroot "$@"' 'echo nsenter "$@" >&2' 'id >&2' "exec unshare --user \\" '  setpriv --no-new-privs "$@"'
	measure env A=1 ./wrap
	same "$(names)" "wrap unshare setpriv"
	same "$(ask "SELECT DISTINCT found_by FROM programs")" name

	cp /usr/bin/nice confine
	measure sh -c 'exec prlimit --core=0 ./confine "$@"' sh
	same "$(names)" "prlimit confine"
}

@test "the file that ran is recorded, and not another of its name on PATH" {
	need user-namespaces
	mkdir own
	{ cat "$(command -v bwrap)" && echo more; } >own/bwrap
	chmod +x own/bwrap
	measure sh -c 'PATH=$PWD/own exec bwrap --ro-bind / / "$@"' sh
	same "$(ask "SELECT sha256 FROM programs")" "$(sha own/bwrap)"
}

@test "a guest that a daemon starts has that daemon's sandbox recorded, and the client" {
	need user-namespaces
	mkfifo calls answers
	script client '#!/bin/bash' 'printf "%q " "$@" >calls' 'cat answers'
	bash -c 'while words=$(cat calls) && [ "$words" ]; do eval "bwrap --ro-bind / / $words" </dev/null >answers; done' 3>&- &
	measure ./client
	same "$(names)" "client bwrap"
}

clean_up() {
	[[ ! -p calls ]] || timeout 5 tee calls </dev/null
}

@test "no script and no unknown program is asked for its version" {
	script bin/unshare '#!/bin/sh' 'echo "$1" >>"${0%/*}/calls"' 'echo 1.2.3' 'exec "$@"'
	cp /usr/bin/nice confine
	measure bin/unshare ./confine
	same "$(ask "SELECT name, version IS NULL FROM programs" | xargs)" "unshare 1 confine 1"
	run -1 grep -e --version bin/calls
}

@test "root does not ask a program that another user can change" {
	need root
	cp "$(command -v setpriv)" .
	measure ./setpriv
	same "$(ask "SELECT version IS NULL FROM programs WHERE run = 1")" 0
	chown 65534 setpriv
	measure ./setpriv
	same "$(ask "SELECT version IS NULL FROM programs WHERE run = 2")" 1
}

@test "the view passes over settings that are not what pinlab writes" {
	measure setpriv
	for settings in 'not JSON' '{"programs": "a"}' '{"programs": ["a", 1, null]}' '{"programs": {"a": {}}}'; do
		cp .pinlab/ledger.db copy.db
		sqlite3 copy.db "SELECT 'DROP TRIGGER ' || name || ';' FROM sqlite_schema WHERE type = 'trigger'" >drop.sql
		same "$(sqlite3 copy.db '.read drop.sql' "UPDATE launch SET settings = '$settings'" 'SELECT count(name) FROM programs')" 0
	done
}

# is_nowhere TEXT...: in no file of the lab, of the last run's bundle or of its report.
is_nowhere() {
	local text
	rm -rf out
	mkdir -p out/bundle
	pinlab export "$(ask 'SELECT max(run) FROM runs')" --output out/run.tar
	bsdtar -xf out/run.tar -C out/bundle
	pinlab report --output out/report.html
	grep -rqaF boundary out/bundle
	for text; do
		same "$(exits 1 grep -rlaF -e "$text" .pinlab out)" ""
	done
}

noisy() {
	script wrap '#!/bin/sh' 'echo "chatter $*"; env; echo "grumble $*" >&2; env >&2; cat private; cat private >&2' \
		'while [ "$1" != -- ]; do shift; done; shift' "$1"
	echo marmalade >private
	export MY_TOKEN=walrus-tusk PHRASE='plain gooseberry'
	line=(env lower=aardvark ./wrap --token=bumblebee --password 'cormorant, dormouse' --setenv A elderberry
		-e b=flamingo -eC=gazelle --env=D=hedgehog -p Environment=E=iguana --proxy http://bob:jackdaw@127.0.0.1:1/
		'http://127.0.0.1:1/?q=kingfisher' --frob Zx9Kq2Lm8 "--label=$MY_TOKEN" -c 'f="lapwing mongoose" true' --)
	secrets=(aardvark bumblebee cormorant dormouse elderberry flamingo gazelle hedgehog iguana jackdaw kingfisher
		Zx9Kq2Lm8 lapwing mongoose walrus gooseberry chatter grumble marmalade)
}

@test "no secret, no variable's value and nothing that the wrapper prints is stored" {
	noisy 'echo "$MY_TOKEN" >given; printf chatter; "$@"; echo chatter'
	measure "${line[@]}"
	same "$(<given)" walrus-tusk
	is_nowhere "${secrets[@]}"
	has "$(ask 'SELECT settings FROM launches')" '--token={withheld}' '--label={env:MY_TOKEN}'
	has "$(ask "SELECT value FROM findings WHERE probe = 'host_env' AND target <> 'none'")" MY_TOKEN
}

@test "nor is any of them when the wrapper fails" {
	noisy 'exit 7'
	run pinlab measure -- "${line[@]}"
	((status != 0))
	has "$output" marmalade
	is_nowhere "${secrets[@]}"
}
