#include "orchestrator/axes/footprint.h"

#include <inttypes.h>

#include "images/guest/protocol.h"
#include "orchestrator/axes/readings.h"
#include "orchestrator/watch/threads.h"

/* The first three are the phases, in order. */
static const char *const probes[] = { "syscalls.startup",
				      "syscalls.light",
				      PROBE_HEAVY_CALLS,
				      PROBE_THREADS,
				      PROBE_CEILING,
				      PROBE_DEVICES,
				      NULL };

/* By enum allowance. */
static const char *const allowances[] = { "never", "conditionally", "always", NULL };

enum {
	PHASES = 3
};

struct survey {
	struct target_run *target_run;
	struct tracer tracer;
	size_t phase;
	uint64_t counts[PHASES + 1][SYSCALL_COUNT];
	struct threads threads;
	enum allowance ceiling[SYSCALL_COUNT];
	struct details details;
	struct err untraced, unread; /* why there are no counts, and no ceiling */
};

static void survey_free(struct survey *survey)
{
	tracer_stop(&survey->tracer);
}

static void start_tracing(void *context)
{
	struct survey *survey = context;

	tracer_stop(&survey->tracer);
	*survey = (struct survey){ survey->target_run };
	if (tracer_start(&survey->tracer, &survey->untraced) < 0)
		tracer_stop(&survey->tracer);
}

static void drain(void *context, const struct buf *printed)
{
	struct survey *survey = context;

	(void)printed;

	tracer_drain(&survey->tracer, survey->counts[survey->phase]);
}

/* Threads share their memory, so a guest that gets into one can use whatever any of them may. */
static void read_ceiling(struct survey *survey)
{
	VEC_EACH(thread, &survey->threads) {
		enum allowance own[SYSCALL_COUNT];

		if (!thread->faces_guest || thread_allowances(thread, own, &survey->unread) < 0)
			continue;
		for (size_t i = 0; i < SYSCALL_COUNT; i++)
			survey->ceiling[i] =
				own[i] > survey->ceiling[i] ? own[i] : survey->ceiling[i];
	}
}

/* To stop a thread makes it repeat a call, so filters are read only after the last phase. */
static void next_phase(void *context, bool is_late)
{
	struct survey *survey = context;

	if (is_late)
		err_fill(&survey->untraced, ERR_HOST,
			 "the guest's output came too late to tell its phases apart");

	if (survey->phase == PHASES || ++survey->phase < PHASES)
		return;
	survey->threads = threads_inspect(&survey->target_run->run->arena,
					  survey->target_run->driver->guest_process);
	read_ceiling(survey);
}

static bool sees_guest_process(const struct survey *survey)
{
	VEC_EACH(thread, &survey->threads) {
		if (thread->faces_guest)
			return true;
	}
	return false;
}

static void add_detail(struct survey *survey, const char *probe, const char *item,
		       const char *value, uint64_t count)
{
	*VEC_PUSH(&survey->target_run->run->arena, &survey->details) =
		(struct detail){ survey->target_run->target->name, probe, item, value,
				 (int64_t)count };
}

static void list_calls(struct survey *survey, size_t phase)
{
	struct arena *arena = &survey->target_run->run->arena;

	for (uint32_t number = 0; number < SYSCALL_COUNT; number++) {
		uint64_t count = survey->counts[phase][number];
		const char *name = count ? syscall_name(arena, number) : NULL;

		if (count > 0)
			add_detail(survey, probes[phase],
				   name ? name : arena_printf(arena, "%u", number), NULL, count);
	}
}

/* There is a ceiling only if every thread that faces the guest has a filter. */
static void list_filters(struct survey *survey)
{
	bool has_ceiling = sees_guest_process(survey) && survey->unread.kind == ERR_NONE;

	VEC_EACH(thread, &survey->threads) {
		has_ceiling &= !thread->faces_guest || thread->filters > 0;
		add_detail(survey, thread->faces_guest ? PROBE_THREADS : "seccomp.helpers",
			   thread->process, thread->name,
			   thread->filters > 0 ? thread->seccomp_mode : 0);
	}
	for (uint32_t number = 0; has_ceiling && number < SYSCALL_COUNT; number++) {
		const char *name = syscall_name(&survey->target_run->run->arena, number);

		if (name)
			add_detail(survey, PROBE_CEILING, name, allowances[survey->ceiling[number]],
				   0);
	}
}

struct detail_sums {
	size_t items, with_count, allowed[ARRAY_LEN(allowances)];
	uint64_t sum;
};

static struct detail_sums sums_of(const struct details *details, const char *probe)
{
	struct detail_sums sums = { 0 };

	VEC_EACH(detail, details) {
		int allowance = text_index(allowances, detail->value);

		if (!text_equal(detail->probe, probe))
			continue;
		sums.items++;
		sums.with_count += detail->count > 0;
		sums.sum += (uint64_t)detail->count;
		if (allowance >= 0)
			sums.allowed[allowance]++;
	}
	return sums;
}

