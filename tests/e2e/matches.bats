#!/usr/bin/env bats
# Which matches of a rule are pins: comments, several in one file, and go.mod.
# shellcheck source=tests/e2e/gate.bash
source "$BATS_TEST_DIRNAME/gate.bash"

# reads RULE-KEYS: each line of stdin is FILE|TEXT|PINS, which the gate must find in that text.
reads() {
	local file text want
	while IFS='|' read -r file text want; do
		rm -rf product
		commit product 5 "$file" "$text"
		write_set "{path: $file, $1}"
		verdict >/dev/null
		same "$text: $(said '[.pins[].pin] | sort | join(",")')" "$text: $want"
	done
}

@test "a comment is no pin, in the syntax of the file's language, and every live match is one" {
	young_engine
	reads "match: 'E ?= ?\"?(?<pin>v[\d.]+)'" <<-'EOF'
		Dockerfile|# E=v1.3.0\nARG E=v1.2.0\nFROM b\nARG E=v1.0.0\nARG E=v1.2.0|v1.0.0,v1.2.0
		Makefile|\xef\xbb\xbf#E=v1.3.0\r\nE=v1.0.0 # was E=v1.2.0\r|v1.0.0
		get.sh|echo "# no comment" ${#x} dir/* E=v1.0.0 */x|v1.0.0
		ci.yaml|name: don't # isn't E=v1.3.0\nrun: get a#b E=v1.0.0|v1.0.0
		a.go|/* E = "v1.3.0"\nE = "v1.2.0" */ u := "http://a/*"; E = "v1.0.0" // E = "v1.1.0" */|v1.0.0
		a.go|s := `\n/*\n`\nE = "v1.0.0"\n/**/|v1.0.0
		a.h|#define E = "v1.0.0"\n// E = "v1.3.0"|v1.0.0
		a.tf|# E = "v1.3.0"\n// E = "v1.2.0"\nE = "v1.0.0"|v1.0.0
		pom.xml|<!--\nE=v1.3.0 --><a>E=v1.0.0</a>|v1.0.0
		Dockerfile|RUN true \\\n  ; E=v1.0.0 get|v1.0.0
		recipe|true \\\n  ; E=v1.0.0 get|v1.0.0
		Jenkinsfile|sh '''\nrm /*.o\nE=v1.0.0\nls */\n'''|v1.0.0
		a.nix|x = ''\nrm /*.o\nE=v1.0.0\nls */\n'';|v1.0.0
		a.tf|x = <<T\nrm build/*\nE=v1.0.0\nls */\nT|v1.0.0
		Makefile|E=v1.2.0#E=v1.3.0\n\tget a#b E=v1.0.0 # E=v1.1.0|v1.0.0,v1.2.0
		a.py|E="v1.2.0"#E="v1.0.0"|v1.2.0
		a.sh|E=v1.2.0;# E=v1.0.0|v1.2.0
		deps|// E=v1.3.0\n; E=v1.2.0\n  --build-arg E=v1.0.0|v1.0.0
	EOF
	commit product 4 only '# E=v1.3.0'
	write_set "{path: only, match: 'E=(?<pin>.*)'}"
	fails 2 "has it only in comments" check my.yaml
}

@test "a pattern neither runs into a comment by accident, nor loses one that it names" {
	young_engine
	reads "match: '^.*E=(?<pin>.*)$'" <<<'a.sh|E=v1.0.0  # E=v1.3.0|v1.0.0'
	reads "match: '@\w+ # (?<pin>\S+)'" <<<'a.yml|uses: e@abc # v1.0.0\n# uses: e@abc # v1.3.0|v1.0.0'
	reads "match: 'name=engine\nV=(?<pin>\S+)'" <<<'a.sh|# name=other\nV=v9\n# name=engine\nV=v1.0.0|v1.0.0'
	reads "after: 'name=engine', match: 'V=(?<pin>\S+)'" <<-'EOF'
		a.sh|# name=engine\n# V=v1.3.0\nV=v1.0.0\nV=v9|v1.0.0
		a.sh|# name=engine\nV=v9\nname=engine\nV=v1.0.0\nV=v8\nname=engine\nV=v1.2.0|v1.0.0,v1.2.0
	EOF
	reads "after: '\A', match: 'V=(?<pin>\S+)'" <<<'a.sh|V=v1.2.0\nV=v1.0.0|v1.2.0'
	reads "match: 'USE=(?<pin>\S+)', follow: '\b{pin}=(?<pin>\S+)'" <<-'EOF'
		a.sh|# A=v1.3.0\nA=v1.2.0\nA=v1.0.0\nUSE=A|v1.0.0,v1.2.0
		a.sh|A=B\nB=A\nUSE=A\nUSE=v1.2.0|A,v1.2.0
	EOF
}

@test "of several pins, any one exposes or freezes the product, in lag too" {
	young_engine
	osv CVE-2 "$(ago 20)" 'introduced:1.2.0 fixed:1.3.0'
	commit product 300 pin 'engine = v1.1.0'
	commit product 10 pin 'engine = v1.2.0\nengine = v1.1.0'
	same "$(verdict)" "1 frozen:fails CVE-2:fails"
	pinlab lag my.yaml
	same "$(ask "SELECT version, state, version_age_days, open_advisories FROM pin_status WHERE run = 2")" "1.1.0 frozen 300 1"
	same "$(ask "SELECT downstream_lag_days FROM patch_lag WHERE run = 2 AND state = 'exposed'")" 10
	pinlab audit
}

@test "the gate judges every path and every rule, with its own age" {
	young_engine
	commit product 300 pin 'engine = v1.3.0' other 'version v1.1.0' arm 'engine = v1.3.0'
	commit product 5 arm 'engine = v1.0.0'
	write_set "{path: [pin, arm], match: '= (?<pin>.*)'}, {path: other, match: 'version (?<pin>.*)'}"
	same "$(verdict --update)" "1 CVE-1:fails frozen:fails"
	same "$(said '[.pins[].path] | join(" ")')" "arm pin other"
}

@test "go.mod is read as Go reads it: a replacement is the pin, and an exclusion is none" {
	young_engine
	reads "match: 'a.org/e (?<pin>v\S+)'" <<-'EOF'
		go.mod|require a.org/e v1.3.0\nreplace a.org/e => a.org/e v1.0.0|v1.0.0
		go.mod|require (\n\ta.org/e v1.0.0 // indirect\n)\nreplace (\n\ta.org/e v1.0.0 => a.org/e v1.3.0\n)|v1.3.0
		go.mod|require a.org/e v1.0.0\nreplace a.org/e v1.1.0 => a.org/e v1.3.0|v1.0.0
		go.mod|require a.org/e v1.3.0\nreplace a.org/e v1.3.0 => a.org/e v1.0.0\nreplace a.org/e => a.org/e v1.2.0|v1.0.0
		go.mod|require a.org/e v1.3.0\nexclude a.org/e v1.0.0\n// replace a.org/e => a.org/e v1.0.0|v1.3.0
		go.mod|require a.org/e v1.3.0\nreplace a.org/e => ../e|../e
		go.mod|require a.org/e v1.3.0\nreplace a.org/e => b.org/fork v1.3.0|b.org/fork v1.3.0
	EOF
	same "$(verdict)" "1 unknown:unknown"
	commit product 4 go.mod "require a.org/e v1.3.0\nreplace a.org/e => b.org/fork v0.0.0-20250101000000-$(id_of engine v1.0.0 | head -c 12)"
	same "$(verdict)" "1 CVE-1:fails"
}

@test "a workspace's replacement comes before the module's own" {
	young_engine
	commit product 5 app/go.mod 'require a.org/e v1.3.0\nreplace a.org/e => a.org/e v1.2.0'
	write_set "{path: app/go.mod, match: 'a.org/e (?<pin>v\S+)'}"
	same "$(verdict)" 0
	commit product 4 go.work 'use ./app\nreplace a.org/e => a.org/e v1.0.0'
	same "$(verdict) $(said '.pins[] | "\(.path):\(.line)"')" "1 CVE-1:fails go.work:2"
}

@test "a series, a release branch and a range all float" {
	young_engine
	release v1.3.1 20
	git -C engine branch release-1.2 v1.2.0
	write_set "{path: pin, match: 'engine = (?<pin>[>=]*(?<version>.*))'}"
	for pin in 1.3 v1.3 release-1.2 '>=1.3.1'; do
		pins 5 "$pin"
		same "$(verdict)" "1 unknown:unknown"
		has "$(said '.problems[0].detail')" "$pin is floating"
	done
	pins 4 1.2
	same "$(verdict)" 0
}

@test "a pin that goes from one file of several is missed, unless it has moved" {
	young_engine
	commit product 20 pin 'engine = v1.3.0' arm 'engine = v1.3.0'
	write_set "{path: [pin, arm, new], match: '= (?<pin>v.*)'}"
	commit product 10 pin 'moved' new 'engine = v1.3.0'
	same "$(verdict)" 0
	commit product 5 arm 'engine = latest'
	same "$(verdict)" "1 unknown:unknown"
	has "$(said '.problems[0].detail')" "arm has had no live match since $(ago 5)"
	commit product 4 arm ''
	same "$(verdict)" 0
}

@test "later rules count for lag, and for the gate offline and on a past day" {
	young_engine
	commit product 20 pin 'engine = v1.3.0' other 'version v1.0.0'
	serve_git product
	write_set "{path: pin, match: '= (?<pin>.*)'}, {path: other, match: 'version (?<pin>.*)'}"
	sed -i "s,git: product,git: $server/product," my.yaml
	pinlab lag my.yaml
	same "$(ask "SELECT pin, open_advisories FROM pin_status")" "v1.3.0 1"
	has "$(pinlab why product:patching)" "is fails"
	same "$(verdict --offline)" "1 CVE-1:fails"
	same "$(verdict --as-of "$(ago 10)")" "1 CVE-1:fails"
	pinlab lock my.yaml --check
	pinlab audit
}

@test "in one file, a later rule is another place if it finds a version, and else a looser reading" {
	young_engine
	write_set "{path: pin, match: 'A=(?<pin>.*)'}, {path: pin, match: 'B=(?<pin>.*)'}"
	commit product 20 pin 'A=v1.3.0\nB=main'
	commit product 10 pin 'A=v1.3.0\nB=v1.0.0'
	pinlab lag my.yaml --as-of "$(ago 15)"
	pinlab lag my.yaml
	same "$(ask "SELECT open_advisories FROM pin_status ORDER BY run" | xargs)" "0 1"
	pinlab lag my.yaml --as-of "$(ago -200)"
	same "$(ask "SELECT state, pin FROM pin_status WHERE run = 3")" "frozen v1.0.0"
	pinlab audit
}
