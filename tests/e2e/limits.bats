#!/usr/bin/env bats
# Each default limit, refused with far less memory than the input would take. The inputs are sparse.
# shellcheck source=tests/e2e/common.bash
source "$BATS_TEST_DIRNAME/common.bash"

# refused STATUS LIMIT ARGUMENT...
refused() {
	ASAN_OPTIONS=$ASAN_OPTIONS:hard_rss_limit_mb=400:quarantine_size_mb=16 run "-$1" pinlab "${@:3}"
	has "$output" "--limit $2="
}

# Writes my.yaml, for a repository whose file `pin` is read from stdin.
my_product() {
	git init -q repo
	cat >repo/pin
	git -C repo add .
	git -C repo commit -qm first
	git -C repo tag v1
	printf '%s\n' "engines: {e: {git: repo, releases: '^v(?<version>.*)', advisories: [records]}}" \
		"products: {p: {engine: e, git: repo, pin: [{path: pin, match: '$1'}]}}" >my.yaml
	mkdir records
}

@test "a set or recipe that is too large, too deep, or grows by its aliases" {
	truncate -s 8G huge.yaml
	refused 2 file-size lag huge.yaml
	refused 2 file-size image build --format tar -o out --recipe huge.yaml
	printf '[%.0s' {1..100000} >deep.yaml
	refused 2 file-depth lag deep.yaml
	{
		echo 'a0: &a0 [x, x]'
		for i in {1..40}; do echo "a$i: &a$i [*a$((i - 1)), *a$((i - 1))]"; done
	} >aliases.yaml
	refused 2 file-size lag aliases.yaml
}

@test "an advisory that is too large or too deep, and a lock that is too large" {
	my_product '(?<pin>v.*)' <<<v1
	truncate -s 8G records/a.json
	refused 2 file-size lag my.yaml
	{ printf '[%.0s' {1..100} && printf ']%.0s' {1..100}; } >records/a.json
	refused 2 file-depth lag my.yaml
	truncate -s 8G my.lock.json
	refused 2 lock-size lag my.yaml
}

@test "a searched file that is too large, and a pattern that never ends" {
	my_product '(?<pin>v.*)' < <(head -c 40M /dev/zero)
	refused 2 search-size lag my.yaml
	rm -rf repo records
	my_product '^(?<pin>(a+)+)$' <<<aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaab
	fails 2 "match limit" lag my.yaml
}

@test "a download or an image that is too large" {
	truncate -s 70G huge
	echo "artifacts: {a: {url: huge, sha256: $(echo | sha)}}" >my.yaml
	refused 3 download-size fetch my.yaml
	tar --sparse -cf sparse.tar huge
	refused 2 image-size image build --format tar -o out sparse.tar
	[ ! -e out ]
	store_is_clean
}

@test "an image of too many entries, though no one layer has too many" {
	mkdir "$(printf %099d 0)"
	head -c 512 <(tar cf - 0*) >entries
	for _ in {1..14}; do cat entries entries >twice; mv twice entries; done
	zstd -q entries
	for _ in {1..153}; do cat entries.zst; done >half.tar.zst # 2,506,752 entries
	head -c 1024 /dev/zero | zstd -q >>half.tar.zst
	refused 2 image-entries image build --format tar -o out half.tar.zst half.tar.zst --threads 1
	[ ! -e out ]
}

@test "directories that are only implied, and long names, count toward an image's limits" {
	touch file
	tar cf deep.tar --transform "s,^,$(printf 'directory/%.0s' {1..200})," file
	refused 2 image-entries image build --format tar -o out deep.tar --limit image-entries=200
	refused 2 image-size image build --format tar -o out deep.tar --limit image-size=2000
	pinlab image build --format tar -o out deep.tar --limit image-entries=201
}

@test "the directories of a saved image's own archive count too" {
	touch oci-layout index.json file
	tar cf saved.tar --transform "s,^file,$(printf 'directory/%.0s' {1..200})&," oci-layout index.json file
	refused 2 image-entries image build --format tar -o out saved.tar --limit image-entries=200
}

# Refused before it has written a file of 32 MiB, holes and all.
refused_unwritten() (
	ulimit -f $((32 << 10))
	refused 2 "$1" image build --format tar -o out "${@:2}"
)

