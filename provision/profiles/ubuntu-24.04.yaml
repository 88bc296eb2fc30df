# The study's host, kept up to date: Ubuntu 24.04 on its original kernel series, 6.8.
distribution: ubuntu 24.04
kernel: 6.8.0-*-generic
packages: [ca-certificates, apparmor, kmod, linux-image-generic]
groups: [kvm]
files:
  /etc/modules-load.d/pinlab.conf: |
    kvm
undoes: ubuntu-24.04-snapshot
