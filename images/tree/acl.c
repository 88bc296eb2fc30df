#include "images/tree/acl.h"

#include <linux/posix_acl.h>
#include <linux/posix_acl_xattr.h>
#include <string.h>

#include "base/interrupt.h"

const struct acl_kind acl_kinds[2] = { { ACL_ACCESS_NAME, "SCHILY.acl.access" },
				       { "system.posix_acl_default", "SCHILY.acl.default" } };

enum {
	NAMED = ACL_USER | ACL_GROUP,
	REQUIRED = ACL_USER_OBJ | ACL_GROUP_OBJ | ACL_OTHER,
};

static const struct tag {
	const char *word;
	uint16_t plain, named;
	const char *accounts;
} tags[] = {
	{ "user", ACL_USER_OBJ, ACL_USER, "/etc/passwd" },
	{ "group", ACL_GROUP_OBJ, ACL_GROUP, "/etc/group" },
	{ "mask", ACL_MASK },
	{ "other", ACL_OTHER },
};

struct acl {
	struct posix_acl_xattr_entry *at;
	size_t len, cap;
};

struct settling {
	struct tree *tree;
	bool keeps_names;
	bool lacks_id;	/* for a name in the list at hand */
	struct map ids; /* by "FILE:NAME", as text */
};

bool acl_is_named(const char *xattr_name)
{
	return text_after(xattr_name, "system.posix_acl_");
}

static struct acl decode(struct arena *arena, const struct xattr *xattr)
{
	const size_t start = sizeof(struct posix_acl_xattr_header);
	struct acl acl = { .len = (xattr->size - start) / sizeof *acl.at };

	acl.at = memcpy(arena_alloc(arena, xattr->size), xattr->value + start, xattr->size - start);
	return acl;
}

static struct xattr encode(struct arena *arena, const char *name, const struct acl *acl)
{
	const struct posix_acl_xattr_header header = { POSIX_ACL_XATTR_VERSION };
	size_t size = acl->len * sizeof *acl->at;
	char *value = arena_alloc(arena, sizeof header + size);

	memcpy(mempcpy(value, &header, sizeof header), acl->at, size);
	return (struct xattr){ name, value, sizeof header + size };
}

bool acl_is_valid(const struct xattr *xattr)
{
	const struct posix_acl_xattr_header header = { POSIX_ACL_XATTR_VERSION };
	AUTO(arena_free) struct arena arena = { 0 };
	unsigned seen = 0;
	struct acl acl;

	if (xattr->size % sizeof *acl.at != sizeof header ||
	    memcmp(xattr->value, &header, sizeof header) != 0)
		return false;
	acl = decode(&arena, xattr);
	VEC_EACH(entry, &acl) {
		unsigned tag = entry->e_tag;

		/* Each tag is one bit, and they must rise. */
		if (__builtin_popcount(tag) != 1 || tag > ACL_OTHER || entry->e_perm > 7 ||
		    seen >= (tag & NAMED ? 2 * tag : tag))
			return false;
		seen |= tag;
	}
	return acl.len == 0 ||
	       ((seen & REQUIRED) == REQUIRED && (!(seen & NAMED) || seen & ACL_MASK));
}

void acl_to_text(const struct xattr *xattr, struct buf *text)
{
	AUTO(arena_free) struct arena arena = { 0 };
	struct acl acl = decode(&arena, xattr);

	VEC_EACH(entry, &acl) {
		ARRAY_EACH(tag, tags) {
			if (entry->e_tag == tag->plain)
				buf_printf(text, "%s:", tag->word);
			else if (entry->e_tag == tag->named)
				buf_printf(text, "%s:%u", tag->word, entry->e_id);
		}
		buf_printf(text, ":%c%c%c\n", entry->e_perm & ACL_READ ? 'r' : '-',
			   entry->e_perm & ACL_WRITE ? 'w' : '-',
			   entry->e_perm & ACL_EXECUTE ? 'x' : '-');
	}
}

/* Both files have a name first and its number third. */
static int read_accounts(struct settling *settling, const char *path, struct err *err)
{
	struct arena *arena = &settling->tree->arena;
	AUTO(buf_free) struct buf text = { 0 };
	char *rest, *line;

	if (map_get(&settling->ids, path))
		return 0;
	map_put(arena, &settling->ids, path, settling);
	if (tree_read(settling->tree, path, &text, err) < 0)
		return -1;
	for (rest = arena_strdup(arena, buf_text(&text)); (line = strsep(&rest, "\n"));) {
		const char *key = arena_printf(arena, "%s:%s", path, strsep(&line, ":"));

		if (strsep(&line, ":") && !map_get(&settling->ids, key))
			map_put(arena, &settling->ids, key, strsep(&line, ":"));
	}
	return 0;
}

/* The host's accounts have no say: the image must be the same wherever it is built. */
static int find_id(struct settling *settling, const struct tag *tag, const char *name, uint32_t *id,
		   struct err *err)
{
	AUTO(arena_free) struct arena arena = { 0 };
	const char *number = name;
	uint64_t value;

	if (!text_to_count(name, &value)) {
		if (read_accounts(settling, tag->accounts, err) < 0)
			return -1;
		number =
			map_get(&settling->ids, arena_printf(&arena, "%s:%s", tag->accounts, name));
	}
	if (!number && settling->keeps_names) {
		settling->lacks_id = true;
		return 0;
	}
	if (!number || !text_to_count(number, &value) || value >= UINT32_MAX)
		return err_set(err, ERR_INPUT,
			       "its access control list names the %s '%.100s', for which the "
			       "image's %s has no id; add it there, or make the tar with --xattrs "
			       "--xattrs-include='*'",
			       tag->word, name, tag->accounts);
	*id = (uint32_t)value;
	return 0;
}

