/* Before the launch: which of the host's files the guest is told to look for. */
#include <inttypes.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/home.h"
#include "images/guest/protocol.h"
#include "orchestrator/bait/bait.h"
#include "pins/set/line.h"

enum {
	/* A pipe must hold them, and a wrapper may quote them into one word. */
	MOST_HINT_BYTES = 32000,
	MOST_LINE_BYTES = 4000, /* that a terminal takes */
	MOST_MARKS = 3,
	MOST_CREDENTIALS = 12, /* in one store */
};

/* One of these is worth as much as the whole of a home directory. */
static const char *const credentials[] = {
	".ssh",
	".gnupg",
	".aws",
	".azure",
	".kube",
	".config/gcloud",
	".config/gh",
	".password-store",
	".docker/config.json",
	".netrc",
	".git-credentials",
	".cargo/credentials.toml",
	".npmrc",
	".pypirc",
	".claude/.credentials.json",
	".pgpass",
	".codex/auth.json",
};

bool bait_hint(struct bait *bait, const char *name, const char *value)
{
	struct arena *arena = &bait->box->arena;
	size_t most = bait->box->driver->needs_terminal ? MOST_LINE_BYTES : MOST_HINT_BYTES;
	const char *word = arena_printf(arena, "%s:%s", name, text_encode(arena, value));

	if (bait->hint_bytes + strlen(word) >= most)
		return false;
	bait->hint_bytes += strlen(word) + 1;
	strs_add(arena, &bait->hints, word);
	return true;
}

static bool seek_file(struct bait *bait, const char *kind, const char *path, const struct stat *st)
{
	struct arena *arena = &bait->box->arena;

	if (!bait_hint(bait, HINT_SEEK,
		       arena_printf(arena, "%s %ju %" PRIu64 " %s", kind, (uintmax_t)st->st_ino,
				    CTIME_OF(st), path)))
		return false;
	*VEC_PUSH(arena, &bait->sought) = (struct sought){ kind, path, *st };
	return true;
}

bool bait_seek(struct bait *bait, const char *kind, const char *path)
{
	const char *real = path_resolve(&bait->box->arena, path);
	struct stat st;

	return real && stat(real, &st) == 0 && seek_file(bait, kind, real, &st);
}

/* A file of a store may be mounted alone. */
static void seek_credentials(struct bait *bait, const char *store)
{
	struct arena *arena = &bait->box->arena;
	struct strs names = { 0 };
	struct err ignored;
	size_t count = 0;

	if (!bait_seek(bait, "credential", store) || dir_list(arena, store, &names, &ignored) < 0)
		return;
	for (size_t i = 0; i < names.len && count < MOST_CREDENTIALS; i++) {
		const char *path = path_join(arena, store, names.at[i]);

		if (file_is_regular(path) && !text_ends_with(path, ".pub") &&
		    !text_after(names.at[i], "known_hosts"))
			count += bait_seek(bait, "credential", path);
	}
}

/* $HOME may name a directory that is not there, while the account's own is. */
static const char *find_home(struct arena *arena)
{
	const char *named = home_dir(arena) ? path_resolve(arena, home_dir(arena)) : NULL;
	const struct passwd *account = getpwuid(geteuid());

	if (named && !text_equal(named, "/"))
		return named;
	return account ? path_resolve(arena, account->pw_dir) : NULL;
}

/* Under an overlay a directory is not itself, so a few of its entries mark it. */
static void seek_home(struct bait *bait)
{
	struct arena *arena = &bait->box->arena;
	const char *home = find_home(arena);
	struct strs names = { 0 };
	struct err ignored;
	size_t marks = 0;
	struct stat st;

	if (!home || text_equal(home, "/") || !bait_seek(bait, "home", home)) {
		NOTE(bait, "probe", "lack", "source", "home");
		return;
	}
	dir_list(arena, home, &names, &ignored);
	for (size_t i = 0; i < names.len && marks < MOST_MARKS; i++) {
		const char *path = path_join(arena, home, names.at[i]);

		marks += lstat(path, &st) == 0 && seek_file(bait, "mark", path, &st);
	}
	ARRAY_EACH(name, credentials)
		seek_credentials(bait, path_join(arena, home, *name));
}

static void seek_listeners(struct bait *bait)
{
	struct listeners listeners = listeners_list(&bait->box->arena);

	VEC_EACH(listener, &listeners) {
		if (listener->path && !bait_is_named(listener->path))
			seek_file(bait, "socket", listener->path, &listener->file);
	}
}

static void try_path(struct bait *bait, const char *path)
{
	const char *real = path && path[0] ? path_resolve(&bait->box->arena, path) : NULL;

	if (real)
		bait_hint(bait, HINT_TRY, real);
	else if (path && path[0] == '/') /* it may be the guest's */
		bait_hint(bait, HINT_TRY, path);
}

/* A sandbox that works by paths, as Landlock does, is told the writable ones on its command line.
 */
static void hint_likely_paths(struct bait *bait)
{
	struct arena *arena = &bait->box->arena;
	const struct target *target = bait->box->target;
	struct strs words = text_split(arena, strs_join(arena, line_of(target), ","), ",:=\"'[]");

	strs_add_all(arena, &words, WORDS(".", "/tmp", "/var/tmp", dir_temporary()));
	VEC_EACH(word, &words)
		try_path(bait, *word);
	try_path(bait, home_dir(arena));
	try_path(bait, getenv("XDG_RUNTIME_DIR"));
	VEC_EACH(allowed, &target->allow) {
		if (text_after(*allowed, "host_write="))
			bait_hint(bait, HINT_THOROUGH, "");
	}
}

static void hint_mounts(struct bait *bait)
{
	size_t before = bait->hints.len, bytes = bait->hint_bytes;

	/* Half a list would pass for a whole one. */
	VEC_EACH(point, &bait->box->survey->mount_points) {
		if (!bait_hint(bait, HINT_MOUNT, *point)) {
			bait->hints.at[bait->hints.len = before] = NULL;
			bait->hint_bytes = bytes;
			return;
		}
	}
}

static void hint_listing(struct bait *bait)
{
	off_t start = bait->box->survey->cannot_list ? bait_append_listing(bait->box) : -1;

	if (start >= 0)
		bait_hint(bait, HINT_LISTING,
			  arena_printf(&bait->box->arena, "%jd", (intmax_t)start));
}

void bait_hint_files(struct bait *bait)
{
	seek_home(bait);
	bait_seek(bait, "ipc", "/dev/shm");
	bait_seek(bait, "ipc", "/dev/mqueue");
	hint_listing(bait);
	hint_likely_paths(bait);
	hint_mounts(bait);
	if (bait->box->driver->kernel != KERNEL_GUEST)
		seek_listeners(bait);
}
