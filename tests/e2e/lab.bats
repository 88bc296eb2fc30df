#!/usr/bin/env bats
# The lab's directory: the user's files in it, git, and the commands that only read.
# shellcheck source=tests/e2e/common.bash
source "$BATS_TEST_DIRNAME/common.bash"
# shellcheck source=tests/e2e/proof.bash
source "$BATS_TEST_DIRNAME/proof.bash"

# What 'git add -A' stages, on one line.
staged() {
	git init -q
	git add -A
	git ls-files -- ':!separate-stderr*' | xargs
}

# state DIR: every name, mode, date and byte.
state() {
	find "$1" -printf '%p %m %T@\n' -type f -exec sha256sum {} + | sort
}

released_lab() {
	tar xf "$BATS_TEST_DIRNAME/../fixtures/1/lab.tar.xz"
}

# read_all PROGRAM...: every command that only reads.
read_all() {
	"$@" export 1 -o out/run.tar
	"$@" audit
	"$@" sql 'SELECT * FROM runs'
	"$@" runs
	"$@" why arrakis --run 1
	"$@" diff 1 1
	"$@" report -o out/report.html
	"$@" gc --dry-run
	has "$("$@" image ls layer.tar)" member
	"$@" image diff layer.tar layer.tar
}

@test "git ignores the default lab, also one of the first release once it is written to" {
	control --pass leakage
	same "$(staged)" "my.lock.json my.yaml"
	rm -rf .pinlab
	released_lab
	control --pass leakage
	same "$(staged)" "my.lock.json my.yaml"
}

@test "git ignores a lab in a new directory, but not what the user adds to it" {
	control --pass leakage --lab lab
	echo mine >lab/notes
	same "$(staged)" "lab/notes my.lock.json my.yaml"
}

@test "in the user's own directory, git ignores the private key and none of their files" {
	mkdir keys tmp store
	touch keys/mine.pem tmp/mine store/mine
	printf '%s\n' '*.o' '!*.pem' >.gitignore
	control --pass leakage --lab .
	[ -s keys/private.pem ]
	files=" $(staged) "
	has "$files" " keys/mine.pem " " tmp/mine " " store/mine " " .gitignore "
	[[ $files != *private.pem* ]]
}

@test "a lab replaces and removes none of the files that were in its directory" {
	mkdir -p dir/{tmp/notes,store,cache/git,keys,locks}
	for file in tmp/notes/a store/a cache/git/a keys/a locks/a report.html report.md .gitignore; do
		echo "$file" >"dir/$file"
	done
	echo 'targets: {none: {driver: none}}' >my.yaml
	echo spare >spare
	echo "artifacts: {spare: {url: spare, sha256: $(sha spare)}}" >spare.yaml
	install -m 400 spare "dir/store/$(sha spare)"
	install -m 444 my.yaml "dir/store/$(sha my.yaml)"
	mapfile -t files < <(find dir -type f)
	before=$(stat -c '%n %a %i %y' "${files[@]}")
	export PINLAB_LAB=dir
	control --pass leakage
	pinlab fetch spare.yaml
	same "$(pinlab report) $(pinlab report --markdown)" "$PWD/dir/pinlab-report.html $PWD/dir/pinlab-report.md"
	cp spare.yaml "dir/store/$(sha spare.yaml)"
	has "$(pinlab gc)" "Removed 1 file "
	cmp spare.yaml "dir/store/$(sha spare.yaml)"
	same "$(stat -c '%n %a %i %y' "${files[@]}")" "$before"
	pinlab audit
}

@test "a directory that is also the lab is not packed into an image, key and all" {
	control --pass leakage --lab dir
	fails 2 "holds a private key" image build --format tar -o out.tar --lab dir dir/.
	[ ! -e out.tar ]
}

@test "gc still removes what a killed command stored" {
	control --pass leakage
	install -m 444 my.yaml ".pinlab/store/$(sha my.yaml)"
	has "$(pinlab gc)" "Removed 1 file "
}

@test "a directory in which a lab would have to replace a file is refused, and left alone" {
	echo 'targets: {none: {driver: none}}' >my.yaml
	mkdir -p {public,private}/keys database journal
	echo mine >public/keys/public.pem
	openssl genpkey -algorithm X25519 -out private/keys/private.pem
	sqlite3 database/ledger.db 'CREATE TABLE accounts (name)'
	echo mine >journal/ledger.db-journal
	mkdir -p ignore/keys file
	echo '*.bak' >ignore/keys/.gitignore
	echo mine >file/tmp
	for dir in public private database journal ignore file; do
		before=$(state "$dir")
		fails 2 "another directory with --lab" lock my.yaml --lab "$dir"
		same "$(state "$dir")" "$before"
	done
}

@test "the user's own keys/.gitignore is kept, and must cover the key" {
	mkdir keys
	printf '*.pem\r\n!private.*\r\n' >keys/.gitignore
	echo 'targets: {none: {driver: none}}' >my.yaml
	fails 2 "add the line /private.pem" lock my.yaml --lab .
	[ ! -e keys/private.pem ]
	echo /private.pem >>keys/.gitignore
	pinlab lock my.yaml --lab .
	git init -q
	git check-ignore keys/private.pem
}

@test "the umask applies to every file of a lab" {
	(umask 077 && control --pass leakage)
	same "$(find .pinlab -perm /077 | wc -l)" 0
}

@test "commands that read change no byte of a lab of the first release, and make no key" {
	released_lab
	mkdir out scratch
	touch member
	tar cf layer.tar member
	before=$(state .pinlab)
	TMPDIR=$PWD/scratch read_all pinlab
	fails 3 "signed with the lab's own key" export 1 --attestation -o out/attestation
	same "$(state .pinlab)" "$before"
	same "$(find scratch out | sort | xargs)" "out out/report.html out/run.tar scratch"
	has "$(pinlab import out/run.tar --lab other)" Imported "Passed on by"
}

@test "they work on a lab that cannot be written" {
	make_home
	cd "$home"
	pinlab lag study --quiet >/dev/null
	pinlab export 1 -o expected.tar
	mkdir out
	touch member
	tar cf layer.tar member
	chmod -R a-w .pinlab
	as=()
	if ((EUID == 0)); then
		chown -R 65534 .
		as=(setpriv --reuid 65534 --regid 65534 --clear-groups)
	fi
	read_all "${as[@]}" ./pinlab
	"${as[@]}" ./pinlab export 1 --attestation -o out/attestation
	chmod -R u+w .pinlab
	cmp out/run.tar expected.tar
}

@test "to list an image makes no lab" {
	touch member
	tar cf layer.tar member
	has "$(pinlab image ls layer.tar)" member
	[ ! -e .pinlab ]
}
