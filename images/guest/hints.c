#include "images/guest/hints.h"

#include <stdlib.h>
#include <string.h>

struct strs hints_named(const struct hints *hints, const char *name)
{
	struct strs values = { 0 };

	VEC_EACH(hint, &hints->all) {
		const char *rest = text_after(*hint, name);

		if (rest && rest[0] == ':')
			strs_add(hints->arena, &values, text_decode(hints->arena, rest + 1));
	}
	return values;
}

const char *hint_named(const struct hints *hints, const char *name)
{
	struct strs values = hints_named(hints, name);

	return values.len > 0 ? values.at[0] : NULL;
}

uint64_t hint_take_number(const char **rest)
{
	char *end;
	uint64_t number = strtoull(*rest, &end, 10);

	*rest = end + (*end == ' ');
	return number;
}

const char *hint_take_word(struct arena *arena, const char **rest)
{
	const char *word = arena_copy(arena, *rest, strcspn(*rest, " "));

	*rest += strlen(word);
	*rest += **rest == ' ';
	return word;
}
