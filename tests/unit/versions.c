/* Versions, and what advisory records say about them. */
#include "tests/unit/unit.h"

#include "pins/advisories/gather.h"
#include "pins/lag/range.h"
#include "pins/set/set_lag.h"
#include "pins/versions/version.h"

TEST(versions_are_ordered_as_their_projects_mean_them)
{
	static const char *const rising[] = {
		"0.9",	      "1.0.0-alpha",
		"1.0.0-rc8",  "1.0.0-rc8.0.20190930145003-cad42f6e0932",
		"1.0.0-rc9",  "1.0.0-rc10",
		"1.0.0-rc95", "1.0",
		"1.0+k3s1",   "1.0+k3s2",
		"1.0+k3s10",  "1.0.0a",
		"1.0.0.1",    "1.2b1",
		"1.2",	      "1.10",
		"20260209.1", "99999999999999999999999"
	};

	ARRAY_EACH(a, rising) {
		ARRAY_EACH(b, rising) {
			assert_int_equal(ordering_default.compare(*a, *b) < 0, a < b);
			assert_int_equal(ordering_default.compare(*a, *b) > 0, a > b);
		}
	}
	assert_int_equal(ordering_default.compare("1.2.0-rc-1", "1.2-RC.1+incompatible"), 0);
}

TEST(labels_give_up_their_version_and_commit)
{
	assert_string_equal(version_in("Release 20241028.0"), "20241028.0");
	assert_string_equal(version_in("go1.22"), "1.22");
	assert_null(version_in("main"));
	assert_null(version_in("1.2 and earlier"));
	assert_string_equal(version_commit(&f->arena, "v1.14.1_458ca91"), "458ca91");
	assert_string_equal(version_commit(&f->arena, "v1.2-3-gabcdef0"), "abcdef0");
	assert_null(version_commit(&f->arena, "release-20260209"));
}

/* `json` has single quotes. Returns a letter for each version: affected, clear or unknown. */
static const char *verdicts(struct fixture *f, const char *json, const char *versions)
{
	AUTO(json_release)
	json_t *document = json_loads(text_replace(&f->arena, json, "'", "\""), 0, NULL);
	struct strs list = text_split(&f->arena, versions, " ");
	char *letters = arena_alloc(&f->arena, list.len + 1);
	struct package_filter filter = { &ordering_default, .take_all = true };
	struct upstream upstream = { .ordering = &ordering_default };
	struct record record = { 0 };

	assert_non_null(document);
	(strstr(json, "containers") ? record_read_cve : record_read_osv)(&f->arena, document,
									 &filter, &record);
	for (size_t i = 0; i < list.len; i++) {
		struct pin_event pin = { .version = list.at[i] };
		struct point point = point_of(&upstream, &pin);

		letters[i] = "acu"[range_judge(&record, &point)];
	}
	return letters;
}

#define OSV(events) "{'affected':[{'ranges':[{'type':'SEMVER','events':[" events "]}]}]}"
#define CVE(versions, rest) \
	"{'containers':{'cna':{'affected':[{'versions':[" versions "]" rest "}]}}}"
#define AFFECTED(version) "{'status':'affected','version':'" version "'}"

TEST(a_higher_branch_can_still_be_affected)
{
	assert_string_equal(verdicts(f,
				     OSV("{'fixed':'1.3.3'},{'introduced':'0'},{'introduced':'1.3."
					 "0-rc.1'},{'fixed':'1.2.8'}"),
				     "1.2.7 1.2.8 1.3.0 1.3.3"),
			    "acac");
	assert_string_equal(verdicts(f, OSV("{'introduced':'2'},{'last_affected':'2'}"), "1 2 3"),
			    "cac");
	assert_string_equal(verdicts(f, OSV("{'introduced':'2'}"), "1 2 3"), "caa");
}

TEST(ranges_without_a_lower_bound_do_not_take_a_fix_back)
{
	assert_string_equal(verdicts(f, CVE(AFFECTED("< 1.2.8") "," AFFECTED("< 1.4.3"), ""),
				     "1.2.7 1.2.9 1.3.0 1.4.2 1.4.3"),
			    "acaac");
}

