/* What a sandbox prints: as a console, and as the probe's report. A NUL starts the host's. */
#include "tests/fuzz/fuzz.h"

#include "orchestrator/axes/axes.h"
#include "orchestrator/drivers/machine.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO(arena_free) struct arena arena = { 0 };
	AUTO(output_free) struct output console = { 0 };
	const char *guest = arena_copy(&arena, data, size);
	struct sample sample = { guest, strlen(guest) < size ? guest + strlen(guest) + 1 : guest,
				 "{}", (enum kernel_kind)(size % 3) };
	struct findings findings = { 0 };
	struct err err;

	buf_add(&console.out, data, size);
	machine_read_console(&console, &err);
	AXES_EACH(axis) {
		const struct pass *pass = (*axis)->passes[0];
		struct recorded recorded = { { .probe = pass->probes[size % 2] },
					     guest,
					     { .settings = guest },
					     { .settings = "{}" } };

		if (pass->judge)
			pass->judge(&arena, &sample, &findings, &err);
		else if (pass->rejudge)
			MUST(pass->rejudge(&arena, &recorded).outcome);
	}
	VEC_EACH(finding, &findings) {
		MUST(finding->outcome && finding->reason);
		MUST(!strchr(finding->reason, '\033') &&
		     !(finding->value && strchr(finding->value, '\033')));
	}
	return 0;
}
