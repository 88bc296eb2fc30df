#include "pins/advisories/folder.h"

#include <fnmatch.h>
#include <string.h>

#include "base/file.h"
#include "base/interrupt.h"
#include "base/map.h"

struct listing {
	struct arena *arena;
	const char *root;
	struct folder *folder;
	struct map seen; /* by resolved path */
};

static bool matches_any(const char *name, const char *const globs[])
{
	for (; *globs; globs++) {
		if (fnmatch(*globs, name, FNM_CASEFOLD) == 0)
			return true;
	}
	return false;
}

bool folder_is_yaml(const char *name)
{
	return matches_any(name, WORDS("*.yaml", "*.yml"));
}

bool folder_looks_like_record(const char *name, const char *text)
{
	const char *start = text + text_bom_length(text, strlen(text));

	start += strspn(start, " \t\r\n[-");
	if (*start == '{' && (strstr(text, "\"affected\"") || strstr(text, "\"modified\"") ||
			      strstr(text, "\"cveId\"")))
		return true;
	return (folder_is_yaml(name) || text_after(start, "id:") ||
		text_after(start, "schema_version:")) &&
	       strstr(text, "id:") && strstr(text, "affected:");
}

/* Only what is known to be no record. All else is read, and refused if it is none. */
static bool is_no_record(const char *name, const char *path)
{
	if (matches_any(name,
			WORDS(".git", ".github", ".gitlab-ci.yml", ".gitignore", ".gitattributes",
			      ".gitkeep", ".keep", ".editorconfig", ".DS_Store", "Thumbs.db")))
		return true;
	return !strcasestr(name, ".json") && !folder_is_yaml(name) && !file_is_dir(path) &&
	       matches_any(name, WORDS("README*", "LICEN[CS]E*", "COPYING*", "NOTICE*",
				       "CHANGELOG*", "CONTRIBUTING*", "SECURITY.md", "CODEOWNERS"));
}

/* `parent` is the resolved path of the folder that it is in; NULL for the root. */
static int list_below(struct listing *listing, const char *parent, const char *below, bool is_aside,
		      struct err *err)
{
	struct arena *arena = listing->arena;
	const char *path = *below ? path_join(arena, listing->root, below) : listing->root;
	const char *resolved = parent && !file_is_link(path)
				       ? path_join(arena, parent, path_base(below))
				       : path_resolve(arena, path);
	struct strs names;

	is_aside |= *below && is_no_record(path_base(below), path);
	if (is_aside && (!file_is_dir(path) || text_equal(path_base(below), ".git"))) {
		strs_add(arena, &listing->folder->others, below);
		return 0;
	}
	if (!resolved)
		return err_set(err, ERR_INPUT, "%s leads to no file; mend the link or remove it",
			       path);
	if (map_get(&listing->seen, resolved))
		return 0;
	map_put(arena, &listing->seen, resolved, listing);
	if (file_is_regular(resolved)) {
		strs_add(arena, &listing->folder->records, below);
		return 0;
	}
	if (!file_is_dir(resolved))
		return err_set(err, ERR_INPUT, "%s is neither a file nor a folder; move it away",
			       path);
	if (dir_list(arena, path, &names, err) < 0)
		return err_blame_input(err);
	VEC_EACH(name, &names) {
		if (list_below(listing, resolved, path_join(arena, below, *name), is_aside, err) <
		    0)
			return -1;
	}
	return interrupt_check(err);
}

int folder_list(struct arena *arena, const char *path, struct folder *folder, struct err *err)
{
	struct listing listing = { arena, path, folder };

	*folder = (struct folder){ 0 };
	return list_below(&listing, NULL, "", false, err);
}
