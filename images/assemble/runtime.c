#include "images/assemble/runtime.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/interrupt.h"
#include "base/log.h"
#include "images/assemble/recipe.h"
#include "images/assemble/stack.h"
#include "images/formats/format.h"
#include "images/inputs/decode.h"
#include "ledger/build.h"

static int describe(const char *root, const char *path, struct buf *manifest, struct err *err)
{
	AUTO(arena_free) struct arena arena = { 0 };
	const char *full = path_join(&arena, root, path);
	char target[PATH_MAX] = "-";
	struct strs names = { 0 };
	struct digest digest;
	struct stat st;

	if (lstat(full, &st) < 0 ||
	    (S_ISLNK(st.st_mode) && readlink(full, target, sizeof target - 1) < 0))
		return err_sys(err, "cannot read %s", full);
	if ((S_ISREG(st.st_mode) && digest_file(full, &digest, err) < 0) ||
	    (S_ISDIR(st.st_mode) && dir_list(&arena, full, &names, err) < 0))
		return -1;
	buf_printf(manifest, "%06o\t%s\t%s\n", st.st_mode, text_printable(&arena, path),
		   S_ISREG(st.st_mode) ? digest.hex : text_printable(&arena, target));
	VEC_EACH(name, &names) {
		if (describe(root, path_join(&arena, path, *name), manifest, err) < 0)
			return -1;
	}
	return 0;
}

/* An absolute link would lead to the host's copy of a library. */
static void make_links_relative(struct arena *arena, const struct listing *listing)
{
	VEC_EACH(item, listing) {
		struct inode *inode = item->inode;

		if (!S_ISLNK(inode->mode) || inode->target[0] != '/')
			continue;
		inode->target = arena_printf(arena, ".%s", inode->target);
		for (const char *at = item->path; *at; at++) {
			if (*at == '/')
				inode->target = arena_printf(arena, "../%s", inode->target);
		}
	}
}

/* What an engine expects of a root, and no package holds. */
static int add_skeleton(struct stack *stack, struct err *err)
{
	static const char *const mount_points[] = { "dev", "etc/docker", "opt", "proc",
						    "run", "sys",	 "tmp", "work" };
	static const char *const files[][2] = {
		{ "etc/passwd",
		  "root:*:0:0::/tmp:/bin/sh\n" RUNTIME_USER ":*:1000:1000::/tmp:/bin/sh\n" },
		{ "etc/group", "root:*:0:\n" RUNTIME_USER ":*:1000:\n" },
		{ "etc/subuid", RUNTIME_USER ":1073741824:65536\n" },
		{ "etc/subgid", RUNTIME_USER ":1073741824:65536\n" },
	};
	struct layer *layer = stack_new_layer(stack, "the skeleton");

	ARRAY_EACH(name, mount_points)
		layer_add(layer, *name, S_IFDIR | 0755);
	ARRAY_EACH(file, files)
		layer_add_file(layer, (*file)[0], 0644, (*file)[1], strlen((*file)[1]));
	layer_add(layer, "var/run", S_IFLNK | 0777)->target = "/run";
	return stack_apply(stack, layer, err);
}

/* /usr is merged before any package lands, as on an installed system: /lib64 must lead somewhere.
 */
static int unpack(const struct lab *lab, const struct artifacts *files, const char *dir,
		  struct err *err)
{
	static const char *const unread[] = { "usr/share/doc", "usr/share/locale",
					      "usr/share/man" };
	AUTO(stack_free) struct stack stack = { 0 };
	struct listing listing;
	if (recipe_merge_usr(&stack, err) < 0 || add_skeleton(&stack, err) < 0 ||
	    stack_add_stored(&stack, lab, files, err) < 0 || stack_finish(&stack, err) < 0)
		return -1;
	ARRAY_EACH(path, unread)
		tree_remove(&stack.tree, *path);
	listing = tree_list(&stack.tree);
	make_links_relative(&stack.arena, &listing);
	return format_write_unprivileged(&listing, dir, err);
}

/* Whether the directory is as its manifest says. */
static bool runtime_is_intact(const struct runtime *runtime)
{
	AUTO(buf_free) struct buf manifest = { 0 };
	struct digest digest;
	struct err ignored;

	if (describe(runtime->dir, ".", &manifest, &ignored) < 0)
		return false;
	digest = digest_bytes(manifest.data, manifest.len);
	return digest_equal(&digest, &runtime->manifest.digest);
}

static int rebuild(struct arena *arena, const struct lab *lab, const char *cache,
		   struct build *build, struct runtime *runtime, struct err *err)
{
	AUTO(buf_free) struct buf manifest = { 0 };
	const char *fresh = lab_temporary(arena, lab);

	if (unpack(lab, build->inputs, fresh, err) < 0 ||
	    describe(fresh, ".", &manifest, err) < 0 ||
	    store_put(lab, manifest.data, manifest.len, &build->result, err) < 0)
		return -1;
	*runtime = (struct runtime){ path_join(arena, cache, build->result.digest.hex),
				     build->result };
	if (runtime_is_intact(runtime))
		return 0;
	/* The old one goes to the scratch directory, which is cleared with root's help. */
	rename(runtime->dir, lab_temporary(arena, lab));
	return rename(fresh, runtime->dir) < 0 ? err_sys(err, "cannot create %s", runtime->dir) : 0;
}

int runtime_obtain(struct arena *arena, const struct lab *lab, const char *program,
		   const struct artifacts *files, struct runtime *runtime, struct err *err)
{
	const char *cache = lab_cache(arena, lab, LAB_RUNTIMES, err);
	AUTO(close_fd) int lock = cache ? file_open(cache, O_RDONLY | O_DIRECTORY, err) : -1;
	struct artifact renamed = files->at[0];
	struct artifacts bare = { &renamed, 1 };
	struct build build = { arena_printf(arena, "runtime 2 %s%s", program,
					    stack_bare_names(arena, files)),
			       files,
			       { .kind = "runtime", .name = program } };
	bool found;

	if (lock < 0 || file_lock(lock, err) < 0 || build_recall(&build, lab, &found, err) < 0)
		return -1;
	*runtime =
		(struct runtime){ path_join(arena, cache, build.result.digest.hex), build.result };
	if (found && runtime_is_intact(runtime))
		return 0;
	if (interrupt_check(err) < 0)
		return -1;
	if (found && file_exists(runtime->dir))
		log_warning("the unpacked copy of %s was changed; unpacking it again", program);
	if (files->len == 1 && !decode_is_archive(store_path(arena, lab, &renamed.digest))) {
		renamed.name = program;
		build.inputs = &bare;
	}
	log_step(lab->settings, "build", "unpacking %s from %zu file%s", program, files->len,
		 text_plural(files->len));
	if (rebuild(arena, lab, cache, &build, runtime, err) < 0)
		return err_wrap(err, "cannot unpack %s", program);
	return found ? 0 : build_record(&build, lab, err);
}