static struct finding sum_up_filters(struct arena *arena, const struct details *details,
				     const char *probe)
{
	struct detail_sums threads = sums_of(details, PROBE_THREADS),
			   calls = sums_of(details, PROBE_CEILING);
	const char *share = threads.with_count == 0		 ? "none"
			    : threads.with_count < threads.items ? "some"
								 : "all";
	struct finding finding = {
		.probe = probe,
		.outcome = text_equal(probe, PROBE_THREADS) ? share : "none",
		.reason = arena_printf(arena, "%s of the threads that face the guest have a filter",
				       share)
	};

	if (threads.items == 0)
		return finding_unmeasured(probe, NO_GUEST_PROCESS);
	if (text_equal(probe, PROBE_THREADS) || calls.items == 0)
		return finding;
	finding.outcome = "filtered";
	finding.value = arena_printf(arena, "%zu", calls.items - calls.allowed[ALLOWED_NEVER]);
	finding.reason = arena_printf(
		arena, "%zu system calls are always allowed, %zu conditionally and %zu never",
		calls.allowed[ALLOWED_ALWAYS], calls.allowed[ALLOWED_CONDITIONALLY],
		calls.allowed[ALLOWED_NEVER]);
	return finding;
}

static struct finding sum_up(struct arena *arena, const struct details *details, const char *probe)
{
	struct detail_sums sums = sums_of(details, probe);
	bool is_phase = text_after(probe, "syscalls.");

	if (text_after(probe, "seccomp."))
		return sum_up_filters(arena, details, probe);
	return (struct finding){
		.probe = probe,
		.outcome = "counted",
		.value = arena_printf(arena, "%zu", sums.items),
		.reason = is_phase ? arena_printf(arena, "distinct system calls, of %ju in all",
						  (uintmax_t)sums.sum)
				   : "device nodes under the guest's /dev",
		.is_volatile = is_phase,
	};
}

/* The details are the findings' evidence. */
static int conclude(struct survey *survey, struct findings *findings, struct err *err)
{
	struct run *run = survey->target_run->run;
	AUTO(buf_free) struct buf text = { 0 };
	struct digest evidence;

	details_write(&survey->details, &text);
	if (run_keep(run, survey->target_run->lab, "observation", "details", text.data, text.len,
		     &evidence, err) < 0)
		return -1;
	VEC_EACH(detail, &survey->details)
		*VEC_PUSH(&run->arena, &run->details) = *detail;
	for (size_t i = 0; probes[i]; i++) {
		const struct err *lack = i < PHASES				? &survey->untraced
					 : text_equal(probes[i], PROBE_CEILING) ? &survey->unread
										: NULL;
		struct finding *finding = VEC_PUSH(&run->arena, findings);

		*finding = lack && lack->kind != ERR_NONE
				   ? finding_unmeasured(probes[i],
							arena_strdup(&run->arena, lack->text))
				   : sum_up(&run->arena, &survey->details, probes[i]);
		finding->evidence = evidence;
	}
	return 0;
}

static int measure(struct target_run *target_run, struct findings *findings, struct err *err)
{
	AUTO(survey_free) struct survey survey = { target_run };
	struct watcher watcher = { &survey, start_tracing, drain, next_phase };
	struct arena *arena = &target_run->run->arena;
	struct readings devices;
	struct sample sample;

	if (target_run_probe(target_run, &(struct probe_request){ "workload", .watcher = &watcher },
			     &sample, err) < 0 ||
	    readings_parse(arena, sample.output, "workload", &devices, err) < 0)
		return -1;
	/* Otherwise the calls are only a client's, or the phases were not seen as they passed. */
	if (!sees_guest_process(&survey) && survey.untraced.kind == ERR_NONE)
		err_fill(&survey.untraced, ERR_HOST, NO_GUEST_PROCESS);
	if (survey.tracer.lost > 0)
		err_fill(&survey.untraced, ERR_HOST,
			 "the tracer lost some calls; try on a quieter host");
	for (size_t phase = 0; phase < PHASES && survey.untraced.kind == ERR_NONE; phase++)
		list_calls(&survey, phase);
	list_filters(&survey);
	VEC_EACH(device, &devices) {
		if (text_equal(device->probe, PROBE_DEVICES))
			add_detail(&survey, PROBE_DEVICES, device->source, device->value, 0);
	}
	return conclude(&survey, findings, err);
}

static struct finding rejudge(struct arena *arena, const struct recorded *recorded)
{
	struct finding finding = sum_up(arena, recorded->details, recorded->finding.probe);
	AUTO(buf_free) struct buf text = { 0 };

	details_write(recorded->details, &text);
	finding.evidence = digest_bytes(text.data, text.len);
	return finding;
}

const char *footprint_show_detail(struct arena *arena, const struct detail *detail)
{
	int allowance = text_index(allowances, detail->value);

	if (text_after(detail->probe, "syscalls."))
		return arena_printf(arena, "%s %" PRId64, detail->item, detail->count);
	if (text_equal(detail->probe, PROBE_THREADS))
		return arena_printf(arena, "%s/%s mode %" PRId64, detail->item, detail->value,
				    detail->count);
	if (allowance == ALLOWED_CONDITIONALLY)
		return arena_printf(arena, "%s (conditionally)", detail->item);
	return allowance == ALLOWED_NEVER ? "" : NULL;
}

const struct pass pass_footprint = { probes, .measure = measure, .rejudge = rejudge };
