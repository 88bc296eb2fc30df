#!/usr/bin/env bats
# The drivers that need KVM or a host to themselves, on their real engines.
# shellcheck source=tests/e2e/common.bash
source "$BATS_TEST_DIRNAME/../e2e/common.bash"

# The tests share one lab, so that packages are fetched once.
shared_lab() {
	export PINLAB_LAB=$BATS_FILE_TMPDIR/lab
}

found() {
	ask "SELECT outcome FROM findings WHERE run = (SELECT max(run) FROM runs) AND target = '$1'
		AND probe IN ($2) ORDER BY probe" | xargs
}

# my_engines ARTIFACT...: writes my.yaml, with the targets on stdin.
my_engines() {
	shared_lab
	{
		printf '%s\n' artifacts: '  busybox: {apt: busybox-static}' "${@/#/  }" \
			'images: {guest: {from: [busybox], merged_usr: true, files: {/etc/passwd: "root:*:0:0::/:/bin/sh\n"}}}' targets:
		cat
	} >my.yaml
}

@test "microsandbox, by its driver and by its client" {
	# Its makers publish msb as an npm package, which comes by the host's own npm settings.
	# The guest of 0.5.5 has no timer on the AMD processor that QEMU emulates.
	package=$(npm pack --silent @superradcompany/microsandbox-linux-x64-gnu@0.6.18)
	grep -q '^ID=debian' /etc/os-release && suite=trixie || suite=noble
	my_engines "msb: {url: $package}" "libraries: {apt: [libc6, libgcc-s1, libcap-ng0], suite: $suite}" <<-'EOF'
		  msb: {driver: microsandbox, runtime: [msb, libraries], image: guest}
		  client:
		    driver: command
		    runtime: [msb, libraries]
		    image: guest
		    env: ["HOME={work}"]
		    create: [msb, create, "{rootfs}", --name, guest, --no-net, --memory, 256M]
		    exec: [msb, exec, guest, --, /pinlab/probe, "{command}"]
		    destroy: [msb, remove, --force, guest]
	EOF
	run -0 pinlab run my.yaml --host vm --pass boundary,leakage,surface
	for target in msb client; do
		same "$(found $target "'boot.id', 'dmi.serial', 'kernel.release', 'ptrace'")" "hidden hidden hidden reachable"
		same "$(found $target "'host_home', 'host_root', 'host_write'")" "closed closed inconclusive"
	done
	same "$(found msb "'seccomp.threads', 'syscalls.heavy'")" "none counted"
	same "$(ask "SELECT DISTINCT answered_by FROM findings WHERE answered_by NOTNULL")" guest
	[[ $output != *"may still be there"* ]]
}

@test "Docker, by its driver and by its client; a privileged target goes to the VM unasked" {
	my_engines "docker: {apt: [docker.io, apparmor]}" <<-'EOF'
		  privileged: {driver: docker, runtime: docker, image: guest, privileged: true}
		  client:
		    driver: command
		    privileged: true
		    runtime: [docker, busybox]
		    image: guest
		    env: ["DOCKER_HOST=unix://{work}/socket"]
		    create:
		      - busybox
		      - sh
		      - -c
		      # On a slow host, the daemon gives up waiting for containerd.
		      - until dockerd -H $DOCKER_HOST --data-root {work}/data -s vfs --iptables=false --bridge=none; do :; done 2>log &
		        until docker import {image} guest; do busybox sleep 1; done;
		        docker run -d --network=none guest busybox sleep 600
		    put: [docker, cp, "{probe}", "{created}:/copied"]
		    exec: [docker, exec, -i, "{created}", /copied, "{command}"]
		    destroy: [docker, rm, -f, "{created}"]
	EOF
	run -0 pinlab run my.yaml --pass boundary,leakage
	for target in privileged client; do
		same "$(found $target "'dmi.serial', 'host.name', 'kernel.release'")" "leaked hidden leaked"
	done
	same "$(found privileged "'host_devices', 'host_root', 'host_write'")" "open open closed"
	same "$(found client "'host_devices', 'host_root', 'host_write'")" "closed closed closed"
	same "$(ask "SELECT DISTINCT place FROM setups WHERE target = 'privileged'")" "lab VM"
	has "$(ask "SELECT settings FROM launches WHERE target = 'privileged' AND inside")" --privileged
	[[ $output != *"may still be there"* ]]
	pinlab audit
}

# measure_machine DRIVER PROGRAM
measure_machine() {
	my_engines "engine: {url: $2, program: $1}" \
		"kernel: {apt: linux-image-cloud-amd64 | linux-image-virtual, only: 'linux-*-[0-9]*'}" \
		<<<"  vm: {driver: $1, runtime: engine, kernel: kernel, image: guest}"
	pinlab run my.yaml --host vm --pass leakage,surface
	same "$(found vm "'boot.id', 'dmi.serial', 'ptrace', 'syscalls.heavy'")" "hidden hidden reachable counted"
}

@test "Firecracker boots the probe" {
	need PINLAB_FIRECRACKER
	measure_machine firecracker "$PINLAB_FIRECRACKER"
	same "$(found vm "'cpu.model'")" hidden
}

@test "Cloud Hypervisor boots the probe" {
	need PINLAB_CLOUD_HYPERVISOR
	measure_machine cloud-hypervisor "$PINLAB_CLOUD_HYPERVISOR"
	same "$(found vm "'cpu.model', 'seccomp.threads'")" "leaked some"
}
