#!/usr/bin/env bats
# The gate judges the tree in front of the user, and keeps the history that a lock has seen.
# shellcheck source=tests/e2e/gate.bash
source "$BATS_TEST_DIRNAME/gate.bash"

# Moves the set into the product, which it names as $1, and commits it with its lock.
set_in_product() {
	sed "s,git: product,git: $1,; s,git: engine,git: $PWD/engine,; s,\[advisories,[$PWD/advisories," my.yaml >product/pins.yaml
	pinlab lock product/pins.yaml
	git -C product add -A
	commit product 9
	set=pins.yaml
}

# pull_request PIN: enters a clone of depth 1 of a pull request's merge, as CI makes it.
pull_request() {
	cd "$BATS_TEST_TMPDIR" || return
	rm -rf ci
	git -C product checkout -q --detach main
	commit product 1 pin "engine = $1" other change
	git -C product update-ref refs/pull/1/merge HEAD
	git -C product checkout -q main
	git init -q ci
	cd ci || return
	git remote add origin "$server/product.git/"
	git fetch -q --depth 1 "$server/product" refs/pull/1/merge
	git checkout -q FETCH_HEAD
}

# libgit2 1.5 leaks while it reads a repository that has extensions.
allow_leaks() {
	export ASAN_OPTIONS=${ASAN_OPTIONS:-}:detect_leaks=0
}

@test "what is changed, staged or on a branch is judged, and none of it reaches the lock" {
	young_engine
	pins 50 v1.2.0
	same "$(verdict)" 0
	[ ! -e my.lock.json ]
	pinlab lock my.yaml
	cp my.lock.json committed
	echo 'engine = v1.0.0' >product/pin
	same "$(verdict --update) $(said '.pins[].read_from')" "1 CVE-1:fails the work tree $PWD/product"
	git -C product add pin
	echo 'engine = v1.3.0' >product/pin
	same "$(verdict --update)" "1 CVE-1:fails"
	git -C product checkout -qb side
	pins 5 v1.0.0
	same "$(verdict --update)" "1 CVE-1:fails"
	echo 'engine = v1.3.0' >product/pin
	same "$(verdict --update)" 0
	git -C product checkout -qf main
	pins 4 v1.0.0
	release v1.4.0 3
	same "$(verdict)" "1 CVE-1:fails"
	cmp committed my.lock.json
	pinlab audit
}

@test "a submodule is judged where it is checked out, and a link by what it leads to" {
	young_engine
	git init -qb main product
	git -C product -c protocol.file.allow=always submodule -q add "$PWD/engine" vendor
	commit product 5
	write_set '{path: vendor, submodule: true}'
	same "$(verdict)" 0
	git -C product/vendor checkout -q v1.0.0
	same "$(verdict)" "1 CVE-1:fails"
	write_set
	commit product 300 real 'engine = v1.1.0'
	ln -s real product/pin
	git -C product add pin
	commit product 300
	same "$(verdict)" "1 unknown:unknown"
}

@test "the manual's CI job judges a shallow clone of a pull request" {
	job=$(sed -n 's/^ *- run: \(pinlab .*\)/\1/p' "$BATS_TEST_DIRNAME/../../docs/gate.md")
	has "$job" "pinlab check"
	young_engine
	pins 390 v1.1.0
	serve_git product
	cp -r product plain
	for address in . "$server/product"; do
		cd "$BATS_TEST_TMPDIR"
		rm -rf product
		cp -r plain product
		set_in_product "$address"
		pull_request v1.1.0
		run -1 bash -c "$job"
		has "$output" "1.1.0 has been the pin for 390 days"
		pull_request v1.0.0
		run -1 bash -c "$job"
		has "$output" CVE-1 "move from v1.0.0 to v1.1.0"
		pull_request v1.2.0
		bash -c "$job"
		git checkout -q .
		same "$(verdict --offline) [$(git status --porcelain)]" "0 []"
		pinlab audit
	done
}

