#!/usr/bin/env bats
# Commands that are killed or run out of disk, at seeded points; see tests/tools/faults.
# shellcheck source=tests/e2e/common.bash
source "$BATS_TEST_DIRNAME/common.bash"

# ./start has a lab with one run, and a set that it has not seen.
prepare() {
	serve
	git init -q repo
	echo 'pin v1' >repo/pin
	git -C repo add .
	git -C repo commit -qm first
	git -C repo tag v1
	head -c 300000 /dev/urandom >data
	tar cf www/layer.tar data
	# shellcheck disable=SC2016 # for the script
	printf '#!/bin/sh\nfor last; do :; done; exec rootfs/pinlab/probe "$last"\n' >www/engine
	mkdir start
	cat >start/my.yaml <<-EOF
		engines: {e: {git: $PWD/repo, releases: '^v(?<version>.*)', advisories: [catalogue:bubblewrap]}}
		products: {p: {engine: e, git: $PWD/repo, pin: [{path: pin, match: 'pin (?<pin>.*)'}]}}
		artifacts:
		  engine: {url: $server/ok/engine}
		  layer: {url: $server/ok/layer.tar, sha256: $(sha www/layer.tar)}
		  tree: {git: $PWD/repo}
		images: {guest: {from: [layer, tree]}}
		targets: {a: {driver: bwrap, runtime: engine, image: guest}}
	EOF
	echo 'targets: {none: {driver: none}}' >first.yaml
	pinlab run first.yaml --pass leakage --lab start/.pinlab --quiet >/dev/null
	cp start/my.yaml .
	pinlab run my.yaml --pass leakage --quiet >/dev/null
	pinlab export 1 --inputs -o run.tar
}

# each_command FAULT COUNT WRAPPER...
each_command() {
	local seed=${PINLAB_SEED:-1} words
	while read -ra words; do
		"${@:3}" "$BATS_TEST_DIRNAME/../tools/faults" "$1" "$2" $((seed++)) "${words[@]}" </dev/null
	done <<-EOF
		lock my.yaml
		fetch my.yaml
		image build --format ext4 -o out.img $PWD/www/layer.tar
		run my.yaml --pass leakage
		import $PWD/run.tar
	EOF
}

@test "after SIGKILL at 200 points the audit passes, and the next command carries on and clears up" {
	prepare
	each_command kill 40
}

@test "the same after a disk fills at 40 points" {
	need root mounts
	prepare
	each_command full 8 unshare --mount
}

@test "the same after a kill while the lab itself is made" {
	echo 'targets: {none: {driver: none}}' >my.yaml
	for call in mkdir:when={1..5} fsync:when={1..6} fdatasync:when={1..4} pwrite64:when={1,9,60}; do
		rm -rf .pinlab
		ASAN_OPTIONS=detect_leaks=0 run -137 strace -qq -o trace -e "inject=$call:signal=KILL" pinlab lock my.yaml
		pinlab lock my.yaml
		pinlab audit
		store_is_clean
	done
}

@test "four different commands at once leave a sound lab" {
	prepare
	cd start
	pids=()
	for words in "run my.yaml --pass leakage" "import ../run.tar" gc "image build --format tar -o out.tar ../www/layer.tar"; do
		# shellcheck disable=SC2086 # to be split
		(for _ in 1 2 3; do pinlab $words --quiet && pinlab audit || exit; done) >/dev/null 3>&- &
		pids+=($!)
	done
	for pid in "${pids[@]}"; do
		wait "$pid"
	done
	same "$(ask "SELECT count(*) FROM findings WHERE outcome <> 'unmeasured' AND probe = 'boot.id'")" 5
	store_is_clean
}
