#!/usr/bin/env bats
# The report, in a real browser.
# shellcheck source=tests/e2e/history.bash
source "$BATS_TEST_DIRNAME/history.bash"

# in_browser WIDTH EXPRESSION: its value, with report.html as `d` in a frame of that width.
in_browser() {
	need chromium
	cat >frame.html <<-EOF
		<iframe src="report.html" width="$1" onload="const d = this.contentDocument;
		const all = s => [...d.querySelectorAll(s)]; document.body.textContent = 'RESULT ' + ($2)"></iframe>
	EOF
	HOME=$PWD timeout 120 chromium --headless --no-sandbox --disable-gpu --allow-file-access-from-files \
		--host-resolver-rules='MAP * ~NOTFOUND' --dump-dom "file://$PWD/frame.html" 2>/dev/null 3>&- |
		sed -n 's/.*<body>RESULT \([^<]*\).*/\1/p' >result
}

@test "the same run gives the same bytes, the matrix comes first, and every link has its place" {
	pinlab lag study --offline
	pinlab report -o report.html
	pinlab lag study --offline --as-of 2025-01-01
	cmp report.html <(TZ=Asia/Tokyo pinlab report 1 -o -)
	in_browser 390 "[d.querySelector('h2').textContent, all('svg').length, all('svg rect').length,
		all('a').length > 50, all('a').every(a => d.getElementById(a.getAttribute('href').slice(1))),
		d.documentElement.scrollWidth <= 390, all('[src], link, script').length]"
	same "$(<result)" "Qualification,5,7,true,true,true,0"
}

@test "hostile tags, pins and advisories stay text in HTML and in Markdown" {
	usual_engine
	evil='<img src=x onerror=alert(1)>[a](http://b)|'
	osv CVE-2025-1 2025-03-05 'introduced:0 fixed:1.0.1' "summary: \"$evil\\u001b[2J\""
	pins 01-05 "</title></svg>$evil" 01-10 v1.0.0
	pinlab lag my.yaml --as-of 2025-06-01
	pinlab report -o report.html
	pinlab report -o report.md
	run -1 grep -E '<img|\]\(http|'$'\033' report.md
	has "$(<report.md)" "## Qualification" "| product |"
	in_browser 1000 "[all('img').length, d.body.textContent.split('<img src=x').length > 2]"
	same "$(<result)" 0,true
}

@test "a report says when its run was made under other rules" {
	tar xf "$BATS_TEST_DIRNAME/../fixtures/1/lab.tar.xz"
	has "$(pinlab report 2 -o -)" "not judged again: made under rules 1" "answer otherwise"
	pinlab lag study --quiet
	run -0 pinlab report -o -
	[[ $output != *"judged again"* ]]
}
