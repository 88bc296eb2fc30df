#include "orchestrator/launch/enforcers.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/privilege.h"
#include "orchestrator/launch/known_programs.h"
#include "orchestrator/launch/named_programs.h"
#include "pins/set/line.h"

struct enforcer {
	const char *name;
	const char *path; /* NULL if its file was not found */
	int fd;		  /* -1 if we may not read it */
	struct stat file;
	bool is_from_process; /* and not looked up by a name */
	bool has_run_free;    /* outside any sandbox, so that to ask its version lets nothing out */
};

struct enforcers {
	VEC(struct enforcer) list;
};

/* Takes `fd` over. */
static void add(struct sandbox *box, struct enforcer one)
{
	if ((one.fd >= 0 ? fstat(one.fd, &one.file) : stat(one.path, &one.file)) < 0) {
		close_fd(&one.fd);
		return;
	}
	VEC_EACH(known, &box->enforcers->list) {
		if (file_is_same(&known->file, &one.file)) {
			known->is_from_process |= one.is_from_process;
			known->has_run_free |= one.has_run_free;
			close_fd(&one.fd);
			return;
		}
	}
	*VEC_PUSH(&box->arena, &box->enforcers->list) = one;
}

static void add_file(struct sandbox *box, const char *path)
{
	const char *real = path ? path_resolve(&box->arena, path) : NULL;
	struct err ignored;

	/* Below /proc, a path leads to our own program, or to another's root. */
	if (real && !text_after(path, "/proc/"))
		add(box, (struct enforcer){ path_base(path), real,
					    file_open(real, O_RDONLY | O_NONBLOCK, &ignored) });
}

static void add_named(struct sandbox *box, const struct strs *words)
{
	struct strs paths = named_programs(&box->arena, words);

	VEC_EACH(path, &paths)
		add_file(box, *path);
}

static void begin(struct sandbox *box)
{
	if (box->enforcers)
		return;
	box->enforcers = ARENA_NEW(&box->arena, struct enforcers);
	add_named(box, line_of(box->target));
}

static bool only_launches(const char *name)
{
	enum program_role role = known_program_role(name);

	return role == ROLE_LAUNCHER || role == ROLE_SHELL;
}

static bool confines(const char *name)
{
	enum program_role role = known_program_role(name);

	return role == ROLE_PREFIX || role == ROLE_SANDBOX || role == ROLE_ENGINE;
}

static bool has_name(const struct enforcers *enforcers, const char *name)
{
	VEC_EACH(one, &enforcers->list) {
		if (text_equal(one->name, name))
			return true;
	}
	return false;
}

/* Landlock and seccomp need no_new_privs, and every other sandbox has mounts of its own. */
static bool is_free(struct arena *arena, pid_t pid)
{
	return text_equal(procfs_link(arena, pid, "ns/mnt"),
			  procfs_link(arena, getpid(), "ns/mnt")) &&
	       text_equal(procfs_link(arena, pid, "ns/user"),
			  procfs_link(arena, getpid(), "ns/user")) &&
	       text_equal(text_field(arena, procfs_read(arena, pid, "status"), "NoNewPrivs"), "0");
}

/* By its descriptor, since its path may be that in a sandbox, or be another file's by now. */
static bool add_executable(struct sandbox *box, pid_t pid)
{
	AUTO(privilege_lower) bool root = privilege_raise();
	const char *link = procfs_link(&box->arena, pid, "exe"), *path;
	struct err ignored;

	if (!link)
		return false;
	path = text_replace(&box->arena, link, " (deleted)", "");
	if (!only_launches(path_base(path)))
		add(box,
		    (struct enforcer){
			    path_base(path), path,
			    file_open(procfs_path(&box->arena, pid, "exe"), O_RDONLY, &ignored),
			    .is_from_process = true, .has_run_free = is_free(&box->arena, pid) });
	return true;
}

static const char *option_value(const struct strs *words, const char *const options[])
{
	for (size_t i = 1; i + 1 < words->len; i++) {
		if (text_index(options, words->at[i]) >= 0)
			return words->at[i + 1];
	}
	return NULL;
}

/* A process that we may not look into: a daemon of root's, or one that is setuid. */
static void add_by_name(struct sandbox *box, const char *word)
{
	const char *name = text_after(word, "runsc-") ? "runsc" : word; /* as in runsc-sandbox */
	const char *path = named_program_find(&box->arena, name);

	name = path_base(name);
	if (path && !only_launches(name))
		add_file(box, path);
	else if (confines(name) && !has_name(box->enforcers, name))
		*VEC_PUSH(&box->arena, &box->enforcers->list) = (struct enforcer){ name, .fd = -1 };
}

static void add_program(struct sandbox *box, pid_t pid)
{
	struct strs argv = procfs_argv(&box->arena, pid);

	if (!add_executable(box, pid) && argv.len > 0)
		add_by_name(box, argv.at[0]);
}

/* Docker's daemon writes the container's rules, but is no ancestor. Of several, none is taken. */
static void add_docker_daemon(struct sandbox *box)
{
	struct pids all = procfs_all(&box->arena), daemons = { 0 };

	VEC_EACH(pid, &all) {
		if (text_equal(procfs_program(&box->arena, *pid), "dockerd"))
			*VEC_PUSH(&box->arena, &daemons) = *pid;
	}
	if (daemons.len == 1)
		add_program(box, daemons.at[0]);
}

static bool chooses_runtime(const struct strs *words)
{
	VEC_EACH(word, words) {
		if (strstr(*word, "--runtime"))
			return true;
	}
	return false;
}

