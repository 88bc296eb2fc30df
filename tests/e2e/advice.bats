#!/usr/bin/env bats
# Opens each boundary, does what pinlab then says, and sees it close. The advice is read from its output.
# shellcheck source=tests/e2e/advice.bash
source "$BATS_TEST_DIRNAME/advice.bash"

# in_bwrap PROBE FLAG...
in_bwrap() {
	program=(bwrap --ro-bind '{probe}' /probe)
	flags=("${@:2}")
	last=(/probe)
	closes "$1"
}

# in_oci PROBE FILTER FLAG...: in `engine`, with the filter applied to a tight configuration.
in_oci() {
	make_box "$2"
	program=(./box)
	flags=("${@:3}")
	last=(--)
	closes "$1"
}

@test "bwrap's advice closes each boundary" {
	set_out
	in_bwrap host_write --bind "$home/da ta" '/my work' --remount-ro /
	in_bwrap host_home --ro-bind "$HOME" /elsewhere
	in_bwrap host_sockets --unshare-net --ro-bind "$home/run" /run
	in_bwrap host_sockets --unshare-net --ro-bind /tmp /tmp
	in_bwrap host_env --unshare-pid
	in_bwrap host_env --clearenv --ro-bind /proc /proc
	in_bwrap host_network --unshare-all --share-net
	in_bwrap host_processes --proc /proc
	in_bwrap host_write --unshare-user --ro-bind "$home/da ta" /data
	in_bwrap host_processes --unshare-pid --ro-bind /proc /elsewhere
	in_bwrap host_ipc --unshare-ipc --ro-bind /dev/shm /elsewhere
	in_bwrap host_ipc --unshare-pid
	in_bwrap host_settings --unshare-pid --proc /proc
	in_bwrap host_terminal --dev /dev
	in_bwrap host_root --cap-add CAP_SYS_ADMIN
	redirections="7<$home/run 12<$home/own" in_bwrap host_fds --unshare-all
}

@test "runc's advice closes each boundary" {
	set_out
	use_runc
	in_oci host_write 'bind("da ta"; "/my work"; "rw")'
	in_oci host_home 'bind("own"; "/elsewhere"; "ro")'
	in_oci host_sockets 'bind("run"; "/run"; "ro")'
	in_oci host_env '.process.env = null'
	in_oci host_network 'share("network")'
	in_oci host_processes 'share("pid")'
	in_oci host_ipc 'share("ipc")'
	in_oci host_settings '.linux.readonlyPaths = []'
	in_oci host_root 'grant(["CAP_SYS_ADMIN"])'
	redirections="3<$home/run" in_oci host_fds . --preserve-fds 1
}

@test "runsc's advice closes each boundary that gVisor can open" {
	set_out
	use_runsc
	in_oci host_write 'bind("da ta"; "/my work"; "rw")'
	in_oci host_home 'bind("own"; "/elsewhere"; "ro")'
	in_oci host_sockets 'bind("run"; "/run"; "ro")' --host-uds=open
	in_oci host_env '.process.env = null'
	in_oci host_network 'share("network")' --network=host
}

@test "the advice for a disk closes it in bwrap and runc" {
	need loop-devices
	set_out
	make_disk
	in_bwrap host_devices --cap-drop ALL --dev-bind "$disk" /dev/sdz
	use_runc
	in_oci host_devices "{type: \"b\", major: $(stat -c '%Hr, minor: %Lr' "$disk")} as \$disk
		| .linux.devices = [\$disk + {path: \"/dev/sdz\"}] | .linux.resources.devices = [\$disk + {allow: true, access: \"rw\"}]"
}
