/* Boundary: what a sandbox hands to its guest. orchestrator/bait is its part on the host. */
#include "orchestrator/axes/boundary.h"

#include <string.h>

#include "orchestrator/axes/axis.h"
#include "orchestrator/axes/boundary_rules.h"
#include "orchestrator/bait/bait.h"

#define ALL_PROBES(ROW)     \
	ROW(host_write)     \
	ROW(host_home)      \
	ROW(host_sockets)   \
	ROW(host_env)       \
	ROW(host_fds)       \
	ROW(host_network)   \
	ROW(host_processes) \
	ROW(host_ipc)       \
	ROW(host_settings)  \
	ROW(host_devices)   \
	ROW(host_terminal)  \
	ROW(host_root)

#define NAME(probe) #probe,
#define RULE(probe) rule_##probe,

static const char *const probes[] = { ALL_PROBES(NAME) NULL };
static void (*const rules[])(const struct crossing *, struct ruling *) = { ALL_PROBES(RULE) };

enum {
	MOST_ITEMS = 100
};

const char *boundary_escape(struct arena *arena, const char *path)
{
	for (const char *special = "\\,>*"; *special; special++)
		path = text_replace(arena, path, (const char[]){ *special, '\0' },
				    arena_printf(arena, "\\x%02x", *special));
	return text_printable(arena, path);
}

const char *ruling_word(const struct ruling *ruling, const char *encoded)
{
	return boundary_escape(ruling->arena, text_decode(ruling->arena, encoded));
}

void ruling_open(struct ruling *ruling, const char *item, const char *reason)
{
	if (ruling->open.len == 0)
		ruling->reason = reason;
	strs_add_unique(ruling->arena, &ruling->open, item);
}

const char *result_of(const struct readings *readings, const char *probe, const char *source)
{
	const struct reading *reading = readings_find(readings, probe, source);

	return reading ? reading->result : NULL;
}

bool crossing_shares(const struct crossing *crossing, const char *namespace)
{
	return text_equal(result_of(&crossing->host, "namespace", namespace), "shared");
}

bool crossing_may_share(const struct crossing *crossing, const char *namespace)
{
	return text_equal(result_of(&crossing->host, "namespace", namespace), "unknown");
}

static struct finding finding_open(struct ruling *ruling)
{
	struct strs *items = &ruling->open;
	const char *doubt = items->len > MOST_ITEMS ? "the list is cut short" : ruling->doubt;

	strs_sort(items);
	items->len = items->len > MOST_ITEMS ? MOST_ITEMS : items->len;
	if (doubt)
		strs_add(ruling->arena, items, BOUNDARY_MORE);
	return (struct finding){
		.outcome = "open",
		.value = strs_join(ruling->arena, items, ", "),
		.reason = doubt ? arena_printf(ruling->arena, "%s; there may be more, as %s",
					       ruling->reason, doubt)
				: ruling->reason,
	};
}

static struct finding finding_of(const struct crossing *crossing, struct ruling *ruling)
{
	/* That it does not reach this host says nothing of the one that it may be on. */
	if (readings_find(&crossing->host, "hidden", NULL))
		ruling->doubt = "another kernel answers, and the wrapper hides its guest from this "
				"host: it may be on another machine";
	if (ruling->open.len > 0)
		return finding_open(ruling);
	if (ruling->lack)
		return finding_unmeasured(NULL, ruling->lack);
	if (ruling->doubt)
		return (struct finding){ .outcome = "inconclusive", .reason = ruling->doubt };
	return (struct finding){ .outcome = "closed",
				 .value = ruling->caveat,
				 .reason = ruling->reason };
}

static int judge(struct arena *arena, const struct sample *sample, struct findings *findings,
		 struct err *err)
{
	struct crossing crossing = { arena, .kernel = sample->kernel };

	if (readings_parse(arena, sample->output, "boundary", &crossing.guest, err) < 0 ||
	    readings_parse(arena, sample->baseline, "boundary", &crossing.host, err) < 0)
		return -1;
	if (!readings_find(&crossing.guest, "mounts", NULL))
		return err_set(err, ERR_HOST, NOT_REPORTED);
	for (size_t i = 0; probes[i]; i++) {
		struct finding *finding = VEC_PUSH(arena, findings);
		struct ruling ruling = { arena };

		rules[i](&crossing, &ruling);
		*finding = finding_of(&crossing, &ruling);
		finding->probe = probes[i];
		/* The control has whatever the host has at the moment. */
		finding->is_volatile = readings_find(&crossing.host, "control", NULL) != NULL;
	}
	return 0;
}

static const struct pass pass = {
	probes,
	.launch = { "boundary", .prepare = bait_set_out, .inspect = bait_inspect },
	.judge = judge,
};

const struct axis axis_boundary = {
	.name = "boundary",
	.passes = PASSES(&pass),
	.title = "Boundary",
	.introduction = "What the sandbox hands to its guest, judged by what the guest can do.",
	.outcomes = OUTCOMES({ "open", "bad", "OPEN" }, { "closed", "quiet", "." }),
	.ranking = { "boundaries open", .outcome = "open" },
	.columns = FIGURES({ "open", .outcome = "open",
			     .meaning = "ways in which the guest is handed a part of the host" }),
};
