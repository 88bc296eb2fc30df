#include "base/mounts.h"

#include <stdlib.h>
#include <string.h>
#include <sys/sysmacros.h>

/* The kernel writes a blank, a tab, a newline and a backslash as \NNN. */
static const char *unescape(struct arena *arena, const char *field)
{
	char *path = arena_strdup(arena, field), *end = path;

	while (*field) {
		bool is_escape = field[0] == '\\' && strspn(field + 1, "01234567") >= 3;

		*end++ = (char)(is_escape ? strtol(arena_copy(arena, field + 1, 3), NULL, 8)
					  : *field);
		field += is_escape ? 4 : 1;
	}
	*end = '\0';
	return path;
}

static const char *upper_of(struct arena *arena, const char *line)
{
	const char *option = strstr(line, ",upperdir=");

	if (!option)
		return NULL;
	option += strlen(",upperdir=");
	return unescape(arena, arena_copy(arena, option, strcspn(option, ",")));
}

struct mounts mounts_parse(struct arena *arena, const char *text)
{
	struct strs lines = text_split(arena, text, "\n");
	struct mounts mounts = { 0 };

	VEC_EACH(line, &lines) {
		/* ID PARENT MAJOR:MINOR ROOT POINT OPTIONS [TAG]... - TYPE SOURCE OPTIONS */
		struct strs fields = text_split(arena, *line, " ");
		int dash = fields.len > 0 ? text_index(fields.at, "-") : -1;

		if (dash < 6 || !fields.at[dash + 1] || !strchr(fields.at[2], ':'))
			continue;
		*VEC_PUSH(arena, &mounts) = (struct mount){
			.id = strtoull(fields.at[0], NULL, 10),
			.device =
				makedev((unsigned)strtoul(fields.at[2], NULL, 10),
					(unsigned)strtoul(strchr(fields.at[2], ':') + 1, NULL, 10)),
			.root = unescape(arena, fields.at[3]),
			.point = unescape(arena, fields.at[4]),
			.type = fields.at[dash + 1],
			.upper = upper_of(arena, *line),
			.is_read_only = text_after(fields.at[5], "ro") != NULL,
		};
	}
	return mounts;
}

const struct mount *mounts_find(const struct mounts *mounts, uint64_t id, const char *path)
{
	const struct mount *nearest = NULL;

	VEC_EACH(mount, mounts) {
		if (!path_below(path, mount->point))
			continue;
		if (id != 0 && mount->id == id)
			return mount;
		if (!nearest || strlen(mount->point) >= strlen(nearest->point))
			nearest = mount;
	}
	return nearest;
}

const char *path_below(const char *path, const char *dir)
{
	const char *rest = text_after(path, text_equal(dir, "/") ? "" : dir);

	if (!rest || (rest[0] && rest[0] != '/'))
		return NULL;
	return text_equal(rest, "/") ? "" : rest;
}

const char *path_rebase(struct arena *arena, const char *path, const char *from, const char *to)
{
	const char *rest = path_below(path, from);

	if (!rest)
		return NULL;
	return rest[0] && text_equal(to, "/") ? rest : arena_printf(arena, "%s%s", to, rest);
}
