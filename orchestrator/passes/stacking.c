/* Stacking: which layers of hardening are on, and which can be added. Each is checked from the
 * host. */
#include <linux/capability.h>
#include <string.h>
#include <sys/prctl.h>

#include "base/file.h"
#include "base/interrupt.h"
#include "base/privilege.h"
#include "orchestrator/passes/pass.h"
#include "orchestrator/passes/readings.h"
#include "orchestrator/watch/threads.h"
#include "provision/cgroup.h"

enum {
	FEW_CAPABILITIES = 4
};

struct look {
	struct subject *subject;
	const char *observation; /* the threads that face the guest, as JSON */
};

static const char *observe(struct arena *arena, const struct threads *threads)
{
	AUTO(json_release) json_t *list = json_array();

	VEC_EACH(thread, threads) {
		if (thread->faces_guest)
			json_push(list, json_pack("{so so sI so so sb sI sb sI}", "process",
						  json_text(thread->process), "thread",
						  json_text(thread->name), "filters",
						  (json_int_t)thread->filters, "apparmor",
						  json_text(thread->apparmor), "selinux",
						  json_text(thread->selinux), "own_user_namespace",
						  thread->own_user_namespace, "capabilities",
						  (json_int_t)thread->capabilities, "no_new_privs",
						  thread->no_new_privs, "pids_limit",
						  (json_int_t)thread->pids_limit));
	}
	return json_array_size(list) > 0 ? json_line(arena, list) : NULL;
}

static void inspect(void *context, bool is_late)
{
	struct look *look = context;
	struct arena *arena = &look->subject->run->arena;
	struct threads threads = threads_inspect(arena, look->subject->driver->front);

	(void)is_late; /* if the threads are still there, so are their layers */
	look->observation = observe(arena, &threads);
}

static bool thread_has(const json_t *thread, enum guard guard)
{
	uint64_t capabilities =
		(uint64_t)json_integer_value(json_object_get(thread, "capabilities"));
	const char *profile = json_get_text(thread, "apparmor");
	const bool has[GUARD_COUNT] = {
		[GUARD_SECCOMP] = json_integer_value(json_object_get(thread, "filters")) > 0,
		[GUARD_APPARMOR] = profile && strstr(profile, "(enforce)"),
		[GUARD_SELINUX] = json_get_text(thread, "selinux") != NULL,
		[GUARD_USER_NAMESPACE] =
			json_is_true(json_object_get(thread, "own_user_namespace")),
		[GUARD_CAP_DROP] = __builtin_popcountll(capabilities) <= FEW_CAPABILITIES &&
				   !(capabilities >> CAP_SYS_ADMIN & 1),
		[GUARD_NO_NEW_PRIVS] = json_is_true(json_object_get(thread, "no_new_privs")),
		[GUARD_PIDS_LIMIT] = json_integer_value(json_object_get(thread, "pids_limit")) > 0,
	};

	return has[guard];
}

bool stacking_holds(const char *observation, enum guard guard)
{
	AUTO(json_release) json_t *list = json_loads(observation, 0, NULL);
	json_t *thread;
	size_t index;

	json_array_foreach(list, index, thread) {
		if (!thread_has(thread, guard))
			return false;
	}
	return json_array_size(list) > 0;
}

bool stacking_breaks(const struct launch *failed, const struct launch *control, enum guard guard)
{
	AUTO(json_release) json_t *with = json_loads(failed->settings, 0, NULL);
	AUTO(json_release) json_t *without = json_loads(control->settings, 0, NULL);

	return json_is_true(json_object_get(with, "engine_ended")) && !control->failure &&
	       text_equal(json_get_text(without, "control_for"), guard_names[guard]);
}

/* Runs the workload as `errand` says, and fails unless it comes to its end. */
static int run_workload(struct look *look, struct errand errand, struct err *err)
{
	struct watcher watcher = { look, .paused = inspect };
	struct readings readings;
	struct sample sample;

	look->observation = NULL;
	errand.command = "hold";
	errand.watcher = &watcher;
	if (subject_probe(look->subject, &errand, &sample, err) < 0)
		return -1;
	return readings_parse(&look->subject->run->arena, sample.output, "hold", &readings, err);
}

/* Keeps what the host saw as the evidence for `finding`. */
static int keep_look(const struct look *look, struct finding *finding, struct err *err)
{
	struct subject *subject = look->subject;

	finding->launch = subject->last_launch;
	if (!look->observation)
		return err_set(err, ERR_HOST, NO_FRONT);
	return run_keep(subject->run, subject->lab, "observation", "threads", look->observation,
			strlen(look->observation), &finding->evidence, err);
}

