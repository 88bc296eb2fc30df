/* Stacking: which layers of hardening are on, and which can be added. Each is checked from the
 * host. */
#include <linux/capability.h>
#include <string.h>
#include <sys/prctl.h>

#include "base/file.h"
#include "base/interrupt.h"
#include "base/privilege.h"
#include "orchestrator/axes/axis.h"
#include "orchestrator/launch/readings.h"
#include "orchestrator/watch/threads.h"
#include "provision/cgroup.h"

enum {
	FEW_CAPABILITIES = 4
};

struct look {
	struct target_run *target_run;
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

static void inspect(void *context, const struct guest *guest, bool is_late)
{
	struct look *look = context;
	struct arena *arena = &look->target_run->run->arena;
	struct threads threads = threads_inspect(arena, guest);

	(void)is_late; /* if the threads are still there, so are their layers */
	look->observation = observe(arena, &threads);
}

static bool thread_has(const json_t *thread, enum hardening layer)
{
	uint64_t capabilities =
		(uint64_t)json_integer_value(json_object_get(thread, "capabilities"));
	const char *profile = json_get_text(thread, "apparmor");
	const bool has[HARDENING_COUNT] = {
		[HARDENING_SECCOMP] = json_integer_value(json_object_get(thread, "filters")) > 0,
		[HARDENING_APPARMOR] = profile && strstr(profile, "(enforce)"),
		[HARDENING_SELINUX] = json_get_text(thread, "selinux") != NULL,
		[HARDENING_USER_NAMESPACE] =
			json_is_true(json_object_get(thread, "own_user_namespace")),
		[HARDENING_CAP_DROP] = __builtin_popcountll(capabilities) <= FEW_CAPABILITIES &&
				       !(capabilities >> CAP_SYS_ADMIN & 1),
		[HARDENING_NO_NEW_PRIVS] = json_is_true(json_object_get(thread, "no_new_privs")),
		[HARDENING_PIDS_LIMIT] =
			json_integer_value(json_object_get(thread, "pids_limit")) > 0,
	};

	return has[layer];
}

static bool holds(const char *observation, enum hardening layer)
{
	AUTO(json_release) json_t *list = json_loads(observation, 0, NULL);
	json_t *thread;
	size_t index;

	json_array_foreach(list, index, thread) {
		if (!thread_has(thread, layer))
			return false;
	}
	return json_array_size(list) > 0;
}

/* Runs the workload as `probe request` says, and fails unless it comes to its end. */
static int run_workload(struct look *look, struct probe_request probe, struct err *err)
{
	struct watcher watcher = { look, .paused = inspect };
	struct readings readings;
	struct sample sample;

	look->observation = NULL;
	probe.command = "hold";
	probe.watcher = &watcher;
	if (target_run_probe(look->target_run, &probe, &sample, err) < 0)
		return -1;
	return readings_parse(&look->target_run->run->arena, sample.output, "hold", &readings, err);
}

/* Keeps what the host saw as the evidence for `finding`. */
static int keep_look(const struct look *look, struct finding *finding, struct err *err)
{
	struct target_run *target_run = look->target_run;

	finding->launch = target_run->last_launch;
	if (!look->observation)
		return err_set(err, ERR_HOST, NO_GUEST_PROCESS);
	return run_keep(target_run->run, target_run->lab, "observation", "threads",
			look->observation, strlen(look->observation), &finding->evidence, err);
}

/* Why the host cannot give a layer to any engine; NULL if it can. */
static const char *host_lacks(enum hardening layer)
{
	AUTO(arena_free) struct arena arena = { 0 };

	if (layer == HARDENING_APPARMOR && !host_has_apparmor())
		return "this host has no AppArmor";
	if (layer == HARDENING_SELINUX && !host_has_selinux())
		return "this host has no SELinux";
	if (layer == HARDENING_USER_NAMESPACE &&
	    (!file_exists("/proc/self/ns/user") ||
	     text_equal(file_peek(&arena, "/proc/sys/user/max_user_namespaces"), "0")))
		return "this host allows no user namespaces";
	if (layer == HARDENING_PIDS_LIMIT && !cgroup_can_limit())
		return "this host has no pids controller that can be written to";
	return NULL;
}

static bool needs_root(enum hardening layer)
{
	return layer == HARDENING_APPARMOR || layer == HARDENING_CAP_DROP ||
	       layer == HARDENING_PIDS_LIMIT;
}

static bool is_security_module(enum hardening layer)
{
	return layer == HARDENING_APPARMOR || layer == HARDENING_SELINUX;
}

/* For a layer that is off; NULL if it can be tried. */
static const char *why_untried(const struct target_run *target_run, enum hardening layer)
{
	if (target_run->driver->has_fixed_layers)
		return "the host sees that it is off, and this driver turns none on";
	if (needs_root(layer) && !privilege_available())
		return "it is off, and to try it needs root; run with sudo";
	return host_lacks(layer);
}

enum trial {
	TRIAL_RAN,
	TRIAL_BROKE,
	TRIAL_UNSOUND, /* it says nothing of the engine */
};

static enum trial try_once(struct look *look, enum hardening layer, struct err *err)
{
	if (run_workload(look, (struct probe_request){ .hardening = HARDENING_BIT(layer) }, err) ==
	    0)
		return TRIAL_RAN;
	return look->target_run->program_ended && !interrupt_signal() ? TRIAL_BROKE : TRIAL_UNSOUND;
}

/* A layer is blamed only if the engine fails with it, works without it, and fails with it again. */
static enum trial try_with_control(struct look *look, enum hardening layer, struct err *err)
{
	enum trial first = try_once(look, layer, err);

