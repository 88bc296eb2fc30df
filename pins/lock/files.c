/* Where a set's locks are kept, and reading and writing them. */
#include <string.h>

#include "base/asset.h"
#include "base/draft.h"
#include "pins/lock/internal.h"

int64_t lock_file_format(const struct lock_file *file)
{
	return json_integer_value(json_object_get(file->json, "format"));
}

int lock_file_parse(struct lock_file *file, struct err *err)
{
	json_int_t format;

	file->json = json_parse(file->path, buf_text(&file->text), file->text.len, err);
	if (!file->json)
		return err_hint(err, "restore the lock, or delete it to resolve every pin anew");
	format = lock_file_format(file);
	if (format > LOCK_FORMAT)
		return err_set(
			err, ERR_INPUT,
			"%s has format %lld and this pinlab reads up to %d; use a newer pinlab",
			file->path, format, LOCK_FORMAT);
	if (format < 1 || !json_is_object(json_object_get(file->json, "set")))
		return err_set(err, ERR_INPUT, "%s is not a pinlab lock; move it away", file->path);
	return 0;
}

/* A file in the lab stands in for the shipped lock, which `fallback` is, from the first update. */
static int read_one(struct lock_file *file, const struct asset *fallback,
		    const struct settings *settings, struct err *err)
{
	bool exists = file->path && file_exists(file->path);

	if (!exists && !fallback)
		return 0;
	if (!exists)
		buf_add(&file->text, fallback->data, fallback->size);
	else if (file_read(file->path, &settings->limits[LIMIT_LOCK_SIZE], &file->text, err) < 0)
		return err_blame_input(err);
	return lock_file_parse(file, err);
}

/*
 * Whether the shared lock leaves a source open. A recipe's lock is there to pin its packages. A
 * shipped one is made with no archive or release at hand.
 */
static bool is_left_open(const struct set *set, const struct set_input *source)
{
	if (source->url)
		return !source->sha256.hex[0] &&
		       (set->shipped || !(source->sha512 || source->checksums));
	return source->apt.len > 0 && !set->is_recipe &&
	       (set->shipped || source->suite.suite.len == 0);
}

static bool leaves_any_open(const struct set *set)
{
	VEC_EACH(source, &set->inputs) {
		if (is_left_open(set, source))
			return true;
	}
	return false;
}

/* Sets of one name in other directories than the one that holds the lab must not share a lock. */
static const char *host_lock_name(struct arena *arena, const struct set *set, const struct lab *lab)
{
	const char *dir = set->shipped ? NULL : path_resolve(arena, set->dir);
	struct digest place;

	if (!dir || strcmp(dir, path_dir(arena, lab->dir)) == 0)
		return arena_printf(
			arena, "%s%s.host.lock.json", set->name,
			dir && asset_find(arena_printf(arena, "pins/sets/%s.yaml", set->name))
				? ".own"
				: "");
	place = digest_bytes(dir, strlen(dir));
	return arena_printf(arena, "%s.%.8s.host.lock.json", set->name, place.hex);
}

int lock_files_read(struct lock_files *files, const struct set *set, const struct lab *lab,
		    struct err *err)
{
	struct arena *arena = &files->arena;
	const char *name = arena_printf(arena, "%s.lock.json", set->name);
	const char *in_lab = path_join(arena, lab->dir, "locks");
	const char *beside = set->is_typed ? lab->scratch : set->dir;
	const struct asset *shipped =
		set->shipped ? asset_find(path_join(arena, "pins/sets", name)) : NULL;

	files->set = set;
	files->shared.path = path_join(arena, set->shipped ? in_lab : beside, name);
	if (leaves_any_open(set) && (shipped || !set->shipped))
		files->host.path = path_join(arena, in_lab, host_lock_name(arena, set, lab));
	if (read_one(&files->shared, shipped, lab->settings, err) < 0)
		return -1;
	return read_one(&files->host, NULL, lab->settings, err);
}

void lock_files_free(struct lock_files *files)
{
	buf_free(&files->shared.text);
	buf_free(&files->host.text);
	json_release(&files->shared.json);
	json_release(&files->host.json);
	arena_free(&files->arena);
}

const struct lock_file *lock_file_of(const struct lock_files *files, const struct set_input *source)
{
	return files->host.path && is_left_open(files->set, source) ? &files->host : &files->shared;
}

int lock_file_save(const struct lock_file *file, const json_t *json, const struct lab *lab,
		   struct artifact *artifact, struct err *err)
{
	AUTO(arena_free) struct arena arena = { 0 };
	AUTO(buf_free) struct buf text = { 0 };

	json_write(json, &text);
	if (store_put(lab, text.data, text.len, artifact, err) < 0)
		return -1;
	if (json_equal(json, file->json))
		return 0;
	/* A link may lead to a stored copy of a lock. */
	if (file_is_link(file->path) &&
	    lab_check_output(lab, path_follow(&arena, file->path), err) < 0)
		return -1;
	return draft_save(file->path, text.data, text.len, err);
}

json_t *lock_file_entry(const struct lock_file *file, const struct node *member,
			const char *const keys[])
{
	AUTO(json_release) json_t *now = node_to_json(member);
	const char *section = member->parent->key;
	const json_t *stored = json_object_get(
		json_object_get(json_object_get(file->json, "set"), section), member->key);
	AUTO(arena_free) struct arena arena = { 0 };
	/* An older pinlab kept more of an address than today's does. */
	AUTO(json_release)
	json_t *then = stored ? node_to_json(node_from_json(&arena, file->path, stored)) : NULL;

	if (!then || !json_members_equal(now, then, keys))
		return NULL;
	return json_object_get(json_object_get(file->json, section), member->key);
}
