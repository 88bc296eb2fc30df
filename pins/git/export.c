/* A commit's tree as a tar file. */
#include <archive.h>
#include <archive_entry.h>
#include <string.h>

#include "base/interrupt.h"
#include "pins/git/internal.h"

struct exporter {
	struct repo *repo;
	struct archive *tar;
	int64_t committed_at;
	git_odb *odb;
	uint64_t entries, bytes;
	int (*step)(struct exporter *exporter, const char *path, const git_tree_entry *entry);
	struct err *err;
	bool failed;
};

static int write_entry(struct exporter *exporter, const char *path, git_filemode_t mode,
		       const git_blob *blob)
{
	AUTO(arena_free) struct arena arena = { 0 };
	struct archive_entry *entry = mem_check(archive_entry_new());
	size_t size = blob ? (size_t)git_blob_rawsize(blob) : 0;
	int code;

	archive_entry_copy_pathname(entry, path);
	archive_entry_set_mtime(entry, exporter->committed_at, 0);
	if (!blob) {
		archive_entry_set_mode(entry, AE_IFDIR | 0755);
	} else if (mode == GIT_FILEMODE_LINK) {
		archive_entry_set_mode(entry, AE_IFLNK | 0777);
		archive_entry_copy_symlink(entry,
					   arena_copy(&arena, git_blob_rawcontent(blob), size));
		size = 0;
	} else {
		archive_entry_set_mode(
			entry, AE_IFREG | (mode == GIT_FILEMODE_BLOB_EXECUTABLE ? 0755 : 0644));
	}
	archive_entry_set_size(entry, (la_int64_t)size);
	code = archive_write_header(exporter->tar, entry);
	archive_entry_free(entry);
	if (code < ARCHIVE_WARN ||
	    (size > 0 && archive_write_data(exporter->tar, git_blob_rawcontent(blob), size) < 0))
		return err_sys(exporter->err, "cannot write %s", path);
	return 0;
}

/* A few objects can stand for a vast tree, so all of it is measured before any is written. */
static int measure_entry(struct exporter *exporter, const char *path, const git_tree_entry *entry)
{
	const struct limit *limits = exporter->repo->settings->limits;
	git_object_t type;
	size_t size = 0;

	if (git_tree_entry_type(entry) == GIT_OBJECT_BLOB &&
	    git_odb_read_header(&size, &type, exporter->odb, git_tree_entry_id(entry)) < 0)
		return repo_lacks(exporter->repo, path, git_tree_entry_id(entry), exporter->err);
	exporter->bytes += size + strlen(path);
	if (limit_check(&limits[LIMIT_IMAGE_ENTRIES], ++exporter->entries, exporter->err) < 0)
		return -1;
	return limit_check(&limits[LIMIT_IMAGE_SIZE], exporter->bytes, exporter->err);
}

static int export_entry(struct exporter *exporter, const char *path, const git_tree_entry *entry)
{
	AUTO(release_blob) git_blob *blob = NULL;

	/* A submodule becomes an empty directory, as in a checkout. */
	if (git_tree_entry_type(entry) == GIT_OBJECT_BLOB &&
	    git_blob_lookup(&blob, exporter->repo->git, git_tree_entry_id(entry)) < 0)
		return repo_lacks(exporter->repo, path, git_tree_entry_id(entry), exporter->err);
	return write_entry(exporter, path, git_tree_entry_filemode(entry), blob);
}

static int visit(const char *dir, const git_tree_entry *entry, void *context)
{
	AUTO(arena_free) struct arena arena = { 0 };
	const char *path = arena_printf(&arena, "%s%s", dir, git_tree_entry_name(entry));
	struct exporter *exporter = context;

	exporter->failed =
		interrupt_check(exporter->err) < 0 || exporter->step(exporter, path, entry) < 0;
	return exporter->failed ? -1 : 0;
}

static int walk(struct exporter *exporter, const git_tree *tree)
{
	if (git_tree_walk(tree, GIT_TREEWALK_PRE, visit, exporter) < 0)
		return exporter->failed ? -1 : repo_fail(exporter->repo, exporter->err);
	return 0;
}

static void export_free(struct exporter *exporter)
{
	archive_write_free(exporter->tar);
	release_odb(&exporter->odb);
}

int repo_export(struct repo *repo, const struct commit_id *commit, const char *path,
		struct err *err)
{
	AUTO(export_free)
	struct exporter exporter = { repo, mem_check(archive_write_new()), .err = err };
	AUTO(release_commit) git_commit *found = NULL;
	AUTO(release_tree) git_tree *tree = NULL;
	git_oid id = oid_of(commit);

	if (git_commit_lookup(&found, repo->git, &id) < 0)
		return err_set(err, ERR_HOST,
			       "%s has no commit %s: its history was rewritten, or the copy is old",
			       repo->address, commit->hex);
	if (git_commit_tree(&tree, found) < 0 || git_repository_odb(&exporter.odb, repo->git) < 0)
		return repo_fail(repo, err);
	exporter.step = measure_entry;
	if (walk(&exporter, tree) < 0)
		return -1;
	exporter.step = export_entry;
	exporter.committed_at = git_commit_time(found);
	archive_write_set_format_gnutar(exporter.tar);
	if (archive_write_open_filename(exporter.tar, path) != ARCHIVE_OK)
		return err_sys(err, "cannot create %s", path);
	if (walk(&exporter, tree) < 0)
		return -1;
	return archive_write_close(exporter.tar) == ARCHIVE_OK
		       ? 0
		       : err_sys(err, "cannot write %s", path);
}
