#include "orchestrator/launch/secrets.h"

#include <ctype.h>
#include <string.h>

#include "base/json.h"
#include "base/url.h"
#include "pins/set/arguments.h"

enum {
	SHORTEST_PIECE = 4, /* less than this is in any text by chance */
	SHORTEST_IN_REPORT = 8,
	SHORTEST_DUMP = 12, /* in letters and digits, if it has fewer terms than a piece */
};

void secrets_add(struct arena *arena, struct secrets *secrets, const char *name, const char *value)
{
	if (!argument_value_is_public(name, value))
		strs_add_unique(arena, &secrets->values, value);
}

/* The length of the longest secret that `text` starts with, and that ends no term early. */
static size_t whole_length(const struct secrets *secrets, const char *text)
{
	size_t longest = 0;

	VEC_EACH(value, &secrets->values) {
		const char *rest = text_after(text, *value);

		if (rest && argument_term_length(rest) == 0 && strlen(*value) > longest)
			longest = strlen(*value);
	}
	return longest;
}

static bool shares_a_piece(const char *value, const char *term, size_t len)
{
	AUTO(arena_free) struct arena arena = { 0 };
	const char *text = arena_copy(&arena, term, len);

	if (len < SHORTEST_PIECE)
		return false;
	if (strcasestr(value, text))
		return true;
	for (size_t piece; *value; value += piece ? piece : 1) {
		piece = argument_term_length(value);
		if (piece >= SHORTEST_PIECE && strcasestr(text, arena_copy(&arena, value, piece)))
			return true;
	}
	return false;
}

static bool is_safe(const struct secrets *secrets, const char *term, size_t len)
{
	VEC_EACH(value, &secrets->values) {
		if (shares_a_piece(*value, term, len))
			return false;
	}
	return argument_term_is_plain(term, len);
}

/* Whether a term may be a few bytes of a secret, as numbers or as they are. */
static bool is_crumb(const struct secrets *secrets, const char *term, size_t len)
{
	size_t prefix = text_after(term, "0x") ? 2 : strchr("xu", term[0]) != NULL;

	if (len == 1 || prefix + strspn(term + prefix, "0123456789abcdefABCDEF") == len)
		return true;
	if (len >= SHORTEST_PIECE)
		return false;
	VEC_EACH(value, &secrets->values) {
		if (memmem(*value, strlen(*value), term, len))
			return true;
	}
	return strspn(term, "abcdefghijklmnopqrstuvwxyz") < len;
}

/* The length of the row of crumbs that `text` starts with, if it is long enough to tell a piece. */
static size_t dump_length(const struct secrets *secrets, const char *text)
{
	const char *at = text, *end = text;
	size_t count = 0, size = 0;

	for (size_t len; (len = argument_term_length(at)) > 0 && is_crumb(secrets, at, len);
	     count++) {
		size += len;
		end = at += len;
		while (*at && !isalnum((unsigned char)*at) && isascii(*at))
			at++;
	}
	return count >= SHORTEST_PIECE || size >= SHORTEST_DUMP ? (size_t)(end - text) : 0;
}

static void add_safe_part(const struct secrets *secrets, const char *text, struct buf *out)
{
	while (*text) {
		size_t whole = whole_length(secrets, text), dump = dump_length(secrets, text);
		size_t hidden = whole > dump ? whole : dump, term = argument_term_length(text);
		size_t len = hidden ? hidden : term ? term : 1;

		if (hidden || (term && !is_safe(secrets, text, term)))
			buf_puts(out, HIDDEN_SECRET);
		else
			buf_add(out, text, len);
		text += len;
	}
}

static const char *without_key(struct arena *arena, const struct secrets *secrets, const char *text)
{
	return secrets->key ? text_replace(arena, text, secrets->key, HIDDEN_SECRET)
			    : arena_strdup(arena, text);
}

const char *secrets_hide(struct arena *arena, const struct secrets *secrets, const char *text)
{
	AUTO(buf_free) struct buf out = { 0 };

	if (secrets->values.len > 0)
		add_safe_part(secrets, text, &out);
	else
		buf_puts(&out, without_key(arena, secrets, text));
	return url_redact_text(arena, buf_text(&out));
}

static bool is_the_probes(const char *line)
{
	AUTO(json_release) json_t *json = json_loads(line, 0, NULL);

	return json_get_text(json, "probe") ||
	       (json_object_size(json) == 1 &&
		(json_get_text(json, "begin") || json_get_text(json, "covers") ||
		 json_get_text(json, "paused") || json_get_text(json, "end")));
}

/*
 * The probe prints no variable, and to hide every "2" would change what it found. A line that would
 * lose its meaning is replaced by one that makes the report unreadable.
 */
static const char *without_long_values(struct arena *arena, const struct secrets *secrets,
				       const char *line)
{
	AUTO(json_release) json_t *before = NULL;
	AUTO(json_release) json_t *after = NULL;
	const char *hidden = line;

	VEC_EACH(value, &secrets->values) {
		if (strlen(*value) >= SHORTEST_IN_REPORT)
			hidden = text_replace(arena, hidden, *value, HIDDEN_SECRET);
	}
	if (text_equal(hidden, line))
		return line;
	before = json_loads(line, 0, NULL);
	after = json_loads(hidden, 0, NULL);
	return json_members_equal(before, after, WORDS("probe", "call", "result"))
		       ? hidden
		       : "a line with " HIDDEN_SECRET "\n";
}

const char *secrets_hide_in_report(struct arena *arena, const struct secrets *secrets,
				   const char *text)
{
	AUTO(buf_free) struct buf out = { 0 };
	const char *other = text; /* a dump may span lines, so those are taken together */

	for (size_t len; *text; text += len) {
		AUTO(arena_free) struct arena brief = { 0 };
		const char *line;

		len = strcspn(text, "\n");
		len += text[len] == '\n';
		line = arena_copy(&brief, text, len);
		if (!is_the_probes(line))
			continue;
		buf_puts(&out, secrets_hide(&brief, secrets,
					    arena_copy(&brief, other, (size_t)(text - other))));
		buf_puts(&out, without_long_values(&brief, secrets, line));
		other = text + len;
	}
	buf_puts(&out, secrets_hide(arena, secrets, other));
	return without_key(arena, secrets, buf_text(&out));
}
