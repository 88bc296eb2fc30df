#include "pins/advisories/aliases.h"

#include "base/map.h"

/* Records that go to the same bugs: one that names a CVE, or all that are joined by other names. */
struct group {
	struct strs cves;
	struct strs names; /* all others */
	VEC(struct record_ref) records;
};

struct group_ref {
	struct group *group;
};

struct sorting {
	struct arena *arena;
	VEC(struct group_ref) groups;
	struct map by_name; /* the groups that name no CVE */
	/* To lists of CVEs: those that a name stands beside alone, and those beside it in a crowd.
	 */
	struct map sole, shared;
	struct map bugs;
};

static bool is_cve(const char *name)
{
	return text_after(name, "CVE-") != NULL;
}

static void add_all_unique(struct arena *arena, struct strs *to, const struct strs *from)
{
	VEC_EACH(name, from)
		strs_add_unique(arena, to, *name);
}

static void note_cves(struct arena *arena, struct map *map, const char *name,
		      const struct strs *cves)
{
	if (!map_get(map, name))
		map_put(arena, map, name, ARENA_NEW(arena, struct strs));
	add_all_unique(arena, map_get(map, name), cves);
}

/* A record can join two groups that had no name in common. */
static void join_by_names(struct sorting *sorting, struct group *group)
{
	for (size_t i = 0, own = group->names.len; i < own; i++) {
		struct group *known = map_get(&sorting->by_name, group->names.at[i]);

		if (!known)
			continue;
		add_all_unique(sorting->arena, &group->names, &known->names);
		VEC_EACH(ref, &known->records)
			*VEC_PUSH(sorting->arena, &group->records) = *ref;
		*known = (struct group){ 0 };
	}
	VEC_EACH(name, &group->names)
		map_put(sorting->arena, &sorting->by_name, *name, group);
}

static void add_record(struct sorting *sorting, const struct record *record)
{
	struct arena *arena = sorting->arena;
	struct group *group = ARENA_NEW(arena, struct group);

	strs_add(arena, is_cve(record->id) ? &group->cves : &group->names, record->id);
	VEC_EACH(alias, &record->aliases)
		strs_add_unique(arena, is_cve(*alias) ? &group->cves : &group->names, *alias);
	VEC_PUSH(arena, &sorting->groups)->group = group;
	if (group->cves.len == 0)
		join_by_names(sorting, group);
	VEC_PUSH(arena, &group->records)->record = record;
	VEC_EACH(name, &group->names) {
		/* A record's own id means all that the record is about. */
		if (group->cves.len == 1 || (group->cves.len > 1 && *name == record->id))
			note_cves(arena, &sorting->sole, *name, &group->cves);
		else if (group->cves.len > 1)
			note_cves(arena, &sorting->shared, *name, &group->cves);
	}
}

static void add_cves_beside(struct arena *arena, const struct map *map, struct group *group)
{
	VEC_EACH(name, &group->names) {
		if (map_get(map, *name))
			add_all_unique(arena, &group->cves, map_get(map, *name));
	}
}

static const char *best_name(struct strs *names)
{
	strs_sort(names);
	VEC_EACH(name, names) {
		if (text_after(*name, "GHSA-"))
			return *name;
	}
	return names->at[0];
}

static struct bug *bug_called(struct sorting *sorting, const char *id)
{
	struct bug *bug = map_get(&sorting->bugs, id);

	if (!bug) {
		bug = ARENA_NEW(sorting->arena, struct bug);
		bug->id = id;
		strs_add(sorting->arena, &bug->names, id);
		map_put(sorting->arena, &sorting->bugs, id, bug);
	}
	return bug;
}

static void add_to_bug(struct sorting *sorting, const struct group *group, const char *id)
{
	struct bug *bug = bug_called(sorting, id);

	VEC_EACH(given, &group->records) {
		struct record_ref ref = *given;

		/* A CVE's own record is about that one, whatever else it lists. */
		VEC_EACH(cve, &group->cves) {
			if (!text_equal(*cve, id) && !text_equal(ref.record->id, id))
				VEC_PUSH(sorting->arena, &ref.others)->bug =
					bug_called(sorting, *cve);
		}
		*VEC_PUSH(sorting->arena, &bug->records) = ref;
	}
	VEC_EACH(name, &group->names) {
		const struct strs *cves = map_get(&sorting->sole, *name);

		if (group->cves.len < 2 && (!cves || cves->len < 2))
			strs_add_unique(sorting->arena, &bug->names, *name);
	}
}

struct bugs bugs_of(struct arena *arena, const struct records *records)
{
	struct sorting sorting = { arena };
	struct bugs bugs = { 0 };
	struct strs ids;

	VEC_EACH(record, records) {
		if (!record->skipped)
			add_record(&sorting, record);
	}
	VEC_EACH(ref, &sorting.groups) {
		struct group *group = ref->group;

		if (group->cves.len == 0)
			add_cves_beside(arena, &sorting.sole, group);
		if (group->cves.len == 0)
			add_cves_beside(arena, &sorting.shared, group);
		if (group->cves.len == 0 && group->records.len > 0)
			add_to_bug(&sorting, group, best_name(&group->names));
		VEC_EACH(cve, &group->cves)
			add_to_bug(&sorting, group, *cve);
	}
	ids = map_keys(arena, &sorting.bugs);
	VEC_EACH(id, &ids) {
		struct bug *bug = map_get(&sorting.bugs, *id);

		strs_sort(&bug->names);
		VEC_PUSH(arena, &bugs)->bug = bug;
	}
	return bugs;
}
