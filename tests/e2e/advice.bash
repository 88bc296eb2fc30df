# shellcheck shell=bash
# Measures a wrapper, and changes its line as pinlab's advice says. The advice is read from its output.
# The line is made of the arrays `program`, `flags` and `last`, and the text `redirections`.
# pinlab is started by the words in `launcher`, if there are any.
# shellcheck source=tests/e2e/sandbox.bash
source "$BATS_TEST_DIRNAME/sandbox.bash"
launcher=() program=() flags=() last=()

# It leaves result.json.
measure_line() {
	bare "${launcher[@]}" bash -c "exec \"\$@\" ${redirections:-}" bash pinlab measure --pass boundary --json --quiet -- \
		"${program[@]}" "${flags[@]}" "${last[@]}" >result.json 2>messages || (($? == 1)) || cat messages >&2
}

# outcome PROBE: in the last result.
outcome() {
	jq -r --arg probe "$1" '.findings[] | select(.probe == $probe) | "\(.probe) \(.outcome)"' result.json
}

# fix_of PROBE: in the last result.
fix_of() {
	jq -r --arg probe "$1" '.problems[] | select(.probe == $probe).fix' result.json
}

# drop PATTERN: each flag that matches, when it is written FLAG=VALUE.
drop() {
	local kept=() flag i=0
	while ((i < ${#flags[@]})); do
		flag=("${flags[i++]}")
		while [[ ${flags[i]:--} != -* ]]; do
			flag+=("${flags[i++]}")
		done
		# shellcheck disable=SC2053 # it is a pattern
		[[ ${flag[0]}=${flag[*]:1} == $1 ]] || kept+=("${flag[@]}")
	done
	flags=("${kept[@]}")
}

# remove FLAG [VALUE]...
remove() {
	drop "$1=${2:-}*"
	(($# <= 2)) || remove "${@:3}"
}

# unmount GUESTPATH: drops the -v or --ro-bind of that path, or of a directory above it.
unmount() {
	drop "@(-v=*:$1@(=|:*|)|--ro-bind=* $1)"
	[[ -z ${1%/*} ]] || unmount "${1%/*}"
}

# follow PROBE: carries out each step of the last result's advice. A verb may have a list after it.
follow() {
	local verb code
	fix_of "$1" # for whoever reads a failure
	fix_of "$1" | jq -Rr 'scan("(?i)(add|remove any mount that brings in|remove|apply|start the line with|end the line with) (`[^`]*`(?:(?:,| and| or) `[^`]*`)*)")
		| (.[0] | ascii_downcase) as $verb | .[1] | scan("`([^`]*)`") | $verb, .[0]' >steps
	[ -s steps ]
	while read -r verb && read -r code; do
		case $verb in
		add) eval "flags+=($code)" ;;
		remove) eval "remove $code" ;;
		remove*) eval "unmount $code" ;;
		apply) change "$code" ;;
		start*) eval "program=($code \"\${program[@]}\")" ;;
		end*) redirections+=" $code" ;;
		esac
	done <steps
}

# closes PROBE...: one after the other. Each must still be open when its turn comes.
closes() {
	local probe
	measure_line
	for probe; do
		same "$(outcome "$probe")" "$probe open"
		follow "$probe"
		measure_line
		same "$(outcome "$probe")" "$probe closed"
	done
}
