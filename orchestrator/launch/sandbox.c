#include "orchestrator/launch/sandbox.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/file.h"
#include "base/privilege.h"
#include "images/assemble/stack.h"
#include "images/guest/protocol.h"
#include "orchestrator/launch/enforcers.h"
#include "orchestrator/launch/own_root.h"
#include "orchestrator/launch/program.h"
#include "pins/set/arguments.h"
#include "provision/cgroup.h"

/* It must not look like PATH_MARKER: a guest may see its own id without seeing any host path. */
static const char *id_of(struct arena *arena, const char *dir)
{
	return arena_printf(arena, "pinlab.%s", path_base(dir) + strlen(PATH_MARKER));
}

static void note_settings(struct sandbox *box)
{
	if (!box->driver->needs_survey || box->survey->is_done || box->target->answered_by)
		json_put_text(box->settings, "answered_by", kernel_kind_name(box->driver->kernel));
	for (enum hardening layer = 0; layer < HARDENING_COUNT; layer++) {
		if (box->hardening & HARDENING_BIT(layer))
			json_push(json_child_array(box->settings, "layers"),
				  json_text(hardening_names[layer]));
		if (box->hardening_left_out & HARDENING_BIT(layer))
			json_put_text(box->settings, "control_for", hardening_names[layer]);
	}
	json_put_texts(box->settings, "allow", &box->target->allow);
	if (box->driver->is_client)
		json_put(box->settings, "client", json_true());
	/* A set that names another kernel vouches that it runs on this machine. */
	if (box->survey->is_done && box->survey->is_hidden && box->driver->kernel != KERNEL_HOST &&
	    kernel_kind_of(box->target->answered_by) == KERNEL_HOST)
		json_put(box->settings, "may_be_elsewhere", json_true());
	if (box->driver->kernel == KERNEL_HOST && user_namespaces_are_restricted())
		json_put(box->settings, "user_namespaces_restricted", json_true());
}

int sandbox_open(struct sandbox *box, struct err *err)
{
	struct digest token = digest_random();

	box->settings = json_object();
	box->dir = arena_printf(&box->arena, "%s/" PATH_MARKER "%.*s", box->lab->scratch,
				PATH_MARKER_DIGITS, token.hex);
	box->seen_dir = box->dir;
	box->id = id_of(&box->arena, box->dir);
	box->as_root = privilege_available();
	if (dir_create(box->dir, err) < 0)
		return -1;
	chmod(box->dir, 0755); /* whatever the umask, since an engine may drop root */
	VEC_EACH(name, &box->target->layers)
		box->hardening |= HARDENING_BIT(text_index(hardening_names, *name));
	note_settings(box);
	if (hardening_load(box, err) < 0 ||
	    (box->driver->needs.program &&
	     program_locate(box, box->driver->needs.program, err) < 0))
		return -1;
	return box->driver->start ? box->driver->start(box, err) : 0;
}

static void clear_up(const char *dir, bool has_cgroups)
{
	AUTO(arena_free) struct arena arena = { 0 };
	AUTO(privilege_lower) bool root = privilege_raise();
	struct err ignored;

	/* Engines differ in where they put a cgroup, but all name it after the container. */
	if (has_cgroups)
		cgroup_remove(id_of(&arena, dir));
	hardening_unload(id_of(&arena, dir));
	janitor_sweep(dir);
	dir_remove(dir, &ignored);
}

void sandbox_close(struct sandbox *box)
{
	if (box->dir && box->driver->stop)
		box->driver->stop(box);
	background_end(&box->background);
	if (box->take_back)
		box->take_back(box->bait);
	enforcers_close(box);
	terminal_close(&box->terminal);
	janitor_finish(&box->janitor);
	if (box->dir)
		clear_up(box->dir, box->driver->needs_own_root || box->hardening);
	json_release(&box->settings);
	arena_free(&box->arena);
}

void sandbox_sweep(const char *scratch, void (*clean_up)(const char *dir))
{
	AUTO(arena_free) struct arena arena = { 0 };
	struct strs names;
	struct err ignored;

	if (dir_list(&arena, scratch, &names, &ignored) < 0)
		return;
	VEC_EACH(name, &names) {
		if (!text_after(*name, PATH_MARKER))
			continue;
		clean_up(path_join(&arena, scratch, *name));
		clear_up(path_join(&arena, scratch, *name), true);
	}
}

