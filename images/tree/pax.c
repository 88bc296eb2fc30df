#include "images/tree/pax.h"

#include <ctype.h>
#include <openssl/evp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "images/tree/acl.h"

#define GNU_XATTR "SCHILY.xattr."
#define BSD_XATTR "LIBARCHIVE.xattr."

/* A header block, less what does not matter here. Its numbers are octal. */
struct header {
	char name[100], mode_and_owner[24], size[12], mtime[12], checksum[8], type, link[100];
	char rest[255];
};

/* KEY=VALUE. The key is in the place of an attribute's name. */
struct records {
	struct xattr *at;
	size_t len, cap;
};

static size_t body_size(const struct header *header)
{
	char digits[sizeof header->size + 1] = "";

	return strtoul(memcpy(digits, header->size, sizeof header->size), NULL, 8);
}

static size_t padding(size_t size)
{
	return -size % sizeof(struct header);
}

/* A record is "LENGTH KEY=VALUE\n", and its length counts all of that. */
static int split_records(struct arena *arena, const char *at, size_t left, struct records *records,
			 struct err *err)
{
	for (size_t size; left > 0; at += size, left -= size) {
		const char *equals;
		char *key;

		size = strtoul(at, &key, 10);
		equals = size <= left ? memchr(at, '=', size) : NULL;
		if (!equals || equals <= key++ || at[size - 1] != '\n')
			return err_set(err, ERR_INPUT, "its extended header is corrupt");
		*VEC_PUSH(arena, records) =
			(struct xattr){ arena_copy(arena, key, (size_t)(equals - key)), equals + 1,
					(size_t)(at + size - equals) - 2 };
	}
	return 0;
}

static int find_records(struct arena *arena, const struct buf *headers, struct records *records,
			struct err *err)
{
	for (size_t at = 0, size; at + sizeof(struct header) <= headers->len;
	     at += size + padding(size)) {
		const struct header *header = (const struct header *)(headers->data + at);

		at += sizeof *header;
		size = body_size(header);
		/* Any other type is the entry's own header, which is the last. */
		if (!header->type || !strchr("xXgAKLV", header->type) || size > headers->len - at)
			break;
		if (tolower(header->type) == 'x' &&
		    split_records(arena, headers->data + at, size, records, err) < 0)
			return -1;
	}
	return 0;
}

static bool starts_gnu_escape(const char *text)
{
	return text_after(text, "%25") || text_after(text, "%3D");
}

static bool starts_any_escape(const char *text)
{
	return text[0] == '%' && isxdigit((unsigned char)text[1]) &&
	       isxdigit((unsigned char)text[2]);
}

static const char *unescape(struct arena *arena, const char *name,
			    bool (*starts_escape)(const char *text))
{
	char *plain = arena_strdup(arena, name), *out = plain;

	for (; *name; name++) {
		*out++ = *name;
		if (starts_escape(name)) {
			out[-1] = (char)strtoul((char[]){ name[1], name[2], '\0' }, NULL, 16);
			name += 2;
		}
	}
	*out = '\0';
	return plain;
}

/* The value is in base64, which libarchive does not pad. */
static int add_bsd_xattr(struct arena *arena, const char *name, const struct xattr *record,
			 struct inode *inode, struct err *err)
{
	const char *text = arena_copy(arena, record->value, record->size);
	size_t digits = strcspn(text, "=");
	unsigned char *value = arena_alloc(arena, digits + 3);

	text = arena_printf(arena, "%.*s%.*s", (int)digits, text, (int)(-digits % 4), "===");
	if (EVP_DecodeBlock(value, (const unsigned char *)text, (int)strlen(text)) < 0)
		return err_set(err, ERR_INPUT, "its attribute %.100s is corrupt", name);
	inode_set_xattr(arena, inode,
			&(struct xattr){ unescape(arena, name, starts_any_escape),
					 (const char *)value, digits * 3 / 4 });
	return 0;
}

/* NULL if the record is no attribute, or only repeats one of `bsd_names`, escapes and all. */
static const char *attribute_name(struct arena *arena, const char *key, const struct map *bsd_names)
{
	const char *name = text_after(key, GNU_XATTR);

	if (name)
		return map_get(bsd_names, name) ? NULL : unescape(arena, name, starts_gnu_escape);
	if (strcmp(key, "RHT.security.selinux") == 0)
		return "security.selinux";
	ARRAY_EACH(kind, acl_kinds) {
		if (strcmp(key, kind->text_name) == 0)
			return key;
	}
	return NULL;
}

