#include "orchestrator/verdicts/advice.h"

#include <string.h>

#include "base/asset.h"
#include "base/file.h"

enum {
	MOST_NAMED = 4 /* items in one fix */
};

int advice_load(struct advice *advice, struct arena *arena, const struct settings *settings,
		struct err *err)
{
	const struct asset *file = asset_find("orchestrator/verdicts/advice.yaml");

	*advice = (struct advice){ arena };
	return doc_parse(arena, file->name, file->data, file->size, settings, &advice->root, err);
}

static const char *text_at(const struct node *map, const char *key)
{
	const struct node *node = node_get(map, key);

	return node ? node->text : NULL;
}

static const struct node *wrapper_of(const struct advice *advice, const char *program)
{
	VEC_EACH(wrapper, &node_get(advice->root, "wrappers")->items) {
		VEC_EACH(name, &node_get(wrapper->node, "programs")->items) {
			if (text_equal(name->node->text, program))
				return wrapper->node;
		}
	}
	return NULL;
}

void advice_choose(struct advice *advice, const struct strs *names)
{
	for (size_t i = 0; !advice->wrapper && i < names->len; i++)
		advice->wrapper = wrapper_of(advice, path_base(names->at[i]));
}

struct strs advice_probes(const struct advice *advice)
{
	return node_keys(advice->arena, node_get(advice->root, "probes"));
}

static const struct node *entry_of(const struct advice *advice, const char *probe)
{
	return node_get(node_get(advice->root, "probes"), probe);
}

const char *advice_lists(const struct advice *advice, const char *probe)
{
	return text_at(entry_of(advice, probe), "lists");
}

const char *advice_why(const struct advice *advice, const char *probe)
{
	const char *why = text_at(entry_of(advice, probe), "why");

	return why ? why : "This version of pinlab does not know the probe.";
}

static const char *template_of(const struct advice *advice, const struct node *entry)
{
	const struct node *wrapper = advice->wrapper;
	const char *own = wrapper ? text_at(entry, wrapper->key) : NULL;
	const char *like = text_at(wrapper, "like");

	if (!own && like)
		own = text_at(entry, like);
	return own ? own : text_at(entry, "general");
}

/* The bytes of a path that a finding has as \xNN, as long as they can be shown. */
static const char *unescape(struct arena *arena, const char *path)
{
	path = text_replace(arena, path, "\\x2c", ",");
	path = text_replace(arena, path, "\\x3e", ">");
	path = text_replace(arena, path, "\\x2a", "*");
	return text_replace(arena, path, "\\x5c", "\\");
}

static bool is_known_path(const char *path)
{
	return path[0] == '/' && !text_ends_with(path, "/*");
}

/* A path as it must be typed in a jq filter or to a shell; `otherwise` if it is not known. */
static const char *spell(struct arena *arena, const char *path, const char *otherwise,
			 bool is_filter)
{
	AUTO(json_release) json_t *string = NULL;

	path = is_known_path(path) ? unescape(arena, path) : otherwise;
	if (!is_filter)
		return text_quote(arena, path);
	string = json_text(path);
	return json_line(arena, string);
}

static bool has_hole(const char *text)
{
	return strstr(text, "{host}") || strstr(text, "{guest}");
}

/* In one pass, since a path may itself read like a hole. */
static const char *fill_holes(struct arena *arena, const char *code, const struct exposed *item,
			      bool is_filter)
{
	AUTO(buf_free) struct buf out = { 0 };

	while (*code) {
		const char *rest;

		if ((rest = text_after(code, "{host}")))
			buf_puts(&out, spell(arena, item->host, "HOSTPATH", is_filter));
		else if ((rest = text_after(code, "{guest}")))
			buf_puts(&out, spell(arena, item->guest, "GUESTPATH", is_filter));
		else
			buf_add(&out, code, 1);
		code = rest ? rest : code + 1;
	}
	return arena_strdup(arena, buf_text(&out));
}

/* Something to type, once for each item that has a place in the guest. */
static const char *repeat(struct arena *arena, const char *code, const struct strs *items,
			  bool *is_cut)
{
	bool is_filter = code[0] == '.' || text_after(code, "del(") || code[0] == '(';
	struct strs copies = { 0 };

	VEC_EACH(text, items) {
		struct exposed item = exposed_parse(arena, *text);

		if (!is_known_path(item.guest))
			continue;
		if (copies.len == MOST_NAMED)
			*is_cut = true;
		else
			strs_add_unique(arena, &copies, fill_holes(arena, code, &item, is_filter));
	}
	if (copies.len == 0)
		return fill_holes(arena, code, &(struct exposed){ "?", "?", "?" }, is_filter);
	return strs_join(arena, &copies, is_filter ? " | " : " ");
}

const char *advice_fix(const struct advice *advice, const char *probe, const struct strs *items)
{
	const char *rest = template_of(advice, entry_of(advice, probe));
	struct arena *arena = advice->arena;
	AUTO(buf_free) struct buf out = { 0 };
	bool is_cut = false;

	if (!rest)
		return "Read this run with the pinlab that made it.";
	while (*rest) {
		size_t len = strcspn(rest, "`");
		const char *piece = arena_copy(arena, rest, len);

		buf_puts(&out, has_hole(piece) ? repeat(arena, piece, items, &is_cut) : piece);
		buf_puts(&out, rest[len] ? "`" : "");
		rest += len + (rest[len] != '\0');
	}
	return arena_printf(arena, "%s%s", buf_text(&out),
			    is_cut ? " Do the same for the other paths." : "");
}