@test "a shallow clone with no lock passes only where the pin's age cannot matter" {
	young_engine
	pins 390 v1.1.0
	git clone -q --depth 1 "file://$PWD/product" shallow
	sed -i 's/git: product/git: shallow/' my.yaml
	same "$(verdict --update)" "1 unknown:unknown"
	has "$(said '.problems[0].detail')" "it may be frozen"
	release v1.4.0 20
	echo 'engine = v1.2.0' >shallow/pin
	same "$(verdict --update)" 0
	same "$(ask "SELECT state, pin_age_days IS NULL FROM pin_status WHERE run = 2")" "behind 1"
}

@test "a checkout is known by any of its remotes, from a folder inside it or by the set's place" {
	young_engine
	commit product 50 pin 'engine = v1.2.0' docs/page text
	git -C product remote add upstream hub:product.git
	git -C product config url.git@Example.org:acme/.insteadOf hub:
	sed -i 's,git: product,git: https://example.org/acme/product,' my.yaml
	echo 'engine = v1.0.0' >product/pin
	same "$(cd product/docs && set=../../my.yaml verdict --offline)" "1 CVE-1:fails"
	sed 's,git: engine,git: ../engine,; s,\[adv,[../adv,' my.yaml >product/pins.yaml
	same "$(set=product/pins.yaml verdict --offline)" "1 CVE-1:fails"
	fails 3 "not fetched under --offline" check my.yaml --offline
}

@test "a product that is not checked out is fetched, and offline its lock can go stale" {
	young_engine
	pins 50 v1.2.0
	serve_git product
	sed -i "s,git: product,git: $server/product," my.yaml
	pinlab lock my.yaml
	pins 5 v1.0.0
	same "$(verdict)" "1 CVE-1:fails"
	age_lock 31
	same "$(verdict --offline)" "1 stale:unknown"
}

@test "a change can bring a new rule with its file, and its lock" {
	young_engine
	pins 50 v1.2.0
	git -C product checkout -qb side
	commit product 5 pin '' new 'version v1.3.0'
	write_set "{path: new, match: 'version (?<pin>.*)'}, {path: pin, match: '= (?<pin>.*)'}"
	same "$(verdict --update) $(said '.pins[].pin')" "0 v1.3.0"
	write_set "{path: new, match: 'version (?<pin>.*)'}, {path: pin, match: 'typo (?<pin>.*)'}"
	fails 2 "pin[1]: the rule never matches" check my.yaml
}

@test "a pull's merge does not make a pin young, now or when the lock is derived again" {
	young_engine
	pins 450 v1.0.0
	git -C product branch stale
	pins 390 v1.1.0
	pinlab lock my.yaml
	git -C product checkout -q stale
	commit product 2 other change
	on 1 git -C product merge -q --no-edit main
	git -C product checkout -qB main
	same "$(verdict)" "1 frozen:fails"
	same "$(verdict --update)" "1 frozen:fails"
	release v1.4.0 1
	commit product 0 other again
	write_set "{path: pin, match: '= (?<pin>.*)'}"
	same "$(verdict --update)" "1 frozen:fails"
	has "$(said '.problems[0].detail')" "for 390 days"
	pinlab lock my.yaml --check
}

@test "history that is squashed does not make a pin young" {
	young_engine
	pins 450 v1.0.0 390 v1.1.0
	pinlab lock my.yaml
	git -C product checkout -q --orphan squashed
	commit product 1
	git -C product branch -M main
	same "$(verdict)" "1 frozen:fails"
	same "$(verdict --update)" "1 frozen:fails"
	pins 0 v1.3.0
	pinlab lag my.yaml --update
	same "$(ask "SELECT pin FROM pin_history WHERE run = 3 ORDER BY position" | xargs)" "v1.0.0 v1.1.0 v1.3.0"
	pinlab lock my.yaml --check
}

