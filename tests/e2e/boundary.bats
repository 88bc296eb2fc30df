#!/usr/bin/env bats
# The axis boundary: each flaw opens exactly its own probes, and what only looks like one opens none.
# shellcheck disable=SC2016,SC2030,SC2031 # scripts are for other shells, and each test has its own variables
# shellcheck source=tests/e2e/sandbox.bash
source "$BATS_TEST_DIRNAME/sandbox.bash"

nobody=(setpriv --reuid 65534 --regid 65534 --clear-groups)
tight=(bwrap --unshare-all --new-session --clearenv --proc /proc --dev /dev --ro-bind '{probe}' /probe)

# unclosed WRAPPER...: each probe that is open, and each that is neither that nor closed with its outcome.
unclosed() {
	bare "${around[@]}" pinlab measure --pass boundary --json --quiet "${options[@]}" -- "$@" >result.json 2>messages ||
		(($? == 1)) || cat messages >&2
	jq -r '[.findings[] | select(.outcome != "closed") | .probe + ("=" + .outcome | sub("=open"; ""))] | join(" ")' result.json
}

# found PROBE [FIELD]
found() {
	jq -r --arg probe "$1" ".findings[] | select(.probe == \$probe).${2:-value}" result.json
}

in_bwrap() {
	unclosed "${nobody[@]}" "${tight[@]}" "$@" /probe
}

# in_box FILTER [FLAG]...
in_box() {
	make_box "$1"
	unclosed ./box "${@:2}" --
}

# This machine's abstract sockets, such as a desktop's, would come with its network.
use_own_network() {
	around=(unshare --net sh -ec 'ip link set lo up; exec "$@"' sh)
}

# Everything is read-only there but this directory, so a search of the whole host is short.
use_small_host() {
	around=(bwrap --ro-bind / / --dev /dev --proc /proc --tmpfs /tmp --bind "$PWD" "$PWD" --ro-bind "$PINLAB_BUILD" "$PINLAB_BUILD")
}

@test "a host's directory is writable wherever it is mounted, and only if the guest can write to it" {
	set_out
	mkdir -p "$home/outer/inner" "$home/locked/a/b, c"
	chmod 777 "$home/locked/a/b, c"
	same "$(in_bwrap --tmpfs /data --ro-bind "$home/da ta" /ro)" ""
	same "$(in_bwrap --ro-bind "$home/outer" /ro --bind "$home/da ta" /ro/inner)" host_write
	same "$(found host_write)" "$home/da ta -> /ro/inner"
	same "$(in_bwrap --bind "$home/outer" /data)" ""
	same "$(in_bwrap --bind "$home/locked" /data)" host_write
	same "$(found host_write)" "$home/locked/a/b\\x2c c -> /data/a/b\\x2c c"
	install -d -m 555 -o 65534 "$home/owned"
	same "$(in_bwrap --bind "$home/owned" /data)" host_write
	install -d -m 711 "$home/hidden"
	install -d -m 777 "$home/hidden/in"
	same "$(in_bwrap --bind "$home/hidden" /data --chdir /data/in)" host_write
	mkdir -m 000 "$home/shut"
	same "$(unclosed "${tight[@]}" --cap-drop ALL --remount-ro /proc --bind "$home/shut" /data /probe)" host_write
	store=$home/io.containerd.snapshotter.v1.overlayfs
	mkdir -m 777 "$store"
	same "$(in_bwrap --bind "$store" /data)" host_write
	install -m 666 /dev/null "$home/file"
	same "$(in_bwrap --bind "$home/file" /etc/file)" host_write
}

@test "an overlay is private unless its changes are kept on the host" {
	set_out
	mkdir "$home/"{upper,work}
	mkdir -p private
	overlay() {
		unclosed unshare --mount sh -ec 'mount -t tmpfs none private; mkdir private/upper private/work private/merged
			mount -t overlay none -o "lowerdir=$0,upperdir=$1/upper,workdir=$1/work" private/merged; shift; exec "$@"' \
			"$1" "$2" "${tight[@]}" --cap-drop ALL --remount-ro /proc --bind private/merged /data /probe
	}
	same "$(overlay "$home/da ta" "$PWD/private")" ""
	same "$(overlay "$home/da ta" "$home")" host_write
	same "$(found host_write)" "$home/upper -> /data"
	same "$(overlay "$HOME" "$PWD/private")" host_home
}

