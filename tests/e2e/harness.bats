#!/usr/bin/env bats
# The tests of the tests: what must fail a test or a run does.
# shellcheck disable=SC2016 # the lines are for the inner test
# shellcheck source=tests/e2e/common.bash
source "$BATS_TEST_DIRNAME/common.bash"

# suite STATUS BODY...: tests/run exits so on a file with a test for each BODY.
suite() {
	local body count=0
	mkdir -p inner
	echo "source '$BATS_TEST_DIRNAME/common.bash'" >inner/inner.bats
	for body in "${@:2}"; do
		printf '@%s "case %d" {\n%s\n}\n' test $((++count)) "$body" >>inner/inner.bats
	done
	# The inner bats must not take this one's state or programs for its own.
	run "-$1" env -i PATH="${PATH//"$BATS_LIBEXEC:"/}" "$BATS_TEST_DIRNAME/../run" "$PINLAB_BUILD" '' "$PWD/inner"
}

@test "a test may be skipped for a need that the host lacks, and for no other reason" {
	suite 0 true 'need PINLAB_FIRECRACKER; false'
	has "$output" "1 passed, 0 failed, 1 skipped"
	suite 1 true skip 'skip "it is unmeasured"' 'skip "needs jq"' 'need jq'
	has "$output" "1 passed, 4 failed, 0 skipped" "not for a need that this host lacks"
}

@test "a test cannot claim a need that the host meets" {
	need debian
	suite 1 true 'skip "needs debian"' 'need debian; false'
	has "$output" "1 passed, 2 failed, 0 skipped"
}

@test "a missing tool is no lack of the host's" {
	mkdir bin
	ln -s "$(command -v mktemp)" "$(command -v rm)" bin
	run -2 env PATH="$PWD/bin" "$BATS_TEST_DIRNAME/../tools/host-has" acls
	has "$output" "setfacl is missing"
}

@test "a run fails if all was skipped, a file has no test, or no file matches" {
	suite 1 'need PINLAB_FIRECRACKER'
	has "$output" "No test ran"
	suite 1
	has "$output" "inner.bats ran no test"
	run -1 "$BATS_TEST_DIRNAME/../run" "$PINLAB_BUILD" no-such-file "$PWD/inner"
	has "$output" "No test ran"
}

@test "a failure in a substitution or a pipeline fails the test" {
	suite 1 'same "$(false)" ""' 'diff <(false) <(false)' 'false | cat' \
		'for x in $(false); do false; done' 'same "$(false | wc -l)" 0' 'same "$(exits 1 true)" ""'
	has "$output" "0 passed, 6 failed" "status 1 in a subshell: false"
	suite 0 'same "$(exits 1 false)" ""' 'run -1 false' 'same "$(head -n 1 <(yes))" y'
}

@test "lint finds a command whose failure the shell would pass over" {
	for line in 'false && true' '! true' 'a "$(b)" && c'; do
		echo "$line" >sample
		run -1 "$BATS_TEST_DIRNAME/../../scripts/check-tests" sample
	done
	printf '%s\n' '(cd a && b)' '[[ a && b ]]' "sh -c 'a && b'" 'a && break' >sample
	"$BATS_TEST_DIRNAME/../../scripts/check-tests" sample
}
