#include "base/home.h"

#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"

static const char *home_of(struct arena *arena, const struct passwd *account)
{
	return account ? arena_strdup(arena, account->pw_dir) : NULL;
}

const char *home_dir(struct arena *arena)
{
	const char *home = getenv("HOME"), *invoker = getenv("SUDO_UID");
	uint64_t uid;

	if (getuid() == 0 && invoker && text_to_count(invoker, &uid) && uid != 0)
		return home_of(arena, getpwuid((uid_t)uid));
	return home && home[0] ? home : home_of(arena, getpwuid(getuid()));
}

const char *home_expand(struct arena *arena, const char *path)
{
	size_t len = strcspn(path, "/");
	const char *home;

	if (path[0] != '~')
		return path;
	home = len == 1 ? home_dir(arena)
			: home_of(arena, getpwnam(arena_copy(arena, path + 1, len - 1)));
	return home ? arena_printf(arena, "%s%s", home, path + len) : path;
}

char *home_locate(struct arena *arena, const char *dir, const char *path)
{
	return path_join(arena, dir, home_expand(arena, path));
}
