/* Any product, through its own client. docs/drivers.md describes the templates. */
#include <stdlib.h>
#include <string.h>

#include "base/log.h"
#include "orchestrator/launch/program.h"
#include "orchestrator/launch/sandbox.h"

static const char *const holes[] = { "id",	"work",	   "probe", "image", "rootfs",
				     "created", "command", "input", NULL };

static int check_words(struct arena *arena, const struct node *node, const struct strs *words,
		       bool has_image, struct err *err)
{
	VEC_EACH(word, words) {
		for (const char *at = *word; (at = strchr(at, '{')); at++) {
			size_t len = strspn(at + 1, "abcdefghijklmnopqrstuvwxyz");
			const char *name = arena_copy(arena, at + 1, len);

			if (len == 0 || at[len + 1] != '}' || (at > *word && at[-1] == '$'))
				continue;
			if (text_index(holes, name) < 0)
				return node_fail(node, err, "nothing is called {%s}; %s", name,
						 text_suggest(arena, name, holes));
			if (!has_image && text_index(WORDS("image", "rootfs"), name) >= 0)
				return node_fail(node, err, "{%s} needs the key 'image'; add it",
						 name);
		}
	}
	return 0;
}

static int adapt(struct arena *arena, const struct target *target, struct driver *driver,
		 struct err *err)
{
	const struct {
		const char *key;
		const struct strs *words;
	} templates[] = { { "create", &target->create },
			  { "put", &target->put },
			  { "exec", &target->exec },
			  { "destroy", &target->destroy },
			  { "env", &target->env } };

	ARRAY_EACH(template, templates) {
		if (check_words(arena, node_get(target->node, template->key), template->words,
				target->image, err) < 0)
			return -1;
	}
	if (!strstr(strs_join(arena, &target->exec, " "), "{command}"))
		return node_fail(node_get(target->node, "exec"), err,
				 "it must run the probe with {command} as its argument");
	driver->needs.program = target->exec.at[0];
	driver->needs_own_root = target->runtime.len > 0;
	/* A client is the user's own, and needs root only if it is an engine too. */
	driver->is_client = target->runtime.len == 0 && !target->privileged;
	driver->guest_process = target->guest_process ? target->guest_process : "";
	driver->kernel = kernel_kind_of(target->answered_by);
	return 0;
}

static const char *fill(struct sandbox *box, const struct request *request, const char *word)
{
	const char *const values[] = {
		text_replace(&box->arena, box->id, ".", "-"),
		box->seen_dir,
		sandbox_seen_path(box, "probe"),
		sandbox_seen_path(box, "image.tar"),
		sandbox_seen_path(box, "rootfs"),
		box->created,
		request ? request->argv[1] : NULL,
		request && request->input ? text_replace(&box->arena, request->input, "\n", "")
					  : NULL,
	};

	for (size_t i = 0; holes[i]; i++)
		word = text_replace(&box->arena, word, arena_printf(&box->arena, "{%s}", holes[i]),
				    values[i] ? values[i] : "");
	return word;
}

/* Finds a template's program, and returns the words that follow it. */
static int expand(struct sandbox *box, const struct request *request, const struct strs *template,
		  struct strs *words, struct err *err)
{
	*words = (struct strs){ 0 };
	/* With nothing in its place, a path would name the whole of its folder. */
	if (!(box->created && box->created[0]) &&
	    strstr(strs_join(&box->arena, template, " "), "{created}"))
		return err_set(err, ERR_HOST,
			       "create printed nothing to put in the place of {created}");
	for (size_t i = 1; i < template->len; i++)
		strs_add(&box->arena, words, fill(box, request, template->at[i]));
	return program_locate(box, template->at[0], err);
}

static int start(struct sandbox *box, struct err *err)
{
	struct arena *arena = &box->arena;
	bool has_path = false;

	box->as_root &= !box->driver->is_client;
	box->hardening_taken = ~0U;
	VEC_EACH(word, &box->target->env) {
		has_path |= text_after(*word, "PATH=") || text_equal(*word, "PATH");
		if (strchr(*word, '='))
			strs_add(arena, &box->env, fill(box, NULL, *word));
		else if (getenv(*word))
			sandbox_pass_variable(box, *word, getenv(*word));
	}
	if (!has_path)
		strs_add(arena, &box->env, program_search_path(box));
	if (box->target->image && (sandbox_copy_in(box, &box->files->image, "image.tar", err) < 0 ||
				   sandbox_unpack_image(box, err) < 0))
		return -1;
	return sandbox_copy_in(box, &box->files->probe, "probe", err);
}

static int create(struct sandbox *box, const struct request *request, struct output *output,
		  struct err *err)
{
	struct strs words, lines;
	int result;

	if (expand(box, request, &box->target->create, &words, err) < 0)
		return -1;
	result = program_run_in_background(box, words.at, NULL, output, err);
	lines = text_split(&box->arena, buf_text(&output->out), "\n");
	/* Even one that fails may leave something to destroy. */
	box->created = lines.len ? lines.at[lines.len - 1] : "";
	return result < 0 ? err_wrap(err, "create") : 0;
}

static int exec(struct sandbox *box, const struct request *request, struct output *output,
		struct err *err)
{
	const struct target *target = box->target;
	struct strs words;

	if (target->create.len > 0 && create(box, request, output, err) < 0)
		return -1;
	if (target->put.len > 0 && (expand(box, request, &target->put, &words, err) < 0 ||
				    program_run(box, words.at, "", output, err) < 0))
		return err_wrap(err, "put");
	if (expand(box, request, &target->exec, &words, err) < 0)
		return -1;
	return program_run(box, words.at, request->input, output, err);
}

static void stop(struct sandbox *box)
{
	struct strs words;
	struct err err;

	if (box->target->destroy.len == 0 || (box->target->create.len > 0 && !box->created))
		return;
	if (expand(box, NULL, &box->target->destroy, &words, &err) < 0 ||
	    program_clean_up(box, words.at, &err) < 0)
		log_warning("%s: its sandbox may still be there: %s", box->target->name,
			    sandbox_scrub(&box->arena, box, err.text));
}

const struct driver driver_command = {
	.name = "command",
	.needs = { .format = &format_tar },
	.needs_survey = true,
	.no_stdin = true,
	.has_fixed_layers = true,
	.required = WORDS("exec"),
	.optional = WORDS("create", "put", "destroy", "env", "runtime", "image", "answered_by",
			  "front", "privileged"),
	.uses_host_program = true,
	.adapt = adapt,
	.start = start,
	.exec = exec,
	.stop = stop,
};