/* An OCI runtime is gone once its container runs, but the monitor that called it is not. */
static void add_runtime(struct sandbox *box, const struct strs *monitor)
{
	const char *name = path_base(monitor->at[0]), *runtime = NULL;

	if (text_equal(name, "conmon")) {
		runtime = option_value(monitor, WORDS("-r", "--runtime"));
	} else if (text_after(name, "containerd-shim-")) {
		if (text_equal(option_value(monitor, WORDS("-namespace")), "moby"))
			add_docker_daemon(box);
		if (text_after(name, "containerd-shim-runc-") &&
		    !chooses_runtime(&box->target->exec))
			runtime = "runc";
	}
	if (runtime)
		add_by_name(box, runtime);
}

static void add_process(struct sandbox *box, pid_t pid, bool is_ours)
{
	struct strs argv = procfs_argv(&box->arena, pid);

	add_program(box, pid);
	if (argv.len == 0)
		return;
	if (is_ours || known_program_role(path_base(argv.at[0])) == ROLE_INTERPRETER)
		add_named(box, &argv);
	add_runtime(box, &argv);
}

/* From `pid` up to init, without that. */
static struct pids lineage(struct arena *arena, pid_t pid)
{
	struct pids pids = { 0 };

	for (; pid > 1 && !pids_have(&pids, pid); pid = procfs_parent(pid))
		*VEC_PUSH(arena, &pids) = pid;
	return pids;
}

/* What started pinlab too is no part of the sandbox, unless it is the user's service manager. */
static void add_ancestors(struct sandbox *box, pid_t guest, const struct pids *ours)
{
	struct pids line = lineage(&box->arena, guest), own = lineage(&box->arena, getpid());
	bool is_ours = pids_have(ours, guest);

	for (size_t i = line.len; i-- > 1;) {
		pid_t pid = line.at[i];

		if (is_ours ? pids_have(ours, pid)
			    : !pids_have(&own, pid) ||
				      text_equal(procfs_program(&box->arena, pid), "systemd"))
			add_process(box, pid, is_ours);
	}
}

void enforcers_note(struct sandbox *box, const struct pids *guest)
{
	struct pids ours = procfs_ours(&box->arena);

	begin(box);
	VEC_EACH(pid, guest) {
		add_ancestors(box, *pid, &ours);
		add_program(box, *pid);
	}
	/* A client, or a helper such as slirp4netns; not the tee or the sleep of a script. */
	VEC_EACH(pid, &ours) {
		if (confines(procfs_program(&box->arena, *pid)))
			add_process(box, *pid, true);
	}
}

static bool is_script(const struct enforcer *one)
{
	char start[2];

	return pread(one->fd, start, sizeof start, 0) == sizeof start &&
	       memcmp(start, "#!", sizeof start) == 0;
}

/* The name was looked up on our PATH, and the wrapper took another file of that name. */
static bool is_wrong_guess(const struct enforcers *enforcers, const struct enforcer *one)
{
	VEC_EACH(other, &enforcers->list) {
		if (!one->is_from_process && other->is_from_process &&
		    text_equal(other->name, one->path ? path_base(one->path) : one->name) &&
		    known_program_role(other->name) != ROLE_UNKNOWN && !is_script(one))
			return true;
	}
	return false;
}

static void add_host_file(struct sandbox *box, const char *path, const struct digest *digest)
{
	VEC_EACH(known, &box->host_files) {
		if (text_equal(known->name, path))
			return;
	}
	*VEC_PUSH(&box->arena, &box->host_files) = (struct launch_input){ "host", path, *digest };
}

/* Whether the user runs that file anyway: it starts the line, or it is what its name runs. */
static bool is_users_own(struct sandbox *box, const struct enforcer *one)
{
	const struct strs *line = line_of(box->target);

	for (const char *const *word = WORDS(line->at[0], one->name); *word; word++) {
		const char *path = named_program_find(&box->arena, *word);

		if (path && (*word == line->at[0] || path[0] == '/') &&
		    text_equal(path_resolve(&box->arena, path), one->path))
			return true;
	}
	return false;
}

static void record(struct sandbox *box, const struct enforcer *one)
{
	struct digest digest = { "" };
	struct err ignored;
	struct stat st;
	json_t *program;

	if (one->fd >= 0 && digest_fd(one->fd, &digest, &ignored) == 0 &&
	    digest_equal(&digest, &box->files->probe.digest))
		return;
	program = json_push(json_child_array(box->settings, "programs"), json_object());
	json_put_text(program, "name", one->name);
	json_put_text(program, "path", one->path);
	json_put_text(program, "sha256", digest_or_null(&digest));
	json_put_text(program, "found_by", one->is_from_process ? "process" : "name");
	/* The host may have another file at that path, and an image's must never run here. */
	if (one->path && stat(one->path, &st) == 0 && file_is_same(&st, &one->file))
		json_put_text(program, "version",
			      known_program_version(&box->arena, one->path,
						    one->has_run_free || is_users_own(box, one)));
	if (one->path && digest_or_null(&digest))
		add_host_file(box, text_printable(&box->arena, one->path), &digest);
}

void enforcers_record(struct sandbox *box)
{
	begin(box);
	VEC_EACH(one, &box->enforcers->list) {
		if (!is_wrong_guess(box->enforcers, one))
			record(box, one);
	}
}

void enforcers_close(struct sandbox *box)
{
	for (size_t i = 0; box->enforcers && i < box->enforcers->list.len; i++)
		close_fd(&box->enforcers->list.at[i].fd);
	box->enforcers = NULL;
}
