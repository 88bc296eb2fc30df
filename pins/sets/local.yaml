# Four engines as this host's distribution ships them, each with its own default settings and no
# network, beside the bare host as a control. Copy this file to start a set of your own.

# Upstream's history, for the desk axes.
engines:
  bubblewrap:
    class: container
    git: https://github.com/containers/bubblewrap
    releases: '^v(?<version>\d+\.\d+\.\d+)$'
    advisories: [catalogue:bubblewrap]
    fuzzing:
      oss_fuzz: https://github.com/google/oss-fuzz
  runc:
    class: container
    git: https://github.com/opencontainers/runc
    releases: '^v(?<version>\d+\.\d+\.\d+)$'
    advisories: [catalogue:runc]
    fuzzing:
      oss_fuzz: https://github.com/google/oss-fuzz
  gvisor:
    class: userspace-kernel
    git: https://github.com/google/gvisor
    releases: '^release-(?<version>\d{8}\.\d+)$'
    advisories: [catalogue:gvisor]
    fuzzing:
      oss_fuzz: https://github.com/google/oss-fuzz
      dashboard: https://syzkaller.appspot.com/gvisor
  qemu:
    class: microvm # the driver starts its microvm machine, though the advisories are all of QEMU's
    git: https://github.com/qemu/qemu
    releases: '^v(?<version>[1-9]\d*\.\d+\.0)$' # feature releases, not the stable updates between
    advisories: [catalogue:qemu]
    fuzzing:
      oss_fuzz: https://github.com/google/oss-fuzz
      credited: CVE-2024-3447, whose fix (commit 9e4b27ca6bf4) cites an OSS-Fuzz report

artifacts:
  runc:
    apt: runc
  bubblewrap:
    apt: bubblewrap
  runsc:
    apt: runsc
  qemu:
    apt: qemu-system-x86
  kernel:
    apt: linux-image-cloud-amd64 | linux-image-virtual # Debian's, or Ubuntu's
    only: linux-image-*
  busybox:
    apt: busybox-static

images:
  guest:
    from: [busybox]

targets:
  none:
    driver: none
  bwrap:
    driver: bwrap
    engine: bubblewrap
    runtime: bubblewrap
    image: guest
  runc:
    driver: runc
    engine: runc
    runtime: runc
    image: guest
  runsc:
    driver: runsc
    engine: gvisor
    runtime: runsc
    image: guest
  qemu:
    driver: qemu
    engine: qemu
    runtime: qemu
    kernel: kernel
    image: guest
    cpus: 1
    memory_mib: 256
