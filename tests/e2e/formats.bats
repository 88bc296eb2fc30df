#!/usr/bin/env bats
# What earlier versions wrote must still open, and what the manual shows must still run.
# tests/fixtures/N/ has a lab and a bundle of format N. They are never changed. Their probe is a
# script, so that they hold no program.
# shellcheck source=tests/e2e/common.bash
source "$BATS_TEST_DIRNAME/common.bash"

@test "every released lab opens, passes its audit, and can be added to" {
	for fixture in "$BATS_TEST_DIRNAME"/../fixtures/*; do
		rm -rf .pinlab
		tar xf "$fixture/lab.tar.xz"
		pinlab audit --head "$(<"$fixture/head")" --key .pinlab/keys/public.pem
		same "$(pinlab sql --csv "SELECT pin_age_days FROM pin_status WHERE run = 1 AND product = 'arrakis'")" $'pin_age_days\n471'
		has "$(pinlab why a:boot.id --run 2)" "is leaked" "built from"
		has "$(pinlab reproduce 1)" identical
		pinlab report 2
		pinlab audit --head "$(<"$fixture/head")"
	done
}

@test "every released bundle imports" {
	for fixture in "$BATS_TEST_DIRNAME"/../fixtures/*; do
		xz -dc "$fixture/bundle.tar.xz" >run.tar
		has "$(pinlab import run.tar)" Imported
	done
	pinlab audit
}

@test "a ledger of a newer format is refused and left alone" {
	pinlab lag study --quiet
	sqlite3 .pinlab/ledger.db 'PRAGMA user_version = 99'
	before=$(sha .pinlab/ledger.db)
	fails 2 "has format 99 and this pinlab reads up to" lag study
	fails 2 "use a newer pinlab" audit
	same "$(sha .pinlab/ledger.db)" "$before"
}

@test "each query of the cookbook gives rows, and the manual lists each view with its columns" {
	manual=$BATS_TEST_DIRNAME/../../docs/ledger.md
	use_engines
	pinlab lag study --quiet
	awk '/^```sql/ { file = "query" ++count; next } /^```/ { file = "" } file { print >file }' "$manual"
	[ -e query5 ]
	for query in query*; do
		(($(pinlab sql --json - <"$query" | jq length) > 0))
	done
	views=$(ask "SELECT name FROM sqlite_schema WHERE type = 'view'")
	has "$views" findings
	for view in $views; do
		has "$(grep "^| \`$view\` " "$manual")" "| $(ask "SELECT group_concat(name, ', ') FROM pragma_table_info('$view')") |"
	done
}
