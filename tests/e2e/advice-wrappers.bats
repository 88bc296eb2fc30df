#!/usr/bin/env bats
# As advice.bats, for wrappers that keep state on their host. Each test gives them a host to throw away.
# shellcheck source=tests/e2e/advice.bash
source "$BATS_TEST_DIRNAME/advice.bash"

# Runs in the new namespaces, in `home`, which becomes /opt. Whatever a wrapper writes to is a tmpfs,
# and the only disk is the test's. Where the engines cannot see AppArmor, they load no profile.
furnish() {
	mkdir etc dev
	mount -t tmpfs -o mode=755 none etc
	cp -a /etc/. etc
	rm -rf etc/{docker,containers/*.conf,firejail/firejail.users}
	echo 'tester:x:4711:4711::/home/own:/bin/sh' >>etc/passwd
	echo 'tester:x:4711:' >>etc/group
	mount --move etc /etc
	mount -t tmpfs -o mode=755 none dev
	cp -a /dev/{null,zero,full,random,urandom,tty,fd} "$1" dev
	mkdir -m 1777 dev/{pts,shm}
	ln -s pts/ptmx dev/ptmx
	mount -t devpts -o newinstance,ptmxmode=666 none dev/pts
	mount -t tmpfs none dev/shm
	mount --move dev /dev
	mount --bind . /opt
	for directory in /tmp /var/tmp /run /var/lib /home /sys/kernel/security; do
		[[ ! -d $directory ]] || mount -t tmpfs -o "mode=$(stat -c %a "$directory")" none "$directory"
	done
	install -d -o tester -m 777 /home/{own,"da ta",run,work}
	install -d -o tester -m 700 /run/user/4711
	touch /home/own/secret
	ip link set lo up
	touch ready
	exec sleep infinity
}

# own_host [--pid]: makes the namespaces, and sets `launcher` to enter them as root.
own_host() {
	local namespaces=(--mount --net --ipc "$@")
	need root mounts devices loop-devices initial-user-namespace
	make_home
	chmod 755 "$home"
	make_disk
	env -C "$home" unshare "${namespaces[@]}" --mount-proc --fork --kill-child \
		bash -ec "$(declare -f furnish); furnish $disk" >>background.log 2>&1 3>&- &
	keeper=$!
	wait_for test -e "$home/ready"
	first=$(pgrep -P "$keeper")
	launcher=(nsenter --target "$first" "${namespaces[@]}" env -i -C /home/work HOME=/home/own MY_TOKEN=tk-51e9c0d7a3b2
		PATH=/opt:/opt/usr/bin:/opt/usr/sbin:/usr/bin:/usr/sbin
		ASAN_OPTIONS="${ASAN_OPTIONS:-}" UBSAN_OPTIONS="${UBSAN_OPTIONS:-}")
}

# in_background COMMAND...
in_background() {
	"${launcher[@]}" "$@" >>background.log 2>&1 3>&- &
	started+=($!)
}

# listen_there SOCKET
listen_there() {
	in_background ssh-agent -D -a "$1"
	wait_for "${launcher[@]}" chmod 777 "$1"
}

# With the first process of a PID namespace go all the others, and only then can their cgroups.
clean_up() {
	if [[ -n ${keeper:-} ]]; then
		kill -KILL "${first:-$keeper}"
		wait "$keeper" || true
	fi
	[[ -z ${cgroup:-} ]] || wait_for remove_cgroups
	[[ -z ${disk:-} ]] || losetup -d "$disk"
}

remove_cgroups() {
	local directory
	for directory in /sys/fs/cgroup{,/*}/"$cgroup"; do
		[[ ! -d $directory ]] || find "$directory" -depth -type d -delete || return
	done
}

# container_host PACKAGE...: with those unpacked in /opt. To install Docker would start its daemon.
container_host() {
	local package
	own_host --pid
	cgroup=pinlab-test-${home##*.}
	apt-get -qq -o APT::Sandbox::User=root download "$@"
	for package in *.deb; do
		dpkg -x "$package" "$home"
	done
	listen_there /home/run/agent
	tar -cf "$home/empty.tar" --files-from /dev/null
}

# open_container FLAG...: the line of `client`, with those and the flags that Docker and Podman share.
open_container() {
	program=("${client[@]}" run --rm -i --cgroup-parent "/$cgroup" -v '{probe}:/probe:ro')
	flags=(--pid host --ipc host --network host --device "$disk:/dev/sdz" --cap-add SYS_ADMIN
		-v '/home/da ta:/my work' -v /home/work:/out -v /home/own:/elsewhere:ro -v /home/run:/srv:ro "$@")
	last=(localhost/empty /probe)
}

@test "docker's advice closes each boundary that it can open" {
	# shellcheck disable=SC2046 # Debian 13 has the client in a package of its own
	container_host docker.io containerd runc $(apt-cache pkgnames docker-cli)
	client=(docker --host unix:///run/own.sock)
	in_background dockerd --host unix:///run/own.sock --data-root /run/data --storage-driver vfs --bridge none \
		--iptables=false --ip6tables=false --ip-forward=false --exec-opt native.cgroupdriver=cgroupfs --cgroup-parent "/$cgroup"
	patience=120 wait_for "${launcher[@]}" "${client[@]}" import /opt/empty.tar localhost/empty
	open_container -e MY_TOKEN --security-opt systempaths=unconfined
	closes host_{processes,ipc,devices,settings,root,network,write,home,sockets,env}
}

@test "podman's advice closes each boundary that it can open" {
	container_host runc
	# Its default limits are more than some hosts let root set.
	"${launcher[@]}" tee /etc/containers/containers.conf <<<$'[containers]\ndefault_ulimits = []\ncgroups = "no-conmon"'
	client=(podman --root /run/data --runroot /run/state --tmpdir /run/scratch --storage-driver vfs
		--cgroup-manager cgroupfs --events-backend none --runtime /opt/usr/sbin/runc)
	"${launcher[@]}" "${client[@]}" import --quiet /opt/empty.tar localhost/empty
	open_container --env-host --security-opt unmask=ALL --preserve-fds 1
	redirections='3</home/run'
	closes host_{processes,fds,ipc,devices,settings,root,network,write,home,sockets,env}
}

@test "firejail's advice closes each boundary that it opens for a user" {
	need initial-pid-namespace
	own_host
	launcher+=(XDG_RUNTIME_DIR=/run/user/4711 setpriv --reuid 4711 --regid 4711 --clear-groups)
	listen_there /run/user/4711/agent
	program=(firejail) flags=(--keep-fd=7) redirections='7</home/run'
	closes host_{fds,terminal,network,ipc,sockets,write,home,env}
}

@test "firejail's advice closes each boundary that it opens for root" {
	need initial-pid-namespace
	own_host
	program=(firejail) flags=(--noprofile)
	closes host_{devices,root}
}