TEST(cve_records_are_read_in_all_their_spellings)
{
	assert_string_equal(verdicts(f, CVE(AFFECTED(">= 1.2.0-rc-1, <= 1.2.0-rc.2"), ""),
				     "1.1 1.2.0-rc.1 1.2.0-rc.2 1.2.0"),
			    "caac");
	assert_string_equal(
		verdicts(f,
			 CVE("{'status':'affected','version':'1','lessThan':'2.*','changes':"
			     "[{'at':'2.0','status':'affected'},{'at':'1.5','status':'unaffected'}]"
			     "}",
			     ""),
			 "0.9 1.4 1.5 2.7 3.0"),
		"cacac");
	assert_string_equal(verdicts(f,
				     CVE("{'status':'unaffected','version':'2','lessThan':'*'}",
					 ",'defaultStatus':'affected'"),
				     "1 2 3"),
			    "acc");
}

TEST(no_usable_range_is_never_read_as_clear)
{
	assert_string_equal(verdicts(f,
				     CVE("{'status':'unaffected','version':'2'}",
					 ",'defaultStatus':'unaffected'"),
				     "1 2 3"),
			    "uuu");
	assert_string_equal(verdicts(f, CVE(AFFECTED("n/a"), ""), "1"), "u");
	assert_string_equal(verdicts(f, CVE(AFFECTED("2"), ""), "1 2 3"), "uau");
	assert_string_equal(verdicts(f, OSV("{'introduced':'0'},{'fixed':'soon'}"), "1"), "u");
	assert_string_equal(verdicts(f, "{'id':'bare'}", "1"), "u");
	assert_string_equal(verdicts(f, CVE(AFFECTED("< 1.2.x"), ""), "1.2.6"), "u");
	assert_string_equal(verdicts(f, CVE(AFFECTED("< 1a30a8f3"), ""), "1.2.6"), "u");
	assert_string_equal(verdicts(f, CVE(AFFECTED(">= 1.3.0, < 1.2.8"), ""), "1.2.6"), "u");
	assert_string_equal(
		verdicts(f, CVE(AFFECTED("1.2.7-1.0.0"), ",'defaultStatus':'unaffected'"), "1.2.6"),
		"u");
}

#define MODULE(name, events)                         \
	"{'package':{'ecosystem':'Go','name':'" name \
	"'},'ranges':[{'type':'SEMVER','events':[{'introduced':'0'}" events "]}]}"

TEST(each_go_module_keeps_to_its_major_version)
{
	assert_string_equal(verdicts(f,
				     "{'affected':[" MODULE("a/b", ",{'fixed':'1.7.2'}") "," MODULE(
					     "a/b/v2", ",{'fixed':'2.0.4'}") "]}",
				     "1.7.1 1.7.2 2.0.3 2.0.4"),
			    "acac");
	assert_string_equal(verdicts(f,
				     "{'affected':[" MODULE("a/b", "") "," MODULE(
					     "a/b/v2", ",{'fixed':'2.0.4'}") "]}",
				     "1.9 2.0.3 2.0.4 27.1.1"),
			    "aaca");
	assert_string_equal(verdicts(f, "{'affected':[" MODULE("a/b/v2", "") "]}", "1.9 2.5 3.0"),
			    "cac");
}

#define RANGE(events) "{'type':'SEMVER','events':[" events "]}"

TEST(osv_ranges_follow_the_schema)
{
	static const struct {
		const char *ranges, *versions, *want;
	} cases[] = {
		{ RANGE("{'limit':'2'},{'introduced':'1'}"), "0.9 1 1.9 2 3", "caacc" },
		{ RANGE("{'introduced':'1'},{'limit':'2'},{'limit':'3'}"), "2 3", "ac" },
		{ RANGE("{'introduced':'1'},{'limit':'2'},{'limit':'*'}"), "2 3", "aa" },
		{ RANGE("{'introduced':'0'},{'fixed':'1'},{'introduced':'2'},{'fixed':'5'},{'limit'"
			":'3'}"),
		  "0.5 1 2 3 4", "acacc" },
		{ RANGE("{'introduced':'0'},{'limit':'2'}") "," RANGE("{'introduced':'3'}"),
		  "1 2 3", "aca" },
		{ RANGE("{'introduced':'0'},{'fixed':'1.2.8'}") "," RANGE(
			  "{'introduced':'0'},{'fixed':'1.3.3'}"),
		  "1.2.9 1.3.3", "ac" },
		{ RANGE("{'introduced':'0'},{'fixed':'1.3.3'},{'fixed':'1.2.8'}"),
		  "1.2.7 1.2.9 1.3.0 1.3.3", "acac" },
		{ RANGE("{'introduced':'2'},{'fixed':'2'},{'introduced':'1'},{'fixed':'3'}"),
		  "1 2 3", "aac" },
		{ RANGE("{'introduced':'2'},{'fixed':'2'}"), "1 2 3", "ccc" },
		{ RANGE("{'introduced':' v1.0 ','fixed':'1.1'}"), "0.9 1.0 1.1", "cac" },
		{ RANGE("{'introduced':'0'},{'fixed':'1'}") "," RANGE(""), "0.5 1", "au" },
		{ RANGE("{'introduced':'0'},{'fixed':'1.0+k3s2'}"), "1.0+k3s1 1.0+k3s2", "ac" },
		{ RANGE("{'introduced':'0'},{'last_affected':'1.0'}"), "1.0+k3s1 1.0.1", "ac" },
	};

	ARRAY_EACH(c, cases) {
		const char *json =
			arena_printf(&f->arena, "{'affected':[{'ranges':[%s]}]}", c->ranges);

		if (!text_equal(verdicts(f, json, c->versions), c->want))
			give_up(c->ranges, verdicts(f, json, c->versions));
	}
	assert_string_equal(verdicts(f,
				     "{'affected':[{'versions':['3','5.x'],'ranges':[" RANGE(
					     "{'introduced':'0'},{'limit':'2'}") "]}]}",
				     "1 2 3 4 5.1"),
			    "acaca");
}

