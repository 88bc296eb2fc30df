/* From what a user types after --allow to what a run records. */
#include <ctype.h>
#include <string.h>

#include "base/file.h"
#include "base/home.h"
#include "orchestrator/axes/boundary.h"
#include "orchestrator/verdicts/advice.h"

/* An absolute path as a guest would report it, with no "." and no spare slash. */
static const char *tidy(struct arena *arena, const char *path)
{
	char *rest = arena_strdup(arena, path);
	const char *tidied = "/";

	for (const char *part; (part = strsep(&rest, "/"));) {
		if (text_equal(part, ".."))
			tidied = path_dir(arena, tidied);
		else if (part[0] && !text_equal(part, "."))
			tidied = path_join(arena, tidied, part);
	}
	return tidied;
}

/* Its parents are asked too, since a link in the home may lead out of it. */
static bool is_users_own(struct arena *arena, const char *path)
{
	const char *home = home_dir(arena);

	for (const char *below = NULL; !text_equal(path, below); path = path_dir(arena, path)) {
		if (path_is_in(path, ".") || (home && path_is_in(path, home)))
			return true;
		below = path;
	}
	return false;
}

/* Whoever names their workspace means their workspace, not whatever is mounted in its place. */
static const char *resolve_path(struct arena *arena, const char *path)
{
	const char *host = boundary_escape(arena, path_follow(arena, path));

	if (path[0] != '/' || is_users_own(arena, tidy(arena, path)))
		return host;
	return arena_printf(arena, "%s -> %s", host, boundary_escape(arena, tidy(arena, path)));
}

static bool is_variable_name(const char *name)
{
	while (isalnum((unsigned char)*name) || (*name && strchr("_.-", *name) && name[1] != '.'))
		name++;
	return !*name;
}

static int add_items(const struct advice *advice, const char *probe, const char *value,
		     struct strs *recorded, struct err *err)
{
	const char *lists = advice_lists(advice, probe);
	struct arena *arena = advice->arena;
	struct strs items = { 0 };

	if (!lists)
		return err_set(err, ERR_INPUT, "--allow %s takes no path; leave out the '='",
			       probe);
	if (text_equal(lists, "names"))
		items = text_split(arena, value, ",");
	else if (value[0])
		strs_add(arena, &items, resolve_path(arena, value));
	if (items.len == 0)
		return err_set(err, ERR_INPUT,
			       "--allow %s= names nothing; to accept it all, leave out the '='",
			       probe);
	VEC_EACH(item, &items) {
		if (text_equal(lists, "names") && !is_variable_name(*item))
			return err_set(
				err, ERR_INPUT,
				"--allow %s= takes only names of variables; to accept them all, "
				"leave out the '='",
				probe);
		strs_add_unique(arena, recorded, arena_printf(arena, "%s=%s", probe, *item));
	}
	return 0;
}

/* Commas part the probes before the '=', and belong to a path after it. */
static int resolve(const struct advice *advice, const char *typed, struct strs *recorded,
		   struct err *err)
{
	struct arena *arena = advice->arena;
	size_t len = strcspn(typed, "=");
	struct strs known = advice_probes(advice);
	struct strs probes = text_split(arena, arena_copy(arena, typed, len), ",");

	if (probes.len == 0 || strchr("/.", typed[0]))
		return err_set(err, ERR_INPUT,
			       "--allow starts with a probe, as in --allow host_write=PATH");
	VEC_EACH(probe, &probes) {
		const char *in_full = arena_printf(arena, "host_%s", *probe);

		if (!strs_has(&known, *probe))
			return err_set(err, ERR_INPUT, "--allow: unknown probe '%s'; %s", *probe,
				       text_suggest(arena,
						    strs_has(&known, in_full) ? in_full : *probe,
						    known.at));
		if (typed[len] && probe == &probes.at[probes.len - 1])
			return add_items(advice, *probe, typed + len + 1, recorded, err);
		strs_add_unique(arena, recorded, *probe);
	}
	return 0;
}

int allowances_resolve(struct arena *arena, struct strs typed, const struct settings *settings,
		       struct strs *recorded, struct err *err)
{
	struct advice advice;

	if (advice_load(&advice, arena, settings, err) < 0)
		return -1;
	VEC_EACH(each, &typed) {
		if (resolve(&advice, *each, recorded, err) < 0)
			return -1;
	}
	return 0;
}
