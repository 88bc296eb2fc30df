#!/usr/bin/env bats
# Runs without root, also on a host that restricts user namespaces as Ubuntu 24.04 does.
# shellcheck source=tests/e2e/common.bash
source "$BATS_TEST_DIRNAME/common.bash"

nobody=(setpriv --reuid 65534 --regid 65534 --clear-groups)

# Moves all that is here to a home of the user nobody.
move_home() {
	need_root
	make_home
	cp "$PINLAB_BUILD/tests/tools/powerless" "$home"
	find . -mindepth 1 -maxdepth 1 -exec mv -t "$home" {} +
	cd "$home" || return
	chown -R 65534:65534 .
}

# as_on_ubuntu ARGUMENT...: pinlab sees Ubuntu's switch, in a mount namespace of its own.
as_on_ubuntu() {
	unshare --mount sh -ec 'mount -t tmpfs none /proc/sys/kernel
		echo 1 >/proc/sys/kernel/apparmor_restrict_unprivileged_userns
		exec "$@"' sh "${nobody[@]}" ./powerless ./pinlab "$@"
}

@test "a run without root is marked in the summary, the report, JSON and the list of runs" {
	echo 'targets: {none: {driver: none}}' >my.yaml
	move_home
	run -0 "${nobody[@]}" ./pinlab run my.yaml --pass leakage
	has "$output" "Rootless: none ran without root"
	has "$(./pinlab report -o -)" "Rootless: none" "host, rootless"
	has "$(./pinlab runs)" "(rootless)"
	./pinlab export 1 --attestation -o envelope
	jq -e '.payload | @base64d | fromjson | .predicate.buildDefinition.internalParameters.rootless' envelope
	same "$("${nobody[@]}" ./pinlab run my.yaml --pass leakage --json | jq -c '[.rootless, .setups[].rootless]')" "[true,1]"
}

@test "under sudo only a client is rootless" {
	cat >my.yaml <<-EOF
		targets:
		  none: {driver: none}
		  client: {driver: command, answered_by: host, exec: [env, '{probe}', '{command}']}
	EOF
	move_home
	SUDO_UID=65534 SUDO_GID=65534 ./pinlab run my.yaml --pass leakage
	same "$(ask "SELECT target, rootless FROM setups ORDER BY 1" | xargs)" "client 1 none 0"
}

@test "root is not rootless, unless it is only a user namespace's" {
	need root user-namespaces initial-user-namespace
	echo 'targets: {none: {driver: none}}' >my.yaml
	run -0 pinlab run my.yaml --pass leakage
	[[ ${output,,} != *"rootless:"* ]]
	unshare --map-root-user pinlab run my.yaml --pass leakage
	same "$(ask "SELECT rootless FROM setups ORDER BY run" | xargs)" "0 1"
}

@test "a user namespace without capabilities is denied, and the remedy is shown" {
	need root mounts unprivileged-user-namespaces
	echo 'targets: {none: {driver: none}}' >my.yaml
	move_home
	"${nobody[@]}" ./pinlab run my.yaml --pass surface
	run -0 as_on_ubuntu run my.yaml --pass surface,stacking
	same "$(ask "SELECT axis, outcome FROM findings WHERE probe = 'user_namespace' ORDER BY run, axis" | xargs)" \
		"surface reachable stacking unmeasured surface denied"
	has "$output" "gives a user namespace no capabilities" "sudo" "--host vm"
	./pinlab audit
}

@test "an engine that cannot start in such a namespace is unmeasured, with the remedy" {
	need root mounts unprivileged-user-namespaces
	use_engines
	move_home
	run -3 as_on_ubuntu run local --target runc --pass leakage --offline
	has "$output" "runc: not started: cannot use a user namespace" "AppArmor" "try with sudo, or with --host vm"
}
