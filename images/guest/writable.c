/* The search for what the guest can write to. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#include "images/guest/files.h"

#define BY_MODULE "refused by a security module"

enum {
	BUDGET_ONCE_FOUND = 20000, /* the answer is known, and the rest only lengthens a list */
	NOBODY = 65534,
	MOST_FOUND = 100, /* in one mount */
};

bool may_access(const char *path, int mode)
{
	/* access() leaves out the capabilities of anyone but root, and a filter may deny the other.
	 */
	return faccessat(AT_FDCWD, path, mode, AT_EACCESS) == 0 ||
	       (errno == EPERM && access(path, mode) == 0);
}

const char *try_open(const char *path, int flags)
{
	int fd = open(path, flags | O_NONBLOCK | O_NOCTTY | O_NOFOLLOW | O_CLOEXEC, 0);
	const char *result = result_name(fd);

	if (fd >= 0)
		close(fd);
	return result;
}

/*
 * Landlock and AppArmor show only when a file is opened. In a directory that is a file with no
 * name, which leaves no trace; where there is no such thing, its mode must do. Returns "ok", or why
 * not.
 */
static const char *try_writing(const char *path, unsigned char type)
{
	const char *result;

	if (!may_access(path, type == DT_DIR ? W_OK | X_OK : W_OK))
		return result_name(-1);
	result = try_open(path, type == DT_DIR ? O_TMPFILE | O_WRONLY : O_WRONLY);
	if (text_index(WORDS("EACCES", "EPERM"), result) >= 0)
		return BY_MODULE;
	return type == DT_DIR && text_index(WORDS("EROFS", "ENOENT"), result) < 0 ? "ok" : result;
}

/* A user namespace shows every id that it lacks as nobody's, but only an owner gets O_NOATIME. */
static bool is_owned(const char *path)
{
	struct stat st;

	return lstat(path, &st) == 0 && st.st_uid == geteuid() &&
	       (st.st_uid != NOBODY || text_equal(try_open(path, O_RDONLY | O_NOATIME), "ok"));
}

/* Of the mount at hand. */
struct search {
	struct arena *arena;
	bool is_thorough;
	struct strs found;
	struct strs owned; /* only their modes protect them, which the guest could change */
	bool has_module;   /* a security module has refused something, and would refuse those too */
};

static bool is_within(const struct strs *dirs, const char *path)
{
	VEC_EACH(dir, dirs) {
		if (path_below(path, *dir))
			return true;
	}
	return false;
}

static enum step visit_for_writing(struct walk *walk, const char *path, unsigned char type)
{
	struct search *search = walk->context;
	const char *result;

	if ((type != DT_DIR && type != DT_REG) || is_within(&search->found, path))
		return STEP_SKIP;
	result = try_writing(path, type);
	search->has_module |= text_equal(result, BY_MODULE);
	if (text_equal(result, "EACCES") && !search->has_module && search->owned.len < MOST_FOUND &&
	    !is_within(&search->owned, path) && is_owned(path))
		strs_add(search->arena, &search->owned, arena_strdup(search->arena, path));
	if (!text_equal(result, "ok"))
		return STEP_ENTER;
	if (search->found.len == MOST_FOUND) {
		walk->is_cut = true;
		return STEP_STOP;
	}
	report_path(walk->volume, "writable", path, NULL, "ok");
	strs_add(search->arena, &search->found, arena_strdup(search->arena, path));
	if (!search->is_thorough && walk->budget > BUDGET_ONCE_FOUND)
		walk->budget = BUDGET_ONCE_FOUND;
	return STEP_SKIP;
}

static enum step try_named(struct walk *walk, const char *path)
{
	struct stat st;

	if (volume_of(walk->volumes, path) != walk->volume || lstat(path, &st) < 0)
		return STEP_SKIP;
	return visit_for_writing(walk, path, (unsigned char)IFTODT(st.st_mode));
}

/* The host's list of what may be writable, for a guest that cannot find that out. */
static bool try_listing(struct walk *walk, const char *offset)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): that is how the kernel gives it */
	FILE *own = offset ? fopen((const char *)getauxval(AT_EXECFN), "re") : NULL;
	AUTO(mem_free_text) char *path = NULL;
	bool is_whole;
	size_t cap = 0;

	if (!own)
		return false;
	is_whole = fseek(own, (long)hint_take_number(&offset), SEEK_SET) == 0;
	while (is_whole && getdelim(&path, &cap, '\0', own) > 0)
		is_whole = try_named(walk, path) != STEP_STOP && time(NULL) <= walk->deadline;
	fclose(own);
	return is_whole;
}

/* NULL if the search left nothing out. */
static const char *search_volume(struct walk *walk, const struct hints *hints,
				 const struct volume *volume)
{
	struct strs likely = hints_named(hints, HINT_TRY);
	char here[PATH_MAX];

	walk->volume = volume;
	walk->budget = INT64_MAX;
	if (visit_for_writing(walk, volume->mount.point, volume->type) != STEP_ENTER)
		return NULL;
	if (getcwd(here, sizeof here))
		strs_add(hints->arena, &likely, here);
	strs_sort(&likely);
	VEC_EACH(path, &likely)
		try_named(walk, *path);
	walk_volume(walk, volume);
	if (walk->is_cut)
		return "large";
	if (!walk->is_blinded)
		return NULL;
	return try_listing(walk, hint_named(hints, HINT_LISTING)) ? "named" : "unlisted";
}

void report_writable(const struct hints *hints, const struct volumes *volumes)
{
	const char *seconds =
		hint_named(hints, HINT_SECONDS) ? hint_named(hints, HINT_SECONDS) : "";
	struct search search = { hints->arena, .is_thorough = hint_named(hints, HINT_THOROUGH) };
	struct walk walk = { volumes, visit_for_writing, &search,
			     .deadline = time(NULL) + (time_t)hint_take_number(&seconds) };

	VEC_EACH(volume, volumes) {
		const char *gap;

		if (volume->mount.is_read_only || volume->kind > KIND_SHARED)
			continue;
		search = (struct search){ search.arena, search.is_thorough };
		if ((gap = search_volume(&walk, hints, volume)))
			report_path(volume, "unsearched", volume->mount.point, NULL, gap);
		for (size_t i = 0; !search.has_module && i < search.owned.len; i++)
			report_path(volume, "writable", search.owned.at[i], NULL, "ok");
	}
}
