#!/usr/bin/env bats
# What an output may replace, and what it leaves as it was.
# shellcheck source=tests/e2e/common.bash
source "$BATS_TEST_DIRNAME/common.bash"
# shellcheck source=tests/e2e/proof.bash
source "$BATS_TEST_DIRNAME/proof.bash"

# Each way to write a file that the user names. The path goes last.
writers=("report -o" "export 1 -o" "export 1 --attestation -o" "image build --format tar root -o"
	"image build --format tar root -o image.tar --sbom")

prepare() {
	control --pass leakage
	mkdir root
	echo a >root/a
}

# Every name, mode, link and byte below here.
snapshot() {
	find . -name 'separate-stderr*' -prune -o -printf '%p %m %l\n' -type f -exec sha256sum {} + | sort
}

# none_writes WORDS PATH...
none_writes() {
	local before writer path
	before=$(snapshot)
	for writer in "${writers[@]}"; do
		for path in "${@:2}"; do
			# shellcheck disable=SC2086 # to be split
			fails 2 "$1" $writer "$path"
		done
	done
	same "$(snapshot)" "$before"
}

# write_with WRITER PATH
write_with() {
	# shellcheck disable=SC2086 # to be split
	pinlab $1 "$2" --quiet
}

@test "no output replaces a file of the lab, by any spelling" {
	prepare
	ln -s .pinlab/keys/private.pem soft
	ln -s .pinlab door
	ln -s .pinlab/store/new dangling
	ln .pinlab/keys/public.pem hard
	none_writes "part of the lab" .pinlab/{ledger.db,ledger.db-journal,.gitignore,tmp,cache/x} \
		".pinlab/store/$(sha my.lock.json)" soft hard dangling door/keys/private.pem \
		root/../.pinlab//locks/./x
	fails 2 "the lab's report" export 1 -o .pinlab/report.html
	pinlab report -o .pinlab/report.html
	pinlab export 1 -o .pinlab/run.tar
	pinlab export 1 -o .pinlab/store/../../run.tar
	fails 2 "part of the lab" init .pinlab/keys/new.yaml
}

@test "nor one of another lab, or of a store that is on another disk" {
	prepare
	control --pass leakage --lab other
	mv .pinlab/store disk
	ln -s ../disk .pinlab/store
	ln -s other/keys/public.pem soft
	ln other/ledger.db ledger
	ln other/keys/private.pem key
	none_writes "part of the lab" other/ledger.db other/keys/private.pem soft "disk/$(sha my.lock.json)"
	none_writes "is a ledger" ledger
	none_writes "is a private key" key
}

@test "no bundle or report replaces a local artifact" {
	echo mine >tool
	ln -s tool soft
	echo '{artifacts: {tool: {url: ./tool}}, targets: {none: {driver: none}}}' >my.yaml
	pinlab run my.yaml --pass leakage
	fails 2 "an input of this lab" export 1 --inputs -o tool
	fails 2 "an input of this lab" report -o soft
	same "$(cat tool)" mine
}

@test "no output replaces a set, a recipe, a lock or an advisory, whatever it is called" {
	prepare
	cp my.yaml copy
	ln my.yaml hard
	ln -s my.lock.json soft
	cp my.lock.json old
	echo 'targets: {' >broken.yml
	echo '<<<<<<<' >merged.lock.json
	echo 'from: [root]' >recipe
	echo '{"id": "CVE-2020-1", "affected": []}' >advisory.json
	echo '{"typo": 1, "targets": {"t": {}}}' >refused.json
	echo '{"targets": {' >cut.json
	none_writes "a set" my.yaml copy hard broken.yml refused.json cut.json
	none_writes "a lock" my.lock.json soft old merged.lock.json
	none_writes "a recipe" recipe
	none_writes "an advisory" advisory.json
}

@test "an image and its SBOM replace no input, in any of its forms, nor each other" {
	prepare
	tar cf layer.tar root
	ln -s layer.tar soft
	ln layer.tar hard
	ln root/a inner
	pinlab image build --format oci -o layout root
	git init -q repo
	git -C repo commit -q --allow-empty -m first
	echo 'from: [layer.tar]' >recipe.yaml
	before=$(snapshot)
	while read -r path input; do
		# shellcheck disable=SC2086 # to be split
		fails 2 overlap image build --format tar -o "$path" $input
		# shellcheck disable=SC2086
		fails 2 overlap image build --format tar -o new.tar --sbom "$path" $input
	done <<-EOF
		layer.tar layer.tar
		soft layer.tar
		layer.tar soft
		hard layer.tar
		root/../layer.tar docker-archive:layer.tar:tag
		root/a root
		inner root
		layout/index.json oci:layout:latest
		repo/.git/HEAD git:repo#HEAD
		layer.tar https://example.invalid/layer.tar#sha256=$(sha layer.tar) --mirror https://example.invalid/=$PWD/
		layer.tar --recipe recipe.yaml
		recipe.yaml --recipe recipe.yaml
		recipe.lock.json --recipe recipe.yaml
	EOF
	fails 2 overlap image build --format dir --force -o repo git:repo#HEAD
	fails 2 overlap image build --format dir -o new/ --sbom new/sbom.json root
	same "$(snapshot)" "$before"
	ln -s new.tar later
	fails 2 overlap image build --format tar -o new.tar --sbom later root
	pinlab image build --format tar -o repo/new.tar git:repo#HEAD
}

