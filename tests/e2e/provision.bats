#!/usr/bin/env bats
# Provisioning, only ever on throw-away roots.
# shellcheck source=tests/e2e/common.bash
source "$BATS_TEST_DIRNAME/common.bash"

ubuntu_shaped() {
	mkdir -p root/{etc,usr/lib,var/lib/dpkg}
	printf 'ID=ubuntu\nVERSION_ID="24.04"\n' >root/usr/lib/os-release
	ln -s /usr/lib/os-release root/etc/os-release
	echo 'kvm:x:993:other' >root/etc/group
	printf 'Package: %s\nStatus: %s ok installed\n\n' apparmor install linux-generic hold >root/var/lib/dpkg/status
}

@test "the plan for Ubuntu lists exactly what differs, and --check changes nothing" {
	ubuntu_shaped
	before=$(tar c root | sha)
	fails 1 "differs in 5 ways" provision --check --root root --user me --json
	same "$(jq -r '.[].name' <<<"$output" | xargs)" \
		"/etc/modules-load.d/pinlab.conf ca-certificates kmod linux-image-generic kvm:me"
	fails 1 "differs in 9 ways" provision --check --root root --user me --profile ubuntu-24.04-snapshot
	has "$output" 50pinlab-snapshot pinlab-no-hwe linux-headers-generic
	echo '{distribution: ubuntu 24.04, undoes: my.yaml}' >my.yaml
	fails 2 "expected a shipped profile" provision --check --root root --profile my.yaml
	same "$(tar c root | sha)" "$before"
	[ ! -e .pinlab ]
}

@test "nothing is changed without consent, or on another distribution" {
	need_root
	ubuntu_shaped
	fails 2 "add --yes" provision --root root --profile ubuntu-24.04-snapshot </dev/null
	has "$stderr" "no security updates"
	has "$(echo n | exits 1 script -qec 'pinlab provision --root root' /dev/null)" "[y/N]" "nothing was changed"
	fails 2 "the profile is for debian 12" provision --root root --profile debian-12 --yes
	fails 2 "no user called ghost" provision --root root --user ghost --yes
	[ ! -e root/etc/apt ]
}

@test "a link in the root cannot lead a write outside it, and undo restores text and mode" {
	need_root
	ubuntu_shaped
	mkdir -p outside "root$PWD/outside"
	ln -s "$PWD/outside" root/etc/conf.d
	install -m 640 -o 1234 -g 42 <(echo mine) "root$PWD/outside/a"
	echo '{distribution: ubuntu 24.04, files: {/etc/conf.d/a: new, /etc/conf.d/b: new}}' >my.yaml
	mkdir -p "root$PWD/journals" journals root/var/lib/pinlab
	echo '[]' | tee journals/undo.json >"root$PWD/journals/undo.json"
	ln -s "$PWD/journals/undo.json" root/var/lib/pinlab/undo.json
	pinlab provision --root root --profile my.yaml --yes
	same "$(cat "root$PWD"/outside/{a,b}) $(ls outside)" "newnew "
	same "$(<journals/undo.json) $(jq length "root$PWD/journals/undo.json")" "[] 2"
	echo edited >"root$PWD/outside/b"
	pinlab provision --root root --undo --yes
	same "$(cat "root$PWD"/outside/*) $(stat -c %a:%u:%g "root$PWD/outside/a")" "mine 640:1234:42"
	same "$(cat root/var/lib/pinlab/replaced/etc/conf.d/b.*)" edited
	echo '{distribution: ubuntu 24.04, files: {/etc/os-release: new}}' >my.yaml
	fails 2 "is a link" provision --root root --profile my.yaml --yes
}

@test "a Debian root goes from drift to clean and stays so, through a held lock and an interruption" {
	need root debian-12
	# shellcheck disable=SC2016 # apt's own variable
	mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' 'Release: bookworm' | sed -n 1p)
	mmdebstrap --quiet --variant=apt --include=passwd bookworm root "deb $mirror bookworm main" 3>&-
	apt-config dump --format '%f "%v";%n' Acquire::http >root/etc/apt/apt.conf.d/host
	fails 1 differs provision --check --root root

	# shellcheck disable=SC2016 # perl's own
	chroot root perl -e 'use Fcntl; open(F, ">", "/var/lib/dpkg/lock-frontend") or die;
		fcntl(F, F_SETLKW, my $lock = pack("s s x4 q q l x4", F_WRLCK, 0, 0, 0, 0)) or die;
		open(G, ">", "/locked"); sleep 600' 3>&- &
	started+=($!)
	wait_for test -e root/locked
	pinlab provision --root root --user nobody --yes 2>log 3>&- &
	started+=($!)
	wait_for grep -q "waiting for process ${started[0]}" log
	kill "${started[0]}"
	patience=120 wait_for test -e root/var/lib/dpkg/updates/0000
	kill -INT "${started[1]}"
	exits 130 wait "${started[1]}"

	pinlab provision --root root --user nobody --yes
	pinlab provision --root root --user nobody --check
	same "$(chroot root dpkg --audit)" ""
	has "$(chroot root id nobody)" kvm
	same "$(ask "SELECT before, after FROM provisionings WHERE name = 'kmod' ORDER BY entry" | xargs)" \
		"absent absent absent installed"
	same "$(pinlab provision --root root --yes) $(ask "SELECT count(*) FROM entries")" "Nothing differs. 2"

	echo '{distribution: debian 12, holds: kmod}' >held.yaml
	pinlab provision --root root --profile held.yaml --yes
	same "$(chroot root apt-mark showhold)" kmod
	pinlab provision --root root --undo --yes
	same "$(chroot root apt-mark showhold)$(chroot root id -nG nobody)" nogroup
	[ ! -e root/etc/modules-load.d/pinlab.conf ]
}

@test "cloud-init accepts the user-data" {
	need_root
	echo '{packages: [cloud-init], merged_usr: true}' >tool.yaml
	pinlab image build --quiet --format dir -o tool --recipe tool.yaml --lab "$BATS_RUN_TMPDIR/packages"
	pinlab provision --cloud-init --profile ubuntu-24.04-snapshot >tool/user-data
	has "$(<tool/user-data)" 'APT::Snapshot \"20260521T000000Z\"' apt-mark
	unshare --net chroot tool cloud-init schema --config-file /user-data
	pinlab provision --cloud-init --user ubuntu >tool/user-data
	has "$(<tool/user-data)" linux-image-generic gpasswd
	run -1 grep -E 'Snapshot|hold|Pin' tool/user-data
	unshare --net chroot tool cloud-init schema --config-file /user-data
	sed -i 's/"content"/"contents"/' tool/user-data
	run ! unshare --net chroot tool cloud-init schema --config-file /user-data
}