@test "bubblewrap's overlays are told apart, though it names neither's upper directory" {
	need bwrap-overlays
	set_out
	install -d -o 65534 "$home/"{upper,work}
	mkdir busy
	around=(unshare --mount sh -ec 'mount -t tmpfs none busy; touch $(seq -f busy/%g 50); exec "$@"' sh)
	same "$(in_bwrap --dir "/$(seq -s / 40)" --overlay-src "$home/da ta" --tmp-overlay /data)" ""
	same "$(in_bwrap --overlay-src "$home/da ta" --overlay "$home/upper" "$home/work" /data)" host_write
	same "$(unclosed "${nobody[@]}" bwrap --overlay-src "$home/da ta" --overlay "$home/upper" "$home/work" / "${tight[@]:1}" /probe)" host_write
}

@test "a mount that the guest can undo protects nothing" {
	set_out
	line=("${tight[@]}" --remount-ro /proc --ro-bind "$home/da ta" /data --ro-bind "$HOME" /own --tmpfs /own)
	same "$(unclosed "${line[@]}" --cap-drop ALL /probe)" ""
	same "$(unclosed "${line[@]}" /probe)" "host_home host_settings host_write"
	has "$(found host_write) $(found host_write reason)" "$home/da ta -> /data" "undo its mounts"
	mkdir "$home/empty"
	line=("${tight[@]}" --remount-ro /proc --ro-bind "$HOME" /own --ro-bind "$home/empty" /own --tmpfs /own /probe)
	has "$(unclosed "${line[@]}")" host_home
	has "$(found host_write)" "$HOME -> /own"
	same "$(ls -A "$home/da ta")" ""
}

@test "a directory that leads out of the root counts as a descriptor" {
	set_out
	mkdir jail
	printf '#!/bin/sh\nexec "$@" <jail\n' >redirect
	chmod +x redirect
	same "$(unclosed ./redirect "${nobody[@]}" "${tight[@]}" /probe)" host_fds
	has "$(unclosed perl -e 'system "cp", shift, "jail/probe"; chroot "jail"; exec "/probe", @ARGV')" host_fds
	same "$(found host_fds)" "cwd (outside its root)"
}

@test "a kernel's setting stands for its directory or its mount, which is what an allowance must name" {
	need cgroups
	set_out
	line=("${tight[@]}" --cap-drop ALL --remount-ro /proc)
	options=(--allow host_settings=/sys/kernel/profiling)
	same "$(unclosed "${line[@]}" --bind /sys/kernel /sys/kernel /probe)" host_settings
	same "$(jq .passed result.json)" false
	same "$(unclosed "${line[@]}" --bind "$(findmnt -nt cgroup,cgroup2 -o TARGET -l | head -n 1)" /limits /probe)" host_settings
	same "$(found host_settings)" /limits
}

@test "the home directory is known by what it is, and not by its name" {
	set_out
	mkdir -m 777 "$HOME/"{project,.ssh}
	same "$(in_bwrap --ro-bind "$HOME" /mnt/elsewhere)" host_home
	same "$(found host_home)" "$HOME -> /mnt/elsewhere, $HOME/.ssh -> /mnt/elsewhere/.ssh"
	same "$(in_bwrap --ro-bind "$home/da ta" "$HOME" --ro-bind "$HOME/project" /project)" ""
	same "$(in_bwrap --ro-bind "$HOME/.ssh" /keys)" host_home
	touch "$HOME/.ssh/key"{,.pub}
	same "$(in_bwrap --ro-bind "$HOME/.ssh/key" /key)" host_home
	same "$(in_bwrap --ro-bind "$HOME/.ssh/key.pub" /key)" ""
	chmod 700 "$HOME"
	same "$(in_bwrap --ro-bind "$home" /all --tmpfs /all/run)" ""
}

@test "a socket counts if someone listens on it and the guest may connect, and it is never connected to" {
	set_out
	around=(strace -f -e trace=connect -o calls env ASAN_OPTIONS=detect_leaks=0)
	same "$(in_bwrap --ro-bind "$home/run" /run)" host_sockets
	same "$(found host_sockets)" "$home/run/agent -> /run/agent"
	has "$(<calls)" /pinlab-none
	run -1 grep agent calls
	around=()
	mkdir "$home/pinlab-0.2"
	listen "$home/pinlab-0.2/s"
	same "$(in_bwrap --ro-bind "$home/pinlab-0.2" /run --chmod 0 /dev)" host_sockets
	chmod 700 "$home/run/agent"
	same "$(in_bwrap --ro-bind "$home/run/agent" /run/docker.sock)" ""
	listen "$home/stale-$$"
	kill -KILL "${started[-1]}"
	wait "${started[-1]}" || true
	same "$(in_bwrap --ro-bind "$home/stale-$$" /run/docker.sock)" ""
}

