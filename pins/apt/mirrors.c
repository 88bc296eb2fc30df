#include <string.h>

#include "base/file.h"
#include "pins/apt/internal.h"

/* A source is an archive, or, as on cloud images, a file that lists some. */
void apt_add_archives(struct arena *arena, const char *uri, struct strs *archives)
{
	const char *list = text_after(uri, "mirror+file:"), *text;
	struct strs lines;

	if (!list) {
		const char *copied = text_after(uri, "copy:");

		strs_add_unique(arena, archives, copied ? copied : uri);
		return;
	}
	text = file_peek(arena, arena_copy(arena, list, strlen(list) - text_ends_with(list, "/")));
	lines = text_split(arena, text, "\n");
	VEC_EACH(line, &lines) {
		if (**line != '#')
			strs_add_unique(arena, archives,
					arena_copy(arena, *line, strcspn(*line, " \t")));
	}
}

/* `settings` holds lines of KEY=VALUE. A setting for the host overrides one for the scheme. */
static const char *proxy_for(struct arena *arena, const struct strs *settings, const char *url)
{
	const char *keys[3], *value = NULL;
	struct url parts;

	if (!url_parse(arena, url, &parts))
		return NULL;
	keys[0] = "Acquire::http::Proxy=";
	keys[1] = arena_printf(arena, "Acquire::%s::Proxy=", parts.scheme);
	keys[2] = arena_printf(arena, "Acquire::%s::Proxy::%s=", parts.scheme, parts.host);
	ARRAY_EACH(key, keys) {
		VEC_EACH(line, settings) {
			if (strncasecmp(*line, *key, strlen(*key)) == 0 && (*line)[strlen(*key)])
				value = *line + strlen(*key);
		}
	}
	return text_equal(value, "DIRECT") || text_equal(value, "false") ? "" : value;
}

static int read_settings(struct apt *apt, struct strs *settings, struct err *err)
{
	AUTO(output_free) struct output output = { 0 };

	if (apt_run(apt, "apt-config",
		    WORDS("dump", "--format", "%f=%v%n", "--no-empty", "Acquire", "APT::Snapshot"),
		    &output, err) < 0)
		return -1;
	*settings = text_split(&apt->arena, buf_text(&output.out), "\n");
	return 0;
}

static void add_origins(const struct apt *apt, struct arena *arena, const struct strs *settings,
			const struct strs *archives, struct origins *out)
{
	VEC_EACH(archive, archives) {
		struct origin *origin = VEC_PUSH(arena, out);

		origin->address = arena_strdup(arena, *archive);
		origin->proxy = arena_strdup(arena, proxy_for(arena, settings, *archive));
		apt_find_login(arena, apt->logins, origin);
	}
}

int apt_origins(struct apt *apt, const char *uri, struct origins *out, struct err *err)
{
	struct strs settings, archives = { 0 };

	if (read_settings(apt, &settings, err) < 0)
		return -1;
	apt_add_archives(&apt->arena, uri, &archives);
	add_origins(apt, &apt->arena, &settings, &archives, out);
	return 0;
}

/* Without a source's Release file, apt may not know where its snapshot is. */
static bool may_hide_snapshot(const struct strs *settings, const struct apt_indexes *indexes)
{
	bool wants_snapshot = false, any_missing = false;

	VEC_EACH(line, settings)
		wants_snapshot |=
			strncasecmp(*line, "APT::Snapshot=", strlen("APT::Snapshot=")) == 0;
	VEC_EACH(index, indexes)
		any_missing |= !index->is_present;
	return wants_snapshot && any_missing;
}

int apt_mirrors(struct apt *apt, struct arena *arena, struct origins *out, struct err *err)
{
	struct strs settings, archives = { 0 };
	struct apt_indexes indexes;

	if (read_settings(apt, &settings, err) < 0 || apt_list_indexes(apt, &indexes, err) < 0)
		return -1;
	if (may_hide_snapshot(&settings, &indexes) &&
	    (apt_update(apt, err) < 0 || apt_list_indexes(apt, &indexes, err) < 0))
		return -1;
	VEC_EACH(index, &indexes)
		apt_add_archives(&apt->arena, index->archive, &archives);
	if (archives.len == 0)
		return err_set(err, ERR_HOST, "the host's apt has no sources; add one");
	add_origins(apt, arena, &settings, &archives, out);
	return 0;
}
