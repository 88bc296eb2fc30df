# A pin set for pinlab. It works as it stands: `pinlab lag FILE` follows the runc that containerd
# pins. Put in your own engine and product, and commit this file with the lock that appears beside it.

engines:
  runc:
    class: container # or microvm, userspace-kernel
    git: https://github.com/opencontainers/runc # or a local path, which is read in place
    releases: '^v(?<version>\d+\.\d+\.\d+)$' # the tags that are releases
    advisories:
      - osv:Go/github.com/opencontainers/runc # the OSV API, which keeps this set fresh
      - catalogue:runc # pinlab's own records, which add impact classes
      # - advisories/runc # OSV or CVE records: a file, a folder or a URL

products:
  containerd:
    engine: runc
    git: https://github.com/containerd/containerd # or . for the repository that holds this file
    pin:
      - path: script/setup/runc-version # or a list, if the file has moved
        # after: 'RUNC' # take only the first match after this
        match: '^(?<pin>\S+)$' # a version, a tag or a commit id

# `pinlab check FILE` fails on a frozen pin, an open advisory and what it cannot judge, unless waived.
# frozen: {days: 180, releases: 2}
# waivers:
#   - product: containerd
#     waive: CVE-2026-41579 # or the name of another problem, such as frozen
#     reason: Our images cannot be chosen by a user.
#     expires: 2027-12-31
