/* The differences between two locks, in words. */
#include "base/url.h"
#include "pins/lock/internal.h"

static const char *brief(struct arena *arena, const json_t *value)
{
	if (!value)
		return "nothing";
	if (json_get_text(value, "filename") && json_get_text(value, "version"))
		return json_get_text(value, "version");
	/* An older pinlab kept more of an address. */
	return arena_printf(arena, "%.200s",
			    url_redact_text(arena, json_is_string(value)
							   ? json_string_value(value)
							   : json_line(arena, value)));
}

static bool are_objects(const json_t *a, const json_t *b)
{
	/* A new version changes a package's other fields too; one line says it all. */
	return json_is_object(a) && json_is_object(b) &&
	       (!json_object_get(a, "filename") || json_members_equal(a, b, WORDS("version")));
}

void lock_compare(struct arena *arena, const char *path, const json_t *saved, const json_t *derived,
		  struct strs *differences)
{
	struct strs keys;

	if (json_equal(saved, derived))
		return;
	if (json_is_array(saved) && json_is_array(derived)) {
		size_t i = 0;

		while (json_equal(json_array_get(saved, i), json_array_get(derived, i)))
			i++;
		lock_compare(arena, arena_printf(arena, "%s[%zu]", path, i),
			     json_array_get(saved, i), json_array_get(derived, i), differences);
		return;
	}
	if (!are_objects(saved, derived)) {
		strs_add(arena, differences,
			 arena_printf(arena, "%s: locked %s, derived %s", path, brief(arena, saved),
				      brief(arena, derived)));
		return;
	}
	keys = json_keys(arena, saved);
	strs_add_all(arena, &keys, json_keys(arena, derived).at);
	strs_sort(&keys);
	VEC_EACH(key, &keys) {
		if (!text_equal(key[0], key[1]))
			lock_compare(arena,
				     arena_printf(arena, "%s%s%s", path, *path ? "." : "", *key),
				     json_object_get(saved, *key), json_object_get(derived, *key),
				     differences);
	}
}
