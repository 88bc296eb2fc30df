# Why each boundary matters, and how to close it.
#
# What to type stands in backticks. If it has a hole, it is repeated for each item that is open:
# {host} and {guest} are the item's paths, and {name} is its first word. A change to an OCI
# config.json is a jq filter. tests/e2e/advice.bash carries out each "add", "remove", "apply",
# "remove any mount that brings in", "start the line with" and "end the line with".

# A wrapper is known by the names of its programs and drivers. Where it has no line of its own, it
# takes that of the wrapper that it is like, or else the general one. If a note's word is on the
# user's line, the note follows each fix that contains "notes_on".
wrappers:
  bwrap: {programs: [bwrap, bubblewrap]}
  docker: {programs: [docker, nerdctl]}
  podman: {programs: [podman, conmon], like: docker}
  runc: {programs: [runc, crun, youki]}
  runsc: {programs: [runsc, gvisor], like: runc}
  firejail: {programs: [firejail]}
  systemd-run:
    programs: [systemd-run]
    notes_on: '`-p '
    notes:
      --scope: A scope takes no such property, so use `--pty` in place of `--scope`.
      --user: With `--user`, a property that needs a namespace also needs `-p PrivateUsers=yes`.
  # These build a command line for bwrap, whose flags their users cannot reach.
  srt: {programs: [srt]}
  codex: {programs: [codex, codex-linux-sandbox]}