TEST(untidy_ranges_are_read_if_they_are_plain)
{
	static const char *const versions = "0.9 1.0.0 1.2.0 1.2.7 1.2.8 1.3.0 2.0.0";
	static const char *const cases[][2] = {
		{ ">= 1.0, < 1.2.8", "caaaccc" },
		{ "  >=1.0 ,<  v1.2.8\\t", "caaaccc" },
		{ ">= 1.0 && < 1.2.8", "caaaccc" },
		{ "< 1.2.8, >= 1.0", "caaaccc" },
		{ "1.0 before 1.2.8", "caaaccc" },
		{ "from 1.0 and prior to 1.2.8", "caaaccc" },
		{ "1.0.0 through 1.2.7", "caaaccc" },
		{ "1.0.0 - 1.2.7", "caaaccc" },
		{ "v1.0.0 to v1.2.7", "caaaccc" },
		{ "prior to 1.2", "aaccccc" },
		{ "All versions before 1.2.8.", "aaaaccc" },
		{ "Fixed in 1.2.8", "aaaaccc" },
		{ "1.2.7 and earlier", "aaaaccc" },
		{ "≤1.2.7", "aaaaccc" },
		{ "v1.2 and earlier", "aaauucc" },
		{ "1.2.x and prior", "aaaaacc" },
		{ "<= 1.2.x", "aaaaacc" },
		{ "1.x", "caaaaac" },
		{ "1.2.*", "ccaaacc" },
		{ "1.2.x before 1.2.8", "ccaaccc" },
		{ "1.3.0 and later", "cccccaa" },
		{ "> 1.2.8", "cccccaa" },
		{ "< 1.2.8, >= 1.3.0, < 1.3.3", "aaaacac" },
		{ "< 1.0 || >= 2.0", "accccca" },
		{ "= 1.2.7", "uuuauuu" },
		{ "1.2.7, 1.3.0", "uuuauau" },
		{ "prior to 1.0.1 and 1.2.8", "aaaaccc" },
		{ "< 1.2.7, 1.3.3", "aaaccac" },
		{ "<= 1.2.7, 1.3.2", "aaaacac" },
		{ ">= 1.0, < 1.2.8, 1.3.3", "caaacac" },
		{ "fixed in 1.2.8 or 1.3.3", "aaaacac" },
		{ "before 1.0.0, 1.2.0 before 1.2.8", "acaaccc" },
		{ "< 1.0.0, = 1.3.0", "accccac" },
		{ "< 1.2.7, 1.2.8", "uuuuuuu" },
		{ "<= 1.2", "aaauucc" },
		{ "[1.2.0, 1.2.8)", "ccaaccc" },
		{ "(,1.0.0), (1.2.0,1.2.8], [2.0.0,)", "accaaca" },
		{ "[1.2.0, 1.2.7, 1.3.0]", "uuuuuuu" },
		{ "1.2.0-1.2.7", "ccaaccc" },
		{ "between 1.2.0 and 1.2.7", "ccaaccc" },
		{ "1.2.0 to 1.2.7 (inclusive)", "ccaaccc" },
		{ "from 1.2.0 (excluding) up to 1.2.8 (excluding)", "cccaccc" },
		{ "<= 1.2.8 excluding 1.2.7", "uuuuuuu" },
		{ "all versions", "aaaaaaa" },
		{ "pre-1.2", "uuuuuuu" },
		{ "^1.2.0", "uuuuuuu" },
		{ "!= 1.2.8", "uuuuuuu" },
		{ "before 2024-01-05", "uuuuuuu" },
		{ "< 1.2.8 on Windows", "uuuuuuu" },
		{ "not before 1.2.8", "uuuuuuu" },
		{ "<", "uuuuuuu" },
		{ "0", "uuuuuuu" },
		{ " ", "uuuuuuu" },
	};

	ARRAY_EACH(c, cases) {
		const char *json = arena_printf(&f->arena, CVE(AFFECTED("%s"), ""), (*c)[0]);

		if (!text_equal(verdicts(f, json, versions), (*c)[1]))
			give_up((*c)[0], verdicts(f, json, versions));
	}
}

