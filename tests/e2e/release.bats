#!/usr/bin/env bats
# Pins of release files, stand-ins, substitutes and citations.
# shellcheck source=tests/e2e/common.bash
source "$BATS_TEST_DIRNAME/common.bash"

# The engine is a script that runs the probe. my_release ARTIFACTS [TARGET_KEYS]
my_release() {
	# shellcheck disable=SC2016 # for the script
	printf '#!/bin/sh\nfor last; do :; done; exec rootfs/pinlab/probe "$last"\n' >engine
	printf '%s\n' "artifacts: {$1}" "images: {guest: }" \
		"targets: {a: {driver: bwrap, runtime: tool, image: guest${2:+, $2}}}" >my.yaml
}

authority() {
	pinlab lock my.yaml --quiet >/dev/null
	ask "SELECT authority, sha256 FROM pin ORDER BY entry DESC LIMIT 1"
}

@test "a download is pinned by SHA-512, by a checksum file or as first seen, and says which" {
	serve
	echo release >www/tool.tgz
	(cd www && echo "$(echo | sha)  other" >SUMS && sha256sum tool.tgz >>SUMS)
	my_release "tool: {url: $server/ok/tool.tgz, sha512: $(sha512sum <www/tool.tgz | cut -c 1-128)}"
	same "$(authority)" "set $(sha www/tool.tgz)"
	my_release "tool: {url: $server/ok/tool.tgz, checksums: $server/ok/SUMS}"
	same "$(authority)" "checksums $(sha www/tool.tgz)"
	my_release "tool: {url: $server/ok/tool.tgz}"
	first=$(sha www/tool.tgz)
	same "$(authority)" "first seen $first"
	echo replaced >www/tool.tgz
	rm ".pinlab/store/$first"
	fails 3 "but $first is pinned" fetch my.yaml
}

@test "a download that differs from its published digest is not pinned" {
	echo release >tool
	my_release "tool: {url: tool, sha512: $(echo | sha512sum | cut -c 1-128)}"
	fails 3 "its SHA-512 is" lock my.yaml
	[ ! -e ".pinlab/store/$(sha tool)" ]
}

@test "one member of an archive is the engine" {
	my_release "tool: {url: tool.tgz, member: v1/engine-x86, program: bwrap}"
	mkdir v1
	install engine v1/engine-x86
	tar czf tool.tgz v1
	pinlab run my.yaml --pass leakage
	has "$(pinlab why a:boot.id)" "is leaked" "built from: engine-x86" "built from: tool.tgz"
	sed -i s,v1/,v2/, my.yaml
	run -3 pinlab run my.yaml --pass leakage
	has "$output" "holds no file v2/engine-x86"
}

@test "--use gives another pin set, shows in every report, and leaves the lock alone" {
	my_release "tool: {url: missing, sha256: $(echo | sha)}"
	run -3 pinlab run my.yaml --pass leakage
	before=$(sha my.lock.json)
	run -0 pinlab run my.yaml --pass leakage --use tool=engine
	has "$output" "instead of" "local file"
	has "$(pinlab report --markdown -o -)" Substitutions "$(sha engine)"
	same "$(pinlab run my.yaml --pass leakage --use tool=engine --json | jq -r '.substitutions[].kind')" "local file"
	same "$(ask "SELECT count(DISTINCT pinset) FROM runs") $(sha my.lock.json)" "2 $before"
	rm engine
	pinlab reproduce 2
	fails 2 "did you mean 'tool'" run my.yaml --use tol=my.yaml
}

@test "a stand-in is labelled, and a reproduction uses it too" {
	my_release "tool: {url: later, sha256: $(echo later | sha), otherwise: spare}, spare: {url: engine}"
	run -0 pinlab run my.yaml --pass leakage
	has "$output" "(stand-in)"
	has "$(ask "SELECT * FROM substitutions")" "tool stand-in spare cannot fetch tool"
	echo later >later
	pinlab reproduce 1
	echo tampered >later
	run -3 pinlab run my.yaml --pass leakage --lab other
	has "$output" "is pinned"
}

@test "the study offline leaves live axes unmeasured with the reason, and the offline axes run" {
	fails 3 "no sandbox could be measured" run study --offline --target arrakis,e2b,microsandbox,gvisor,daytona
	same "$(ask "SELECT count(DISTINCT target), outcome FROM findings WHERE axis IN ('leakage', 'surface', 'stacking')
		AND reason LIKE 'cannot fetch%' GROUP BY 2")" "5 unmeasured"
	same "$(ask "SELECT value FROM findings WHERE target = 'arrakis' AND probe = 'harnesses'")" 18
	same "$(ask "SELECT DISTINCT state FROM citations")" unchecked
	same "$(ask "SELECT place FROM setups WHERE target = 'daytona'")" "lab VM"
	pinlab audit
}

@test "a setting is held against the product's source" {
	git init -q product
	echo 'privileged = true' >product/config
	git -C product add .
	git -C product commit -qm first
	git -C product tag v1
	my_release "tool: {url: engine}" "commit: $(git -C product rev-parse HEAD), cites: {one: {path: config, match: '= true'},
	  two: {path: config, lacks: privileged}, three: {path: gone, match: x}, hostname: {path: config, match: '= (?<value>.*)'}}, hostname: other"
	sed -i 's/^\t/ /' my.yaml
	printf '%s\n' "engines: {e: {git: product, releases: '^v(?<version>.*)'}}" "products: {a: {engine: e, rolling: true}}" >>my.yaml
	run -0 pinlab run my.yaml --pass leakage
	has "$output" "the source says otherwise"
	same "$(ask "SELECT state FROM citations ORDER BY setting" | xargs)" "contradicted confirmed contradicted contradicted"
}
