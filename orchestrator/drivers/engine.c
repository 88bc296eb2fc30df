/* Running an engine's program. */
#include "orchestrator/drivers/engine.h"

#include <string.h>

#include "base/date.h"
#include "base/url.h"
#include "images/guest/protocol.h"
#include "orchestrator/drivers/own_root.h"
#include "orchestrator/drivers/sandbox.h"

static int prepare_child(const void *context, struct err *err)
{
	const struct sandbox *box = context;

	if (box->driver->needs_own_root && own_root_enter(box, err) < 0)
		return -1;
	return guards_wrap(box, err);
}

static bool watch(void *context, const struct buf *printed)
{
	struct sandbox *box = context;
	const struct watcher *watcher = box->watcher;
	const char *text = buf_text(printed), *marker;

	if (watcher->tick)
		watcher->tick(watcher->context, printed);
	if (!watcher->paused || printed->len < box->watched_to ||
	    !(marker = strstr(text + box->watched_to, GUEST_PAUSED)))
		return false;
	box->watched_to = (size_t)(marker - text) + 1;
	watcher->paused(watcher->context, strstr(marker + 1, "{\"") != NULL);
	return true;
}

static struct proc proc_for(struct sandbox *box, const char *const argv[], const char *input)
{
	const struct limit *limits = box->lab->settings->limits;
	struct strs env = { 0 };

	if (guards_change_user(box))
		json_put(box->settings, "as_lab_owner", json_true());
	strs_add_all(&box->arena, &env, box->env.at);
	strs_add_all(&box->arena, &env, box->lent.at);
	return (struct proc){
		.argv = argv,
		.env = env.at ? env.at : arena_alloc(&box->arena, sizeof *env.at),
		.dir = box->dir,
		.input = input,
		.as_root = box->as_root,
		.time = box->time
				? box->time
				: &limits[box->emulated ? LIMIT_EMULATED_TIME : LIMIT_SANDBOX_TIME],
		.output = &limits[LIMIT_GUEST_OUTPUT],
		.silence = box->silence,
		.prepare = prepare_child,
		.context = box,
		.watch = box->watcher ? watch : NULL,
		.converses = box->watcher && !input && !box->driver->is_deaf,
		.watch_context = box,
	};
}

static json_t *for_record(struct arena *arena, const struct strs *words)
{
	json_t *list = json_array();

	VEC_EACH(word, words)
		json_push(list, json_text(url_redact(arena, *word)));
	return list;
}

/* The last command line is recorded as "argv", and those before it as "earlier". */
static struct proc engine_proc(struct sandbox *box, const char *const words[], const char *input)
{
	json_t *last = json_object_get(box->settings, "argv");
	struct strs argv = { 0 };
	struct proc proc;

	strs_add_all(&box->arena, &argv, box->engine.at);
	strs_add_all(&box->arena, &argv, words);
	if (last)
		json_push(json_child_array(box->settings, "earlier"), json_incref(last));
	json_put(box->settings, "argv", for_record(&box->arena, &argv));
	json_put(box->settings, "env", for_record(&box->arena, &box->env));
	json_put(box->settings, "as_root", json_boolean(box->as_root));
	proc = proc_for(box, argv.at, input);
	proc.on_terminal = box->driver->needs_terminal;
	return proc;
}

static int run_timed(struct sandbox *box, const struct proc *proc, struct output *output,
		     struct err *err)
{
	int64_t began = date_ticks();
	int result = proc_run(proc, output, err);

	box->milliseconds += date_ticks() - began;
	return result;
}

static int run(struct sandbox *box, const struct proc *proc, struct output *output, struct err *err)
{
	if (run_timed(box, proc, output, err) == 0)
		return 0;
	if (box->driver->needs_own_root && !box->as_root && strstr(err->text, "exited with"))
		err_append(err, "it may need root, so try with sudo");
	return err->kind == ERR_INTERRUPTED ? -1 : err_wrap(err, "%s", box->program);
}

int engine_run(struct sandbox *box, const char *const words[], const char *input,
	       struct output *output, struct err *err)
{
	struct proc proc = engine_proc(box, words, input);

	return run(box, &proc, output, err);
}

int engine_reside(struct sandbox *box, const char *const words[], const char *ready,
		  struct output *output, struct err *err)
{
	struct proc proc = engine_proc(box, words, "");

	proc.resident = &box->resident;
	proc.ready = ready;
	return run(box, &proc, output, err);
}

int engine_clean_up(struct sandbox *box, const char *const words[], struct err *err)
{
	AUTO(output_free) struct output output = { 0 };
	struct proc proc = engine_proc(box, words, "");

	proc.is_cleanup = true;
	proc.watch = NULL;
	return run(box, &proc, &output, err);
}

int engine_run_bare(struct sandbox *box, const struct request *request, bool is_baseline,
		    struct output *output, struct err *err)
{
	struct strs argv = { 0 };
	struct proc proc;

	if (sandbox_copy_in(box, &box->kit->probe, "probe", err) < 0)
		return -1;
	strs_add(&box->arena, &argv, sandbox_path(box, "probe"));
	strs_add_all(&box->arena, &argv, request->argv + 1);
	proc = proc_for(box, argv.at, request->input);
	if (is_baseline)
		proc.prepare = NULL;
	proc.env = WORDS(NULL);
	proc.as_root = true;
	if (run_timed(box, &proc, output, err) == 0)
		return 0;
	return err->kind == ERR_INTERRUPTED ? -1 : err_wrap(err, "the probe, on the host");
}