@test "a rule that follows a moved file keeps the lock's history, and a corrected one drops it" {
	young_engine
	commit product 450 wrong 'engine = v1.0.0'
	pins 390 v1.1.0
	write_set "{path: wrong, match: '= (?<pin>.*)'}"
	pinlab lock my.yaml
	write_set
	pinlab lag my.yaml
	same "$(ask "SELECT pin FROM pin_history")" v1.1.0
	git -C product mv pin moved
	write_set "{path: moved, match: '= (?<pin>.*)'}"
	same "$(verdict)" "1 frozen:fails"
	commit product 1
	same "$(verdict --update)" "1 frozen:fails"
	commit product 0 other change
	same "$(verdict --update)" "1 frozen:fails"
	same "$(jq -r '.products.product.history[].kind' my.lock.json | xargs)" "release release"
	pinlab lock my.yaml --check
}

@test "a shallow clone with a changed rule keeps the lock's history" {
	young_engine
	pins 390 v1.1.0
	serve_git product
	set_in_product .
	pull_request v1.1.0
	sed -i 's/engine = /ine = /' pins.yaml
	same "$(verdict --update)" "1 frozen:fails"
	same "$(verdict --update)" "1 frozen:fails"
}

@test "a fork's checkout is judged, by the lock's tip or by its name" {
	young_engine
	pins 50 v1.2.0
	serve_git product
	set_in_product "$server/product"
	git clone -q --depth 1 "file://$PWD/product" shallow
	git -C shallow remote set-url origin https://example.org/me/product.git
	git clone -q product renamed
	git -C renamed remote set-url origin https://example.org/me/other.git
	for fork in shallow renamed; do
		echo 'engine = v1.0.0' >"$fork/pin"
		same "$(cd "$fork" && verdict --offline)" "1 CVE-1:fails"
	done
}

@test "partial clones, linked work trees, and split or sparse indexes are judged" {
	allow_leaks
	young_engine
	pins 450 v1.0.0 390 v1.1.0
	set_in_product .
	git -C product config uploadpack.allowFilter true
	git clone -q --filter=blob:none "file://$PWD/product" partial
	git clone -q --depth 1 "file://$PWD/product" shallow
	git -C shallow worktree add -q ../linked
	git clone -q product split
	git -C split update-index --split-index
	commit product 8 docs/page text
	git clone -q product sparse
	git -C sparse sparse-checkout set --sparse-index none
	for clone in partial linked split sparse; do
		same "$clone $(cd "$clone" && verdict --update)" "$clone 1 frozen:fails"
		echo 'engine = v1.3.0' >"$clone/pin"
		same "$clone $(cd "$clone" && verdict)" "$clone 0"
	done
}

@test "a hook judges what is being committed, with the set in any folder" {
	young_engine
	pins 50 v1.2.0
	set_in_product .
	cd product
	mkdir ci
	git mv pins.* ci
	printf '#!/bin/sh\nexec pinlab check ci/pins.yaml\n' | install /dev/stdin .git/hooks/pre-commit
	echo 'engine = v1.0.0' >pin
	git add pin
	echo 'engine = v1.3.0' >pin
	run -1 git commit -qm staged
	git commit -qam all
}

@test "an unrelated repository that cannot be opened is passed over" {
	allow_leaks
	young_engine
	pins 50 v1.2.0
	git init -q --object-format=sha256 other
	same "$(cd other && set=../my.yaml verdict)" 0
}

@test "a detached head adds nothing to the lock where the default branch is not known" {
	young_engine
	pins 50 v1.2.0
	git -C product branch -m next
	pinlab lock my.yaml
	cp my.lock.json committed
	git -C product checkout -q --detach
	pins 1 v1.0.0
	same "$(verdict --update)" "1 CVE-1:fails"
	cmp committed my.lock.json
}

@test "a pin whose commit is dated in the future is as old as the next commit" {
	young_engine
	pins -900 v1.1.0
	commit product 300 other change
	same "$(verdict)" "1 frozen:fails"
}

@test "a git directory that has no work tree is judged by its commits" {
	young_engine
	pins 50 v1.2.0
	mv product/.git copy
	rm -r product
	mv copy product
	same "$(verdict) $(said '.pins[].pin')" "0 v1.2.0"
}