# Beside "why" and a line for each wrapper, a probe may have:
#   lists      what --allow PROBE=... may name
#   outermost  the fix names no path that lies within another
#   unnamed    lines without holes, for when a hole cannot be filled: the boundary was not judged,
#              or the path is not known. A probe that has a hole in any line must have these.
#   cases      other lines, or those of the probe in "as", for items that match the glob "item",
#              if the finding's reason contains "reason"
probes:
  host_write:
    lists: paths
    why: What the guest writes there outlives it, and may later be run or trusted by you.
    general: Mount `{guest}` read-only, or give the guest a private copy.
    bwrap: Add `--ro-bind {host} {guest}` after the other mounts, or in place of its --bind.
    docker: >-
      Remove any mount that brings in `{guest}`. If the work must read there, add
      `-v {host}:{guest}:ro`.
    runc: >-
      In config.json, apply `(.mounts[] | select(.destination == {guest})).options += ["ro"]`.
      For the root itself, set root.readonly.
    firejail: Add `--read-only={guest}`.
    systemd-run: >-
      Add `-p ProtectSystem=strict -p ProtectHome=read-only -p PrivateTmp=yes
      -p TemporaryFileSystem=/dev/shm:mode=1777`. Name only what the work must write in
      ReadWritePaths= and BindPaths=.
    srt: In srt's settings, take `{guest}` out of filesystem.allowWrite, or list it in filesystem.denyWrite.
    codex: >-
      Set sandbox_mode to "read-only"; or, under sandbox_workspace_write, shorten writable_roots and
      set exclude_slash_tmp and exclude_tmpdir_env_var.
    unnamed:
      general: Mount the host's directories read-only, or give the guest private copies.
      bwrap: Use --ro-bind in place of each --bind and --dev-bind that the work need not write to.
      docker: End each -v in :ro, unless the work must write there.
      runc: In config.json, set root.readonly, and give each bind mount the option "ro".
      firejail: Use --read-only for each directory that the work need not write to.
      srt: In srt's settings, list only what the work must write in filesystem.allowWrite.
    cases:
      - &undone {item: '*', reason: undo its mounts, as: host_root}

  host_home:
    lists: paths
    outermost: true
    why: Your home holds SSH keys, cloud logins and browser sessions.
    general: Mount only the directories that the work needs, or cover `{guest}` with an empty one.
    bwrap: >-
      Add `--tmpfs {guest}` after the mount that brings it in, and then bind what the work needs.
      If it is a single file, do not bind it.
    docker: Remove any mount that brings in `{guest}`, and mount only the directories that the work needs.
    runc: >-
      Mount only what the work needs; or in config.json, apply
      `.mounts += [{destination: {guest}, type: "tmpfs", source: "tmpfs"}]`.
    firejail: Add `--private`, or use --whitelist for each directory that the work needs.
    systemd-run: >-
      Add `-p ProtectHome=tmpfs`, and use BindPaths= for what the work needs. A home outside /home
      and /root needs TemporaryFileSystem=.
    srt: In srt's settings, list `{guest}` in filesystem.denyRead, and what the work needs in filesystem.allowRead.
    unnamed:
      general: Mount only the directories that the work needs, and none that holds your home.
      srt: In srt's settings, list your home in filesystem.denyRead, and what the work needs in filesystem.allowRead.
    cases: [*undone]

  host_sockets:
    lists: paths
    outermost: true
    why: The service behind a socket acts for the guest, outside the sandbox; Docker's gives it root.
    general: Keep `{guest}` out of the guest's mounts. A read-only mount does not stop a connection.
    bwrap: >-
      Add `--ro-bind /dev/null {guest}` after the other mounts, or leave out the mount that brings it in.
      A read-only mount does not stop a connection.
    docker: Remove any mount that brings in `{guest}`. Mounting it with :ro does not stop a connection.
    runc: >-
      Drop its mount; or in config.json, apply `.linux.maskedPaths += [{guest}]`.
      A read-only mount does not stop a connection.
    runsc: Remove `--host-uds` from the flags of runsc, or drop the mount of each socket.
    firejail: Add `--blacklist={guest}`.
    systemd-run: Add `-p InaccessiblePaths={guest}`.
    srt: In srt's settings, set network.allowAllUnixSockets to false.
    unnamed:
      general: >-
        Mount no directory that holds a socket, such as /run or /tmp. A read-only mount does not stop
        a connection.
      firejail: Use --blacklist for each directory that holds a socket, such as /run/user.
      systemd-run: Use InaccessiblePaths= for each directory that holds a socket, such as /run/user.
    cases:
      - *undone
      - item: '@*' # An abstract socket has no file, and belongs to a network namespace.
        as: host_network
      - item: /tmp/\*
        general: Give the guest a /tmp of its own. A read-only mount does not stop a connection.
        bwrap: Add `--tmpfs /tmp` after the mount that brings in the host's.
        docker: Mount no more of the host's /tmp than the directory that the work needs.
        runc: >-
          In config.json, apply `.mounts += [{destination: "/tmp", type: "tmpfs", source: "tmpfs"}]`.
        firejail: Add `--private-tmp`.
        systemd-run: Add `-p PrivateTmp=yes`.
        srt: In srt's settings, set network.allowAllUnixSockets to false.

  host_env:
    lists: names
    why: Tokens and keys in your environment can be read by anything that the guest runs.
    general: Start the line with `env -i`, and name only the variables that the work needs.
    bwrap: >-
      Add `--clearenv` before any --setenv, and set only the variables that the work needs.
      Start the line with `env -i` too, or /proc/1/environ still shows them.
    docker: Remove `--env-file`, and pass with -e only the variables that the work needs.
    podman: Remove `--env-host` or `--env-file`, and pass with -e only the variables that the work needs.
    runc: >-
      In config.json, apply `.process.env = ["PATH=/usr/bin:/bin"]`, and list only the variables
      that the work needs.
    firejail: Start the line with `env -i`, and use --env for the variables that the work needs.
    systemd-run: >-
      Use `--pty` in place of any `--scope`, which passes all your variables on, and pass with -E
      only those that the work needs.
    cases:
      - {item: '\*', reason: in /proc, as: host_processes}
      - item: '[!*]*'
        reason: is given the values
        general: Stop passing on `{name}`, unless the work needs it.
        bwrap: Drop the --setenv that passes on the value of `{name}`, unless the work needs it.
        docker: >-
          Unless the work needs it, remove `-e {name}`, or whichever -e or --env-file passes the
          value on.
        runc: In config.json, take the value of `{name}` out of process.env, unless the work needs it.
        firejail: Add `--rmenv={name}`.
        systemd-run: Unless the work needs it, add `-p UnsetEnvironment={name}`, or drop the -E that passes it on.

  host_fds:
    why: An open descriptor reaches its file, directory or socket whatever the mounts say.
    general: In a shell, end the line with `{name}<&-`; in a program, open the descriptor with O_CLOEXEC.
    podman: Remove `--preserve-fds` and any --preserve-fd.
    runc: Remove `--preserve-fds` from the command line.
    runsc: Remove `--pass-fd` from the command line.
    firejail: Remove `--keep-fd`.
    systemd-run: Use `--pty` in place of any `--scope`, which passes your descriptors on, and drop any OpenFile=.
    unnamed:
      general: Close each descriptor above 2 before the wrapper starts, or open it with O_CLOEXEC.
    cases:
      - {item: 'cwd *', general: Have the wrapper change to a directory inside the new root after its chroot.}
      - {item: '[012] *', general: Give the guest no directory as a standard stream.}

  host_network:
    why: The guest can send out what it reads, and reach services that trust localhost.
    general: Give the guest a network namespace of its own, with no route to the host.
    bwrap: Add `--unshare-net`, and remove `--share-net` if it is there.
    docker: Remove `--network` or `--net` if it is there, and add `--network none`.
    runc: >-
      In config.json, apply `.linux.namespaces |= map(select(.type != "network")) + [{type: "network"}]`.
    runsc: Remove `--network`, and add `--network=none` before the subcommand.
    firejail: Add `--net=none`, in place of any other --net.
    systemd-run: Add `-p PrivateNetwork=yes`.
    codex: Set sandbox_workspace_write.network_access to false, and do not use the mode danger-full-access.

  host_processes:
    why: The guest can read the command lines of your processes, and may signal them.
    general: Give the guest a PID namespace of its own, and a fresh /proc.
    bwrap: Add `--unshare-pid --proc /proc` after the other mounts.
    docker: Remove `--pid`, and mount none of the host's /proc.
    runc: >-
      In config.json, apply `.linux.namespaces |= map(select(.type != "pid")) + [{type: "pid"}]`,
      and bind none of the host's /proc.
    runsc: Drop the mount that brings in the host's /proc.
    firejail: >-
      Run firejail outside any container or other sandbox. Inside one it starts the program with no
      sandbox of its own.
    systemd-run: Add `-p PrivatePIDs=yes`, which needs systemd 257.
    cases:
      - {item: /proc, as: host_processes}
      - &bound
        item: /*
        general: Remove any mount that brings in `{guest}`.
        unnamed: {general: Remove the mount that brings it in.}

  host_ipc:
    lists: paths
    why: The guest can read and change the memory and queues that your programs share.
    general: Give the guest an IPC namespace, a /dev/shm and a /dev/mqueue of its own.
    bwrap: Add `--unshare-ipc --dev /dev` after the other mounts.
    docker: Remove `--ipc`, and do not mount the host's /dev/shm or /dev/mqueue.
    runc: >-
      In config.json, apply `.linux.namespaces |= map(select(.type != "ipc")) + [{type: "ipc"}]`,
      and do not bind the host's /dev/shm.
    runsc: Drop the mount that brings in the host's /dev/shm.
    firejail: Add `--ipc-namespace --private-dev`.
    systemd-run: Add `-p PrivateIPC=yes -p TemporaryFileSystem=/dev/shm:mode=1777`.
    cases:
      - {item: /dev/shm, as: host_ipc}
      - {item: /dev/mqueue, as: host_ipc}
      - *bound

  host_settings:
    lists: paths
    why: A setting such as kernel.core_pattern makes the host run a program of the guest's as root.
    general: Run the guest as a user other than root, or mount /proc/sys and /sys read-only.
    bwrap: >-
      Run bwrap as a user other than root; or add `--cap-drop ALL --remount-ro /proc` after --proc,
      and bind /sys only with --ro-bind.
    docker: >-
      Remove `--privileged` or `--security-opt systempaths=unconfined`, and mount none of the host's
      /proc or /sys.
    podman: >-
      Remove `--privileged` or `--security-opt unmask`, and mount none of the host's /proc or /sys.
    runc: >-
      In config.json, apply
      `.linux.readonlyPaths += ["/proc/sys", "/proc/sysrq-trigger", "/proc/irq", "/proc/bus", "/proc/fs", "/sys"]`.
    runsc: Drop the mount that brings in the host's /proc or /sys.
    firejail: Run firejail as a user other than root, or add `--read-only=/proc --read-only=/sys`.
    systemd-run: Add `-p ProtectKernelTunables=yes -p ProtectControlGroups=yes`.

  host_devices:
    lists: paths
    why: A raw disk or memory device gives the guest everything on it, whatever the files' modes say.
    general: Give the guest a minimal /dev of its own, with no disk or memory device.
    bwrap: Add `--dev /dev` after the other mounts, and use no --dev-bind for a disk or memory device.
    docker: Remove `--device` where it names a disk or memory device, and `--privileged` if it is there.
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
    systemd-run: Use `--pty` in place of `--scope` or `--pipe`, so that the guest gets a terminal of its own.

  host_root:
    why: With a capability over the host's namespaces, the guest can undo the rest of the sandbox.
    general: Drop all capabilities, or run the guest in a user namespace.
    bwrap: Add `--cap-drop ALL` and remove `--cap-add` if it is there; or run bwrap as a user other than root.
    docker: Add `--cap-drop ALL`, and remove `--cap-add` and `--privileged` if they are there.
    runc: In config.json, apply `.process.capabilities = {}`, or give the guest a user namespace.
    firejail: Add `--caps.drop=all`.
    systemd-run: Add `-p CapabilityBoundingSet=`, and drop any AmbientCapabilities=.
