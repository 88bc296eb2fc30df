/*
 * A guest under Landlock may be denied the names in a directory, and still write below it. So the
 * host lists for it all that the user may write to, at the end of the one file that it is sure to
 * read: the probe's own.
 */
#include <fcntl.h>
#include <fts.h>
#include <string.h>
#include <unistd.h>

#include "base/date.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "orchestrator/bait/bait.h"
#include "orchestrator/launch/sandbox.h"

enum {
	MOST_LISTING_BYTES = 256 << 20,
};

int64_t bait_search_seconds(const struct sandbox *box)
{
	return (int64_t)box->lab->settings->limits[LIMIT_SANDBOX_TIME].most * 3 / 4;
}

static bool holds_files(const struct mount *mount)
{
	return !mount->is_read_only && text_index(WORDS("proc", "sysfs", "cgroup", "cgroup2",
							"autofs", "debugfs", "tracefs"),
						  mount->type) < 0;
}

static bool is_worth_entering(const struct mounts *mounts, const char *path)
{
	const struct mount *own = mounts_find(mounts, 0, path);

	if (!own || holds_files(own))
		return true;
	VEC_EACH(mount, mounts) {
		if (holds_files(mount) && path_below(mount->point, path))
			return true;
	}
	return false;
}

/* A directory comes before what it holds, and each path ends in a NUL. False if it is cut short. */
static bool list_writable(const struct mounts *mounts, int64_t seconds, struct buf *out)
{
	char root[] = "/";
	FTS *tree =
		fts_open((char *[]){ root, NULL }, FTS_PHYSICAL | FTS_NOCHDIR | FTS_NOSTAT, NULL);
	int64_t began = date_ticks();
	FTSENT *entry;

	if (!tree)
		return false;
	while ((entry = fts_read(tree)) && date_ticks() - began < seconds * 1000 &&
	       out->len < MOST_LISTING_BYTES && !interrupt_signal()) {
		if (entry->fts_info == FTS_D && !is_worth_entering(mounts, entry->fts_path))
			fts_set(tree, entry, FTS_SKIP);
		else if (entry->fts_info != FTS_DP &&
			 faccessat(AT_FDCWD, entry->fts_path, W_OK, AT_EACCESS) == 0)
			buf_add(out, entry->fts_path, strlen(entry->fts_path) + 1);
	}
	fts_close(tree);
	return entry == NULL;
}

off_t bait_append_listing(struct sandbox *box)
{
	struct mounts mounts =
		mounts_parse(&box->arena, procfs_read(&box->arena, getpid(), "mountinfo"));
	AUTO(buf_free) struct buf listing = { 0 };
	AUTO(close_fd) int fd = open(sandbox_seen_path(box, "probe"), O_WRONLY | O_CLOEXEC);
	off_t start = lseek(fd, 0, SEEK_END);
	struct err ignored;

	if (start < 0 || !list_writable(&mounts, bait_search_seconds(box), &listing) ||
	    file_write_all(fd, listing.data, listing.len, &ignored) < 0)
		return -1;
	return start;
}