# A zstd stream of that many copies of a tar's entries, without its end.
repeated() {
	head -c "$(($(tar -tRf "$2" | sed -n '$s/block \([0-9]*\).*/\1/p') * 512))" "$2" | zstd -q >once.zst
	seq "$1" | sed 's/.*/once.zst/' | xargs cat
}

@test "millions of implied directories, by paths, by links, or over and over" {
	deep=$(printf 'd/%.0s' {1..2000})
	mkdir in
	(cd in && touch {1..2600})
	(cd in && tar cf ../paths.tar --transform "s,$,/${deep}file," -- *)
	refused 2 image-entries image build --format tar -o out paths.tar
	for i in {1..2600}; do printf '%s\n' "./link$i type=link link=$i/$deep" "./link$i/dir type=dir"; done |
		bsdtar -cf links.tar @-
	refused 2 image-entries image build --format tar -o out links.tar
	printf '%s\n' "./a/${deep}dir type=dir" | bsdtar -cf again.tar @-
	touch a
	tar rf again.tar a
	rm a
	mkdir a
	tar rf again.tar a
	{ repeated 2600 again.tar && head -c 1024 /dev/zero | zstd -q; } >again.tar.zst
	refused 2 image-entries image build --format tar -o out again.tar.zst
}

# saved NAME LAYER: writes NAME.tar as `docker save` would.
saved() {
	mkdir -p "$1/blobs/sha256"
	cp "$2" "$1/blobs/sha256/layer"
	echo '{}' >"$1/config"
	echo '[{"Config": "config", "Layers": ["blobs/sha256/layer"]}]' >"$1/manifest.json"
	tar cf "$1.tar" -C "$1" .
}

@test "the layers inside saved images are counted before any layer is loaded" {
	touch file
	tar cf long.tar --transform "s,^,$(printf '%0250d/' {1..16})," file
	repeated 1000 long.tar | zstd -d >thousand.tar
	head -c 1024 /dev/zero >>thousand.tar
	{ repeated 110 thousand.tar && head -c 1024 /dev/zero | zstd -q; } >names.tar.zst # 440 MB of them
	saved image thousand.tar
	refused 2 image-entries image build --format tar -o out names.tar.zst image.tar --limit image-entries=110500
	has "$output" "image.tar layer 1"
}

@test "many files that are too large only together are not unpacked" {
	head -c 1M <(yes) >file
	tar cf one.tar file
	{ repeated 300 one.tar && head -c 1024 /dev/zero | zstd -q; } >many.tar.zst
	saved image many.tar.zst
	refused_unwritten image-size many.tar.zst --limit image-size=256M
	refused_unwritten image-size image.tar --limit image-size=256M
	mkdir holes
	truncate -s 1G holes/{1..70}
	tar --sparse -cf holes.tar holes
	refused_unwritten image-size holes
	refused_unwritten image-size holes.tar
	pinlab image build --format squashfs -o out many.tar.zst --limit image-size=301M
}

@test "a git tree that repeats itself is not unpacked" {
	git init -q repo
	cd repo
	object="100644 blob $(head -c 1M <(yes) | git hash-object -w --stdin)"
	for _ in {1..6}; do
		object="040000 tree $(printf "$object\t%s\n" {0..9} | git mktree)"
	done
	commit=$(git commit-tree -m vast "${object##* }")
	git update-ref HEAD "$commit"
	cd "$BATS_TEST_TMPDIR"
	refused_unwritten image-size "git:repo#$commit"
}

@test "a map of holes that never ends" {
	head -c 4M <(yes) >file
	truncate -s 8M file
	tar cf start.tar --sparse --format pax file
	{ head -c 1536 start.tar && echo 999999999 && head -c 4M <(yes 0); } | zstd -q >map.tar.zst
	refused 2 file-size image build --format tar -o out map.tar.zst --limit file-size=1M
}

@test "a guest that floods" {
	echo "targets: {a: {driver: command, answered_by: host, exec: ['yes', '{command}']}}" >my.yaml
	refused 3 guest-output run my.yaml --pass leakage
	pinlab audit
}
