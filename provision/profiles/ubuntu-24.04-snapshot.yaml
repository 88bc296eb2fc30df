# The study's host, frozen: Ubuntu 24.04 with packages as of the study's day, and no later update.
distribution: ubuntu 24.04
kernel: 6.8.0-*-generic
snapshot: 20260521T000000Z
# Not linux-generic: it needs headers of its own version, and a host may have newer ones.
packages: [ca-certificates, apparmor, kmod, linux-image-generic]
holds: [linux-generic, linux-image-generic, linux-headers-generic]
groups: [kvm]
files:
  /etc/modules-load.d/pinlab.conf: |
    kvm
  /etc/apt/preferences.d/pinlab-no-hwe: |
    Package: linux-*-hwe-24.04*
    Pin: release *
    Pin-Priority: -1
