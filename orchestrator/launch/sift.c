#include "orchestrator/launch/sift.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "images/guest/protocol.h"

/* The probe's part of a line that the wrapper may have decorated; or NULL. */
static const char *probes_part(struct arena *arena, const char *line)
{
	for (const char *const *form = WORDS("{\"probe\":\"", "{\"covers\":\"", GUEST_PAUSED);
	     *form; form++) {
		const char *start = strstr(line, *form),
			   *last = start ? strstr(start, "\"}") : NULL;

		if (last)
			return arena_copy(arena, start, (size_t)(last + 2 - start));
	}
	return NULL;
}

enum report_state sift_report(struct arena *arena, const char *command, struct output *output,
			      struct buf *noise)
{
	struct strs lines = text_split(arena, buf_text(&output->out), "\n");
	const char *begin = arena_printf(arena, "{\"begin\":\"%s\"}", command);
	enum report_state state = REPORT_ABSENT;
	size_t count = 0;

	buf_free(&output->out);
	VEC_EACH(line, &lines) {
		const char *part = state == REPORT_BEGUN ? probes_part(arena, *line) : NULL;
		const char *total =
			part ? text_after(part, "{\"probe\":\"" PROBE_LINES "\",\"value\":\"")
			     : NULL;

		if (state == REPORT_ABSENT && strstr(*line, begin)) {
			buf_printf(&output->out, "%s\n", begin);
			state = REPORT_BEGUN;
		} else if (total) {
			state = strtoull(total, NULL, 10) == count ? REPORT_WHOLE : REPORT_DAMAGED;
		} else if (part) {
			buf_printf(&output->out, "%s\n", part);
			count += text_after(part, "{\"probe\"") != NULL;
		} else if (!strstr(*line, "{\"probe\"") && !strstr(*line, "{\"end\"")) {
			buf_printf(noise, "%s\n", *line);
		}
	}
	if (state == REPORT_WHOLE)
		buf_printf(&output->out, "{\"end\":\"%s\"}\n", command);
	buf_puts(noise, buf_text(&output->log));
	buf_free(&output->log);
	return state;
}
