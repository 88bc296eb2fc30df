#include "orchestrator/verdicts/advice.h"

#include <fnmatch.h>
#include <string.h>

#include "base/asset.h"
#include "base/file.h"
#include "orchestrator/axes/boundary.h"

enum {
	MOST_NAMED = 6 /* items in one fix */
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
	advice->names = *names;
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

/* Not "?", nor the stand-in for a temporary path that is gone again. */
static bool is_path(const char *path)
{
	return path[0] == '/' && !text_ends_with(path, "/*");
}

static bool has_hole(const char *template)
{
	return strstr(template, "{host}") || strstr(template, "{guest}") ||
	       strstr(template, "{name}");
}

static bool can_fill(struct arena *arena, const char *template, const char *text)
{
	struct exposed item = exposed_parse(arena, text);

	return (is_path(item.host) || !strstr(template, "{host}")) &&
	       (is_path(item.guest) || !strstr(template, "{guest}"));
}

static bool is_filter(const char *code)
{
	return code[0] == '.' || code[0] == '(';
}

static const char *quote(struct arena *arena, const char *word, bool for_filter)
{
	AUTO(json_release) json_t *string = json_text(word);

	return for_filter ? json_line(arena, string) : text_quote(arena, word);
}

/* In one pass, since a path may itself read like a hole. */
static const char *fill_holes(struct arena *arena, const char *code, const char *text)
{
	struct exposed item = exposed_parse(arena, text);
	const char *const holes[][2] = {
		{ "{host}", unescape(arena, item.host) },
		{ "{guest}", unescape(arena, item.guest) },
		{ "{name}", arena_copy(arena, text, strcspn(text, " ")) },
	};
	AUTO(buf_free) struct buf out = { 0 };

	for (const char *at = code; *at;) {
		size_t i = 0;

		while (i < ARRAY_LEN(holes) && !text_after(at, holes[i][0]))
			i++;
		if (i == ARRAY_LEN(holes)) {
			buf_add(&out, at++, 1);
			continue;
		}
		buf_puts(&out, quote(arena, holes[i][1], is_filter(code)));
		at += strlen(holes[i][0]);
	}
	return arena_strdup(arena, buf_text(&out));
}

/* Flags and filters are typed together. A hole alone only names a thing, so each is set apart. */
static const char *separator_of(const char *code)
{
	if (text_index(WORDS("{host}", "{guest}", "{name}"), code) >= 0)
		return "`, `";
	return is_filter(code) ? " | " : " ";
}

/* Something to type, once for each item; or once, if that is the same for all. */
static const char *repeat(struct arena *arena, const char *code, const struct strs *items,
			  bool *is_cut)
{
	struct strs copies = { 0 };

	VEC_EACH(item, items)
		strs_add_unique(arena, &copies, fill_holes(arena, code, *item));
	if (copies.len > MOST_NAMED) {
		copies.len = MOST_NAMED;
		*is_cut = true;
	}
	return strs_join(arena, &copies, separator_of(code));
}

static const char *fill(struct arena *arena, const char *template, const struct strs *items)
{
	char *rest = arena_strdup(arena, template);
	struct strs pieces = { 0 };
	bool is_cut = false;

	for (const char *piece; (piece = strsep(&rest, "`"));)
		strs_add(arena, &pieces, repeat(arena, piece, items, &is_cut));
	return arena_printf(arena, "%s%s", strs_join(arena, &pieces, "`"),
			    is_cut ? " Do the same for the others." : "");
}

/* The entry's line for the items that it can name, and its line "unnamed" for want of any. */
static void advise(const struct advice *advice, const struct node *entry, const struct strs *items,
		   struct strs *sentences)
{
	const char *template = template_of(advice, entry);
	struct arena *arena = advice->arena;
	struct strs named = { 0 };

	if (!has_hole(template)) {
		strs_add_unique(arena, sentences, template);
		return;
	}
	VEC_EACH(item, items) {
		if (can_fill(arena, template, *item))
			strs_add(arena, &named, *item);
	}
	if (named.len > 0)
		strs_add(arena, sentences, fill(arena, template, &named));
	if (named.len == 0 || named.len < items->len)
		strs_add(arena, sentences, template_of(advice, node_get(entry, "unnamed")));
}

/* Moves the items that a case is about out of `items`. */
static struct strs take_case(struct arena *arena, const struct node *special, const char *reason,
			     struct strs *items)
{
	const char *because = text_at(special, "reason");
	struct strs taken = { 0 }, left = { 0 };

	if (because && !(reason && strstr(reason, because)))
		return taken;
	VEC_EACH(item, items)
		strs_add(arena, fnmatch(text_at(special, "item"), *item, 0) == 0 ? &taken : &left,
			 *item);
	*items = left;
	return taken;
}

static bool is_within_another(struct arena *arena, const char *text, const struct strs *items)
{
	const char *guest = exposed_parse(arena, text).guest;

	VEC_EACH(other, items) {
		const char *top = exposed_parse(arena, *other).guest;
		const char *dir = text_ends_with(top, "/*") ? path_dir(arena, top) : top;

		if (!text_equal(guest, top) && text_after(guest, arena_printf(arena, "%s/", dir)))
			return true;
	}
	return false;
}

static struct strs worth_naming(struct arena *arena, const struct node *entry,
				const struct strs *items)
{
	struct strs named = { 0 };

	VEC_EACH(item, items) {
		if (!text_equal(*item, BOUNDARY_MORE) &&
		    !(node_get(entry, "outermost") && is_within_another(arena, *item, items)))
			strs_add(arena, &named, *item);
	}
	return named;
}

/* Adds what the wrapper has to say of a word on the user's line, if it bears on the fix. */
static const char *with_notes(const struct advice *advice, const char *fix)
{
	const struct node *notes = node_get(advice->wrapper, "notes");
	const char *subject = text_at(advice->wrapper, "notes_on");

	if (!subject || !strstr(fix, subject))
		return fix;
	VEC_EACH(name, &advice->names) {
		const char *note = text_at(notes, *name);

		if (note)
			fix = arena_printf(advice->arena, "%s %s", fix, note);
	}
	return fix;
}

const char *advice_fix(const struct advice *advice, const char *probe, const char *reason,
		       const struct strs *items)
{
	const struct node *entry = entry_of(advice, probe), *cases = node_get(entry, "cases");
	struct arena *arena = advice->arena;
	struct strs left = worth_naming(arena, entry, items), sentences = { 0 };

	if (!entry)
		return "Read this run with the pinlab that made it.";
	for (size_t i = 0; cases && i < cases->items.len; i++) {
		const struct node *special = cases->items.at[i].node;
		struct strs taken = take_case(arena, special, reason, &left);
		const char *as = text_at(special, "as");

		if (taken.len > 0)
			advise(advice, as ? entry_of(advice, as) : special, &taken, &sentences);
	}
	if (left.len > 0 || sentences.len == 0)
		advise(advice, entry, &left, &sentences);
	return with_notes(advice, strs_join(arena, &sentences, " "));
}
