#include "base/json_stream.h"

#include <string.h>

struct json_reader json_reader_of(const char *text, size_t size)
{
	size_t mark = text_bom_length(text, size);

	return (struct json_reader){ text + mark, text + size };
}

static void skip_blanks(struct json_reader *reader)
{
	while (reader->at < reader->end && *reader->at && strchr(" \t\r\n", *reader->at))
		reader->at++;
}

static bool accept(struct json_reader *reader, char mark)
{
	skip_blanks(reader);
	if (reader->has_failed || reader->at == reader->end || *reader->at != mark)
		return false;
	reader->at++;
	return true;
}

static bool expect(struct json_reader *reader, char mark)
{
	reader->has_failed = !accept(reader, mark);
	return !reader->has_failed;
}

bool json_read_open(struct json_reader *reader, char bracket)
{
	reader->is_at_first = true;
	return expect(reader, bracket);
}

static bool has_more(struct json_reader *reader, char closing)
{
	bool is_first = reader->is_at_first;

	reader->is_at_first = false;
	return !reader->has_failed && !accept(reader, closing) && (is_first || expect(reader, ','));
}

bool json_read_item(struct json_reader *reader)
{
	return has_more(reader, ']');
}

const char *json_read_key(struct json_reader *reader, struct arena *arena, struct map *seen)
{
	AUTO(json_release) json_t *json = NULL;
	char *key;

	if (!has_more(reader, '}'))
		return NULL;
	json = json_read_value(reader);
	key = arena_strdup(arena, json_string_value(json));
	reader->has_failed |= !key || map_get(seen, key);
	if (!expect(reader, ':'))
		return NULL;
	map_put(arena, seen, key, key);
	return key;
}

json_t *json_read_value(struct json_reader *reader)
{
	const size_t flags = JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK | JSON_REJECT_DUPLICATES;
	json_error_t where;
	json_t *json;

	if (reader->has_failed)
		return NULL;
	json = json_loadb(reader->at, (size_t)(reader->end - reader->at), flags, &where);
	reader->has_failed = !json;
	reader->at += json ? where.position : 0;
	return json;
}

bool json_read_end(struct json_reader *reader)
{
	skip_blanks(reader);
	return !reader->has_failed && reader->at == reader->end;
}

static void indent(const struct json_writer *writer)
{
	for (int i = 0; i < writer->depth; i++)
		buf_puts(writer->out, "  ");
}

static void break_line(const struct json_writer *writer)
{
	if (!writer->is_indented)
		return;
	buf_puts(writer->out, "\n");
	indent(writer);
}

/* jansson gives a line break as a piece of its own, and escapes those in strings. */
static int append(const char *bytes, size_t size, void *context)
{
	const struct json_writer *writer = context;

	buf_add(writer->out, bytes, size);
	if (size == 1 && *bytes == '\n')
		indent(writer);
	return 0;
}

static void dump(struct json_writer *writer, json_t *value)
{
	size_t layout = writer->is_indented ? JSON_INDENT(2) : JSON_SORT_KEYS | JSON_COMPACT;

	json_dump_callback(mem_check(value), append, writer,
			   layout | JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
	json_decref(value);
}

static void begin_item(struct json_writer *writer, const char *key)
{
	if (writer->has_items)
		buf_puts(writer->out, ",");
	if (writer->depth > 0)
		break_line(writer);
	writer->has_items = true;
	if (!key)
		return;
	dump(writer, json_text(key));
	buf_puts(writer->out, writer->is_indented ? ": " : ":");
}

void json_write_open(struct json_writer *writer, const char *key, char bracket)
{
	begin_item(writer, key);
	buf_add(writer->out, &bracket, 1);
	writer->depth++;
	writer->has_items = false;
}

void json_write_value(struct json_writer *writer, const char *key, json_t *value)
{
	begin_item(writer, key);
	dump(writer, value);
}

void json_write_close(struct json_writer *writer, char bracket)
{
	writer->depth--;
	if (writer->has_items)
		break_line(writer);
	buf_add(writer->out, &bracket, 1);
	writer->has_items = true;
	if (writer->depth == 0)
		buf_puts(writer->out, "\n");
}