TEST(cve_bounds_are_read_as_their_authors_write_them)
{
	assert_string_equal(
		verdicts(f,
			 CVE("{'status':'affected','version':'1.1','lessThan':'unspecified'},"
			     "{'status':'affected','version':'unspecified','lessThan':'< 1.3 '}",
			     ""),
			 "1.0 1.2 1.3"),
		"cac");
	assert_string_equal(
		verdicts(f, CVE("{'status':'affected','version':'before 2','lessThan':'3'}", ""),
			 "1"),
		"u");
	assert_string_equal(verdicts(f, CVE(AFFECTED("< 1") "," AFFECTED("n/a"), ""), "0.5 2"),
			    "au");
	assert_string_equal(
		verdicts(f,
			 "{'containers':{'cna':{'affected':[{'versions':[" AFFECTED(
				 "< 1") ",{'status':'unaffected','version':'1','lessThan':'*'}]},"
					"{'versions':[" AFFECTED(">= 1, < 2") "]}]}}}",
			 "1.5 2"),
		"ac");
}

TEST(a_short_last_version_leaves_its_series_in_doubt)
{
	assert_string_equal(
		verdicts(f,
			 CVE("{'status':'affected','version':'1.0','lessThanOrEqual':'1.2'}", ""),
			 "1.2.0 1.2.7 1.3.0"),
		"auc");
	assert_string_equal(verdicts(f, CVE(AFFECTED("1.2"), ",'defaultStatus':'unaffected'"),
				     "1.2.0 1.2.7 1.3.0"),
			    "auc");
}

TEST(one_platform_does_not_clear_another)
{
	static const char *const cases[][4] = {
		{ "'versions':[" AFFECTED("< 1.2.5") "]", "A",
		  "'versions':[" AFFECTED("< 1.3.3") "]", "acac" },
		{ "'versions':[" AFFECTED("< 1.2.5") "]", "B",
		  "'versions':[" AFFECTED("< 1.3.3") "]", "aaac" },
		{ "'defaultStatus':'unaffected'", "B", "'versions':[" AFFECTED("< 1.3.3") "]",
		  "aaac" },
		{ "'defaultStatus':'affected','versions':[{'status':'unaffected','version':'>= "
		  "1.2.5'}]",
		  "B",
		  "'defaultStatus':'affected','versions':[{'status':'unaffected','version':'>= "
		  "1.3.3'}]",
		  "aaac" },
	};

	ARRAY_EACH(c, cases) {
		const char *json = arena_printf(&f->arena,
						"{'containers':{'cna':{'affected':[{'platforms':['"
						"A'],%s},{'platforms':['%s'],%s}]}}}",
						(*c)[0], (*c)[1], (*c)[2]);

		assert_string_equal(verdicts(f, json, "1.2.4 1.2.7 1.3.0 1.3.3"), (*c)[3]);
	}
}

TEST(a_collection_may_be_the_engines_repository)
{
	AUTO(json_release)
	json_t *json = json_pack("{s{s{s[{ssssss}]}}}", "containers", "cna", "affected",
				 "collectionURL", "https://github.com/org/engine", "packageName",
				 "part", "defaultStatus", "affected");
	struct engine engine = { "engine", .ordering = &ordering_default,
				 .git = "https://github.com/org/engine" };
	struct package_filter filter = package_filter_of(&f->arena, &engine);
	struct record record = { 0 };

	record_read_cve(&f->arena, json, &filter, &record);
	assert_null(record.skipped);
	assert_int_equal(record.otherwise, VERDICT_AFFECTED);
}

