#include "pins/rules/gomod.h"

#include <string.h>

#include "pins/rules/comments.h"

/* One line: "require MODULE VERSION", or "replace MODULE [VERSION] => MODULE [VERSION]". */
struct directive {
	const char *verb;
	size_t start, end;
	const char *module, *version;
	const char *new_module, *new_version;
};

struct directives {
	struct directive *at;
	size_t len, cap;
};

static void take_words(const char *const words[], struct directive *directive)
{
	int arrow = text_index(words, "=>");

	directive->module = words[0];
	directive->version = words[0] && arrow != 1 ? words[1] : NULL;
	if (arrow < 1)
		return;
	directive->new_module = words[arrow + 1];
	directive->new_version = directive->new_module ? words[arrow + 2] : NULL;
}

static struct directives parse(struct arena *arena, const char *text)
{
	struct directives directives = { 0 };
	const char *block = NULL;

	for (const char *line = text + strspn(text, "\n"), *end; *line;
	     line = end + strspn(end, "\n")) {
		struct strs words;

		end = strchrnul(line, '\n');
		words = text_split(arena, arena_copy(arena, line, (size_t)(end - line)),
				   " \t\r\"(");
		if (words.len == 0)
			continue;
		if (text_equal(words.at[0], ")") || memchr(line, '(', (size_t)(end - line))) {
			block = memchr(line, ')', (size_t)(end - line)) ? NULL : words.at[0];
			continue;
		}
		*VEC_PUSH(arena, &directives) =
			(struct directive){ block ? block : words.at[0], (size_t)(line - text),
					    (size_t)(end - text) };
		take_words(words.at + !block, &directives.at[directives.len - 1]);
	}
	return directives;
}

/* One for that very version comes before one for all. */
static const struct directive *replacement_of(const struct directives *all,
					      const struct directive *required)
{
	const struct directive *found = NULL;

	VEC_EACH(other, all) {
		if (!text_equal(other->verb, "replace") || !other->new_module ||
		    !text_equal(other->module, required->module))
			continue;
		if (text_equal(other->version, required->version))
			return other;
		found = other->version ? found : other;
	}
	return found;
}

/* An older go.mod lists no indirect requirement, so a replacement with none may still apply. */
static bool applies(const struct directives *all, const struct directive *replace)
{
	VEC_EACH(other, all) {
		if (text_equal(other->verb, "require") &&
		    text_equal(other->module, replace->module))
			return replacement_of(all, other) == replace;
	}
	return replace->new_module != NULL;
}

static const char *required_version(const struct directives *all, const char *module)
{
	VEC_EACH(other, all) {
		if (text_equal(other->verb, "require") && text_equal(other->module, module))
			return other->version;
	}
	return NULL;
}

static void take_replacement(struct arena *arena, const struct directive *replace,
			     struct found_pin *found)
{
	*found = (struct found_pin){ found->rule,
				     found->path,
				     replace->start,
				     .text = arena_strdup(arena, replace->new_version
									 ? replace->new_version
									 : replace->new_module),
				     .module = found->module,
				     .required = found->required };
	if (!text_equal(replace->new_module, replace->module))
		found->replacement = arena_strdup(arena, replace->new_module);
}

bool gomod_select(struct arena *arena, const char *live, struct found_pin *found)
{
	AUTO(arena_free) struct arena scratch = { 0 };
	struct directives all = parse(&scratch, live);
	const struct directive *replace = NULL;

	VEC_EACH(own, &all) {
		if (found->offset < own->start || found->offset >= own->end)
			continue;
		if (text_index(WORDS("exclude", "retract"), own->verb) >= 0 ||
		    (text_equal(own->verb, "replace") && !applies(&all, own)))
			return false;
		found->module = arena_strdup(arena, own->module);
		found->required = arena_strdup(arena, required_version(&all, own->module));
		if (text_equal(own->verb, "replace"))
			replace = own;
		else if (text_equal(own->verb, "require"))
			replace = replacement_of(&all, own);
	}
	if (replace)
		take_replacement(arena, replace, found);
	return true;
}

void gomod_apply_workspace(struct arena *arena, const char *path, const struct buf *file,
			   struct found_pin *found)
{
	AUTO(arena_free) struct arena scratch = { 0 };
	struct directives all =
		parse(&scratch, comments_blank(&scratch, path, buf_text(file), file->len));
	const struct directive *replace = replacement_of(
		&all, &(struct directive){ .module = found->module, .version = found->required });

	if (!replace)
		return;
	take_replacement(arena, replace, found);
	found->path = path;
	found->line = text_line_at(buf_text(file), found->offset);
}
