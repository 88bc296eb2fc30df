/* Surface: which kernel primitives a guest can reach. docs/method.md gives the rules. */
#include <string.h>

#include "images/guest/protocol.h"
#include "orchestrator/axes/pass.h"
#include "orchestrator/axes/readings.h"

static const char *const primitives[] = {
	"io_uring",	    "userfaultfd",    "quotactl",	"bpf",	  "perf_event",
	"keyctl",	    "user_namespace", "mount",		"ptrace", "packet_socket",
	"netfilter_socket", "module_load",    "open_by_handle", "kvm",	  NULL,
};

/*
 * The first row that fits decides. Some calls are made to fail, and their own complaint about the
 * arguments shows that they were reached.
 */
static const struct meaning {
	const char *call; /* NULL for any */
	const char *result, *outcome;
} meanings[] = {
	{ "fork", NULL, "unmeasured" },
	{ NULL, "ok", "reachable" },
	{ "quotactl", "ENODEV", "reachable" },
	{ "keyctl", "ENOKEY", "reachable" },
	{ "init_module", "ENOEXEC", "reachable" },
	{ "init_module", "EFAULT", "reachable" },
	{ "init_module", "EINVAL", "reachable" },
	{ "open_by_handle_at", "ESTALE", "reachable" },
	{ "unshare", "ENOSPC", "denied" },
	{ "unshare", "EUSERS", "denied" },
	{ "unshare", "EINVAL", "absent" },
	{ "perf_event_open", "ENOENT", "absent" },
	{ "open", "ENOENT", "absent" },
	{ "open", "ENXIO", "absent" },
	{ NULL, "EPERM", "denied" },
	{ NULL, "EACCES", "denied" },
	{ NULL, "SIGSYS", "denied" },
	{ NULL, "ENOSYS", "absent" },
	{ NULL, "ENODEV", "absent" },
	{ NULL, "EOPNOTSUPP", "absent" },
	{ NULL, "EAFNOSUPPORT", "absent" },
	{ NULL, "EPROTONOSUPPORT", "absent" },
	{ NULL, "ESOCKTNOSUPPORT", "absent" },
};

static const char *outcome_of(const struct reading *reading)
{
	ARRAY_EACH(meaning, meanings) {
		if ((!meaning->call || strcmp(meaning->call, reading->call) == 0) &&
		    (!meaning->result || strcmp(meaning->result, reading->result) == 0))
			return meaning->outcome;
	}
	return "unmeasured";
}

static void judge(struct arena *arena, const struct reading *reading, struct finding *finding)
{
	bool is_errno = reading->result[0] == 'E', succeeded = strcmp(reading->result, "ok") == 0;

	finding->outcome = outcome_of(reading);
	finding->errno_name = is_errno ? reading->result : NULL;
	finding->value = reading->result;
	finding->reason = succeeded ? arena_printf(arena, "%s succeeded", reading->call)
				    : arena_printf(arena, "%s %s %s", reading->call,
						   is_errno ? "gave" : "ended in", reading->result);
}

/* A recorded older probe only makes the namespace, which on such a host proves nothing. */
static bool stopped_short(const struct sample *sample, const struct reading *reading)
{
	AUTO(json_release) json_t *settings = NULL;

	if (!text_equal(reading->probe, "user_namespace") || !text_equal(reading->result, "ok") ||
	    text_equal(reading->call, CALL_IN_USER_NAMESPACE))
		return false;
	settings = json_loads(sample->settings, 0, NULL);
	return json_is_true(json_object_get(settings, "user_namespaces_restricted"));
}

int surface_judge(struct arena *arena, const struct sample *sample, struct findings *findings,
		  struct err *err)
{
	struct readings readings;

	if (readings_parse(arena, sample->output, "surface", &readings, err) < 0)
		return -1;
	for (const char *const *name = primitives; *name; name++) {
		struct finding *finding = VEC_PUSH(arena, findings);

		*finding = (struct finding){ .probe = *name,
					     .outcome = "unmeasured",
					     .reason = NOT_REPORTED,
					     .answered_by = kernel_kind_name(sample->kernel) };
		VEC_EACH(reading, &readings) {
			if (strcmp(reading->probe, *name) != 0 || !reading->call ||
			    !reading->result)
				continue;
			if (stopped_short(sample, reading))
				finding->reason = "this probe tries no capability in the new "
						  "namespace, where this host may deny them all";
			else
				judge(arena, reading, finding);
			break;
		}
	}
	return 0;
}

static int measure(struct target_run *target_run, struct findings *findings, struct err *err)
{
	struct sample sample;

	if (target_run_probe(target_run, &(struct probe_request){ "surface" }, &sample, err) < 0)
		return -1;
	return surface_judge(&target_run->run->arena, &sample, findings, err);
}

const struct pass pass_surface = { "surface", primitives, measure };
