#!/usr/bin/env bats
# The gate: pinlab check.
# shellcheck source=tests/e2e/history.bash
source "$BATS_TEST_DIRNAME/history.bash"

two_branches='introduced:0 fixed:1.0.1 introduced:1.1.0 fixed:1.1.1'

@test "the gate fails on frozen pins and open advisories, until they are waived or the waiver expires" {
	usual_engine
	osv CVE-2025-1 2025-03-05 "$two_branches" 'aliases: ["GHSA-a"]'
	pins 01-10 v1.0.0
	pinlab check my.yaml --as-of 2025-03-04
	fails 1 "2 problems" check my.yaml --as-of 2025-08-01
	write_set '' 'waivers:
  - {product: product, waive: frozen, reason: planned, expires: 2025-09-01}
  - {product: product, waive: GHSA-a, reason: not reachable, expires: 2025-08-01}'
	has "$(pinlab check my.yaml --as-of 2025-08-01)" "until 2025-08-01: not reachable"
	fails 1 "1 problem" check my.yaml --as-of 2025-08-02
	has "$output" "its waiver expired on 2025-08-01"
	pinlab check my.yaml --as-of 2025-01-01
	fails 1 "1 problem" check my.yaml --as-of 2025-01-01 --strict
	write_set '' 'waivers: [{product: product, waive: frozen, expires: 2025-09-01}]'
	fails 2 "the key 'reason' is missing" check my.yaml
}

@test "init writes a set that loads, copies a shipped one with its lock, and replaces nothing" {
	pinlab init
	fails 3 "not fetched under --offline" lag pins.yaml --offline
	fails 2 "exists already" init
	pinlab init mine.yaml --from study
	has "$(pinlab lag mine.yaml --offline)" "history read from the lock"
}
