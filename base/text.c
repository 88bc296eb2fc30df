#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/buf.h"

void strs_add(struct arena *arena, struct strs *list, const char *text)
{
	*VEC_PUSH(arena, list) = text;
}

void strs_add_all(struct arena *arena, struct strs *list, const char *const words[])
{
	for (; words && *words; words++)
		strs_add(arena, list, *words);
}

void strs_add_unique(struct arena *arena, struct strs *list, const char *text)
{
	if (!strs_has(list, text))
		strs_add(arena, list, text);
}

bool strs_has(const struct strs *list, const char *text)
{
	VEC_EACH(item, list) {
		if (text_equal(*item, text))
			return true;
	}
	return false;
}

static int compare_strings(const void *a, const void *b)
{
	return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void strs_sort(struct strs *list)
{
	VEC_SORT(list, compare_strings);
}

char *strs_join(struct arena *arena, const struct strs *list, const char *glue)
{
	AUTO(buf_free) struct buf joined = { 0 };

	for (size_t i = 0; i < list->len; i++)
		buf_printf(&joined, "%s%s", i > 0 ? glue : "", list->at[i]);
	return arena_copy(arena, joined.data, joined.len);
}

bool text_equal(const char *a, const char *b)
{
	return a && b ? strcmp(a, b) == 0 : a == b;
}

const char *text_after(const char *text, const char *prefix)
{
	size_t len = strlen(prefix);

	return strncmp(text, prefix, len) == 0 ? text + len : NULL;
}

bool text_ends_with(const char *text, const char *suffix)
{
	size_t len = strlen(text), tail = strlen(suffix);

	return len >= tail && strcmp(text + len - tail, suffix) == 0;
}

int text_index(const char *const words[], const char *text)
{
	for (int i = 0; words[i]; i++) {
		if (text_equal(words[i], text))
			return i;
	}
	return -1;
}

bool text_is_hex(const char *text, size_t min, size_t max)
{
	size_t len = strspn(text, "0123456789abcdef");

	return text[len] == '\0' && len >= min && len <= max;
}

static const char hex_digits[] = "0123456789abcdef";

void text_to_hex(const void *bytes, size_t size, char *out)
{
	for (const unsigned char *at = bytes; size-- > 0; at++) {
		*out++ = hex_digits[*at >> 4];
		*out++ = hex_digits[*at & 15];
	}
	*out = '\0';
}

bool text_from_hex(const char *text, void *out, size_t size)
{
	if (!text_is_hex(text, 2 * size, 2 * size))
		return false;
	for (unsigned char *at = out; size-- > 0; text += 2)
		*at++ = (unsigned char)((strchr(hex_digits, text[0]) - hex_digits) << 4 |
					(strchr(hex_digits, text[1]) - hex_digits));
	return true;
}

bool text_to_count(const char *text, uint64_t *count)
{
	char *end;

	errno = 0;
	*count = strtoull(text, &end, 10);
	return isdigit((unsigned char)text[0]) && *end == '\0' && errno == 0;
}

struct strs text_split(struct arena *arena, const char *text, const char *separators)
{
	struct strs pieces = { 0 };

	while (text && *text) {
		const char *end = text + strcspn(text, separators), *next = *end ? end + 1 : end;

		while (text < end && isspace((unsigned char)*text))
			text++;
		while (text < end && isspace((unsigned char)end[-1]))
			end--;
		if (text < end)
			strs_add(arena, &pieces, arena_copy(arena, text, (size_t)(end - text)));
		text = next;
	}
	return pieces;
}

char *text_replace(struct arena *arena, const char *text, const char *old, const char *replacement)
{
	AUTO(buf_free) struct buf out = { 0 };

	for (const char *hit; (hit = strstr(text, old)); text = hit + strlen(old)) {
		buf_add(&out, text, (size_t)(hit - text));
		buf_puts(&out, replacement);
	}
	buf_puts(&out, text);
	return arena_copy(arena, out.data, out.len);
}

const char *text_setting(struct arena *arena, const char *text, const char *key)
{
	for (const char *line = text; line;
	     line = strchr(line, '\n') ? strchr(line, '\n') + 1 : NULL) {
		const char *rest = text_after(line, key);

		rest = rest ? rest + strspn(rest, " \t") : "";
		if (*rest == ':' || *rest == '=') {
			rest += 1 + strspn(rest + 1, " \t");
			return text_replace(arena, arena_copy(arena, rest, strcspn(rest, "\n")),
					    "\"", "");
		}
	}
	return NULL;
}

/* The length of the well-formed, harmless character at `s`; 0 if there is none. */
static size_t printable_length(const unsigned char *s)
{
	static const uint32_t least[] = { 0, 0x20, 0xa0, 0x800, 0x10000 };
	size_t len = s[0] < 0x80 ? 1 : s[0] < 0xc0 ? 0 : s[0] < 0xe0 ? 2 : s[0] < 0xf0 ? 3 : 4;
	uint32_t code = len == 1 ? s[0] : s[0] & (0xffU >> (len + 1));
	bool reorders_text;

	for (size_t i = 1; i < len; i++) {
		if ((s[i] & 0xc0) != 0x80)
			return 0;
		code = code << 6 | (s[i] & 0x3fU);
	}
	reorders_text = (code >= 0x202a && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
	if (code < least[len] || code == 0x7f || code > 0x10ffff || s[0] >= 0xf8 ||
	    (code >= 0xd800 && code <= 0xdfff) || reorders_text)
		return 0;
	return len;
}

char *text_printable(struct arena *arena, const char *text)
{
	AUTO(buf_free) struct buf out = { 0 };

	while (*text) {
		size_t len = printable_length((const unsigned char *)text);

		if (len > 0)
			buf_add(&out, text, len);
		else if (*text == '\n' || *text == '\t')
			buf_puts(&out, *text == '\n' ? "\\n" : "\\t");
		else
			buf_printf(&out, "\\x%02x", (unsigned char)*text);
		text += len > 0 ? len : 1;
	}
	return arena_copy(arena, out.data, out.len);
}

size_t text_width(const char *text)
{
	size_t width = 0;

	for (; *text; text++)
		width += ((unsigned char)*text & 0xc0) != 0x80;
	return width;
}

char *text_size(struct arena *arena, uint64_t bytes)
{
	static const char *const units[] = { "KiB", "MiB", "GiB", "TiB" };
	double size = (double)bytes / 1024;
	size_t unit = 0;

	if (bytes < 1024)
		return arena_printf(arena, "%" PRIu64 " B", bytes);
	for (; size >= 1024 && unit + 1 < ARRAY_LEN(units); unit++)
		size /= 1024;
	return arena_printf(arena, "%.1f %s", size, units[unit]);
}

const char *text_plural(size_t count)
{
	return count == 1 ? "" : "s";
}

enum {
	LONGEST_WORD = 63
};

static size_t smaller(size_t a, size_t b)
{
	return a < b ? a : b;
}

/* Edits between two words, ignoring case; swapping two neighbours is one edit. */
static size_t distance(const char *a, const char *b)
{
	size_t rows = strnlen(a, LONGEST_WORD), columns = strnlen(b, LONGEST_WORD);
	size_t cost[LONGEST_WORD + 1][LONGEST_WORD + 1];

	for (size_t i = 0; i <= rows; i++) {
		for (size_t j = 0; j <= columns; j++) {
			size_t best = i + j;

			if (i > 0 && j > 0) {
				bool differ = strncasecmp(&a[i - 1], &b[j - 1], 1) != 0;

				best = smaller(cost[i - 1][j], cost[i][j - 1]) + 1;
				best = smaller(best, cost[i - 1][j - 1] + differ);
			}
			if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
				best = smaller(best, cost[i - 2][j - 2] + 1);
			cost[i][j] = best;
		}
	}
	return cost[rows][columns];
}

const char *text_nearest(const char *word, const char *const choices[])
{
	size_t least = strlen(word) / 3 + 2;
	const char *nearest = NULL;

	for (; choices && *choices; choices++) {
		size_t edits = distance(word, *choices);

		if (edits < least) {
			least = edits;
			nearest = *choices;
		}
	}
	return nearest;
}

char *text_suggest(struct arena *arena, const char *word, const char *const choices[])
{
	const char *nearest = text_nearest(word, choices);
	struct strs all = { 0 };

	strs_add_all(arena, &all, choices);
	if (nearest)
		return arena_printf(arena, "did you mean '%s'?", nearest);
	if (all.len == 0)
		return arena_printf(arena, "none is defined");
	return arena_printf(arena, "choose from: %s", strs_join(arena, &all, ", "));
}

const char *text_quote(struct arena *arena, const char *word)
{
	const char *end = word;

	while (isalnum((unsigned char)*end) || (*end && strchr("./_-", *end)))
		end++;
	return end > word && !*end
		       ? word
		       : arena_printf(arena, "'%s'", text_replace(arena, word, "'", "'\\''"));
}

size_t text_line_at(const char *text, size_t offset)
{
	size_t line = 1;

	for (const char *at = text; (at = memchr(at, '\n', offset - (size_t)(at - text))); at++)
		line++;
	return line;
}
