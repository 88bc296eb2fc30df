# shellcheck shell=bash
# What the tests of reports and comparisons share.

# alone COMMAND...: without the descriptors and variables of bats, which a sandbox would inherit.
alone() {
	bare env -i PATH="$PATH" HOME="$HOME" ASAN_OPTIONS="${ASAN_OPTIONS:-}" "$@"
}

# box NAME [OPTION]... -- [FLAG]...: measures a bwrap line that is tight but for those flags.
box() {
	local options=(--name "$1" --pass boundary)
	while shift && [[ $1 != -- ]]; do
		options+=("$1")
	done
	alone pinlab measure "${options[@]}" -- bwrap --unshare-all --new-session --clearenv --as-pid-1 \
		--cap-drop ALL --ro-bind '{probe}' '{probe}' "${@:2}" '{probe}' || (($? == 1))
}
