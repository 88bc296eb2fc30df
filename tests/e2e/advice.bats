#!/usr/bin/env bats
# Opens each boundary, does what pinlab then says, and sees it close. The advice is read from its output.
# shellcheck source=tests/e2e/common.bash
source "$BATS_TEST_DIRNAME/common.bash"

# A home, a directory and a socket for a sandbox to expose. Sets `home`.
set_out() {
	need root mounts initial-user-namespace
	use_engines
	make_home
	chmod 755 "$home"
	mkdir -m 777 "$home/"{own,"da ta",run}
	touch "$home/own/secret"
	export HOME=$home/own
	ssh-agent -D -a "$home/run/agent" >/dev/null 3>&- &
	started+=($!)
	wait_for chmod 777 "$home/run/agent"
}

clean_up() {
	[[ -z ${disk:-} ]] || losetup -d "$disk"
}

# Sets `disk` to a block device that holds nothing.
make_disk() {
	truncate -s 1M disk.img
	disk=$(losetup --find --show disk.img)
}

# outcome PROBE: of the wrapper that `program`, `flags`, `last` and `redirections` make. It leaves result.json.
outcome() {
	bare bash -c "exec \"\$@\" ${redirections:-}" bash pinlab measure --pass boundary --json --quiet -- \
		"${program[@]}" "${flags[@]}" "${last[@]}" >result.json 2>messages || (($? == 1)) || cat messages >&2
	jq -r --arg probe "$1" '.findings[] | select(.probe == $probe) | "\(.probe) \(.outcome)"' result.json
}

# remove FLAG: with its value.
remove() {
	local kept=() word is_value=
	for word in "${flags[@]}"; do
		if [[ $word == "$1" ]]; then
			is_value=1
		elif [[ $word != "$1="* && (-z $is_value || $word == -*) ]]; then
			kept+=("$word")
			is_value=
		fi
	done
	flags=("${kept[@]}")
}

# follow PROBE: carries out each step of the last result's advice.
follow() {
	local verb code
	jq -r --arg probe "$1" '.problems[] | select(.probe == $probe).fix
		| scan("(?i)(add|remove|apply|start the line with|end the line with) `([^`]*)`") | (.[0] | ascii_downcase), .[1]' result.json >steps
	[ -s steps ]
	while read -r verb && read -r code; do
		case $verb in
		add) eval "flags+=($code)" ;;
		remove) remove "$code" ;;
		apply) change "$code" ;;
		start*) eval "program=($code \"\${program[@]}\")" ;;
		end*) redirections+=" $code" ;;
		esac
	done <steps
}

# closes PROBE
closes() {
	same "$(outcome "$1")" "$1 open"
	follow "$1"
	same "$(outcome "$1")" "$1 closed"
}

# in_bwrap PROBE FLAG...
in_bwrap() {
	program=("$PWD/$(echo .pinlab/cache/runtimes/*/usr/bin/bwrap)" --ro-bind '{probe}' /probe)
	flags=("${@:2}")
	last=(/probe)
	closes "$1"
}

change() {
	jq "$1" base.json >changed.json
	mv changed.json base.json
}

# in_oci PROBE FILTER FLAG...: in `engine`, with the filter applied to a tight configuration.
in_oci() {
	mkdir -p root
	jq -n '{ociVersion: "1.0.2", root: {path: "root", readonly: true},
		process: {cwd: "/", user: {uid: 0, gid: 0}, env: ["PATH=/"], capabilities: {}},
		mounts: [{destination: "/proc", type: "proc", source: "proc"}, {destination: "/dev", type: "tmpfs", source: "tmpfs"}],
		linux: {namespaces: [{type: ("mount", "pid", "ipc", "network", "uts")}], maskedPaths: ["/proc/kcore"],
			readonlyPaths: ["/proc/" + ("sys", "sysrq-trigger", "irq", "bus", "fs")]}}' >base.json
	change "def bind(from; to; mode): .mounts += [{type: \"bind\", source: (\"$home/\" + from), destination: to, options: [\"rbind\", mode]}];
		def share(kind): .linux.namespaces -= [{type: kind}]; $2"
	# Nothing on its command line names the engine, so pinlab must see which it is.
	cat >box <<-EOF
		#!/bin/bash
		flags=()
		while [[ \$1 != -- ]]; do flags+=("\$1"); shift; done
		cp "\$2" root/probe
		jq '.process.args = ["/probe"] + \$ARGS.positional | .process.env //= (env | to_entries | map("\\(.key)=\\(.value)"))' \\
			base.json --args "\${@:3}" >config.json
		exec $engine "advice-\$\$"
	EOF
	chmod +x box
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
	in_bwrap host_ipc --unshare-pid
	in_bwrap host_settings --unshare-pid --proc /proc --cap-drop ALL
	in_bwrap host_terminal --dev /dev
	in_bwrap host_root --cap-add CAP_SYS_ADMIN
	redirections="7<$home/run 12<$home/own" in_bwrap host_fds --unshare-all
}

@test "runc's advice closes each boundary" {
	set_out
	engine="$PWD/$(echo .pinlab/cache/runtimes/*/usr/sbin/runc) --root state run \"\${flags[@]}\""
	in_oci host_write 'bind("da ta"; "/my work"; "rw")'
	in_oci host_home 'bind("own"; "/elsewhere"; "ro")'
	in_oci host_sockets 'bind("run"; "/run"; "ro")'
	in_oci host_env '.process.env = null'
	in_oci host_network 'share("network")'
	in_oci host_processes 'share("pid")'
	in_oci host_ipc 'share("ipc")'
	in_oci host_settings '.linux.readonlyPaths = []'
	in_oci host_root '.process.capabilities = ({bounding: ["CAP_SYS_ADMIN"]} | .effective = .bounding | .permitted = .bounding)'
	redirections="3<$home/run" in_oci host_fds . --preserve-fds 1
}

@test "runsc's advice closes each boundary that gVisor can open" {
	set_out
	engine="$PWD/$(echo .pinlab/cache/runtimes/*/usr/bin/runsc) --root state --ignore-cgroups \"\${flags[@]}\" run"
	in_oci host_write 'bind("da ta"; "/my work"; "rw")' --network=none
	in_oci host_home 'bind("own"; "/elsewhere"; "ro")' --network=none
	in_oci host_sockets 'bind("run"; "/run"; "ro")' --network=none --host-uds=open
	in_oci host_env '.process.env = null' --network=none
	in_oci host_network 'share("network")' --network=host
}

@test "the advice for a disk closes it in bwrap and runc" {
	need loop-devices
	set_out
	make_disk
	in_bwrap host_devices --cap-drop ALL --dev-bind "$disk" /dev/sdz
	engine="$PWD/$(echo .pinlab/cache/runtimes/*/usr/sbin/runc) --root state run"
	in_oci host_devices "{type: \"b\", major: $(stat -c '%Hr, minor: %Lr' "$disk")} as \$disk
		| .linux.devices = [\$disk + {path: \"/dev/sdz\"}] | .linux.resources.devices = [\$disk + {allow: true, access: \"rw\"}]"
}
