#include "orchestrator/report/glossary.h"

#include <ctype.h>
#include <string.h>

#include "base/asset.h"
#include "pins/set/doc.h"

int glossary_load(struct arena *arena, struct glossary *glossary, struct err *err)
{
	const struct asset *file = asset_find("orchestrator/report/glossary.yaml");
	struct settings defaults = settings_defaults();

	return doc_parse(arena, file->name, file->data, file->size, &defaults, &glossary->root,
			 err);
}

static const char *look_up(const struct glossary *glossary, const char *const keys[])
{
	const struct node *node = glossary->root;

	while (*keys)
		node = node_get(node, *keys++);
	return node ? node->text : NULL;
}

const char *glossary_probe(const struct glossary *glossary, const char *axis, const char *probe)
{
	return look_up(glossary, WORDS("probes", axis, probe));
}

const char *glossary_question(const struct glossary *glossary, const char *question)
{
	return look_up(glossary, WORDS("questions", question, "asks"));
}

const char *glossary_advice(const struct glossary *glossary, const char *question)
{
	return look_up(glossary, WORDS("questions", question, "advice"));
}

static bool is_in_word(char letter)
{
	return isalnum((unsigned char)letter) || letter == '-' || letter == '_';
}

static bool has_word(const char *text, const char *word)
{
	for (const char *at = text; (at = strcasestr(at, word)); at++) {
		const char *end = at + strlen(word);

		if ((at == text || !is_in_word(at[-1])) && !is_in_word(end[*end == 's']))
			return true;
	}
	return false;
}

/* So that "pin set" is no use of "pin". */
static const char *without_longer_terms(struct arena *arena, const struct node *terms,
					const char *text)
{
	VEC_EACH(term, &terms->items) {
		if (strchr(term->node->key, ' ') && !strchr(term->node->key, ','))
			text = text_replace(arena, text, term->node->key, "\n");
	}
	return text;
}

struct page_items glossary_terms(const struct glossary *glossary, const struct page *page)
{
	const struct node *terms = node_get(glossary->root, "terms");
	struct arena *arena = page->arena;
	struct strs phrases = map_keys(arena, &page->phrases);
	const char *text = strs_join(arena, &phrases, "\n");
	const char *rest = without_longer_terms(arena, terms, text);
	struct page_items items = { 0 };

	VEC_EACH(term, &terms->items) {
		struct strs forms = text_split(arena, term->node->key, ",");
		bool is_used = false;

		VEC_EACH(form, &forms)
			is_used = is_used || has_word(strchr(*form, ' ') ? text : rest, *form);
		if (is_used)
			*VEC_PUSH(arena, &items) =
				(struct page_item){ forms.at[0], term->node->text };
	}
	return items;
}