const char *sandbox_generalise(struct arena *arena, const struct sandbox *box, const char *text)
{
	const char *const swaps[][2] = {
		{ box->dir, "$WORK" },
		{ box->seen_dir, "$WORK" },
		{ box->id, "$ID" },
		{ box->id ? text_replace(arena, box->id, ".", "-") : NULL, "$ID" },
		{ box->files->runtime.dir, "$RUNTIME" },
		{ box->lab->dir, "$LAB" },
	};

	ARRAY_EACH(swap, swaps) {
		if ((*swap)[0])
			text = text_replace(arena, text, (*swap)[0], (*swap)[1]);
	}
	return arena_strdup(arena, text);
}

const char *sandbox_scrub(struct arena *arena, const struct sandbox *box, const char *text)
{
	return secrets_hide(arena, &box->secrets, sandbox_generalise(arena, box, text));
}

const char *sandbox_path(struct sandbox *box, const char *name)
{
	return path_join(&box->arena, box->dir, name);
}

const char *sandbox_seen_path(struct sandbox *box, const char *name)
{
	return path_join(&box->arena, box->seen_dir, name);
}

int sandbox_copy_in(struct sandbox *box, const struct artifact *file, const char *name,
		    struct err *err)
{
	const char *path = sandbox_path(box, name);
	AUTO(close_fd) int fd = -1;

	if (file_exists(path))
		return 0;
	if ((fd = file_open(path, O_WRONLY | O_CREAT, err)) < 0)
		return -1;
	fchmod(fd, 0755);
	return file_append(fd, store_path(&box->arena, box->lab, &file->digest), err);
}

int sandbox_write_json(struct sandbox *box, const char *name, const json_t *json, struct err *err)
{
	const char *text = json_line(&box->arena, json);

	return file_write(sandbox_path(box, name), text, strlen(text), 0644, err);
}

void sandbox_pass_variable(struct sandbox *box, const char *name, const char *value)
{
	strs_add(&box->arena, &box->passed_env, arena_printf(&box->arena, "%s=%s", name, value));
	json_push(json_child_array(box->settings, "lent"), json_text(name));
	secrets_add(&box->arena, &box->secrets, name, value);
}

static int fill_word(struct sandbox *box, const char **word, struct err *err)
{
	AUTO(buf_free) struct buf filled = { 0 };
	const char *rest = *word;

	for (const char *hole, *end;
	     (hole = strstr(rest, VARIABLE_HOLE)) && (end = strchr(hole, '}')); rest = end + 1) {
		const char *start = hole + strlen(VARIABLE_HOLE);
		const char *name = arena_copy(&box->arena, start, (size_t)(end - start));
		const char *value = getenv(name);

		if (!value)
			return err_set(
				err, ERR_HOST,
				"the variable %s is not set; set it, pass it through sudo with "
				"--preserve-env, and run the target on this host, as the lab VM "
				"gets no variables",
				name);
		secrets_add(&box->arena, &box->secrets, name, value);
		buf_add(&filled, rest, (size_t)(hole - rest));
		buf_puts(&filled, value);
	}
	buf_puts(&filled, rest);
	*word = arena_strdup(&box->arena, buf_text(&filled));
	return 0;
}

int sandbox_fill_variables(struct sandbox *box, struct strs *words, struct err *err)
{
	VEC_EACH(word, words) {
		if (fill_word(box, word, err) < 0)
			return -1;
	}
	return 0;
}

int sandbox_unpack_image(struct sandbox *box, struct err *err)
{
	AUTO(stack_free) struct stack stack = { 0 };
	struct artifact image = box->files->image;
	struct listing listing;

	if (stack_add_stored(&stack, box->lab, &(struct artifacts){ &image, 1 }, err) < 0)
		return -1;
	listing = tree_list(&stack.tree);
	return format_write_unprivileged(&listing, sandbox_path(box, "rootfs"), err);
}

void sandbox_note_hostname(struct sandbox *box, const char *name)
{
	struct utsname host;

	if (name && uname(&host) == 0 && strcasecmp(name, host.nodename) == 0)
		json_put(box->settings, "hostname_matches_host", json_true());
}
