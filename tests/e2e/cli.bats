#!/usr/bin/env bats
# The command line, sets, SQL and the chain.
# shellcheck source=tests/e2e/common.bash
source "$BATS_TEST_DIRNAME/common.bash"
# shellcheck source=tests/e2e/proof.bash
source "$BATS_TEST_DIRNAME/proof.bash"

# refuses YAML WORDS
refuses() {
	printf '%b\n' "$1" >bad.yaml
	fails 2 "$2" up bad.yaml
	[ ! -e .pinlab ]
}

@test "every command has help with examples" {
	names=$(pinlab --help | sed -n '/^Commands:/,/^$/s/^  \(.\{12\}\).*/\1/p')
	has "$names" up lock fetch sql
	while read -ra name; do
		has "$(pinlab "${name[@]}" --help)" "Examples:" "  pinlab ${name[*]}"
	done <<<"$names"
}

@test "wrong usage exits 2 with the nearest spelling" {
	fails 2 "did you mean 'fetch'" fecth local
	fails 2 "did you mean '--offline'" up --ofline
	fails 2 "did you mean 'local'" up locl
	fails 2 "did you mean 'runsc'" run local --target rnusc
	fails 2 "did you mean 'leakage'" run local --pass leakge
	fails 2 "--lab needs a value" runs --lab
	fails 2 "sql needs QUERY" sql
	fails 2 "there is no lab" runs
	fails 2 "give a command"
}

@test "a wrong set gives file, line, key and the nearest spelling" {
	refuses 'targets:\n  a:\n    drivr: none' "bad.yaml:3: targets.a.drivr: unknown key 'drivr'; did you mean 'driver'?"
	refuses 'targets:\n  a: {driver: runcc}' "bad.yaml:2: targets.a.driver: unknown driver 'runcc'; did you mean 'runc'?"
	refuses 'targets:\n  a: {driver: runc}' "needs the key 'runtime'"
	refuses 'targets:\n  a: {driver: none, cpus: 2}' "has no use for 'cpus'"
	refuses 'artifacts: {tool: {apt: x}}\nimages: {a: {from: [tol]}}' "bad.yaml:2: images.a.from[0]: unknown artifact 'tol'"
	refuses 'artifacts:\n  a: {url: x, sha256: abc}' "64 hex digits"
	refuses 'as_of: 2026-02-30' "YYYY-MM-DD"
	refuses 'targets:\n  a: {driver: none}\n  a: {driver: none}' "bad.yaml:3"
	refuses 'targets:\n\ta: b' "bad.yaml:2: not valid YAML"
	refuses '' "the set is empty"
}

@test "a set saved with a BOM, CRLF and no final newline has the same pin set" {
	control --pass leakage
	mkdir 'é x'
	printf '\xef\xbb\xbftargets:\r\n  "none":\r\n    driver: none' >'é x/my.yaml'
	pinlab lock 'é x/my.yaml'
	cmp my.lock.json 'é x/my.lock.json'
}

@test "a lock from a newer pinlab, or a broken one, is refused and kept" {
	control --pass leakage
	sed -i 's/"format": [0-9]*/"format": 99/' my.lock.json
	fails 2 "use a newer pinlab" lock my.yaml
	echo '<<<<<<< merge' >my.lock.json
	fails 2 "not valid JSON" up my.yaml
	same "$(<my.lock.json)" '<<<<<<< merge'
}

@test "the lab is chosen by option, before or after the command, or by the environment" {
	PINLAB_LAB=a control
	PINLAB_LAB=a control --lab b
	same "$(pinlab --lab a --json runs | jq length) $(pinlab runs --json --lab=b | jq length)" "1 1"
	has "$(pinlab runs --lab a)" complete "$(sha my.lock.json | head -c 12)"
}

@test "sql prints a table, CSV and JSON, and hostile text stays text" {
	control --pass leakage
	query="SELECT 1 AS n, 'a,\"b' AS t, NULL AS x UNION ALL SELECT -20, '=1+1', char(27) || '[2J'"
	same "$(pinlab sql "$query")" $'  n  t     x\n  1  a,"b  -\n-20  =1+1  \\x1b[2J'
	same "$(pinlab sql --csv "$query")" $'n,t,x\n1,"a,""b",\n-20,\'=1+1,\\x1b[2J'
	same "$(pinlab sql --json "$query" | jq -c '.[0]')" '{"n":1,"t":"a,\"b","x":null}'
	same "$(pinlab sql --json - <<<'SELECT 1 WHERE 0')" '[]'
	fails 2 "no such column: rn" sql 'SELECT rn FROM runs'
}

@test "sql cannot write" {
	control --pass leakage
	before=$(sha .pinlab/ledger.db)
	for query in 'DELETE FROM finding' 'DROP VIEW runs' "VACUUM INTO 'copy'" "ATTACH 'copy' AS c" \
		'PRAGMA user_version = 9' 'CREATE TEMP TABLE t (a)' 'WITH a AS (SELECT 1) DELETE FROM run'; do
		fails 2 "read-only" sql "$query"
	done
	fails 2 "one statement" sql 'SELECT 1; SELECT 2'
	same "$(sha .pinlab/ledger.db)" "$before"
	[ ! -e copy ]
}

@test "four commands at once make one unbroken chain" {
	echo 'targets: {none: {driver: none}}' >my.yaml
	seq 4 | xargs -P 4 -I {} pinlab up my.yaml --quiet
	same "$(ask "SELECT count(*) FROM runs WHERE status = 'complete'")" 4
	same "$(ask "SELECT count(*) FROM entries AS a JOIN entries AS b ON b.entry = a.entry + 1
		WHERE b.previous = a.seal")" 4
}

@test "a lab in a directory with a tmp/ of its own leaves that alone" {
	mkdir -p tmp/notes
	touch tmp/notes/mine
	control --lab .
	same "$(echo tmp/* tmp/*/*)" "tmp/notes tmp/notes/mine"
}
