#include "pins/advisories/aliases.h"

#include "base/map.h"

/* Records that go to the same bugs: one that names a CVE, or all that are joined by other names. */
struct group {
	const struct record *record; /* the one that started it */
	struct strs cves;
	struct strs names;    /* all the others of that record */
	struct group *joined; /* the later group that has taken it in; or NULL */
	struct group *first,
		*next; /* the chain of those that it has taken in, which ends with it */
};

/* A group in whose record a name stands beside CVEs. */
struct mention {
	const struct group *group;
	const struct mention *earlier;
	bool has_several; /* it and the earlier ones name more than one CVE */
};

struct sorting {
	struct arena *arena;
	struct arena scratch;
	struct map by_name; /* the groups that name no CVE */
	/* To a name's last mention: beside one CVE alone, and beside a crowd of them. */
	struct map sole, shared;
	struct map bugs;
};

static void sorting_free(struct sorting *sorting)
{
	arena_free(&sorting->scratch);
}

static bool is_cve(const char *name)
{
	return text_after(name, "CVE-") != NULL;
}

static void sort_unique(struct strs *list)
{
	size_t kept = 0;

	strs_sort(list);
	VEC_EACH(text, list) {
		if (kept == 0 || !text_equal(*text, list->at[kept - 1]))
			list->at[kept++] = *text;
	}
	if (kept < list->len)
		list->at[kept] = NULL;
	list->len = kept;
}

static void add_mention(struct sorting *sorting, struct map *map, const char *name,
			const struct group *group)
{
	struct mention *mention = ARENA_NEW(&sorting->scratch, struct mention);
	const struct mention *earlier = map_get(map, name);

	*mention = (struct mention){ group, earlier, group->cves.len > 1 };
	if (earlier)
		mention->has_several |= earlier->has_several ||
					!text_equal(*earlier->group->cves.at, *group->cves.at);
	map_put(&sorting->scratch, map, name, mention);
}

/* The group that it is now part of. The way there is halved for the next search. */
static struct group *whole_of(struct group *group)
{
	for (; group && group->joined; group = group->joined) {
		if (group->joined->joined)
			group->joined = group->joined->joined;
	}
	return group;
}

/* A record can join two groups that had no name in common. */
static void join_by_names(struct sorting *sorting, struct group *group)
{
	struct group **end = &group->first;

	VEC_EACH(name, &group->names) {
		struct group *known = whole_of(map_get(&sorting->by_name, *name));

		map_put(&sorting->scratch, &sorting->by_name, *name, group);
		if (!known || known == group)
			continue;
		known->joined = group;
		*end = known->first;
		end = &known->next;
	}
	*end = group;
}

static void start_group(struct sorting *sorting, const struct record *record, struct group *group)
{
	struct arena *scratch = &sorting->scratch;

	*group = (struct group){ record, .first = group };
	strs_add(scratch, is_cve(record->id) ? &group->cves : &group->names, record->id);
	VEC_EACH(alias, &record->aliases)
		strs_add(scratch, is_cve(*alias) ? &group->cves : &group->names, *alias);
	sort_unique(&group->cves);
	if (group->cves.len == 0) {
		join_by_names(sorting, group);
		return;
	}
	VEC_EACH(name, &group->names) {
		/* A record's own id means all that the record is about. */
		bool is_sole = group->cves.len == 1 || text_equal(*name, record->id);

		add_mention(sorting, is_sole ? &sorting->sole : &sorting->shared, *name, group);
	}
}

static void add_cves_beside(struct arena *arena, const struct map *map, const struct strs *names,
			    struct strs *cves)
{
	VEC_EACH(name, names) {
		for (const struct mention *at = map_get(map, *name); at; at = at->earlier)
			strs_add_all(arena, cves, at->group->cves.at);
	}
	sort_unique(cves);
}

static const char *best_name(const struct strs *sorted)
{
	VEC_EACH(name, sorted) {
		if (text_after(*name, "GHSA-"))
			return *name;
	}
	return sorted->at[0];
}

static struct bug *bug_called(struct sorting *sorting, const char *id)
{
	struct bug *bug = map_get(&sorting->bugs, id);

	if (!bug) {
		bug = ARENA_NEW(sorting->arena, struct bug);
		bug->id = id;
		strs_add(sorting->arena, &bug->names, id);
		map_put(&sorting->scratch, &sorting->bugs, id, bug);
	}
	return bug;
}

static void add_records(struct arena *arena, const struct group *group, const struct bugs *all,
			struct bug *bug)
{
	/* A CVE's own record is about that one, whatever else it lists. */
	for (const struct group *part = group->first; part; part = part->next)
		*VEC_PUSH(arena, &bug->records) =
			(struct record_ref){ part->record,
					     text_equal(part->record->id, bug->id) ? NULL : all };
}

static void add_to_one(struct sorting *sorting, const struct group *group, const struct strs *names,
		       const char *id)
{
	struct bug *bug = bug_called(sorting, id);

	add_records(sorting->arena, group, NULL, bug);
	VEC_EACH(name, names) {
		const struct mention *mention = map_get(&sorting->sole, *name);

		if (!mention || !mention->has_several)
			strs_add(sorting->arena, &bug->names, *name);
	}
}

static void add_to_several(struct sorting *sorting, const struct group *group,
			   const struct strs *cves)
{
	struct bugs *all = ARENA_NEW(sorting->arena, struct bugs);

	VEC_EACH(cve, cves) {
		struct bug *bug = bug_called(sorting, *cve);

		VEC_PUSH(sorting->arena, all)->bug = bug;
		add_records(sorting->arena, group, all, bug);
	}
}

static void add_to_bugs(struct sorting *sorting, const struct group *group)
{
	AUTO(arena_free) struct arena arena = { 0 };
	struct strs names = { 0 }, cves = group->cves;

	for (const struct group *part = group->first; part; part = part->next)
		strs_add_all(&arena, &names, part->names.at);
	sort_unique(&names);
	if (cves.len == 0)
		add_cves_beside(&arena, &sorting->sole, &names, &cves);
	if (cves.len == 0)
		add_cves_beside(&arena, &sorting->shared, &names, &cves);
	if (cves.len > 1)
		add_to_several(sorting, group, &cves);
	else
		add_to_one(sorting, group, &names, cves.len ? cves.at[0] : best_name(&names));
}

struct bugs bugs_of(struct arena *arena, const struct records *records)
{
	AUTO(sorting_free) struct sorting sorting = { arena };
	struct group *groups = arena_alloc(&sorting.scratch, records->len * sizeof *groups);
	struct bugs bugs = { 0 };
	size_t count = 0;
	struct strs ids;

	VEC_EACH(record, records) {
		if (!record->skipped)
			start_group(&sorting, record, &groups[count++]);
	}
	for (size_t i = 0; i < count; i++) {
		if (!groups[i].joined)
			add_to_bugs(&sorting, &groups[i]);
	}
	ids = map_keys(&sorting.scratch, &sorting.bugs);
	VEC_EACH(id, &ids) {
		struct bug *bug = map_get(&sorting.bugs, *id);

		sort_unique(&bug->names);
		VEC_PUSH(arena, &bugs)->bug = bug;
	}
	return bugs;
}