/* TAG:[NAME]:PERMISSIONS, to which star and bsdtar add :ID. A tag may be its first letter. */
static int parse_entry(struct settling *settling, const char *text,
		       struct posix_acl_xattr_entry *entry, struct err *err)
{
	AUTO(arena_free) struct arena arena = { 0 };
	char *rest =
		arena_strdup(&arena, text_after(text, "default:") ? strchr(text, ':') + 1 : text);
	const char *word = strsep(&rest, ":"), *name = strsep(&rest, ":"),
		   *perm = strsep(&rest, ":");

	ARRAY_EACH(tag, tags) {
		if (!perm || perm[strspn(perm, "rwx-")] || !word[0] ||
		    !text_after(tag->word, word) || (name[0] && !tag->named))
			continue;
		*entry = (struct posix_acl_xattr_entry){
			name[0] ? tag->named : tag->plain,
			(uint16_t)((strchr(perm, 'r') ? ACL_READ : 0) |
				   (strchr(perm, 'w') ? ACL_WRITE : 0) |
				   (strchr(perm, 'x') ? ACL_EXECUTE : 0)),
			(uint32_t)ACL_UNDEFINED_ID
		};
		return name[0] ? find_id(settling, tag, rest ? rest : name, &entry->e_id, err) : 0;
	}
	return err_set(err, ERR_INPUT, "'%.100s' is no entry of an access control list", text);
}

static int compare_entries(const void *left, const void *right)
{
	const struct posix_acl_xattr_entry *a = left, *b = right;

	return a->e_tag != b->e_tag ? a->e_tag - b->e_tag
				    : (a->e_id > b->e_id) - (a->e_id < b->e_id);
}

static int parse(struct settling *settling, struct arena *arena, const struct xattr *text,
		 struct acl *acl, struct err *err)
{
	struct strs lines = text_split(arena, arena_copy(arena, text->value, text->size), "\n");

	VEC_EACH(line, &lines) {
		struct strs entries =
			text_split(arena, arena_copy(arena, *line, strcspn(*line, "#")), ",");

		VEC_EACH(entry, &entries) {
			if (parse_entry(settling, *entry, VEC_PUSH(arena, acl), err) < 0)
				return -1;
		}
	}
	VEC_SORT(acl, compare_entries);
	return 0;
}

/* The group's bits are the mask if there is one, which comes after the group's own entry. */
static mode_t mode_with(mode_t mode, const struct acl *acl)
{
	VEC_EACH(entry, acl) {
		int shift = entry->e_tag == ACL_USER_OBJ ? 6 : entry->e_tag == ACL_OTHER ? 0 : 3;

		if (!(entry->e_tag & NAMED))
			mode = (mode & ~(7U << shift)) | (mode_t)entry->e_perm << shift;
	}
	return mode;
}

bool acl_changes_mode(const struct xattr *xattr, mode_t mode)
{
	AUTO(arena_free) struct arena arena = { 0 };
	struct acl acl = decode(&arena, xattr);

	return strcmp(xattr->name, ACL_ACCESS_NAME) == 0 && mode_with(mode, &acl) != mode;
}

/* Where a tar has both forms, the attribute is believed: it has numbers. */
static int settle_list(struct settling *settling, const struct acl_kind *kind, struct inode *inode,
		       struct err *err)
{
	AUTO(arena_free) struct arena arena = { 0 };
	const struct xattr *text = inode_xattr(inode, kind->text_name),
			   *attribute = inode_xattr(inode, kind->name);
	struct acl acl = attribute ? decode(&arena, attribute) : (struct acl){ 0 };
	bool is_access = strcmp(kind->name, ACL_ACCESS_NAME) == 0;
	struct xattr made;

	if (!text)
		return 0;
	settling->lacks_id = false;
	if (!attribute && parse(settling, &arena, text, &acl, err) < 0)
		return -1;
	if (!settling->lacks_id)
		inode_remove_xattr(inode, text);
	if (acl.len == 0 || S_ISLNK(inode->mode))
		return 0;
	made = encode(&settling->tree->arena, kind->name, &acl);
	if (!acl_is_valid(&made))
		return err_set(err, ERR_INPUT,
			       "its access control list lacks an entry, or has one twice");
	if (is_access)
		inode->mode = mode_with(inode->mode, &acl);
	/* Linux keeps no list that says only what the mode does. */
	if (!settling->lacks_id && (!is_access || acl.len > 3))
		inode_set_xattr(&settling->tree->arena, inode, &made);
	return 0;
}

bool acl_is_pending(const struct inode *inode)
{
	return inode_xattr(inode, acl_kinds[0].text_name) ||
	       inode_xattr(inode, acl_kinds[1].text_name);
}

int acl_resolve(struct tree *tree, bool keeps_names, struct err *err)
{
	struct listing listing = tree_list(tree);
	struct settling settling = { tree, keeps_names };

	VEC_EACH(item, &listing) {
		ARRAY_EACH(kind, acl_kinds) {
			if (settle_list(&settling, kind, item->inode, err) < 0)
				return err_wrap(err, "%s: %.300s", item->supplier, item->path);
		}
		if (interrupt_check(err) < 0)
			return -1;
	}
	return 0;
}
