/* Docker, with a daemon for this one launch: its own files, socket, mounts and network. */
#include <string.h>

#include "base/file.h"
#include "base/privilege.h"
#include "orchestrator/drivers/engine.h"
#include "orchestrator/drivers/oci.h"
#include "orchestrator/drivers/sandbox.h"

#define IMAGE_NAME "pinlab-guest"
#define STOCK_PROFILE "docker-default"

/* Without AppArmor, or the right to ask it, there is nothing that could be put right later. */
static bool lacks_stock_profile(struct arena *arena)
{
	AUTO(privilege_lower) bool root = privilege_raise();
	const char *profiles = file_peek(arena, "/sys/kernel/security/apparmor/profiles");

	return profiles && !strstr(profiles, STOCK_PROFILE " (");
}

static int start(struct sandbox *box, struct err *err)
{
	struct arena *arena = &box->arena;

	if (!box->as_root)
		return err_set(err, ERR_HOST, "a Docker daemon needs root; use sudo, or --host vm");
	/* Outside its own root, a daemon would find the user's settings and containerd. */
	if (!box->in_own_root)
		return err_set(
			err, ERR_HOST,
			"Docker's runtime lacks the libraries that it needs; add their packages");
	box->is_offline = true;
	box->may_load_profile = lacks_stock_profile(arena);
	box->guards_taken = ~0U; /* the daemon and the container have a setting for each */
	strs_add_all(arena, &box->env,
		     WORDS(engine_search_path(box), "HOME=/tmp",
			   arena_printf(arena, "DOCKER_HOST=unix://%s",
					sandbox_seen_path(box, "docker.sock"))));
	return sandbox_copy_in(box, &box->kit->image, "image.tar", err);
}

static int start_daemon(struct sandbox *box, struct err *err)
{
	struct arena *arena = &box->arena;
	struct strs words = { 0 };
	AUTO(output_free) struct output output = { 0 };

	strs_add_all(arena, &words,
		     WORDS("--host",
			   arena_printf(arena, "unix://%s", sandbox_seen_path(box, "docker.sock")),
			   "--data-root", sandbox_seen_path(box, "data"), "--storage-driver", "vfs",
			   "--cgroup-parent", path_join(arena, "/", box->id), "--exec-opt",
			   "native.cgroupdriver=cgroupfs", "--iptables=false", "--ip6tables=false",
			   "--ip-forward=false", "--bridge=none", "--log-level=error"));
	if (guard_take(box, GUARD_USER_NAMESPACE))
		strs_add(arena, &words, "--userns-remap=" RUNTIME_USER);
	if (engine_locate(box, "dockerd", err) < 0 ||
	    engine_reside(box, words.at, sandbox_path(box, "docker.sock"), &output, err) < 0)
		return -1;
	return engine_locate(box, "docker", err);
}

/* A daemon makes its socket before it knows that it can start, so this is where its failure shows.
 */
static int import(struct sandbox *box, struct output *output, struct err *err)
{
	struct strs lines;

	if (engine_run(box, WORDS("import", sandbox_seen_path(box, "image.tar"), IMAGE_NAME), "",
		       output, err) == 0)
		return 0;
	resident_read_log(&box->resident, &output->log);
	lines = text_split(&box->arena, buf_text(&output->log), "\n");
	if (err->kind == ERR_INTERRUPTED || lines.len == 0)
		return -1;
	box->may_retry = !box->is_retry; /* on a slow host it gives up waiting for containerd */
	return err_set(err, ERR_HOST, "dockerd: %.300s",
		       text_printable(&box->arena, lines.at[lines.len - 1]));
}

static int add_guards(struct sandbox *box, struct strs *words, struct err *err)
{
	struct arena *arena = &box->arena;
	const char *const flags[GUARD_COUNT] = {
		[GUARD_SECCOMP] = arena_printf(arena, "--security-opt=seccomp=%s",
					       sandbox_seen_path(box, "seccomp.json")),
		[GUARD_APPARMOR] = arena_printf(arena, "--security-opt=apparmor=%s", box->id),
		[GUARD_SELINUX] = "--security-opt=label=type:container_t",
		[GUARD_CAP_DROP] = "--cap-drop=ALL",
		[GUARD_NO_NEW_PRIVS] = "--security-opt=no-new-privileges",
		[GUARD_PIDS_LIMIT] = arena_printf(arena, "--pids-limit=%d", GUARD_MOST_PIDS),
	};
	AUTO(json_release) json_t *filter = oci_stock_filter(box);

	for (enum guard guard = 0; guard < GUARD_COUNT; guard++) {
		if (flags[guard] && guard_take(box, guard))
			strs_add(arena, words, flags[guard]);
	}
	return sandbox_write_json(box, "seccomp.json", filter, err);
}

static int exec(struct sandbox *box, const struct request *request, struct output *output,
		struct err *err)
{
	const struct target *target = box->target;
	struct arena *arena = &box->arena;
	struct strs words = { 0 };

	strs_add_all(arena, &words,
		     WORDS("run", "--rm", "--interactive", "--pull=never", "--network=none",
			   target->privileged ? "--privileged" : NULL));
	if (target->hostname)
		strs_add_all(arena, &words, WORDS("--hostname", target->hostname));
	sandbox_note_hostname(box, target->hostname);
	if (add_guards(box, &words, err) < 0 || start_daemon(box, err) < 0 ||
	    import(box, output, err) < 0) {
		box->engine_ended = false; /* the daemon is pinlab's to set up */
		return -1;
	}
	strs_add_all(arena, &words, target->flags.at);
	strs_add(arena, &words, IMAGE_NAME);
	strs_add_all(arena, &words, request->argv);
	return engine_run(box, words.at, request->input, output, err);
}

/* A daemon loads its profile into the host's kernel, where it would stay. */
static void stop(struct sandbox *box)
{
	AUTO(privilege_lower) bool root = privilege_raise();

	resident_end(&box->resident);
	if (box->may_load_profile)
		guards_unload(STOCK_PROFILE);
}

const struct driver driver_docker = {
	.name = "docker",
	.form = { "docker", &format_tar },
	.kernel = KERNEL_HOST,
	.front = "probe",
	.needs_own_root = true,
	.required = WORDS("runtime", "image"),
	.optional = WORDS("privileged", "hostname", "flags"),
	.start = start,
	.exec = exec,
	.stop = stop,
};
