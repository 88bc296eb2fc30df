/* libcurl reads netrc files too, but knows neither apt's protocols nor its ports and paths. */
#include <string.h>

#include "base/file.h"
#include "base/privilege.h"
#include "pins/apt/internal.h"

/* As in each of apt's folders of settings, a backup such as "a.conf.save" does not count. */
static bool is_read_by_apt(const char *name)
{
	return name[0] != '.' && !text_ends_with(name, "~") &&
	       (text_ends_with(name, ".conf") || !strchr(name, '.'));
}

/* Returns whether that was done as root on behalf of another user. */
static bool read_files(struct apt *apt, const char *main, const char *parts)
{
	AUTO(privilege_lower) bool raised = privilege_raise();
	struct arena *arena = &apt->arena;
	struct strs paths = { 0 }, names = { 0 }, texts = { 0 };
	struct err ignored;

	strs_add(arena, &paths, main);
	dir_list(arena, parts, &names, &ignored);
	VEC_EACH(name, &names) {
		if (is_read_by_apt(*name))
			strs_add(arena, &paths, path_join(arena, parts, *name));
	}
	VEC_EACH(path, &paths) {
		const char *text = file_is_regular(*path) ? file_peek(arena, *path) : "";

		if (!text)
			apt->unread_logins = *path;
		else if (text[0])
			strs_add(arena, &texts, text);
	}
	apt->logins = strs_join(arena, &texts, "\n");
	return raised;
}

/* The files are often root's alone, while under sudo apt runs as the user. It then gets a copy. */
int apt_read_logins(struct apt *apt, const char *main, const char *parts, struct err *err)
{
	struct arena *arena = &apt->arena;
	const char *copy;

	if (!read_files(apt, main, parts) || !apt->logins[0])
		return 0;
	copy = lab_temporary(arena, apt->lab);
	strs_add(arena, &apt->options, arena_printf(arena, "-oDir::Etc::netrc=%s", copy));
	return file_write(copy, apt->logins, strlen(apt->logins), 0600, err);
}

void apt_hint_at_logins(const struct apt *apt, struct err *err)
{
	if (apt->unread_logins && err->kind == ERR_HOST)
		err_append(err, "if it needs the login in %s, run with sudo", apt->unread_logins);
}

/* A machine is [PROTOCOL://]HOST[:PORT][/PATH]. Without a protocol, it is only for HTTPS. */
static bool names_archive(struct arena *arena, const char *machine, const struct url *url)
{
	const char *rest = text_after(machine, arena_printf(arena, "%s://", url->scheme));
	const char *site =
		url->port ? arena_printf(arena, "%s:%s", url->host, url->port) : url->host;

	if (!rest && !text_equal(url->scheme, "https"))
		return false;
	rest = rest ? rest : machine;
	if (!strchr(rest, '/'))
		return text_equal(rest, url->host) || text_equal(rest, site);
	return text_after(arena_printf(arena, "%s%s%s", site, url->path,
				       text_ends_with(url->path, "/") ? "" : "/"),
			  rest) != NULL;
}

void apt_find_login(struct arena *arena, const char *logins, struct origin *origin)
{
	struct strs words = text_split(arena, logins, " \t\n");
	bool is_ours = false;
	struct url url;

	if (!url_parse(arena, origin->address, &url) || url.user || url.password)
		return;
	for (size_t i = 0; i + 1 < words.len; i++) {
		if (text_equal(words.at[i], "machine") && is_ours)
			return;
		if (text_equal(words.at[i], "machine"))
			is_ours = names_archive(arena, words.at[++i], &url);
		else if (is_ours && text_equal(words.at[i], "login"))
			origin->user = words.at[++i];
		else if (is_ours && text_equal(words.at[i], "password"))
			origin->password = words.at[++i];
	}
}
