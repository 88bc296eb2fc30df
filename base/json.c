#include "base/json.h"
#include "base/date.h"

#include <string.h>

void json_release(json_t **json)
{
	json_decref(*json);
	*json = NULL;
}

json_t *json_text(const char *text)
{
	AUTO(arena_free) struct arena arena = { 0 };

	if (!text)
		return json_null();
	return mem_check(json_string_nocheck(
		text_is_utf8(text, strlen(text)) ? text : text_printable(&arena, text)));
}

json_t *json_texts(const struct strs *list)
{
	json_t *array = json_array();

	VEC_EACH(text, list)
		json_push(array, json_text(*text));
	return array;
}

void json_put(json_t *object, const char *key, json_t *value)
{
	AUTO(json_release) json_t *valid_key = json_text(key);

	json_object_set_new(object, json_string_value(valid_key), mem_check(value));
}

void json_put_text(json_t *object, const char *key, const char *text)
{
	if (text)
		json_put(object, key, json_text(text));
}

void json_put_texts(json_t *object, const char *key, const struct strs *list)
{
	if (list->len > 0)
		json_put(object, key, json_texts(list));
}

void json_put_stamp(json_t *object, const char *key, int64_t moment)
{
	AUTO(arena_free) struct arena arena = { 0 };

	json_put_text(object, key, date_stamp(&arena, moment));
}

json_t *json_push(json_t *array, json_t *value)
{
	json_array_append_new(array, mem_check(value));
	return value;
}

json_t *json_child_object(json_t *object, const char *key)
{
	if (!json_is_object(json_object_get(object, key)))
		json_put(object, key, json_object());
	return json_object_get(object, key);
}

json_t *json_child_array(json_t *object, const char *key)
{
	if (!json_is_array(json_object_get(object, key)))
		json_put(object, key, json_array());
	return json_object_get(object, key);
}

const char *json_get_text(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key));
}

char *json_copy_text(struct arena *arena, const json_t *object, const char *key)
{
	return arena_strdup(arena, json_get_text(object, key));
}

bool json_get_stamp(const json_t *object, const char *key, int64_t *moment)
{
	const char *text = json_get_text(object, key);

	return text && date_parse_stamp(text, moment);
}

struct strs json_keys(struct arena *arena, const json_t *object)
{
	struct strs keys = { 0 };
	const char *key;
	json_t *value;

	json_object_foreach((json_t *)object, key, value)
		strs_add(arena, &keys, key);
	return keys;
}

bool json_members_equal(const json_t *a, const json_t *b, const char *const keys[])
{
	for (; *keys; keys++) {
		const json_t *x = json_object_get(a, *keys), *y = json_object_get(b, *keys);

		if ((x || y) && !json_equal(x, y))
			return false;
	}
	return true;
}

static uint64_t deeper(uint64_t depth, const json_t *item)
{
	uint64_t below = 1 + json_depth(item);

	return below > depth ? below : depth;
}

uint64_t json_depth(const json_t *json)
{
	uint64_t depth = 0;
	const char *key;
	json_t *item;
	size_t i;

	json_array_foreach(json, i, item)
		depth = deeper(depth, item);
	json_object_foreach((json_t *)json, key, item)
		depth = deeper(depth, item);
	return depth;
}

struct strs json_to_strs(struct arena *arena, const json_t *array)
{
	struct strs list = { 0 };
	const json_t *item;
	size_t i;

	json_array_foreach(array, i, item) {
		if (json_is_string(item))
			strs_add(arena, &list, arena_strdup(arena, json_string_value(item)));
	}
	return list;
}

json_t *json_parse(const char *name, const char *text, size_t size, struct err *err)
{
	size_t mark = text_bom_length(text, size);
	json_error_t why;
	json_t *json = json_loadb(text + mark, size - mark, JSON_REJECT_DUPLICATES, &why);

	if (!json)
		err_fill(err, ERR_INPUT, "%s:%d: not valid JSON: %s", name, why.line, why.text);
	return json;
}

static int append(const char *bytes, size_t size, void *out)
{
	buf_add(out, bytes, size);
	return 0;
}

void json_write(const json_t *json, struct buf *out)
{
	json_dump_callback(json, append, out,
			   JSON_SORT_KEYS | JSON_INDENT(2) | JSON_REAL_PRECISION(15));
	buf_puts(out, "\n");
}

void json_write_in_order(const json_t *json, struct buf *out)
{
	json_dump_callback(json, append, out, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
	buf_puts(out, "\n");
}

char *json_line(struct arena *arena, const json_t *json)
{
	AUTO(buf_free) struct buf line = { 0 };

	json_dump_callback(json, append, &line,
			   JSON_SORT_KEYS | JSON_COMPACT | JSON_ENCODE_ANY |
				   JSON_REAL_PRECISION(15));
	return arena_copy(arena, line.data, line.len);
}
