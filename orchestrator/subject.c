#include "orchestrator/subject.h"

#include <string.h>

#include "images/guest/protocol.h"
#include "orchestrator/drivers/engine.h"
#include "orchestrator/drivers/sandbox.h"

static void list_inputs(struct arena *arena, const struct sandbox *box, struct launch *launch)
{
	struct kit kit = *box->kit;
	struct kit_parts parts = kit_parts(&kit);

	ARRAY_EACH(part, parts.at) {
		if (part->artifact->name)
			*VEC_PUSH(arena, &launch->inputs) =
				(struct launch_input){ part->role, part->artifact->name,
						       part->artifact->digest };
	}
	VEC_EACH(file, &box->host_files)
		*VEC_PUSH(arena, &launch->inputs) =
			(struct launch_input){ file->role, arena_strdup(arena, file->name),
					       file->digest };
}

static int keep(struct subject *subject, const char *kind, const char *text, size_t size,
		struct digest *digest, struct err *err)
{
	struct run *run = subject->run;

	if (size == 0)
		return 0;
	return run_keep(run, subject->lab, kind,
			arena_printf(&run->arena, "%s.%s", subject->target->name, kind), text, size,
			digest, err);
}

/* One launch, with all that it printed. */
struct attempt {
	struct sandbox box;
	struct output guest, host;
};

static void attempt_free(struct attempt *attempt)
{
	sandbox_close(&attempt->box);
	output_free(&attempt->guest);
	output_free(&attempt->host);
}

static int record(struct subject *subject, struct attempt *attempt, const char *failure,
		  struct sample *sample, struct err *err)
{
	struct arena *arena = &subject->run->arena, *brief = &attempt->box.arena;
	struct launch *launch = VEC_PUSH(arena, &subject->run->launches);
	const struct secrets *secrets = &attempt->box.secrets;
	const char *output = secrets_hide_in_report(arena, secrets, buf_text(&attempt->guest.out));
	const char *baseline = secrets_hide_in_report(arena, secrets, buf_text(&attempt->host.out));
	const char *log = sandbox_scrub(brief, &attempt->box, buf_text(&attempt->guest.log));

	*launch = (struct launch){
		.number = (int64_t)subject->run->launches.len,
		.target = subject->target->name,
		.driver = subject->driver->name,
		.engine = subject->kit.engine_pin,
		.settings = sandbox_generalise(arena, &attempt->box,
					       json_line(brief, attempt->box.settings)),
		.milliseconds = attempt->box.milliseconds,
		.failure = failure,
	};
	subject->last_launch = launch->number;
	list_inputs(arena, &attempt->box, launch);
	*sample = (struct sample){ output, baseline, launch->settings, subject->driver->kernel };
	if (keep(subject, "output", output, strlen(output), &launch->output, err) < 0 ||
	    keep(subject, "baseline", baseline, strlen(baseline), &launch->baseline, err) < 0)
		return -1;
	return keep(subject, "log", log, strlen(log), &launch->log, err);
}

/* After a failure with guards on. An engine often sets one up itself, and fails if the host cannot.
 */
static int check_host(struct sandbox *box, struct err *err)
{
	struct err cause;

	box->engine_ended = engine_rehearse(box, &cause) == 0;
	if (!box->engine_ended)
		*err = cause;
	return -1;
}

static int carry_out(struct attempt *attempt, const struct errand *errand, struct err *err)
{
	struct request request = { WORDS(GUEST_PROBE, errand->command) };
	struct sandbox *box = &attempt->box;

	if (errand->compares) {
		struct digest key = digest_random();

		request.input = arena_printf(&box->arena, "%s\n", key.hex);
		box->secrets.key = arena_strdup(&box->arena, key.hex);
	}
	if (sandbox_open(box, err) < 0) {
		box->engine_ended = false; /* whatever ran was only to make it ready */
		return -1;
	}
	box->watcher = errand->watcher;
	if (box->watcher && box->watcher->starting)
		box->watcher->starting(box->watcher->context);
	if (box->driver->exec(box, &request, &attempt->guest, err) < 0)
		return errand->guards && box->engine_ended ? check_host(box, err) : -1;
	return errand->compares ? engine_run_bare(box, &request, true, &attempt->host, err) : 0;
}

static bool is_plain(const struct errand *errand)
{
	return !errand->guards && !errand->guards_left_out;
}

static int launch_once(struct subject *subject, const struct errand *errand, bool *retry,
		       struct sample *sample, struct err *err)
{
	AUTO(attempt_free)
	struct attempt attempt = {
		.box = { .lab = subject->lab,
			 .host = subject->host,
			 .target = subject->target,
			 .driver = subject->driver,
			 .kit = &subject->kit,
			 .is_retry = *retry,
			 .guards = errand->guards,
			 .guards_left_out = errand->guards_left_out,
			 .context = errand->context },
	};
	struct sandbox *box = &attempt.box;
	const char *failure = NULL;
	struct err cause;

	if (carry_out(&attempt, errand, &cause) < 0)
		failure = sandbox_scrub(&subject->run->arena, box, cause.text);
	*retry = failure && box->may_retry && is_plain(errand) && cause.kind != ERR_INTERRUPTED;
	subject->has_run |= !failure;
	subject->engine_ended = box->engine_ended;
	subject->lost_file_access = guards_lose_file_access(box);
	if (errand->guards)
		json_put(box->settings, "engine_ended", json_boolean(box->engine_ended));
	if (record(subject, &attempt, failure, sample, err) < 0)
		return -1;
	return failure ? err_set(err, cause.kind, "%s", failure) : 0;
}

int subject_probe(struct subject *subject, const struct errand *errand, struct sample *sample,
		  struct err *err)
{
	bool retry = subject->needs_retry;

	if (subject->failure)
		return err_set(err, ERR_HOST, "%s", subject->failure);
	if (launch_once(subject, errand, &retry, sample, err) == 0)
		return 0;
	subject->needs_retry |= retry;
	if (retry && launch_once(subject, errand, &retry, sample, err) == 0)
		return 0;
	/* An engine that hangs or never starts is tried once, not once in every pass. */
	if (is_plain(errand) && !(subject->has_run && subject->engine_ended))
		subject->failure = arena_strdup(&subject->run->arena, err->text);
	return -1;
}
