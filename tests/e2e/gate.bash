# shellcheck shell=bash
# A product and an engine whose days count back from today, since the gate judges the present.
# shellcheck source=tests/e2e/history.bash
source "$BATS_TEST_DIRNAME/history.bash"

ago() {
	date -u -d "$1 days ago" +%F
}

# on DAYS-AGO COMMAND...
on() {
	GIT_COMMITTER_DATE=$(ago "$1")T00:00:01Z "${@:2}"
}

# 1.0.0 is exposed to CVE-1. 1.1.0 is clear, and old enough to be frozen.
young_engine() {
	release v1.0.0 500
	release v1.1.0 400
	release v1.2.0 60
	release v1.3.0 30
	mkdir -p advisories
	osv CVE-1 "$(ago 399)" 'introduced:0 fixed:1.1.0'
	write_set
}

# verdict [OPTION]...: the exit status of a check, and each problem with its result.
verdict() {
	local status=0
	pinlab check "${set:-my.yaml}" --json "$@" >"$BATS_TEST_TMPDIR/check.json" || status=$?
	jq -r --arg status "$status" '[$status, (.problems[] | .problem + ":" + .result)] | join(" ")' "$BATS_TEST_TMPDIR/check.json"
}

# said FILTER: from the last verdict's JSON.
said() {
	jq -r "$1" "$BATS_TEST_TMPDIR/check.json"
}

# age_lock DAYS: as if the lock had been refreshed that long ago.
age_lock() {
	jq --arg day "$(ago "$1")" '.refreshed[].day = $day' my.lock.json >aged
	mv aged my.lock.json
}