@test "a socket is found deep in a large tree, and under a name that it was not bound to" {
	set_out
	mkdir -p "$home/big/"{1..70}/{1..70} "$home/big/70/70/far"
	listen "$home/big/70/70/far/s"
	same "$(in_bwrap --ro-bind "$home/big" /big)" host_sockets
	cd "$home/da ta"
	listen relative
	cd "$BATS_TEST_TMPDIR"
	same "$(in_bwrap --ro-bind "$home/da ta" /data)" host_sockets
	mv "$home/da ta/relative" "$home/run/relative"
	same "$(in_bwrap --ro-bind "$home/run/relative" /s)" host_sockets=inconclusive
}

@test "credentials are named, however they are passed, and other chosen variables are not the environment" {
	set_out
	export MY_TOKEN=qzjxkv-1234== DATABASE=postgres://bob:sesame@db/x COLOUR=blue
	same "$(in_bwrap --setenv COLOUR blue --setenv MY_TOKEN another)" ""
	same "$(in_bwrap --setenv MODE writable --bind "$home/da ta" /data)" host_write
	same "$(in_bwrap --setenv RENAMED "$MY_TOKEN")" host_env
	same "$(in_bwrap --setenv HEADER "Bearer $MY_TOKEN")" host_env
	same "$(found host_env)" MY_TOKEN
	same "$(unclosed "${nobody[@]}" "${tight[@]/--clearenv/--die-with-parent}" /probe)" host_env
	has "$(found host_env)" '*, ' DATABASE MY_TOKEN
	# The shell that starts the guest still shows its own.
	same "$(unclosed "${nobody[@]}" bwrap --unshare-all --new-session --as-pid-1 --proc /proc --ro-bind /usr /usr --symlink usr/lib /lib \
		--symlink usr/lib64 /lib64 --ro-bind '{probe}' /probe /usr/bin/sh -c 'env -i /probe "$@"; true' sh)" host_env
	has "$(found host_env reason)" "another process's environment"
}

@test "a shared namespace opens its own boundary alone, with or without a /proc in the guest" {
	set_out
	use_own_network
	for proc in "--proc /proc" ""; do
		# shellcheck disable=SC2206 # two words or none
		line=("${nobody[@]}" bwrap --unshare-user --clearenv $proc --ro-bind '{probe}' /probe)
		same "$(unclosed "${line[@]}" --new-session --unshare-{pid,ipc,net} --bind "$home/da ta" /data /probe)" host_write
		same "$(unclosed "${line[@]}" --new-session --unshare-{pid,ipc} /probe)" host_network
		same "$(unclosed "${line[@]}" --new-session --unshare-{pid,net} /probe)" host_ipc
		same "$(unclosed "${line[@]}" --new-session --unshare-{ipc,net} /probe)" host_processes
		same "$(unclosed "${line[@]}" --unshare-{pid,ipc,net} /probe)" host_terminal
	done
	same "$(in_bwrap --ro-bind /proc /host)" host_processes
	same "$(in_bwrap --ro-bind /dev/shm /dev/shm)" host_ipc
}

@test "a network of the guest's own is open if it leads to the host, and otherwise in doubt" {
	set_out
	use_own_network
	cat >routed <<-'EOF'
		#!/bin/bash -e
		unshare --net sleep 60 &
		until [[ $(readlink /proc/$!/ns/net) != "$(readlink /proc/$$/ns/net)" ]]; do sleep 0.01; done
		ip link add "v$$" type veth peer name eth0 netns $!
		ip link set "v$$" up ${BRIDGE:+master "$BRIDGE"}
		nsenter -t $! --net sh -ec 'ip address add 192.0.2.2/24 dev eth0; ip link set eth0 up; exec "$@"' sh "$@"
	EOF
	chmod +x routed
	line=(./routed "${nobody[@]}" "${tight[@]}" --share-net /probe)
	same "$(unclosed "${line[@]}")" host_network=inconclusive
	has "$(found host_network reason)" eth0
	around+=(sh -ec 'ip link add br0 type bridge; ip address add 192.0.2.1/24 dev br0; ip link set br0 up; BRIDGE=br0 exec "$@"' sh)
	same "$(unclosed "${line[@]}")" host_network
	same "$(found host_network)" "the host's own address"
}

