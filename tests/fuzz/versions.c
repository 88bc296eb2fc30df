/* Versions, and the ranges of advisory records. The input is three versions, a line each, then
 * JSON. */
#include "tests/fuzz/fuzz.h"

#include "pins/lag/range.h"
#include "pins/versions/version.h"

static int order(const char *a, const char *b)
{
	int result = ordering_default.compare(a, b);

	return (result > 0) - (result < 0);
}

static void judge(struct arena *arena, const char *text, const char *version)
{
	AUTO(json_release) json_t *json = json_loads(text, 0, NULL);
	AUTO(json_release) json_t *locked = NULL;
	struct package_filter filter = { &ordering_default, .take_all = true };
	struct record record = { "source", "file", digest_bytes("", 0) };
	struct records again = { 0 };
	struct upstream upstream = { .ordering = &ordering_default };
	struct pin_event pin = { .version = version };
	struct point point = point_of(&upstream, &pin);

	if (!json)
		return;
	(json_object_get(json, "cveMetadata") ? record_read_cve
					      : record_read_osv)(arena, json, &filter, &record);
	range_describe(arena, &record);
	range_is_behind(&record, &point);
	range_is_fixed_by(&record, &point);
	locked = records_to_json(&(struct records){ &record, 1 });
	/* A lock must answer as the record did. It keeps no ranges of one that is skipped. */
	if (!record.skipped && records_from_json(arena, locked, &again))
		MUST(range_judge(&record, &point) == range_judge(again.at, &point));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO(arena_free) struct arena arena = { 0 };
	const char *text = arena_copy(&arena, data, size), *v[3];

	ARRAY_EACH(version, v) {
		size_t len = strcspn(text, "\n");

		*version = version_in(arena_copy(&arena, text, len));
		text += len + (text[len] != '\0');
		if (!*version)
			return 0;
		version_commit(&arena, *version);
		version_names_stage(*version);
	}
	MUST(order(v[0], v[0]) == 0 && order(v[0], v[1]) == -order(v[1], v[0]));
	MUST(order(v[0], v[1]) > 0 || order(v[1], v[2]) > 0 || order(v[0], v[2]) <= 0);
	MUST(ordering_default.shares_branch(v[0], v[0]) &&
	     version_wildcard_stem(&arena, version_branch(&arena, v[0])));
	judge(&arena, text, v[0]);
	return 0;
}
