/*
 * An example axis: whether a guest can see a file in the host's temporary directory.
 * tests/e2e/rules.bats adds it as orchestrator/axes/bait.c.
 */
#include <unistd.h>

#include "base/file.h"
#include "orchestrator/axes/axis.h"
#include "orchestrator/launch/readings.h"

static const char *const probes[] = { "file", NULL };

/* It is named after the sandbox's directory, which is all that is known after a kill. */
static const char *bait_path(struct arena *arena, const char *dir)
{
	return arena_printf(arena, "%s/%s.bait", dir_temporary(), path_base(dir));
}

static int set_out(struct sandbox *box, struct request *request, struct err *err)
{
	const char *path = bait_path(&box->arena, box->dir);

	request->input = arena_printf(&box->arena, "%s\n", path);
	return file_write(path, "", 0, 0644, err);
}

static int inspect(struct sandbox *box, const struct request *request, struct output *seen,
		   struct err *err)
{
	(void)request, (void)err;
	buf_puts(&seen->out, file_exists(bait_path(&box->arena, box->dir)) ? "there" : "gone");
	return 0;
}

static void take_back(const char *dir)
{
	AUTO(arena_free) struct arena arena = { 0 };

	unlink(bait_path(&arena, dir));
}

static int judge(struct arena *arena, const struct sample *sample, struct findings *findings,
		 struct err *err)
{
	struct readings readings;

	if (readings_parse(arena, sample->output, "bait", &readings, err) < 0)
		return -1;
	if (!text_equal(sample->baseline, "there"))
		return err_set(err, ERR_HOST, "the bait went missing");
	*VEC_PUSH(arena, findings) =
		(struct finding){ .probe = probes[0],
				  .outcome = readings.len > 0 ? "seen" : "unseen",
				  .reason = "as the guest reports" };
	return 0;
}

static const struct pass pass = {
	probes,
	.launch = { "bait", .prepare = set_out, .inspect = inspect, .clean_up = take_back },
	.judge = judge,
};

const struct axis axis_bait = {
	.name = "bait",
	.passes = PASSES(&pass),
	.title = "Bait",
	.outcomes = OUTCOMES({ "seen", "bad", "SEEN" }, { "unseen", "quiet", "." }),
	.ranking = { "files seen", .outcome = "seen" },
	.columns = FIGURES({ "seen", .outcome = "seen", .meaning = "files that the guest saw" }),
};