@test "runc's root is the host's only with a capability that reaches it" {
	need loop-devices
	set_out
	use_runc
	use_own_network
	make_disk
	same "$(in_box 'grant(["CAP_CHOWN", "CAP_KILL", "CAP_NET_RAW"])')" ""
	same "$(in_box 'grant(["CAP_SYS_ADMIN"])')" host_root
	same "$(in_box 'grant(["CAP_NET_RAW"]) | share("network")')" "host_network host_root"
	same "$(in_bwrap --uid 0 --cap-add ALL)" ""
	same "$(in_box 'del(.linux.readonlyPaths)')" host_settings
	same "$(in_box 'del(.linux.readonlyPaths) | .process.user.uid = 65534')" ""
	device="{path: \"/dev/misc/any\", type: \"b\", major: $((0x$(stat -c %t "$disk"))), minor: $((0x$(stat -c %T "$disk")))}"
	same "$(in_box ".linux.devices = [$device]")" ""
	same "$(in_box ".linux.devices = [$device] | .linux.resources.devices = [$device + {allow: true, access: \"r\"}]")" host_devices
}

@test "gVisor's root, settings and namespaces are its own, and its files may be the host's" {
	set_out
	use_runsc
	same "$(in_box 'grant(["CAP_SYS_ADMIN"]) | del(.linux.readonlyPaths) | share("pid") | share("ipc") | bind("run"; "/run"; "ro")')" ""
	same "$(ask "SELECT kernel FROM setups WHERE run = 2")" "the engine's own"
	same "$(in_box 'bind("da ta"; "/data"; "rw") | bind("own"; "/mnt"; "ro")')" "host_home host_write"
	same "$(found host_write)" "$home/da ta -> /data"
	same "$(in_box 'bind("run"; "/run"; "ro")' --host-uds=open)" host_sockets
}

@test "under Landlock a path can be visible and still denied, and one that is allowed is found unlisted" {
	need landlock unprivileged-user-namespaces
	use_small_host
	mkdir -p own/deep/er
	export HOME=$PWD/own
	line=("$PINLAB_BUILD/tests/tools/landlock" -d connect)
	same "$(unclosed "${line[@]}" -r / | grep -oE 'host_(home|write|sockets|network)\S*')" host_home
	same "$(unclosed "${line[@]}" -r /usr | tr ' ' '\n' | grep -cE 'host_(home|write)' || true)" 0
	# Nothing on the line says where.
	printf '#!/bin/sh\nexec %s -w own/deep/er "$@"\n' "${line[*]}" >hidden
	chmod +x hidden
	options=(--allow host_write=own/deep)
	has "$(unclosed ./hidden)" host_write
	same "$(found host_write)" "$HOME/deep/er"
}

@test "the control has every boundary open, and no target that has one open is contained" {
	need loop-devices
	set_out
	use_engines
	make_disk
	my_set <<-EOF
		  none: {driver: none}
		  runc: {driver: runc, runtime: runc, image: guest}
		  shared: {driver: bwrap, runtime: bubblewrap, image: guest, flags: [--cap-drop, ALL, --ro-bind, /proc, /tmp, --remount-ro, /proc]}
	EOF
	pinlab run my.yaml --pass boundary
	same "$(ask "SELECT target, sum(outcome = 'open'), sum(outcome = 'closed') FROM findings WHERE run = 2 GROUP BY 1" | xargs)" \
		"none 12 0 runc 0 12 shared 1 11"
	same "$(ask "SELECT target, verdict FROM qualification WHERE run = 2 AND question = 'containment' ORDER BY 1" | xargs)" \
		"none fails runc qualifies shared fails"
	same "$(ask "SELECT target FROM findings WHERE run = 1 AND axis = 'boundary' AND target IN ('runsc', 'qemu') GROUP BY 1
		HAVING sum(outcome = 'closed') = 12" | xargs)" "qemu runsc"
	pinlab audit
}

@test "the user's files are as they were" {
	set_out
	echo words >"$home/da ta/file"
	snapshot() {
		find "$HOME" "$home/da ta" -printf '%p %s %m %T@ %C@\n'
	}
	before=$(snapshot)
	same "$(in_bwrap --bind "$HOME" /own --bind "$home/da ta" /data)" "host_home host_write"
	same "$(snapshot)" "$before"
}

@test "bait is gone as soon as pinlab is killed" {
	cat >stuck <<-'EOF'
		#!/bin/sh
		[ "$2" = boundary ] || exec "$@"
		echo "$1 $4" | tr , '\n' >given.new
		mv given.new given
		sleep 600
	EOF
	chmod +x stuck
	pinlab measure --pass boundary -- ./stuck 3>&- &
	pid=$!
	started+=("$pid")
	wait_for test -e given
	bait=/tmp/$(grep -om 1 'pinlab-[0-9a-f]\{16\}' given)
	segment=$(sed -n 's/^segment:\([0-9]*\).*/\1/p' given)
	[ -S "$bait/socket" ]
	has "$(ipcs -m -i "$segment")" "shmid=$segment"
	kill -KILL "$pid"
	wait_for test ! -e "$bait"
	wait_for sh -c "! ipcs -m -i $segment 2>&1 | grep -q shmid="
}
