/* Docker, with a daemon for this one launch: its own files, socket, mounts and network. */
#include <string.h>

#include "base/file.h"
#include "base/privilege.h"
#include "orchestrator/drivers/oci.h"
#include "orchestrator/launch/program.h"
#include "orchestrator/launch/sandbox.h"

#define IMAGE_NAME "pinlab-guest"
#define DEFAULT_PROFILE "docker-default"

/* Without AppArmor, or the right to ask it, there is nothing that could be put right later. */
static bool lacks_default_profile(struct arena *arena)
{
	AUTO(privilege_lower) bool root = privilege_raise();
	const char *profiles = file_peek(arena, "/sys/kernel/security/apparmor/profiles");

	return profiles && !strstr(profiles, DEFAULT_PROFILE " (");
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
	box->may_load_profile = lacks_default_profile(arena);
	box->hardening_taken = ~0U; /* the daemon and the container have a setting for each */
	strs_add_all(arena, &box->env,
		     WORDS(program_search_path(box), "HOME=/tmp",
			   arena_printf(arena, "DOCKER_HOST=unix://%s",
					sandbox_seen_path(box, "docker.sock"))));
	return sandbox_copy_in(box, &box->files->image, "image.tar", err);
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
	if (hardening_take(box, HARDENING_USER_NAMESPACE))
		strs_add(arena, &words, "--userns-remap=" RUNTIME_USER);
	if (program_locate(box, "dockerd", err) < 0 ||
	    program_run_in_background(box, words.at, sandbox_path(box, "docker.sock"), &output,
				      err) < 0)
		return -1;
	return program_locate(box, "docker", err);
}

/* A daemon makes its socket before it knows that it can start, so this is where its failure shows.
 */
static int import(struct sandbox *box, struct output *output, struct err *err)
{
	struct strs lines;

	if (program_run(box, WORDS("import", sandbox_seen_path(box, "image.tar"), IMAGE_NAME), "",
			output, err) == 0)
		return 0;
	background_read_log(&box->background, &output->log);
	lines = text_split(&box->arena, buf_text(&output->log), "\n");
	if (err->kind == ERR_INTERRUPTED || lines.len == 0)
		return -1;
	box->may_retry = !box->is_retry; /* on a slow host it gives up waiting for containerd */
	return err_set(err, ERR_HOST, "dockerd: %.300s",
		       text_printable(&box->arena, lines.at[lines.len - 1]));
}

static int add_hardening(struct sandbox *box, struct strs *words, struct err *err)
{
	struct arena *arena = &box->arena;
	const char *const flags[HARDENING_COUNT] = {
		[HARDENING_SECCOMP] = arena_printf(arena, "--security-opt=seccomp=%s",
						   sandbox_seen_path(box, "seccomp.json")),
		[HARDENING_APPARMOR] = arena_printf(arena, "--security-opt=apparmor=%s", box->id),
		[HARDENING_SELINUX] = "--security-opt=label=type:container_t",
		[HARDENING_CAP_DROP] = "--cap-drop=ALL",
		[HARDENING_NO_NEW_PRIVS] = "--security-opt=no-new-privileges",
		[HARDENING_PIDS_LIMIT] =
			arena_printf(arena, "--pids-limit=%d", HARDENING_MOST_PIDS),
	};
	AUTO(json_release) json_t *filter = oci_default_filter(box);

	for (enum hardening layer = 0; layer < HARDENING_COUNT; layer++) {
		if (flags[layer] && hardening_take(box, layer))
			strs_add(arena, words, flags[layer]);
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
	if (add_hardening(box, &words, err) < 0 || start_daemon(box, err) < 0 ||
	    import(box, output, err) < 0) {
		box->program_ended = false; /* the daemon is pinlab's to set up */
		return -1;
	}
	strs_add_all(arena, &words, target->flags.at);
	strs_add(arena, &words, IMAGE_NAME);
	strs_add_all(arena, &words, request->argv);
	return program_run(box, words.at, request->input, output, err);
}

/* A daemon loads its profile into the host's kernel, where it would stay. */
static void stop(struct sandbox *box)
{
	AUTO(privilege_lower) bool root = privilege_raise();

	background_end(&box->background);
	if (box->may_load_profile)
		hardening_unload(DEFAULT_PROFILE);
}

const struct driver driver_docker = {
	.name = "docker",
	.needs = { "docker", &format_tar },
	.kernel = KERNEL_HOST,
	.guest_process = "probe",
	.needs_own_root = true,
	.required = WORDS("runtime", "image"),
	.optional = WORDS("privileged", "hostname", "flags"),
	.start = start,
	.exec = exec,
	.stop = stop,
};
