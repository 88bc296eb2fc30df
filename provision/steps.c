#include "provision/steps.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#include "base/digest.h"
#include "base/file.h"
#include "provision/journal.h"

static int inspect_file(const struct root *root, struct step *step, struct err *err)
{
	AUTO(close_fd) int fd = root_open(root, step->name, O_PATH | O_NOFOLLOW);
	struct stat st;

	if (fd >= 0 && fstat(fd, &st) == 0 && S_ISLNK(st.st_mode))
		return err_set(err, ERR_INPUT,
			       "%s in %s is a link, which could not be put back; name the file "
			       "that it leads to",
			       step->name, root->dir);
	return root_read(root, step->name, &step->found, &step->mode, err);
}

/* The journal has only the first text. Whatever was written by hand since is kept here. */
static int keep_copy(const struct root *root, const struct step *step, struct err *err)
{
	struct digest digest = digest_bytes(step->found, strlen(step->found));

	return root_write(root,
			  arena_printf(root->arena, "/var/lib/pinlab/replaced%s.%.12s", step->name,
				       digest.hex),
			  step->found, 0600, err);
}

static int apply_file(const struct root *root, const struct step *step, struct err *err)
{
	if (step->found && keep_copy(root, step, err) < 0)
		return -1;
	return root_write(root, step->name, step->wanted, step->mode ? step->mode : 0644, err);
}

/* A package's "Status" field, such as "hold ok installed"; "" if dpkg knows none of that name. */
static int package_status(const struct root *root, const char *name, const char **status,
			  struct err *err)
{
	const char *text, *paragraph;

	if (root_read(root, "/var/lib/dpkg/status", &text, NULL, err) < 0)
		return -1;
	paragraph = strstr(arena_printf(root->arena, "\n%s", text ? text : ""),
			   arena_printf(root->arena, "\nPackage: %s\n", name));
	*status = paragraph ? text_field(root->arena, paragraph, "Status") : NULL;
	*status = *status ? *status : "";
	return 0;
}

/* dpkg keeps a journal in updates/ while it works, and empties it when it ends. */
static int inspect_dpkg(const struct root *root, struct step *step, struct err *err)
{
	AUTO(close_fd) int journal = root_open(root, "/var/lib/dpkg/updates/0000", O_PATH);
	const char *text;

	if (root_read(root, "/var/lib/dpkg/status", &text, NULL, err) < 0)
		return -1;
	step->found = journal >= 0 || (text && (strstr(text, " ok unpacked\n") ||
						strstr(text, " ok half-configured\n")))
			      ? "interrupted"
			      : "sound";
	return 0;
}

static int run_apt(const struct root *root, const char *const words[], struct err *err)
{
	struct strs argv = { 0 };

	strs_add_all(root->arena, &argv,
		     WORDS("/usr/bin/apt-get", "-qq", "--yes", "--no-remove",
			   "--no-install-recommends", "-oDPkg::Lock::Timeout=600",
			   "-oDpkg::Options::=--force-confold", "-oDpkg::Use-Pty=0",
			   root->settings->offline ? "--no-download" : NULL));
	strs_add_all(root->arena, &argv, words);
	return root_run(root, argv.at, err);
}

/* dpkg may stop at a dependency that was not yet unpacked, which apt then brings. */
static int apply_dpkg(const struct root *root, const struct step *step, struct err *err)
{
	(void)step;
	if (root_run(root, WORDS("/usr/bin/dpkg", "--force-confold", "--configure", "--pending"),
		     err) == 0)
		return 0;
	return err->kind == ERR_INTERRUPTED ? -1
					    : run_apt(root, WORDS("--fix-broken", "install"), err);
}

static int inspect_package(const struct root *root, struct step *step, struct err *err)
{
	const char *status;

	if (package_status(root, step->name, &status, err) < 0)
		return -1;
	step->found = text_ends_with(status, " installed") ? "installed" : NULL;
	return 0;
}

/* Left to itself, apt would carry on with old indexes when a mirror does not answer. */
static int update_indexes(const struct root *root, struct err *err)
{
	const char *const *update = WORDS("/usr/bin/apt-get", "-qq", "--error-on=any", "update");
	AUTO(close_fd) int snapshot = root_open(root, PROFILE_SNAPSHOT_FILE, O_PATH);

	/* Behind a provider's mirror, apt learns where snapshots are from the first update. */
	if (snapshot >= 0 && root_run(root, update, err) < 0)
		return -1;
	return root_run(root, update, err);
}

/* The indexes are read afresh, since a file may just have named another snapshot. */
static int apply_package(const struct root *root, const struct step *step, struct err *err)
{
	if (!root->settings->offline && update_indexes(root, err) < 0)
		return -1;
	return run_apt(root, WORDS("install", step->name), err);
}

static int inspect_hold(const struct root *root, struct step *step, struct err *err)
{
	const char *status;

	if (package_status(root, step->name, &status, err) < 0)
		return -1;
	step->found = text_after(status, "hold ") ? "held" : NULL;
	return 0;
}

static int apply_hold(const struct root *root, const struct step *step, struct err *err)
{
	return root_run(root,
			WORDS("/usr/bin/apt-mark", step->wanted ? "hold" : "unhold", step->name),
			err);
}

