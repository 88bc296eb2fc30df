/*
 * JSON that is too large to hold as a tree. The outer arrays and objects are walked here, and
 * jansson reads or writes each value inside them.
 */
#pragma once

#include "base/json.h"
#include "base/map.h"

/* After any fault `has_failed` is set, and nothing more is read. */
struct json_reader {
	const char *at, *end;
	bool has_failed;
	bool is_at_first; /* of the items in an array or object */
};

/* The text may start with a byte-order mark. */
struct json_reader json_reader_of(const char *text, size_t size);
/* Steps into an array or an object: `bracket` is '[' or '{'. */
bool json_read_open(struct json_reader *reader, char bracket);
/* Whether the array has another item. If not, it steps out. */
bool json_read_item(struct json_reader *reader);
/*
 * The key of the object's next member; or it steps out, and gives NULL. `seen` starts empty for
 * each object, and a key that comes twice is a fault.
 */
const char *json_read_key(struct json_reader *reader, struct arena *arena, struct map *seen);
/* One whole value, which the caller releases; or NULL. */
json_t *json_read_value(struct json_reader *reader);
/* Whether the whole text has been read, with no fault. */
bool json_read_end(struct json_reader *reader);

/* Writes the bytes of json_write_in_order if `is_indented`, and otherwise those of json_line. */
struct json_writer {
	struct buf *out;
	bool is_indented;
	int depth;
	bool has_items; /* the innermost open array or object */
};

/* `key` is NULL except inside an object. */
void json_write_open(struct json_writer *writer, const char *key, char bracket);
/* Takes `value` over. */
void json_write_value(struct json_writer *writer, const char *key, json_t *value);
/* The outermost bracket is followed by a newline. */
void json_write_close(struct json_writer *writer, char bracket);
