# shellcheck shell=bash
# What the tests of reports and comparisons share.

# box NAME [OPTION]... -- [FLAG]...: measures a bwrap line that is tight but for those flags.
box() {
	local options=(--name "$1" --pass boundary)
	while shift && [[ $1 != -- ]]; do
		options+=("$1")
	done
	pinlab measure "${options[@]}" -- bwrap --unshare-all --new-session --clearenv --as-pid-1 --cap-drop ALL \
		--ro-bind '{probe}' '{probe}' "${@:2}" '{probe}' >box.log 2>&1 3>&- 4>&- || (($? == 1)) || {
		cat box.log >&2
		return 1
	}
}
