/* The line that would let a wrapper's guest see the probe. */
#include <string.h>

#include "base/file.h"
#include "orchestrator/drivers/wrapper.h"

/* Options of docker run and podman run that take no value. After any other, a word is its value. */
static const char *const container_switches[] = {
	"--rm",
	"--init",
	"--interactive",
	"--tty",
	"--privileged",
	"--read-only",
	"--detach",
	"--quiet",
	"--no-healthcheck",
	"--oom-kill-disable",
	"--publish-all",
	"--no-hosts",
	"--replace",
	"--env-host",
	"--rootfs",
	"--rmi",
	NULL,
};

static size_t find_word(const struct strs *words, size_t from, const char *const names[])
{
	while (from < words->len && text_index(names, path_base(words->at[from])) < 0)
		from++;
	return from;
}

static size_t find_image(const struct strs *words, size_t at)
{
	for (; at < words->len && words->at[at][0] == '-'; at++) {
		const char *option = words->at[at];
		bool is_whole = option[1] == '-' ? text_index(container_switches, option) >= 0
						 : strlen(option) > 2 || strchr("ditqP", option[1]);

		at += !is_whole && !strchr(option, '=');
	}
	return at;
}

static void add_range(struct arena *arena, struct strs *line, const struct strs *words, size_t from,
		      size_t to)
{
	for (; from < to && from < words->len; from++)
		strs_add(arena, line, words->at[from]);
}

static void advise_container(struct arena *arena, const struct strs *words, size_t run,
			     struct strs *line)
{
	size_t image = find_image(words, run + 1);

	add_range(arena, line, words, 0, run + 1);
	strs_add_all(arena, line, WORDS("-v", "{probe}:/probe:ro"));
	add_range(arena, line, words, run + 1, image + 1);
	strs_add_all(arena, line, WORDS("/probe"));
}

/* A read-only root takes no new file, but bwrap's /dev is a tmpfs of its own. */
static void advise_bwrap(struct arena *arena, const struct strs *words, size_t bwrap,
			 struct strs *line)
{
	size_t end = find_word(words, bwrap, WORDS("--", "{probe}"));
	const char *place = "/probe";

	for (size_t i = bwrap + 1; i + 1 < end; i++) {
		if (text_index(WORDS("--tmpfs", "--dev"), words->at[i]) >= 0)
			place = path_join(arena, words->at[i + 1], "probe");
	}
	add_range(arena, line, words, 0, end);
	strs_add_all(arena, line, WORDS("--ro-bind", "{probe}", place, place));
}

static void advise_firejail(struct arena *arena, const struct strs *words, struct strs *line)
{
	add_range(arena, line, words, 0, find_word(words, 0, WORDS("--", "{probe}")));
	strs_add_all(arena, line, WORDS("--whitelist={probe}", "{probe}"));
}

static bool mounts_probe(const struct strs *words)
{
	for (size_t i = 0; i + 1 < words->len; i++) {
		if (strstr(words->at[i], "{probe}"))
			return true;
	}
	return false;
}

const char *wrapper_advise(struct arena *arena, const struct strs *words)
{
	size_t client = find_word(words, 0, WORDS("docker", "podman", "nerdctl"));
	size_t run = find_word(words, client, WORDS("run"));
	size_t bwrap = find_word(words, 0, WORDS("bwrap"));
	struct strs line = { 0 }, quoted = { 0 };

	if (mounts_probe(words))
		return "end the line with the path at which the guest has {probe}";
	if (run < words->len)
		advise_container(arena, words, run, &line);
	else if (bwrap < words->len)
		advise_bwrap(arena, words, bwrap, &line);
	else if (find_word(words, 0, WORDS("firejail")) < words->len)
		advise_firejail(arena, words, &line);
	else
		return "have the wrapper mount or copy {probe}, its argument, into the sandbox, "
		       "and "
		       "run it there with the arguments that follow: bwrap ... --ro-bind \"$1\" "
		       "/probe /probe \"${@:2}\"";
	VEC_EACH(word, &line)
		strs_add(arena, &quoted,
			 text_index(WORDS("{probe}", "{probe}:/probe:ro", "--whitelist={probe}"),
				    *word) >= 0
				 ? *word
				 : text_quote(arena, *word));
	return arena_printf(arena, "pinlab measure -- %s", strs_join(arena, &quoted, " "));
}