/* Why the host cannot give a layer to any engine; NULL if it can. */
static const char *host_lacks(enum guard guard)
{
	AUTO(arena_free) struct arena arena = { 0 };

	if (guard == GUARD_APPARMOR && !host_has_apparmor())
		return "this host has no AppArmor";
	if (guard == GUARD_SELINUX && !host_has_selinux())
		return "this host has no SELinux";
	if (guard == GUARD_USER_NAMESPACE &&
	    (!file_exists("/proc/self/ns/user") ||
	     text_equal(file_peek(&arena, "/proc/sys/user/max_user_namespaces"), "0")))
		return "this host allows no user namespaces";
	if (guard == GUARD_PIDS_LIMIT && !cgroup_can_limit())
		return "this host has no pids controller that can be written to";
	return NULL;
}

static bool needs_root(enum guard guard)
{
	return guard == GUARD_APPARMOR || guard == GUARD_CAP_DROP || guard == GUARD_PIDS_LIMIT;
}

enum trial {
	TRIAL_RAN,
	TRIAL_BROKE,
	TRIAL_UNSOUND, /* it says nothing of the engine */
};

static enum trial try_once(struct look *look, enum guard guard, struct err *err)
{
	if (run_workload(look, (struct errand){ .guards = GUARD_BIT(guard) }, err) == 0)
		return TRIAL_RAN;
	return look->subject->engine_ended && !interrupt_signal() ? TRIAL_BROKE : TRIAL_UNSOUND;
}

/* A layer is blamed only if the engine fails with it, works without it, and fails with it again. */
static enum trial try_with_control(struct look *look, enum guard guard, struct err *err)
{
	enum trial first = try_once(look, guard, err);

	if (first != TRIAL_BROKE)
		return first;
	if (run_workload(look, (struct errand){ .guards_left_out = GUARD_BIT(guard) }, err) == 0)
		return try_once(look, guard, err);
	err_prepend(
		err,
		look->subject->lost_file_access
			? "it fails without the layer too, if others' files are out of its reach"
			: "it fails without the layer too");
	return TRIAL_UNSOUND;
}

static struct finding try_adding(struct subject *subject, enum guard guard)
{
	struct arena *arena = &subject->run->arena;
	struct look with = { subject };
	struct err cause;
	enum trial trial = try_with_control(&with, guard, &cause);
	struct finding finding = { .probe = guard_names[guard], .launch = subject->last_launch };

	if (trial == TRIAL_BROKE) {
		finding.outcome = "breaks";
		finding.reason = arena_strdup(arena, cause.text);
	} else if (trial == TRIAL_UNSOUND || keep_look(&with, &finding, &cause) < 0) {
		finding.outcome = "unmeasured";
		finding.reason = arena_printf(arena, "cannot test the layer: %s", cause.text);
	} else if (stacking_holds(with.observation, guard)) {
		finding.outcome = "stacks";
		finding.reason = "turned on, it took hold, and the workload ran";
	} else {
		finding.outcome = "ignored";
		finding.reason =
			"the engine took the setting, but the host does not see it on every thread";
	}
	return finding;
}

static const char *cite(const struct subject *subject, const char *words)
{
	VEC_EACH(citation, &subject->target->citations) {
		if (text_equal(citation->setting, words))
			return arena_printf(&subject->run->arena, "%s: %s at %.12s", words,
					    citation->path, subject->target->commit);
	}
	return words;
}

static int measure(struct subject *subject, struct findings *findings, struct err *err)
{
	struct look plain = { subject };
	struct finding by_default = {
		.outcome = "default",
		.reason = "the host sees it on every thread that faces the guest"
	};

	if (run_workload(&plain, (struct errand){ 0 }, err) < 0 ||
	    keep_look(&plain, &by_default, err) < 0)
		return -1;
	for (enum guard guard = 0; guard < GUARD_COUNT; guard++) {
		const struct node *citation = node_get(
			node_get(subject->target->node, "not_exposed"), guard_names[guard]);
		struct finding *finding = VEC_PUSH(&subject->run->arena, findings);

		*finding = by_default;
		finding->probe = guard_names[guard];
		if (guard == GUARD_NO_NEW_PRIVS && prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0) == 1) {
			*finding = finding_unmeasured(
				finding->probe,
				"pinlab itself has it, and every engine inherits that");
		} else if (stacking_holds(plain.observation, guard)) {
			continue;
		} else if (citation) {
			finding->outcome = "not-exposed";
			finding->reason = cite(subject, citation->text);
		} else if (host_lacks(guard)) {
			*finding = finding_unmeasured(finding->probe, host_lacks(guard));
		} else if (subject->driver->has_fixed_layers) {
			*finding = finding_unmeasured(
				finding->probe, "it is off, and this driver cannot turn it on");
		} else if (needs_root(guard) && !privilege_available()) {
			*finding = finding_unmeasured(finding->probe,
						      "to turn it on needs root; run with sudo");
		} else {
			*finding = try_adding(subject, guard);
		}
	}
	return interrupt_check(err);
}

const struct pass pass_stacking = { "stacking", guard_names, measure };
