#!/usr/bin/env bats
# Only the engine's own failure with a layer is `breaks`. axes.bats has the other outcomes.
# shellcheck source=tests/e2e/common.bash
source "$BATS_TEST_DIRNAME/common.bash"

layer() {
	ask "SELECT outcome, reason FROM findings
		WHERE run = (SELECT max(run) FROM runs) AND axis = 'stacking' AND probe = '$1'"
}

# wrap_runc SCRIPT: the real runc, but SCRIPT runs first in every launch. There, `limited` says
# whether the launch has a pids limit.
wrap_runc() {
	need_root
	use_engines
	cat >runc <<-EOF
		#!/bin/sh
		limited() { grep -q '"pids"' config.json; }
		[ "\$1" = spec ] || { $1; }
		exec $PWD/$(echo .pinlab/cache/runtimes/*/usr/sbin/runc) "\$@"
	EOF
	my_set <<<'  odd: {driver: runc, runtime: wrapper, image: guest}'
	sed -i "s,^artifacts:,&\n  wrapper: {url: runc\, sha256: $(sha runc)}," my.yaml
}

measure() {
	pinlab run my.yaml --offline --pass stacking
	pinlab audit
}

@test "an engine that fails with a layer, and only so, breaks whatever it says" {
	wrap_runc '! limited || { echo "cannot test the layer: did not finish" >&2; exit 127; }'
	measure
	has "$(layer pids_limit)" "breaks " "status 127"
	same "$(ask "SELECT failure IS NULL FROM launches WHERE run = 2 ORDER BY launch DESC LIMIT 3" | xargs)" "0 1 0"
}

@test "an engine that meets one of pinlab's limits does not break" {
	wrap_runc '! limited || yes'
	measure
	has "$(layer pids_limit)" "unmeasured " "printed too much"
}

@test "an engine that is killed does not break" {
	# shellcheck disable=SC2016 # for the script
	wrap_runc '! limited || kill -KILL $$'
	measure
	has "$(layer pids_limit)" "unmeasured " "signal 9"
}

@test "an engine that has stopped working without the layer too does not break" {
	wrap_runc "! limited || touch $PWD/full; [ ! -e $PWD/full ] || exit 1"
	measure
	has "$(layer pids_limit)" "unmeasured " "fails without the layer too"
}

@test "a failure that does not come again is not the layer's" {
	wrap_runc "! limited || ! mkdir $PWD/once || exit 1"
	measure
	[ -d once ]
	has "$(layer pids_limit)" "stacks "
}

@test "a container's users that cannot reach the lab, or do not exist, do not break the engine" {
	need user-namespaces
	wrap_runc true
	chmod 700 .
	measure
	has "$(layer user_namespace)" "unmeasured " "out of reach of a container's users"
	# Such a namespace, with a range of ids, is what a system container has.
	unshare --user sleep 600 3>&- &
	started+=($!)
	wait_for sh -c "echo 0 0 65536 >/proc/$!/uid_map"
	echo 0 0 65536 >"/proc/$!/gid_map"
	nsenter --user --target $! pinlab run my.yaml --offline --pass stacking
	has "$(layer user_namespace)" "unmeasured " "has no ids"
}

@test "a cgroup that the host refuses does not break the engine" {
	cgroups=/sys/fs/cgroup
	[[ ! -e $cgroups/pids/tasks ]] || cgroups+=/pids
	# It looks writable, but a new group in it has no controller. Only pinlab's own mounts change.
	wrap_runc "! limited || exit 1; umount $cgroups"
	unshare --mount sh -ec "mount -t tmpfs -o nr_inodes=3 none $cgroups
		echo pids | tee $cgroups/cgroup.subtree_control >$cgroups/tasks
		exec pinlab run my.yaml --offline --pass stacking"
	has "$(layer pids_limit)" "unmeasured " "the probe, on the host: not started"
}

@test "a file in flags that only root can reach does not break the engine" {
	need root user-namespaces
	use_engines
	mkdir -m 700 private
	echo '[name]' >private/qemu.conf
	my_set <<<"  q: {driver: qemu, runtime: qemu, kernel: kernel, image: guest, accel: tcg, layers: [no_new_privs], flags: [-readconfig, $PWD/private/qemu.conf]}"
	make_home
	mv .pinlab my.* "$home"
	cd "$home"
	chown -R 65534:65534 .
	SUDO_UID=65534 SUDO_GID=65534 ./pinlab run my.yaml --offline --pass stacking
	has "$(layer cap_drop)" "unmeasured " "out of its reach" qemu.conf
	has "$(layer user_namespace)" "unmeasured " "out of its reach"
	has "$(layer pids_limit)" "stacks "
}
