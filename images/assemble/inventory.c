#include "images/assemble/inventory.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/interrupt.h"

enum column {
	COLUMN_PATH,
	COLUMN_MTIME = 4,
	COLUMN_SIZE,
	COLUMN_INPUT = 9,
};

/* Doubled backslashes keep a name apart from the escape for a byte. */
static void add_escaped(struct buf *out, const char *text)
{
	AUTO(arena_free) struct arena arena = { 0 };
	const char *at = text;

	while (*at >= ' ' && *at <= '~' && *at != '\\')
		at++;
	buf_puts(out,
		 *at ? text_printable(&arena, text_replace(&arena, text, "\\", "\\\\")) : text);
}

static char type_letter(mode_t mode)
{
	return "?pc?d?b?f?l?????"[(mode & S_IFMT) >> 12];
}

static void add_item(const struct item *item, struct buf *out)
{
	const struct inode *inode = item->inode;

	add_escaped(out, item->path);
	buf_printf(out, "\t%c\t%04o\t%u:%u\t%" PRId64 "\t%" PRIu64 "\t", type_letter(inode->mode),
		   inode->mode & 07777, inode->uid, inode->gid, inode->mtime, inode->size);
	if (S_ISCHR(inode->mode) || S_ISBLK(inode->mode))
		buf_printf(out, "%u,%u", inode->major, inode->minor);
	else if (inode->target || inode->sha256)
		add_escaped(out, inode->target ? inode->target : inode->sha256);
	buf_puts(out, "\t");
	VEC_EACH(xattr, &inode->xattrs) {
		buf_puts(out, xattr == inode->xattrs.at ? "" : ",");
		add_escaped(out, xattr->name);
		buf_puts(out, "=");
		for (size_t i = 0; i < xattr->size; i++)
			buf_printf(out, "%02x", (unsigned char)xattr->value[i]);
	}
	buf_puts(out, "\t");
	add_escaped(out, inode->links > 1 ? inode->first_path : "");
	buf_puts(out, "\t");
}

void inventory_write(const struct listing *listing, struct buf *out, struct digest *contents)
{
	AUTO(hasher_free) struct hasher hasher = hasher_new();

	VEC_EACH(item, listing) {
		size_t start = out->len;

		if (interrupt_signal())
			break;
		add_item(item, out);
		hasher_add(&hasher, out->data + start, out->len - start);
		add_escaped(out, item->supplier ? item->supplier : "");
		buf_puts(out, "\n");
	}
	*contents = hasher_finish(&hasher);
}

struct rows inventory_rows(struct arena *arena, const char *inventory)
{
	char *rest = arena_strdup(arena, inventory), *line;
	struct rows rows = { 0 };

	strs_add_all(arena, &rows.columns,
		     WORDS("path", "type", "mode", "owner", "mtime", "size", "content", "xattrs",
			   "link", "input"));
	while ((line = strsep(&rest, "\n")) && line[0]) {
		struct value *cells = rows_add(arena, &rows);

		for (size_t i = 0; line && i < rows.columns.len; i++) {
			const char *text = strsep(&line, "\t");

			cells[i] = value_text(text[0] ? text : NULL);
			if (i == COLUMN_MTIME || i == COLUMN_SIZE) {
				cells[i] = value_text(text);
				cells[i].type = VALUE_INTEGER;
				cells[i].integer = strtoll(text, NULL, 10);
			}
		}
	}
	return rows;
}

static const char *describe_change(struct arena *arena, const struct rows *rows,
				   const struct row *a, const struct row *b)
{
	struct strs changes = { 0 };

	for (size_t i = COLUMN_PATH + 1; i < COLUMN_INPUT; i++) {
		const char *before = a->cell[i].text, *after = b->cell[i].text;
		int width =
			before && text_is_hex(before, DIGEST_HEX_LEN, DIGEST_HEX_LEN) ? 12 : 200;

		if (!text_equal(before, after))
			strs_add(arena, &changes,
				 arena_printf(arena, "%s %.*s -> %.*s", rows->columns.at[i], width,
					      before ? before : "none", width,
					      after ? after : "none"));
	}
	return changes.len ? strs_join(arena, &changes, "; ") : NULL;
}

struct rows inventory_diff(struct arena *arena, const struct rows *a, const struct rows *b)
{
	struct map in_a = { 0 }, in_b = { 0 }, in_either = { 0 };
	struct rows diff = { 0 };
	struct strs paths;

	strs_add_all(arena, &diff.columns, WORDS("change", "path", "detail"));
	VEC_EACH(row, a) {
		map_put(arena, &in_a, row->cell[COLUMN_PATH].text, row);
		map_put(arena, &in_either, row->cell[COLUMN_PATH].text, row);
	}
	VEC_EACH(row, b) {
		map_put(arena, &in_b, row->cell[COLUMN_PATH].text, row);
		map_put(arena, &in_either, row->cell[COLUMN_PATH].text, row);
	}
	paths = map_keys(arena, &in_either);
	VEC_EACH(path, &paths) {
		const struct row *before = map_get(&in_a, *path), *after = map_get(&in_b, *path);
		const char *detail =
			before && after ? describe_change(arena, a, before, after) : NULL;
		struct value *cells;

		if (before && after && !detail)
			continue;
		cells = rows_add(arena, &diff);
		cells[0] = value_text(!before ? "added" : !after ? "removed" : "changed");
		cells[1] = value_text(*path);
		cells[2] = value_text(detail);
	}
	return diff;
}
