#!/usr/bin/env bats
# Names and tokens of registries, against a server on loopback that stands in for Docker Hub.
# shellcheck source=tests/e2e/common.bash
source "$BATS_TEST_DIRNAME/common.bash"

# publish NAME...: serves one image of three layers under each name. Sets `digest`.
publish() {
	local layer name blob
	serve
	umoci init --layout layout
	umoci new --image layout:v1
	for layer in a b c; do
		echo "$layer" >"$layer"
		tar cf layer.tar "$layer"
		umoci raw add-layer --image layout:v1 layer.tar
	done
	for name; do
		mkdir -p "www/$name"/{blobs,manifests}
		for blob in layout/blobs/sha256/*; do
			tee "www/$name/blobs/sha256:${blob##*/}" <"$blob" >"www/$name/manifests/sha256:${blob##*/}"
		done
	done
	digest=$(jq -r '.manifests[0].digest' layout/index.json)
	echo '{"token": "open"}' >www/token
}

# pulls FAULT REFERENCE
pulls() {
	pinlab image build --format tar -o out.tar "docker://$2@$digest" --mirror "https://registry-1.docker.io/v2/=$server/$1/" \
		--mirror "https://=$server/broken/" || return
	same "$(tar xOf out.tar a b c)" $'a\nb\nc'
}

@test "Docker Hub's images are found by every name that Docker knows them by" {
	publish library/alpine acme/app
	for name in {,docker.io/,index.docker.io/,registry-1.docker.io/}{alpine:3,library/alpine,acme/app}; do
		rm -rf .pinlab
		pulls v2 "$name"
	done
	echo "from: 'docker://alpine@$digest'" >recipe.yaml
	pinlab image build --format tar -o out.tar --recipe recipe.yaml --mirror "https://registry-1.docker.io=$server"
	has "$(<recipe.lock.json)" "docker://alpine@$digest"
	run -3 pulls v2 example.invalid/alpine
	has "$output" /broken/example.invalid/v2/alpine/manifests/
}

@test "a token that expires between layers, or within one, is renewed" {
	publish library/alpine
	pulls lease alpine
	grep -E '^/lease/.*/blobs/\S+ [1-9]' requests
}

@test "a registry that refuses a new token is not asked for ever" {
	publish library/alpine
	echo '{"token": "shut"}' >www/token
	run -3 pulls v2 alpine
	has "$output" "HTTP 401"
	same "$(grep -c ^/ok/token requests)" 1
}

@test "another name with an old digest fails in a warm lab, and shared layers are fetched once" {
	publish library/alpine acme/copy
	pulls v2 alpine
	run -3 pulls v2 acme/other
	has "$output" "HTTP 404"
	pulls v2 acme/copy
	run -1 grep acme/copy/blobs requests
	pinlab image build --format tar -o out.tar "docker://alpine@$digest" --offline
}
