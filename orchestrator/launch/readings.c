#include "orchestrator/launch/readings.h"

#include <limits.h>
#include <string.h>

#include "base/json.h"
#include "orchestrator/launch/secrets.h"

enum {
	LONGEST_VALUE = 500,
	LONGEST_PATH = 4 * PATH_MAX, /* once it is encoded */
};

static const char *shortened(struct arena *arena, const char *text, size_t most)
{
	return text ? text_printable(arena, arena_copy(arena, text, strnlen(text, most))) : NULL;
}

static const char *member(struct arena *arena, const json_t *line, const char *key)
{
	return shortened(arena, json_get_text(line, key), LONGEST_VALUE);
}

static struct reading decode(struct arena *arena, const json_t *line)
{
	const char *source = shortened(arena, json_get_text(line, "source"), LONGEST_PATH);

	return (struct reading){
		.probe = member(arena, line, "probe"),
		.source = source ? source : "",
		.value = member(arena, line, "value"),
		.digest = member(arena, line, "digest"),
		.error = member(arena, line, "error"),
		.is_placeholder = json_object_get(line, "placeholder") != NULL,
		.call = member(arena, line, "call"),
		.result = member(arena, line, "result"),
		.file = member(arena, line, "file"),
		.mount = shortened(arena, json_get_text(line, "mount"), LONGEST_PATH),
		.is_undone = json_object_get(line, "by") != NULL,
		.host = shortened(arena, json_get_text(line, "host"), LONGEST_PATH),
	};
}

/* A terminal repeats what the host sent: an empty line, or the key. */
static bool is_echo(const char *line)
{
	line = text_after(line, HIDDEN_SECRET) ? line + strlen(HIDDEN_SECRET) : line;
	return line[strspn(line, "\r")] == '\n';
}

int readings_parse(struct arena *arena, const char *text, const char *command, struct readings *out,
		   struct err *err)
{
	bool begun = false;

	*out = (struct readings){ 0 };
	for (size_t len; *text; text += len + (text[len] == '\n')) {
		AUTO(json_release) json_t *line = NULL;

		len = strcspn(text, "\n");
		line = json_loadb(text, len, 0, NULL);
		if (!begun) /* an engine may have a few words of its own first */
			begun = text_equal(json_get_text(line, "begin"), command);
		else if (text_equal(json_get_text(line, "end"), command))
			return 0;
		else if (json_get_text(line, "probe"))
			*VEC_PUSH(arena, out) = decode(arena, line);
		else if (json_get_text(line, "covers"))
			out->covered = text_split(arena, json_get_text(line, "covers"), " ");
		else if (!json_get_text(line, "paused") && !is_echo(text))
			return err_set(err, ERR_HOST,
				       "the probe's report has a line that makes no sense");
	}
	return err_set(err, ERR_HOST,
		       begun ? "the probe's report is cut short"
			     : "the sandbox printed no report of the probe's");
}

const struct reading *readings_find(const struct readings *readings, const char *probe,
				    const char *source)
{
	VEC_EACH(reading, readings) {
		if (text_equal(reading->probe, probe) &&
		    (!source || text_equal(reading->source, source)))
			return reading;
	}
	return NULL;
}