/* The name is GROUP, or GROUP:USER for a membership. */
static int inspect_group(const struct root *root, struct step *step, struct err *err)
{
	struct strs names = text_split(root->arena, step->name, ":"), lines;
	const char *text;

	if (root_read(root, "/etc/group", &text, NULL, err) < 0)
		return -1;
	step->found = NULL;
	lines = text_split(root->arena, text, "\n");
	VEC_EACH(line, &lines) {
		struct strs members;

		if (names.len == 0 ||
		    !text_after(*line, arena_printf(root->arena, "%s:", names.at[0])))
			continue;
		members = text_split(root->arena, strrchr(*line, ':') + 1, ",");
		if (names.len == 1 || strs_has(&members, names.at[1]))
			step->found = "present";
	}
	return 0;
}

static int apply_group(const struct root *root, const struct step *step, struct err *err)
{
	return root_run(root, WORDS("/usr/sbin/groupadd", "--system", step->name), err);
}

static int apply_member(const struct root *root, const struct step *step, struct err *err)
{
	struct strs names = text_split(root->arena, step->name, ":");

	if (names.len != 2)
		return err_set(err, ERR_INPUT, "'%s' is not a group and a user", step->name);
	return root_run(root,
			WORDS("/usr/bin/gpasswd", step->wanted ? "--add" : "--delete", names.at[1],
			      names.at[0]),
			err);
}

/* A package may be the running kernel by then, and a group may own files: those stay. */
static const struct step_kind kinds[] = {
	{ "file", inspect_file, apply_file, true },
	{ "dpkg", inspect_dpkg, apply_dpkg, false },
	{ "package", inspect_package, apply_package, false },
	{ "hold", inspect_hold, apply_hold, true },
	{ "group", inspect_group, apply_group, false },
	{ "member", inspect_group, apply_member, true },
};

const struct step_kind *step_kind_named(const char *name)
{
	ARRAY_EACH(kind, kinds) {
		if (text_equal(kind->name, name))
			return kind;
	}
	return NULL;
}

static void add(const struct root *root, struct steps *steps, const char *kind, const char *name,
		const char *wanted)
{
	*VEC_PUSH(root->arena, steps) = (struct step){ step_kind_named(kind), name, wanted };
}

static bool has_file(const struct profile *profile, const char *path)
{
	VEC_EACH(file, &profile->files) {
		if (text_equal(file->path, path))
			return true;
	}
	return false;
}

/*
 * A hold that the user made is not ours to lift, and the journal tells which we made. Where
 * cloud-init applied the profile there is no journal, and its files are the only sign; so they go
 * last, in case of an interruption.
 */
static int take_back(const struct root *root, const struct profile *profile, struct steps *steps,
		     struct err *err)
{
	AUTO(json_release) json_t *journal = journal_read_if_allowed(root, err);
	struct strs paths = { 0 };
	bool is_unrecorded = false;

	if (!journal)
		return -1;
	VEC_EACH(file, &profile->undone->files) {
		AUTO(close_fd) int fd = root_open(root, file->path, O_PATH);

		if (fd < 0 || has_file(profile, file->path))
			continue;
		strs_add(root->arena, &paths, file->path);
		is_unrecorded |= !journal_note(journal, "file", file->path);
	}
	VEC_EACH(name, &profile->undone->holds) {
		const json_t *note = journal_note(journal, "hold", *name);

		if (!strs_has(&profile->holds, *name) &&
		    (is_unrecorded || (note && !json_get_text(note, "was"))))
			add(root, steps, "hold", *name, NULL);
	}
	VEC_EACH(path, &paths)
		add(root, steps, "file", *path, NULL);
	return 0;
}

int steps_of(const struct root *root, const struct profile *profile, const char *user,
	     struct steps *steps, struct err *err)
{
	/* A snapshot is served over HTTPS, so apt needs these before it is told of one. */
	const char *first = profile->snapshot ? "ca-certificates" : NULL;

	add(root, steps, "dpkg", "database", "sound");
	if (profile->undone && take_back(root, profile, steps, err) < 0)
		return -1;
	if (first)
		add(root, steps, "package", first, "installed");
	VEC_EACH(file, &profile->files)
		add(root, steps, "file", file->path, file->text);
	VEC_EACH(name, &profile->packages) {
		if (!text_equal(*name, first))
			add(root, steps, "package", *name, "installed");
	}
	VEC_EACH(name, &profile->holds)
		add(root, steps, "hold", *name, "held");
	VEC_EACH(name, &profile->groups) {
		add(root, steps, "group", *name, "present");
		if (user)
			add(root, steps, "member", arena_printf(root->arena, "%s:%s", *name, user),
			    "present");
	}
	VEC_EACH(step, steps) {
		if (step->kind->inspect(root, step, err) < 0)
			return -1;
	}
	return 0;
}

bool step_differs(const struct step *step)
{
	return !text_equal(step->found, step->wanted);
}

const char *step_describe(struct arena *arena, const struct step *step, const char *state)
{
	struct digest digest;

	if (!state || step->kind->inspect != inspect_file)
		return state ? state : "absent";
	digest = digest_bytes(state, strlen(state));
	return arena_printf(arena, "sha256 %.12s", digest.hex);
}
