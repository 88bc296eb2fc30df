/* The section of a set that describes engines. */
#include <string.h>

#include "base/date.h"
#include "pins/set/section.h"
#include "pins/versions/version.h"

static const struct field engine_fields[] = {
	{ FIELD(struct engine, class, FIELD_TEXT),
	  .choices = WORDS("microvm", "userspace-kernel", "container") },
	{ FIELD(struct engine, git, FIELD_TEXT), .required = true },
	{ FIELD(struct engine, releases, FIELD_PATTERN), .required = true },
	{ FIELD(struct engine, refs, FIELD_TEXTS) },
	{ FIELD(struct engine, advisories, FIELD_TEXTS) },
	{ FIELD(struct engine, packages, FIELD_TEXTS) },
	{ "release_dates", FIELD_LIST },
	{ "fuzzing", FIELD_MAP },
	{ 0 },
};

static const struct field release_date_fields[] = {
	{ FIELD(struct release_date, version, FIELD_TEXTS), .required = true },
	{ FIELD(struct release_date, date, FIELD_DAY), .required = true },
	{ FIELD(struct release_date, source, FIELD_TEXT), .required = true },
	{ 0 },
};

static const struct field fuzz_fields[] = {
	{ FIELD(struct fuzz_sources, harness, FIELD_PATTERN) },
	{ FIELD(struct fuzz_sources, oss_fuzz, FIELD_TEXT) },
	{ FIELD(struct fuzz_sources, project, FIELD_TEXT) },
	{ FIELD(struct fuzz_sources, dashboard, FIELD_TEXT) },
	{ FIELD(struct fuzz_sources, credited, FIELD_TEXT) },
	{ 0 },
};

const struct release_date *engine_release_date(const struct engine *engine, const char *version)
{
	VEC_EACH(cited, &engine->release_dates) {
		VEC_EACH(own, &cited->version) {
			if (version_compare(*own, version) == 0)
				return cited;
		}
	}
	return NULL;
}

static int decode_release_date(struct arena *arena, const struct node *node, struct engine *engine,
			       struct err *err)
{
	struct release_date *cited = VEC_PUSH(arena, &engine->release_dates);
	struct strs spelt;

	cited->node = node;
	if (fields_decode(arena, node, release_date_fields, cited, err) < 0)
		return -1;
	date_parse_day(cited->date, &cited->moment);
	spelt = cited->version;
	cited->version = (struct strs){ 0 };
	VEC_EACH(given, &spelt) {
		const char *version = version_in(*given);
		const struct release_date *other;

		if (!version || version_is_prerelease(version) || strpbrk(*given, " ,"))
			return node_fail(
				node_get(node, "version"), err,
				"'%s' is not a release's version; write 1.2.3, or [1.2.3, 1.3.1]",
				*given);
		if ((other = engine_release_date(engine, version)))
			return node_fail(node_get(node, "version"), err,
					 "line %zu dates %s too; remove one", other->node->line,
					 version);
		strs_add(arena, &cited->version, version);
	}
	return 0;
}

int section_engine(struct set *set, const struct node *node, struct err *err)
{
	struct engine *engine = VEC_PUSH(&set->arena, &set->engines);
	const struct node *dates = node_get(node, "release_dates");

	*engine = (struct engine){ .name = node->key, .node = node };
	if (fields_decode(&set->arena, node, engine_fields, engine, err) < 0 ||
	    (node_get(node, "fuzzing") && fields_decode(&set->arena, node_get(node, "fuzzing"),
							fuzz_fields, &engine->fuzzing, err) < 0))
		return -1;
	for (size_t i = 0; dates && i < dates->items.len; i++) {
		if (decode_release_date(&set->arena, dates->items.at[i].node, engine, err) < 0)
			return -1;
	}
	VEC_EACH(ref, &engine->refs) {
		if (!text_after(*ref, "refs/") || strchr(*ref, ':'))
			return node_fail(node_get(node, "refs"), err,
					 "'%s' is not a full ref such as refs/pull/7/head", *ref);
	}
	return field_need_group(node_get(node, "releases"), engine->releases, "version", err);
}
