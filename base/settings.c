#include "base/settings.h"

#include <string.h>

#include "base/file.h"
#include "base/home.h"
#include "base/url.h"

struct settings settings_defaults(void)
{
	struct settings settings = { 0 };

	limits_reset(settings.limits);
	return settings;
}

int settings_add_mirror(struct arena *arena, struct settings *settings, const char *rule,
			struct err *err)
{
	char *replacement = arena_strdup(arena, rule);
	const char *prefix = strsep(&replacement, "=");

	if (!replacement || !prefix[0] || !replacement[0])
		return err_set(err, ERR_INPUT,
			       "--mirror takes PREFIX=REPLACEMENT, as in "
			       "--mirror https://github.com/=/srv/git/");
	*VEC_PUSH(arena, &settings->mirrors) = (struct mirror){ prefix, replacement };
	return 0;
}

const char *settings_mirror(struct arena *arena, const struct settings *settings,
			    const char *address)
{
	const char *bare = url_without_login(arena, address), *rest = NULL;
	const struct mirror *best = NULL;
	bool drops_query;

	VEC_EACH(mirror, &settings->mirrors) {
		/* A login is for its own server: it neither hides a prefix nor goes to a mirror. */
		const char *after =
			text_after(strchr(mirror->prefix, '@') ? address : bare, mirror->prefix);

		if (after && (!rest || strlen(after) <= strlen(rest))) {
			best = mirror;
			rest = after;
		}
	}
	if (!best)
		return address;
	/* A file takes no parameters, and in its path nothing would know them for secrets. */
	drops_query = url_is_withheld(address) ||
		      (url_local_path(best->replacement) && !url_local_path(address));
	return arena_printf(arena, "%s%.*s", best->replacement,
			    (int)strcspn(rest, drops_query ? "?;#" : ""), rest);
}

const char *settings_locate(struct arena *arena, const struct settings *settings, const char *dir,
			    const char *address)
{
	const char *mirrored = settings_mirror(arena, settings, address), *path;

	/* A mirror's path was typed on the command line, so it starts from the working directory.
	 */
	if (mirrored != address || strstr(address, "://") || text_after(address, "file:"))
		return mirrored;
	path = home_locate(arena, dir, address);
	/* Behind a directory, nothing would know the login of a mistyped address for one. */
	if ((url_is_ssh(address) || url_is_ambiguous(address)) && !file_exists(path))
		return address;
	return url_is_ssh(path) ? arena_printf(arena, "./%s", path) : path;
}