int pax_read(struct arena *arena, const struct buf *headers, struct inode *inode, struct err *err)
{
	struct records records = { 0 };
	struct map bsd_names = { 0 };

	if (find_records(arena, headers, &records, err) < 0)
		return -1;
	VEC_EACH(record, &records) {
		const char *name = text_after(record->name, BSD_XATTR);

		if (name && add_bsd_xattr(arena, name, record, inode, err) < 0)
			return -1;
		if (name)
			map_put(arena, &bsd_names, name, record);
	}
	VEC_EACH(record, &records) {
		if ((record->name = attribute_name(arena, record->name, &bsd_names)))
			inode_set_xattr(arena, inode, record);
	}
	return 0;
}

bool pax_is_plain(const char *name)
{
	while (*name > ' ' && *name <= '~' && *name != '%' && *name != '=')
		name++;
	return !*name;
}

/* GNU tar escapes every "%". One that it would read rightly stays, for the other readers. */
static bool must_escape(const char *text)
{
	return *text == '=' || starts_gnu_escape(text);
}

bool pax_needs_escape(const char *name)
{
	while (*name && !must_escape(name))
		name++;
	return *name;
}

static void add_record(struct buf *records, const char *key, const char *value, size_t size)
{
	size_t rest = strlen(key) + size + strlen(" =\n"), length = rest;

	while (length < rest + (size_t)snprintf(NULL, 0, "%zu", length))
		length++;
	buf_printf(records, "%zu %s=", length, key);
	buf_add(records, value, size);
	buf_puts(records, "\n");
}

static void add_xattr(struct buf *records, const struct xattr *xattr, mode_t mode)
{
	AUTO(buf_free) struct buf text = { 0 };

	/* `tar --acls` reads only the text, and container runtimes only the attribute. */
	ARRAY_EACH(kind, acl_kinds) {
		if (strcmp(xattr->name, kind->name) != 0 || acl_changes_mode(xattr, mode))
			continue;
		acl_to_text(xattr, &text);
		add_record(records, kind->text_name, buf_text(&text), text.len);
	}
	if (pax_is_plain(xattr->name))
		return;
	buf_puts(&text, GNU_XATTR);
	for (const char *at = xattr->name; *at; at++)
		buf_printf(&text, must_escape(at) ? "%%%02X" : "%c", *at);
	add_record(records, text.data, xattr->value, xattr->size);
}

static struct header extended_header(struct header header, size_t size)
{
	unsigned sum = 0;

	header.type = 'x';
	strncpy(header.name, "PaxHeader", sizeof header.name);
	memset(header.link, 0, sizeof header.link);
	snprintf(header.size, sizeof header.size, "%011o", (unsigned)size);
	memset(header.checksum, ' ', sizeof header.checksum);
	for (size_t i = 0; i < sizeof header; i++)
		sum += ((const unsigned char *)&header)[i];
	snprintf(header.checksum, sizeof header.checksum, "%06o", sum & 0777777);
	return header;
}

/* GNU tar heeds only the last of two extended headers, so the records join any that there are. */
void pax_extend(struct buf *headers, const struct inode *inode, const char *sparse_name)
{
	static const char zeros[sizeof(struct header)];
	const struct header *first = (const struct header *)headers->data;
	struct header own = *(const struct header *)(headers->data + headers->len - sizeof own);
	size_t before = first->type == 'x' ? body_size(first) : 0;
	AUTO(buf_free) struct buf records = { 0 };
	struct header extended;

	buf_add(&records, first + 1, before);
	VEC_EACH(xattr, &inode->xattrs)
		add_xattr(&records, xattr, inode->mode);
	if (sparse_name)
		add_record(&records, "GNU.sparse.name", sparse_name, strlen(sparse_name));
	if (records.len == before)
		return;
	extended = extended_header(*first, records.len);
	headers->len = 0;
	buf_add(headers, &extended, sizeof extended);
	buf_add(headers, records.data, records.len);
	buf_add(headers, zeros, padding(records.len));
	buf_add(headers, &own, sizeof own);
}
