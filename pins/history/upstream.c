#include "pins/history/upstream.h"

#include <string.h>

#include "base/date.h"
#include "pins/version.h"

bool release_is_out(const struct release *release, int64_t day)
{
	return release->counts && date_to_day(release->tag.date) <= day;
}

const struct release *upstream_release(const struct upstream *upstream, const char *version)
{
	const struct release *releases = upstream->releases.at, *found = NULL;
	size_t low = 0, count = upstream->releases.len;

	for (size_t high = count; low < high;) {
		size_t middle = low + (high - low) / 2;

		if (version_compare(releases[middle].version, version) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	for (; low < count && version_compare(releases[low].version, version) == 0; low++) {
		if (!found || (!found->counts && releases[low].counts))
			found = &releases[low];
	}
	return found;
}

const struct landmark *upstream_landmark(const struct upstream *upstream, const char *name)
{
	VEC_EACH(landmark, &upstream->landmarks) {
		if (strcmp(landmark->name, name) == 0)
			return landmark;
	}
	return NULL;
}

struct commit_id *upstream_commits(struct arena *arena, const struct upstream *upstream)
{
	struct commit_id *commits = arena_alloc(arena, upstream->releases.len * sizeof *commits);

	for (size_t i = 0; i < upstream->releases.len; i++)
		commits[i] = upstream->releases.at[i].tag.commit;
	return commits;
}

static int compare_releases(const void *left, const void *right)
{
	const struct release *a = left, *b = right;
	int order = version_compare(a->version, b->version);

	if (order == 0)
		order = (a->tag.date > b->tag.date) - (a->tag.date < b->tag.date);
	return order ? order : strcmp(a->tag.name, b->tag.name);
}

void upstream_sort(struct upstream *upstream)
{
	VEC_SORT(&upstream->releases, compare_releases);
}

void tip_to_json(const struct tip *tip, json_t *owner)
{
	json_put_text(owner, "tip", tip->commit.hex);
	json_put_stamp(owner, "tip_date", tip->date);
}

bool tip_from_json(const json_t *owner, struct tip *tip)
{
	return commit_id_parse(json_get_text(owner, "tip"), &tip->commit) &&
	       json_get_stamp(owner, "tip_date", &tip->date);
}

/* The releases that hold a commit are written as stretches "FIRST..LAST", in the order of versions.
 */
static json_t *landmark_to_json(const struct upstream *upstream, const struct landmark *landmark)
{
	AUTO(arena_free) struct arena arena = { 0 };
	const struct release *releases = upstream->releases.at;
	size_t count = upstream->releases.len;
	json_t *json = json_object();
	struct strs stretches = { 0 };

	for (size_t last = 0; last < count; last++) {
		size_t first = last;

		if (!landmark->held_by[first])
			continue;
		while (last + 1 < count && landmark->held_by[last + 1])
			last++;
		strs_add(&arena, &stretches,
			 arena_printf(&arena, "%s..%s", releases[first].tag.name,
				      releases[last].tag.name));
	}
	json_put_text(json, "commit", landmark->commit.hex);
	json_put_texts(json, "in", &stretches);
	return json;
}

static size_t index_of_tag(const struct upstream *upstream, const char *name)
{
	size_t i = 0;

	while (i < upstream->releases.len && strcmp(upstream->releases.at[i].tag.name, name) != 0)
		i++;
	return i;
}

static bool landmark_from_json(struct arena *arena, const struct upstream *upstream,
			       const json_t *json, struct landmark *landmark)
{
	struct strs stretches = json_to_strs(arena, json_object_get(json, "in"));

	landmark->held_by = arena_alloc(arena, upstream->releases.len);
	VEC_EACH(stretch, &stretches) {
		const char *dots = strstr(*stretch, ".."); /* git allows none in a tag's name */
		size_t last = dots ? index_of_tag(upstream, dots + 2) : SIZE_MAX;

		if (last >= upstream->releases.len)
			return false;
		for (size_t i = index_of_tag(
			     upstream, arena_copy(arena, *stretch, (size_t)(dots - *stretch)));
		     i <= last; i++)
			landmark->held_by[i] = true;
	}
	return commit_id_parse(json_get_text(json, "commit"), &landmark->commit);
}

json_t *upstream_to_json(const struct upstream *upstream)
{
	json_t *json = json_object();

	tip_to_json(&upstream->tip, json);
	VEC_EACH(release, &upstream->releases) {
		json_t *tag = json_child_object(json_child_object(json, "tags"), release->tag.name);

		json_put_text(tag, "commit", release->tag.commit.hex);
		json_put_stamp(tag, "date", release->tag.date);
		json_put_text(tag, release->counts ? "release" : "prerelease", release->version);
	}
	VEC_EACH(record, &upstream->records)
		json_push(json_child_array(json, "records"), record_to_json(record));
	if (upstream->fuzzing.trees.len > 0)
		json_put(json, "fuzzing", fuzzing_to_json(upstream));
	json_put_texts(json, "sources", &upstream->sources);
	json_put_texts(json, "unread", &upstream->unread);
	json_put_text(json, "complete_from", upstream->coverage.from);
	json_put_text(json, "complete_to", upstream->coverage.to);
	json_put_text(json, "caveat", upstream->coverage.caveat);
	VEC_EACH(landmark, &upstream->landmarks)
		json_put(json_child_object(json, "commits"), landmark->name,
			 landmark_to_json(upstream, landmark));
	return json;
}

static bool release_from_json(struct arena *arena, const char *name, const json_t *json,
			      struct release *release)
{
	release->tag.name = arena_strdup(arena, name);
	release->counts = json_get_text(json, "release") != NULL;
	release->version = json_copy_text(arena, json, release->counts ? "release" : "prerelease");
	return release->version &&
	       commit_id_parse(json_get_text(json, "commit"), &release->tag.commit) &&
	       json_get_stamp(json, "date", &release->tag.date);
}

bool upstream_from_json(struct arena *arena, const json_t *json, struct upstream *upstream)
{
	const char *name;
	json_t *item;
	size_t i;

	json_object_foreach(json_object_get(json, "tags"), name, item) {
		if (!release_from_json(arena, name, item, VEC_PUSH(arena, &upstream->releases)))
			return false;
	}
	upstream_sort(upstream);
	json_array_foreach(json_object_get(json, "records"), i, item) {
		if (!record_from_json(arena, item, VEC_PUSH(arena, &upstream->records)))
			return false;
	}
	json_object_foreach(json_object_get(json, "commits"), name, item) {
		struct landmark *landmark = VEC_PUSH(arena, &upstream->landmarks);

		landmark->name = arena_strdup(arena, name);
		if (!landmark_from_json(arena, upstream, item, landmark))
			return false;
	}
	upstream->sources = json_to_strs(arena, json_object_get(json, "sources"));
	upstream->unread = json_to_strs(arena, json_object_get(json, "unread"));
	upstream->coverage.from = json_copy_text(arena, json, "complete_from");
	upstream->coverage.to = json_copy_text(arena, json, "complete_to");
	upstream->coverage.caveat = json_copy_text(arena, json, "caveat");
	return upstream->releases.len > 0 &&
	       fuzzing_from_json(arena, json_object_get(json, "fuzzing"), upstream) &&
	       tip_from_json(json, &upstream->tip);
}
