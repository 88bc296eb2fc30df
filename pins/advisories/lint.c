/* Slips in a record that would otherwise change a verdict unnoticed. */
#include "base/date.h"
#include "pins/advisories/record.h"

static const char *const record_keys[] = {
	"schema_version", "id",	     "modified",	  "published", "withdrawn", "aliases",
	"upstream",	  "related", "summary",		  "details",   "severity",  "affected",
	"references",	  "credits", "database_specific", NULL
};
static const char *const affected_keys[] = { "package",	 "severity",	       "ranges",
					     "versions", "ecosystem_specific", "database_specific",
					     NULL };
static const char *const version_keys[] = { "version",	       "status",  "versionType", "lessThan",
					    "lessThanOrEqual", "changes", NULL };
static const char *const event_keys[] = { "introduced", "fixed", "last_affected", "limit", NULL };

/* The format grows, so unless the list `is_closed`, only a key that is nearly a known one is
 * refused. */
static int check_keys(const json_t *object, const char *const known[], bool is_closed,
		      struct err *err)
{
	AUTO(arena_free) struct arena arena = { 0 };
	struct strs keys = json_keys(&arena, object);

	VEC_EACH(key, &keys) {
		if (text_index(known, *key) < 0 && (is_closed || text_nearest(*key, known)))
			return err_set(err, ERR_INPUT, "unknown key '%.40s'; %s", *key,
				       text_suggest(&arena, *key, known));
	}
	return 0;
}

/* As a number, 1.10 is 1.1. */
static int check_quoted(const json_t *value, const char *key, struct err *err)
{
	return json_is_number(value) ? err_set(err, ERR_INPUT,
					       "'%s' has a number; put the version in quotes", key)
				     : 0;
}

static int check_versions(const json_t *object, const char *const keys[], struct err *err)
{
	for (; *keys; keys++) {
		if (check_quoted(json_object_get(object, *keys), *keys, err) < 0)
			return -1;
	}
	return 0;
}

/* What is no list would read as an empty one. */
static int check_lists(const json_t *object, const char *const keys[], struct err *err)
{
	for (; *keys; keys++) {
		const json_t *value = json_object_get(object, *keys);

		if (value && !json_is_null(value) && !json_is_array(value))
			return err_set(err, ERR_INPUT, "'%s' is not a list; put it in brackets",
				       *keys);
	}
	return 0;
}

static int check_date(const json_t *object, const char *key, struct err *err)
{
	const json_t *value = json_object_get(object, key);
	int64_t moment;

	if (!value || json_is_null(value) || json_get_stamp(object, key, &moment))
		return 0;
	return err_set(err, ERR_INPUT,
		       "'%s' is not a time; write it as 2026-05-21T00:00:00Z, or remove it", key);
}

static int check_affected(const json_t *affected, bool is_cve, struct err *err)
{
	const json_t *item, *event;
	size_t i, j;

	if (check_lists(affected, WORDS("versions", "ranges"), err) < 0)
		return -1;
	json_array_foreach(json_object_get(affected, "versions"), i, item) {
		if (check_quoted(item, "versions", err) < 0 ||
		    check_keys(item, version_keys, false, err) < 0 ||
		    check_versions(item, WORDS("version", "lessThan", "lessThanOrEqual"), err) < 0)
			return -1;
	}
	json_array_foreach(json_object_get(affected, "ranges"), i, item) {
		json_array_foreach(json_object_get(item, "events"), j, event) {
			if (check_keys(event, event_keys, true, err) < 0 ||
			    check_versions(event, event_keys, err) < 0)
				return -1;
		}
	}
	return is_cve ? 0 : check_keys(affected, affected_keys, false, err);
}

int record_lint(const json_t *json, struct err *err)
{
	const json_t *about = json_object_get(json, "cveMetadata"), *affected;
	const json_t *body =
		about ? json_object_get(json_object_get(json, "containers"), "cna") : json;
	size_t i;

	if (check_lists(body, WORDS("affected", "aliases"), err) < 0)
		return -1;
	json_array_foreach(json_object_get(body, "affected"), i, affected) {
		if (check_affected(affected, about != NULL, err) < 0)
			return -1;
	}
	if (about)
		return check_date(about, "datePublished", err) < 0
			       ? -1
			       : check_date(body, "datePublic", err);
	if (check_date(json, "published", err) < 0 || check_date(json, "withdrawn", err) < 0)
		return -1;
	return check_keys(json, record_keys, false, err);
}
