# Why each boundary matters, and how to close it.
#
# What to type stands in backticks. If it has a hole, it is repeated for each item that is open:
# {host} and {guest} are the item's paths, and {name} is its first word. A change to an OCI
# config.json is a jq filter. tests/e2e/advice.bats carries out each "add", "remove", "apply",
# "start the line with" and "end the line with".

# A wrapper is known by the names of its programs and drivers. Where it has no line of its own, it
# takes that of the wrapper that it is like, or else the general one.
wrappers:
  bwrap: {programs: [bwrap, bubblewrap]}
  docker: {programs: [docker, nerdctl]}
  podman: {programs: [podman, conmon], like: docker}
  runc: {programs: [runc, crun, youki]}
  runsc: {programs: [runsc, gvisor], like: runc}
  firejail: {programs: [firejail]}
  systemd-run: {programs: [systemd-run]}
  # These build a command line for bwrap, whose flags their users cannot reach.
  srt: {programs: [srt]}
  codex: {programs: [codex, codex-linux-sandbox]}

# Beside "why" and a line for each wrapper, a probe may have:
#   lists      what --allow PROBE=... may name
#   outermost  the fix names no path that lies within another
#   cases      other lines, or those of the probe in "as", for items that match the glob "item",
#              if the finding's reason contains "reason"
probes:
  host_write:
    lists: paths
    why: What the guest writes there outlives it, and may later be run or trusted by you.
    general: Mount `{guest}` read-only, or give the guest a private copy.
    bwrap: Add `--ro-bind {host} {guest}` after the other mounts, or in place of its --bind.
    docker: Mount it read-only with `-v {host}:{guest}:ro`, or leave it out.
    runc: >-
      In config.json, apply `(.mounts[] | select(.destination == {guest})).options += ["ro"]`.
      For the root itself, set root.readonly.
    firejail: Add `--read-only={guest}`.
    systemd-run: Add `-p ProtectSystem=strict -p PrivateTmp=yes` and `-p ReadOnlyPaths={guest}`.
    srt: In srt's settings, take `{guest}` out of filesystem.allowWrite, or list it in filesystem.denyWrite.
    codex: >-
      Set sandbox_mode to "read-only"; or, under sandbox_workspace_write, shorten writable_roots and
      set exclude_slash_tmp and exclude_tmpdir_env_var.

  host_home:
    lists: paths
    outermost: true
    why: Your home holds SSH keys, cloud logins and browser sessions.
    general: Mount only the directories that the work needs, or cover `{guest}` with an empty one.
    bwrap: >-
      Add `--tmpfs {guest}` after the mount that brings it in, and then bind what the work needs.
      If it is a single file, do not bind it.
    docker: Mount only the directory that the work needs, and nothing that holds `{host}`.
    runc: >-
      Mount only what the work needs; or in config.json, apply
      `.mounts += [{destination: {guest}, type: "tmpfs", source: "tmpfs"}]`.
    firejail: Add `--private`, or use --whitelist for each directory that the work needs.
    systemd-run: Add `-p ProtectHome=tmpfs`, and use BindPaths= for what the work needs.
    srt: In srt's settings, list `{guest}` in filesystem.denyRead, and what the work needs in filesystem.allowRead.

  host_sockets:
    lists: paths
    why: The service behind a socket acts for the guest, outside the sandbox; Docker's gives it root.
    general: Keep `{guest}` out of the guest's mounts. A read-only mount does not stop a connection.
    bwrap: >-
      Add `--ro-bind /dev/null {guest}` after the other mounts, or do not bind it.
      A read-only mount does not stop a connection.
    docker: Drop the -v that brings in `{host}`. Mounting it with :ro does not stop a connection.
    runc: >-
      Drop its mount; or in config.json, apply `.linux.maskedPaths += [{guest}]`.
      A read-only mount does not stop a connection.
    runsc: Remove `--host-uds` from the flags of runsc, or drop the mount that brings in `{host}`.
    firejail: Add `--blacklist={guest}`.
    systemd-run: Add `-p InaccessiblePaths={guest}`.
    srt: In srt's settings, set network.allowAllUnixSockets to false.
    cases:
      - item: '@*' # An abstract socket has no file, and belongs to a network namespace.
        as: host_network
      - item: /tmp/\*
        general: Give the guest a /tmp of its own. A read-only mount does not stop a connection.
        bwrap: Add `--tmpfs /tmp` after the mount that brings in the host's.
        docker: Drop the -v that brings in the host's /tmp.
        runc: >-
          In config.json, apply `.mounts += [{destination: "/tmp", type: "tmpfs", source: "tmpfs"}]`.
        firejail: Add `--private-tmp`. To measure that, end the line in `--whitelist={probe} {probe}`.
        systemd-run: Add `-p PrivateTmp=yes`.
        srt: In srt's settings, set network.allowAllUnixSockets to false.

  host_env:
    lists: names
    why: Tokens and keys in your environment can be read by anything that the guest runs.
    general: Start the line with `env -i`, and name only the variables that the work needs.
    bwrap: >-
      Add `--clearenv` before any --setenv, and set only the variables that the work needs.
      Start the line with `env -i` too, or /proc/1/environ still shows them.
    docker: Drop each -e and --env-file that passes one of your variables on.
    podman: Drop --env-host, and each -e and --env-file that passes one of your variables on.
    runc: >-
      In config.json, apply `.process.env = ["PATH=/usr/bin:/bin"]`, and list only the variables
      that the work needs.
    firejail: Start the line with `env -i`, and use --env for the variables that the work needs.
    systemd-run: Drop --scope, which passes all your variables on, and each -E that names one.
    cases:
      - {item: '\*', reason: in /proc, as: host_processes}
      - item: '[!*]*'
        reason: is given the values
        general: Stop passing on `{name}`, unless the work needs it.
        bwrap: Drop the --setenv that passes on the value of `{name}`, unless the work needs it.
        docker: Drop the -e or --env-file that passes on the value of `{name}`, unless the work needs it.
        runc: In config.json, take the value of `{name}` out of process.env, unless the work needs it.
        firejail: Add `--rmenv={name}`.
        systemd-run: Drop the -E that passes on the value of `{name}`, unless the work needs it.

  host_fds:
    why: An open descriptor reaches its file, directory or socket whatever the mounts say.
    general: In a shell, end the line with `{name}<&-`; in a program, open the descriptor with O_CLOEXEC.
    podman: Remove `--preserve-fds` and any --preserve-fd.
    runc: Remove `--preserve-fds` from the command line.
    runsc: Remove `--pass-fd` from the command line.
    firejail: Remove `--keep-fd`.
    systemd-run: Drop --scope, which passes your descriptors on, and any OpenFile= property.

  host_network:
    why: The guest can send out what it reads, and reach services that trust localhost.
    general: Give the guest a network namespace of its own, with no route to the host.
    bwrap: Add `--unshare-net`, and remove `--share-net` if it is there.
    docker: Use `--network none` in place of any other --network.
    runc: >-
      In config.json, apply `.linux.namespaces |= map(select(.type != "network")) + [{type: "network"}]`.
    runsc: Remove `--network`, and add `--network=none` before the subcommand.
    firejail: Add `--net=none`.
    systemd-run: Add `-p PrivateNetwork=yes`.
    codex: Set sandbox_workspace_write.network_access to false, and do not use the mode danger-full-access.

  host_processes:
    why: The guest can read the command lines of your processes, and may signal them.
    general: Give the guest a PID namespace of its own, and a fresh /proc.
    bwrap: Add `--unshare-pid --proc /proc` after the other mounts.
    docker: Remove `--pid`, and any mount of the host's /proc.
    runc: >-
      In config.json, apply `.linux.namespaces |= map(select(.type != "pid")) + [{type: "pid"}]`,
      and bind none of the host's /proc.
    runsc: Drop the mount that brings in the host's /proc.
    firejail: firejail makes a PID namespace itself. Drop --join, and any mount of the host's /proc.
    systemd-run: Add `-p PrivatePIDs=yes`, which needs systemd 257.

  host_ipc:
    lists: paths
    why: The guest can read and change the memory and queues that your programs share.
    general: Give the guest an IPC namespace, a /dev/shm and a /dev/mqueue of its own.
    bwrap: Add `--unshare-ipc --dev /dev` after the other mounts.
    docker: Use `--ipc private` in place of --ipc host, and do not mount the host's /dev/shm.
    runc: >-
      In config.json, apply `.linux.namespaces |= map(select(.type != "ipc")) + [{type: "ipc"}]`,
      and do not bind the host's /dev/shm.
    runsc: Drop the mount that brings in the host's /dev/shm.
    firejail: Add `--ipc-namespace --private-dev`.
    systemd-run: Add `-p PrivateIPC=yes -p TemporaryFileSystem=/dev/shm`.

  host_settings:
    lists: paths
    why: A setting such as kernel.core_pattern makes the host run a program of the guest's as root.
    general: Run the guest as a user other than root, or mount /proc/sys and /sys read-only.
    bwrap: >-
      Run bwrap as a user other than root; or add `--remount-ro /proc` after --proc, and bind /sys
      only with --ro-bind.
    docker: Remove `--privileged`, any systempaths=unconfined, and any mount of /proc or /sys.
    podman: Remove `--privileged`, any --security-opt unmask, and any mount of /proc or /sys.
    runc: >-
      In config.json, apply
      `.linux.readonlyPaths += ["/proc/sys", "/proc/sysrq-trigger", "/proc/irq", "/proc/bus", "/proc/fs", "/sys"]`.
    runsc: Drop the mount that brings in the host's /proc or /sys.
    firejail: Run firejail as a user other than root, or add `--read-only=/proc --read-only=/sys`.
    systemd-run: Add `-p ProtectKernelTunables=yes -p ProtectControlGroups=yes`.

  host_devices:
    lists: paths
    why: A raw disk or memory device gives the guest everything on it, whatever the files' modes say.
    general: Give the guest a minimal /dev of its own, without `{guest}`.
    bwrap: Add `--dev /dev` after the other mounts, and use no --dev-bind for `{guest}`.
    docker: Remove `--privileged`, and the --device that brings in `{guest}`.
    runc: >-
      In config.json, apply
      `.linux.devices = [] | .linux.resources.devices = [{allow: false, access: "rwm"}]`.
    firejail: Add `--private-dev`.
    systemd-run: Add `-p PrivateDevices=yes`.

  host_terminal:
    why: The guest can read what you type and, where TIOCSTI works, type commands into your shell.
    general: Start the guest in a session of its own, as setsid does, or on a new pseudo-terminal.
    bwrap: Add `--new-session`.
    docker: Do not mount your terminal's device. With -t the guest gets one of its own.
    runc: Do not mount your terminal's device. With process.terminal the guest gets one of its own.
    firejail: Start the line with `setsid -w`.
    systemd-run: Drop --scope, so that the guest runs as a service, with --pipe or --pty.

  host_root:
    why: With a capability over the host's namespaces, the guest can undo the rest of the sandbox.
    general: Drop all capabilities, or run the guest in a user namespace.
    bwrap: Add `--cap-drop ALL` and remove `--cap-add`, or run bwrap as a user other than root.
    docker: Remove `--privileged` and each --cap-add, and add `--cap-drop ALL`.
    runc: In config.json, apply `.process.capabilities = {}`, or give the guest a user namespace.
    firejail: Add `--caps.drop=all`.
    systemd-run: Add `-p CapabilityBoundingSet=`, or run it with DynamicUser=yes.