	if (first != TRIAL_BROKE)
		return first;
	if (run_workload(look, (struct probe_request){ .hardening_left_out = HARDENING_BIT(layer) },
			 err) == 0)
		return try_once(look, layer, err);
	err_prepend(
		err,
		look->target_run->lost_file_access
			? "it fails without the layer too, if others' files are out of its reach"
			: "it fails without the layer too");
	return TRIAL_UNSOUND;
}

static struct finding try_adding(struct target_run *target_run, enum hardening layer)
{
	struct arena *arena = &target_run->run->arena;
	struct look with = { target_run };
	struct err cause;
	enum trial trial = try_with_control(&with, layer, &cause);
	struct finding finding = { .probe = hardening_names[layer],
				   .launch = target_run->last_launch };

	if (trial == TRIAL_BROKE) {
		finding.outcome = "breaks";
		finding.reason = arena_strdup(arena, cause.text);
	} else if (trial == TRIAL_UNSOUND || keep_look(&with, &finding, &cause) < 0) {
		finding.outcome = "unmeasured";
		finding.reason = arena_printf(arena, "cannot test the layer: %s", cause.text);
	} else if (holds(with.observation, layer)) {
		finding.outcome = "stacks";
		finding.reason = "turned on, it took hold, and the workload ran";
	} else {
		finding.outcome = "ignored";
		finding.reason =
			"the engine took the setting, but the host does not see it on every thread";
	}
	return finding;
}

static const char *cite(const struct target_run *target_run, const char *words)
{
	VEC_EACH(citation, &target_run->target->citations) {
		if (text_equal(citation->setting, words))
			return arena_printf(&target_run->run->arena, "%s: %s at %.12s", words,
					    citation->path, target_run->target->commit);
	}
	return words;
}

static int measure(struct target_run *target_run, struct findings *findings, struct err *err)
{
	struct look plain = { target_run };
	struct finding by_default = {
		.outcome = "default",
		.reason = "the host sees it on every thread that faces the guest"
	};

	if (run_workload(&plain, (struct probe_request){ 0 }, err) < 0 ||
	    keep_look(&plain, &by_default, err) < 0)
		return -1;
	for (enum hardening layer = 0; layer < HARDENING_COUNT; layer++) {
		const struct node *citation = node_get(
			node_get(target_run->target->node, "not_exposed"), hardening_names[layer]);
		struct finding *finding = VEC_PUSH(&target_run->run->arena, findings);

		*finding = by_default;
		finding->probe = hardening_names[layer];
		if (layer == HARDENING_NO_NEW_PRIVS &&
		    prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0) == 1) {
			*finding = finding_unmeasured(
				finding->probe,
				"pinlab itself has it, and every engine inherits that");
		} else if (holds(plain.observation, layer)) {
			continue;
		} else if (citation) {
			finding->outcome = "not-exposed";
			finding->reason = cite(target_run, citation->text);
		} else if (host_lacks(layer) && is_security_module(layer)) {
			*finding = finding_unmeasured(finding->probe, host_lacks(layer));
		} else if (why_untried(target_run, layer)) {
			finding->outcome = "off";
			finding->reason = why_untried(target_run, layer);
		} else {
			*finding = try_adding(target_run, layer);
		}
	}
	return interrupt_check(err);
}