@test "--force replaces no directory that holds a set, a lock or a lab, unless the build put it there" {
	prepare
	mkdir -p sets/deep locks
	cp my.yaml sets/deep
	cp my.lock.json locks
	control --pass leakage --lab labs/one
	before=$(snapshot)
	fails 2 "holds a set" image build --format dir --force -o sets root
	fails 2 "holds a lock" image build --format oci --force -o locks root
	fails 2 "holds a ledger" image build --format dir --force -o labs root
	same "$(snapshot)" "$before"
	pinlab image build --format dir -o out sets
	pinlab image build --format dir --force -o out sets
	echo '# edited' >>out/deep/my.yaml
	fails 2 "holds a set" image build --format dir --force -o out sets
}

@test "an output keeps the mode and the link of what it replaces, and a new one honours the umask" {
	prepare
	for writer in "${writers[@]}"; do
		rm -f new target link
		(umask 027 && write_with "$writer" new)
		same "$(stat -c %a new)" 640
		chmod 600 new
		write_with "$writer" new
		same "$(stat -c %a new)" 600
		ln -s target link
		write_with "$writer" link
		echo old >target
		chmod 400 target
		write_with "$writer" link
		same "$(readlink link) $(stat -c %a target)" "target 400"
		cmp target new
	done
	mkdir -m 700 tree
	ln -s tree door
	pinlab image build --format oci -o door root
	same "$(readlink door) $(stat -c %a tree) $(echo tree/*.json)" "tree 700 tree/index.json"
}

@test "so does a lock" {
	prepare
	mv my.lock.json kept
	chmod 600 kept
	ln -s kept my.lock.json
	echo 'targets: {other: {driver: none}}' >my.yaml
	pinlab lock my.yaml
	same "$(readlink my.lock.json) $(stat -c %a kept) $(jq -r '.set.targets | keys[]' kept)" "kept 600 other"
	ln -sf ".pinlab/store/$(sha kept)" my.lock.json
	echo 'targets: {third: {driver: none}}' >my.yaml
	fails 2 "part of the lab" lock my.yaml
	pinlab audit
}

@test "an ACL is kept, so that its mask does not become the group's right" {
	need acls
	prepare
	install -m 600 /dev/null out
	setfacl -m u:65534:r out
	before=$(getfacl -n out)
	for writer in "${writers[@]}"; do
		write_with "$writer" out
		same "$(getfacl -n out)" "$before"
	done
}

@test "under sudo an output keeps its owner, and a new one is the user's" {
	need_root
	make_home
	cd "$home"
	prepare
	chown -R 65534:65534 .
	for writer in "${writers[@]}"; do
		rm -f new
		install -o 1 -g 2 -m 640 /dev/null old
		SUDO_UID=65534 SUDO_GID=65534 write_with "$writer" new
		SUDO_UID=65534 SUDO_GID=65534 write_with "$writer" old
		same "$(stat -c %u:%g new) $(stat -c %u:%g:%a old)" "65534:65534 1:2:640"
		cmp new old
	done
}

# Through links of the test's own, so that a fault cannot replace anything in /dev.
@test "a pipe, stdout or a descriptor gets the bytes of a report, a bundle or an SBOM, and no others" {
	prepare
	mkfifo pipe
	ln -s /proc/self/fd/1 stdout
	for writer in "${writers[@]:0:3}" "${writers[4]}"; do
		write_with "$writer" file
		cat pipe >piped 3>&- &
		started+=($!)
		write_with "$writer" pipe
		wait "${started[-1]}"
		cmp piped file
		write_with "$writer" stdout | cmp - file
		echo first >log
		write_with "$writer" stdout >>log
		write_with "$writer" /proc/self/fd/7 7>>log
		cat <(echo first) file file | cmp - log
		same "$(stat -c %F pipe stdout | xargs)" "fifo symbolic link"
	done
}

@test "a character device is written to, and stays one" {
	need devices
	prepare
	mknod null c 1 3
	for writer in "${writers[@]:0:3}" "${writers[4]}"; do
		write_with "$writer" null
		[ -c null ]
	done
}

@test "a build whose SBOM cannot be written leaves the old image" {
	prepare
	echo old >image.tar
	fails 2 missing/sbom.json image build --format tar -o image.tar --sbom missing/sbom.json root
	same "$(<image.tar)" old
}

@test "init replaces no link, even one that leads nowhere" {
	ln -s nowhere pins.yaml
	ln -s nowhere mine.lock.json
	fails 2 "exists already" init
	fails 2 "exists already" init mine.yaml --from study
	same "$(readlink pins.yaml mine.lock.json | xargs) $(echo mine.*)" "nowhere nowhere mine.lock.json"
}
