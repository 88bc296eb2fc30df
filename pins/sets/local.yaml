# Four engines as this host's distribution ships them, each with its own default settings and no
# network, beside the bare host as a control. Copy this file to start a set of your own.

# Upstream's history, for the offline axes.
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
    releases: '^v(?<version>[1-9]\d*\.\d+\.0)$' # feature releases: Debian calls all of 7.2.x 7.2
    advisories: [catalogue:qemu]
    fuzzing:
      oss_fuzz: https://github.com/google/oss-fuzz
      credited: CVE-2024-3447, whose fix (commit 9e4b27ca6bf4) cites an OSS-Fuzz report
    # The releases that its advisories name as fixed and that the lock has no tag for.
    release_dates:
      - date: 2024-07-16
        version: [7.2.13, 8.2.6, 9.0.2]
        source: &site https://github.com/qemu/qemu-web/commits/4f21bc63d63c/_data/releases.yml
      - {date: 2024-09-18, version: [7.2.14, 8.2.7, 9.0.3], source: *site}
      - {date: 2025-08-26, version: 10.1.0, source: *site}
      - {date: 2025-09-08, version: 10.0.4, source: *site}
      - {date: 2025-10-08, version: [7.2.21, 10.0.5, 10.1.1], source: *site}
      - {date: 2025-12-05, version: [7.2.22, 10.0.7, 10.1.3], source: *site}
      - {date: 2026-02-12, version: [10.0.8, 10.1.4, 10.2.1], source: *site}
      - {date: 2026-03-17, version: [10.0.9, 10.1.5, 10.2.2], source: *site}
      - {date: 2026-04-21, version: 11.0.0, source: *site}
      - {date: 2026-05-25, version: [10.0.10, 10.2.3, 11.0.1], source: *site}
      - {date: 2026-06-26, version: [10.0.11, 10.2.4, 11.0.2], source: *site}
      - {date: 2026-07-24, version: [10.0.12, 11.0.3], source: *site}
      - {date: 2026-08-11, version: 11.1.0, source: *site}
      - {date: 2026-08-27, version: 10.0.13, source: 'https://lore.kernel.org/qemu-devel/20260827155547.639034-1-mjt@tls.msk.ru/'}
      - {date: 2026-08-27, version: 11.0.4, source: 'https://lore.kernel.org/qemu-devel/20260827155559.639055-1-mjt@tls.msk.ru/'}
      - {date: 2026-09-29, version: 10.0.14, source: 'https://lore.kernel.org/qemu-devel/20260929144433.126636-1-mjt@tls.msk.ru/'}
      - {date: 2026-09-29, version: 11.0.5, source: 'https://lore.kernel.org/qemu-devel/20260929144507.126710-1-mjt@tls.msk.ru/'}
      - {date: 2026-09-29, version: 11.1.2, source: 'https://lore.kernel.org/qemu-devel/20260929144512.126747-1-mjt@tls.msk.ru/'}
      - {date: 2026-10-29, version: 10.0.15, source: 'https://lore.kernel.org/qemu-devel/20261029051934.1487878-1-mjt@tls.msk.ru/'}
      - {date: 2026-10-29, version: 11.1.3, source: 'https://lore.kernel.org/qemu-devel/20261029051934.1487878-2-mjt@tls.msk.ru/'}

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
