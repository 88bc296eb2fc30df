/* All decoding of text, by libunistring. */
#include <string.h>
#include <unistr.h>
#include <uniwidth.h>

#include "base/buf.h"
#include "base/text.h"

enum {
	BYTE_ORDER_MARK = 0xfeff
};

/* The length of the well-formed character that `bytes` start with; 0 if there is none. */
static size_t decode(const char *bytes, size_t size, ucs4_t *code)
{
	int len = size > 0 ? u8_mbtoucr(code, (const uint8_t *)bytes, size) : 0;

	return len > 0 ? (size_t)len : 0;
}

bool text_is_utf8(const char *bytes, size_t size)
{
	return !u8_check((const uint8_t *)bytes, size);
}

size_t text_bom_length(const char *bytes, size_t size)
{
	ucs4_t code;
	size_t len = decode(bytes, size, &code);

	return len > 0 && code == BYTE_ORDER_MARK ? len : 0;
}

/* By number, not by the library's tables: printable text is recorded, and those tables change. */
static bool steers_terminal(ucs4_t code)
{
	bool is_control = code < 0x20 || (code >= 0x7f && code < 0xa0);
	bool reorders = (code >= 0x202a && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);

	return is_control || reorders;
}

char *text_printable(struct arena *arena, const char *text)
{
	AUTO(buf_free) struct buf out = { 0 };

	for (const char *end = strchr(text, '\0'); text < end;) {
		ucs4_t code;
		size_t len = decode(text, (size_t)(end - text), &code);
		bool is_kept = len > 0 && !steers_terminal(code);

		if (is_kept)
			buf_add(&out, text, len);
		else if (*text == '\n' || *text == '\t')
			buf_puts(&out, *text == '\n' ? "\\n" : "\\t");
		else
			buf_printf(&out, "\\x%02x", (unsigned char)*text);
		text += is_kept ? len : 1;
	}
	return arena_copy(arena, out.data, out.len);
}

size_t text_width(const char *text)
{
	return (size_t)u8_strwidth((const uint8_t *)text, "UTF-8");
}