TEST(only_the_engines_packages_are_its_own)
{
	static const struct {
		const char *packages, *source;
		struct named_package package;
		enum package_match want;
	} cases[] = {
		{ "", "", { "Go", "github.com/Org/engine/v2" }, PACKAGE_ENGINE },
		{ "", "", { NULL, "Engine" }, PACKAGE_ENGINE },
		{ "", "", { "Go", "github.com/org/other" }, PACKAGE_OTHER },
		{ "", "", { "npm", "engine" }, PACKAGE_OTHER },
		{ "", "", { "Maven:https://example.org", "engine" }, PACKAGE_OTHER },
		{ "", "", { "Linux", "engine" }, PACKAGE_ENGINE },
		{ "", "", { "in-house", "engine" }, PACKAGE_DOUBTFUL },
		{ "engine", "", { "in-house", "engine" }, PACKAGE_ENGINE },
		{ "", "", { "Debian:12", "engine", true }, PACKAGE_OTHER },
		{ "", "", { "Go", "github.com/fork/engine" }, PACKAGE_DOUBTFUL },
		{ "", "", { "Go", "github.com/org/engine/client", true }, PACKAGE_DOUBTFUL },
		{ "", "", { "Go", "github.com/old/name", true }, PACKAGE_DOUBTFUL },
		{ "", "", { "Go", "engine.dev/engine", true }, PACKAGE_ENGINE },
		{ "", "", { "crates.io", "engine" }, PACKAGE_DOUBTFUL },
		{ "", "", { "crates.io", "engine", true }, PACKAGE_ENGINE },
		{ "",
		  "osv:Go/github.com/old/name",
		  { "Go", "github.com/old/name" },
		  PACKAGE_ENGINE },
		{ "", "osv:Go/a.org/engine", { "Go", "github.com/fork/engine" }, PACKAGE_OTHER },
		{ "", "osv:Go/engine", { "npm", "engine" }, PACKAGE_OTHER },
		{ "npm/engine", "", { "npm", "engine" }, PACKAGE_ENGINE },
		{ "npm/engine", "", { "PyPI", "engine" }, PACKAGE_OTHER },
		{ "libengine", "", { "crates.io", "libengine" }, PACKAGE_ENGINE },
		{ "a.org/engine", "", { "Go", "github.com/fork/engine" }, PACKAGE_OTHER },
		{ "a.org/engine", "", { NULL, "engine" }, PACKAGE_ENGINE },
	};

	ARRAY_EACH(c, cases) {
		struct engine engine = { "engine", .ordering = &ordering_default,
					 .git = "git@github.com:org/engine.git",
					 .packages = text_split(&f->arena, c->packages, " "),
					 .advisories = text_split(&f->arena, c->source, " ") };
		struct package_filter filter = package_filter_of(&f->arena, &engine);

		if (package_match(&filter, &c->package) != c->want)
			give_up(package_describe(&f->arena, &c->package), c->packages);
	}
}

TEST(a_locked_record_is_read_again_from_its_stored_bytes)
{
	const char *text = "{id: X-1, affected: [ranges: [events: [introduced: 0, limit: 1.10]]]}";
	struct engine engine = { "engine", .ordering = &ordering_default, .git = "engine" };
	struct artifact artifact = { .kind = "advisory" };
	struct records records = { 0 };

	assert_ok(store_put(&f->lab, text, strlen(text), &artifact, &f->err));
	*VEC_PUSH(&f->arena, &records) =
		(struct record){ "feed", "a.yaml", artifact.digest, .id = "X-1" };
	*VEC_PUSH(&f->arena, &records) =
		(struct record){ "feed", "b.json", digest_bytes("", 0), .id = "X-2" };
	assert_ok(records_decode_again(&f->arena, &f->lab, &engine, &records, &f->err));
	assert_string_equal(range_describe(&f->arena, &records.at[0]), "limit 1.10");
	assert_string_equal(records.at[1].id, "X-2");
}

int main(void)
{
	return RUN(CASE(versions_are_ordered_as_their_projects_mean_them),
		   CASE(labels_give_up_their_version_and_commit),
		   CASE(a_higher_branch_can_still_be_affected),
		   CASE(ranges_without_a_lower_bound_do_not_take_a_fix_back),
		   CASE(cve_records_are_read_in_all_their_spellings),
		   CASE(no_usable_range_is_never_read_as_clear),
		   CASE(each_go_module_keeps_to_its_major_version),
		   CASE(osv_ranges_follow_the_schema),
		   CASE(untidy_ranges_are_read_if_they_are_plain),
		   CASE(cve_bounds_are_read_as_their_authors_write_them),
		   CASE(a_short_last_version_leaves_its_series_in_doubt),
		   CASE(one_platform_does_not_clear_another),
		   CASE(a_collection_may_be_the_engines_repository),
		   CASE(only_the_engines_packages_are_its_own),
		   CASE(a_locked_record_is_read_again_from_its_stored_bytes));
}
