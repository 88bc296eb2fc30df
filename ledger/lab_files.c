/* Which files in a lab's directory are the lab's: it may be the user's own, as with "--lab .". */
#include <string.h>

#include "base/file.h"
#include "db/header.h"
#include "ledger/lab.h"

#define REPORT_PREFIX "pinlab-" /* for when the user has a report.html of their own */

static const char *const parts[] = {
	"ledger.db", "ledger.db-journal", "store", "locks", "keys", "cache",
	"tmp",	     ".gitignore",	  NULL
};
static const char *const reports[] = { "report.html", "report.md", REPORT_PREFIX "report.html",
				       REPORT_PREFIX "report.md", NULL };

static bool is_lab(struct arena *arena, const struct lab *lab, const char *dir)
{
	return (lab->dir && text_equal(path_resolve(arena, dir), lab->dir)) ||
	       db_is_ledger(path_join(arena, dir, "ledger.db"));
}

/* Whether `path`, as it is spelt, leads through one of `names` in some lab. */
static bool passes_through(struct arena *arena, const struct lab *lab, const char *path,
			   const char *const names[])
{
	const char *below = NULL;

	for (const char *at = path; !text_equal(at, ".") && !text_equal(at, "/");
	     at = path_dir(arena, at)) {
		const char *name = path_base(at);
		/* With "--lab /" or "--lab ~", the rest of tmp/ is everyone's. */
		bool is_shared =
			text_equal(name, "tmp") && below && !text_after(below, LAB_SCRATCH_PREFIX);

		if (text_equal(name, ".."))
			return false;
		if (text_index(names, name) >= 0 && !is_shared &&
		    is_lab(arena, lab, path_dir(arena, at)))
			return true;
		if (name[0] && !text_equal(name, "."))
			below = name;
	}
	return false;
}

/* A part may be a link to another disk, and a file in it may have a second name. */
static bool is_elsewhere(struct arena *arena, const struct lab *lab, const char *path)
{
	for (const char *const *name = parts; lab->dir && *name; name++) {
		if (!text_equal(*name, "tmp") &&
		    path_is_in(path, path_join(arena, lab->dir, *name)))
			return true;
	}
	return false;
}

int lab_check_output(const struct lab *lab, const char *path, struct err *err)
{
	AUTO(arena_free) struct arena arena = { 0 };

	if (passes_through(&arena, lab, path, parts) ||
	    passes_through(&arena, lab, path_follow(&arena, path), parts) ||
	    is_elsewhere(&arena, lab, path))
		return err_set(err, ERR_INPUT, "%s is part of the lab; choose another output",
			       path);
	return 0;
}

/* Every release has begun a report's title with "pinlab: ". */
static bool holds_report(struct arena *arena, const char *path)
{
	const char *text = file_is_regular(path) ? file_peek(arena, path) : NULL;

	return text && (text_after(text, "# pinlab: ") || strstr(text, "\n<title>pinlab: "));
}

bool lab_is_report(const struct lab *lab, const char *path)
{
	AUTO(arena_free) struct arena arena = { 0 };

	return (passes_through(&arena, lab, path, reports) ||
		passes_through(&arena, lab, path_follow(&arena, path), reports)) &&
	       holds_report(&arena, path);
}

const char *lab_report_path(struct arena *arena, const struct lab *lab, const char *name,
			    struct err *err)
{
	const char *paths[] = { path_join(arena, lab->dir, name),
				arena_printf(arena, "%s/" REPORT_PREFIX "%s", lab->dir, name) };

	ARRAY_EACH(path, paths) {
		if (!file_name_is_taken(*path) || holds_report(arena, *path))
			return *path;
	}
	err_fill(err, ERR_INPUT, "%s and %s are not pinlab's reports; move one away", paths[0],
		 paths[1]);
	return NULL;
}

static bool is_empty(struct arena *arena, const char *dir)
{
	struct strs names;
	struct err ignored;

	/* A command that was killed at this very step leaves its draft. */
	return dir_list(arena, dir, &names, &ignored) == 0 &&
	       (names.len == 0 || (names.len == 1 && text_after(names.at[0], ".gitignore.pinlab")));
}

int lab_hide_from_git(const struct lab *lab, struct err *err)
{
	AUTO(arena_free) struct arena arena = { 0 };
	const char *path = path_join(&arena, lab->dir, ".gitignore"), *patterns = "*", *text;
	bool is_default = text_equal(path_base(lab->dir), LAB_DEFAULT);

	if (file_name_is_taken(path) || !(is_default || is_empty(&arena, lab->dir)))
		return 0;
	/* The user may yet put files of their own into a directory that they named. */
	if (!is_default) {
		struct strs names = { 0 };

		strs_add_all(&arena, &names, parts);
		strs_add_all(&arena, &names, reports);
		patterns = arena_printf(&arena, "/%s", strs_join(&arena, &names, "\n/"));
	}
	text = arena_printf(&arena, "# Written by pinlab: a lab holds a private key.\n%s\n",
			    patterns);
	return file_replace(path, text, strlen(text), err);
}