static bool lists_layer(const json_t *settings, enum hardening layer)
{
	AUTO(arena_free) struct arena arena = { 0 };
	struct strs layers = json_to_strs(&arena, json_object_get(settings, "layers"));

	return strs_has(&layers, hardening_names[layer]);
}

/* A workload that printed no report broke too, but left no threads as evidence. */
static bool is_to_blame(const struct recorded *recorded, const json_t *settings,
			enum hardening layer)
{
	const struct launch *control = &recorded->previous, *failed = &recorded->launch;
	AUTO(json_release) json_t *without = json_loads(control->settings, 0, NULL);

	return json_is_true(json_object_get(settings, "engine_ended")) && !control->failure &&
	       text_equal(json_get_text(without, "control_for"), hardening_names[layer]) &&
	       (failed->failure || digest_equal(&recorded->finding.evidence, &failed->output));
}

static bool lists_threads(const char *observation)
{
	AUTO(json_release) json_t *list = json_loads(observation, 0, NULL);

	return json_array_size(list) > 0;
}

static struct finding rejudge(struct arena *arena, const struct recorded *recorded)
{
	AUTO(json_release) json_t *settings = json_loads(recorded->launch.settings, 0, NULL);
	const char *said = recorded->finding.outcome;
	enum hardening layer = (enum hardening)text_index(hardening_names, recorded->finding.probe);
	/* Only a trial notes how its engine ended. A target may also list a layer of its own. */
	bool was_tried = json_object_get(settings, "engine_ended") ||
			 (lists_layer(settings, layer) && !text_equal(said, "default"));
	struct finding finding = { .outcome = "unmeasured" };

	(void)arena;
	if (is_to_blame(recorded, settings, layer))
		finding.outcome = "breaks";
	else if (holds(recorded->evidence, layer))
		finding.outcome = was_tried ? "stacks" : "default";
	else if (text_equal(said, "not-exposed") ||
		 (text_equal(said, "off") && !was_tried && lists_threads(recorded->evidence)))
		finding.outcome = said;
	else if (was_tried && !text_equal(said, "breaks"))
		finding.outcome = "ignored";
	return finding;
}

static const struct pass pass = { hardening_names, .measure = measure, .rejudge = rejudge };

const struct axis axis_stacking = {
	.name = "stacking",
	.passes = PASSES(&pass),
	.title = "Stacking",
	.introduction = "Layers of hardening, each confirmed from the host.",
	.outcomes = OUTCOMES({ "breaks", "bad" }, { "ignored", "bad" }, { "not-exposed", "mixed" },
			     { "off", "mixed" }, { "default", "good" }, { "stacks", "good" }),
	.ranking = { "layers on by default", .outcome = "default", .more_is_better = true },
};
