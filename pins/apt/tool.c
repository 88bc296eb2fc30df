#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/asset.h"
#include "base/file.h"
#include "pins/apt/internal.h"

static const struct limit apt_time = { "apt", UNIT_SECONDS, 1800 };

struct apt apt_open(const struct lab *lab)
{
	return (struct apt){ .lab = lab, .lock = -1 };
}

void apt_close(struct apt *apt)
{
	close_fd(&apt->lock);
	arena_free(&apt->arena);
}

static const char *suite_key(struct arena *arena, const struct suite *suite)
{
	if (!suite)
		return "";
	return arena_printf(arena, "%s;%s;%s;%s", strs_join(arena, &suite->suite, " "),
			    strs_join(arena, &suite->components, " "),
			    suite->mirror ? url_redact(arena, suite->mirror) : "",
			    suite->keyring ? suite->keyring : "");
}

void apt_use(struct apt *apt, const struct suite *suite)
{
	const struct lab *lab = apt->lab;

	suite = suite->suite.len > 0 ? suite : NULL;
	if (strcmp(suite_key(&apt->arena, suite), suite_key(&apt->arena, apt->suite)) == 0)
		return;
	apt_close(apt);
	*apt = apt_open(lab);
	apt->suite = suite;
}

static struct strs environment(struct arena *arena)
{
	static const char *const inherited[] = { "APT_CONFIG", "http_proxy", "https_proxy",
						 "no_proxy", "TMPDIR" };
	struct strs env = { 0 };

	strs_add_all(arena, &env, WORDS("PATH=/usr/sbin:/usr/bin:/sbin:/bin", "LC_ALL=C"));
	ARRAY_EACH(name, inherited) {
		if (getenv(*name))
			strs_add(arena, &env, arena_printf(arena, "%s=%s", *name, getenv(*name)));
	}
	return env;
}

/* The lines in which apt says what is wrong. A warning may be about anything, so it comes last. */
static const char *error_lines(struct arena *arena, const struct output *output)
{
	static const char *const levels[] = { "E: ", "W: " };
	struct strs errors = text_split(arena, buf_text(&output->log), "\n");
	struct strs notes = text_split(arena, buf_text(&output->out), "\n"), kept = { 0 };

	VEC_EACH(line, &notes) {
		if (strstr(*line, "Depends: ") && strstr(*line, " but ") && kept.len < 2)
			strs_add(arena, &kept, strstr(*line, "Depends: ") + strlen("Depends: "));
	}
	ARRAY_EACH(level, levels) {
		VEC_EACH(line, &errors) {
			if (kept.len == 0 && text_after(*line, *level))
				strs_add(arena, &kept, text_after(*line, *level));
		}
	}
	return kept.len ? strs_join(arena, &kept, "; ") : NULL;
}

static int run(struct arena *arena, const char *const argv[], struct output *output,
	       struct err *err)
{
	struct proc proc = { argv, .env = environment(arena).at, .time = &apt_time };

	if (proc_run(&proc, output, err) == 0)
		return 0;
	if (err->kind != ERR_INTERRUPTED && error_lines(arena, output))
		return err_set(err, ERR_HOST, "apt: %s", error_lines(arena, output));
	return err->kind == ERR_INTERRUPTED ? -1 : err_wrap(err, "%s", path_base(argv[0]));
}

/* One of the host's own settings, or NULL on failure. apt-config prints it as value='TEXT'. */
static const char *host_setting(struct arena *arena, const char *name, struct err *err)
{
	AUTO(output_free) struct output output = { 0 };
	const char *quoted;

	if (run(arena, WORDS("/usr/bin/apt-config", "shell", "value", name), &output, err) < 0)
		return NULL;
	quoted = text_after(buf_text(&output.out), "value='");
	if (!quoted || !text_ends_with(quoted, "'\n"))
		return "";
	return text_replace(arena, arena_copy(arena, quoted, strlen(quoted) - 2), "'\\''", "'");
}

/*
 * A Release file says whose archive it is and where its snapshots are, and with `Snapshot:` in a
 * source, apt cannot so much as update without one. The copies are dated long ago, so that the
 * first update replaces them.
 */
static int copy_host_releases(struct apt *apt, struct err *err)
{
	static const struct timespec long_ago[2] = { { .tv_sec = 1 }, { .tv_sec = 1 } };
	struct arena *arena = &apt->arena;
	struct strs names = { 0 };
	struct err ignored;

	if (dir_list(arena, apt->host_lists, &names, &ignored) < 0)
		return 0;
	VEC_EACH(name, &names) {
		AUTO(buf_free) struct buf text = { 0 };
		const char *copy = path_join(arena, apt->lists, *name);

		if (!text_ends_with(*name, "_InRelease") ||
		    file_read(path_join(arena, apt->host_lists, *name), NULL, &text, &ignored) < 0)
			continue;
		if (file_replace(copy, text.data, text.len, err) < 0)
			return -1;
		if (utimensat(AT_FDCWD, copy, long_ago, 0) < 0)
			return err_sys(err, "cannot date %s", copy);
	}
	return 0;
}

static int make_state(struct apt *apt, const char *dir, struct err *err)
{
	const struct asset *conf = asset_find("pins/apt/apt.conf");
	struct arena *arena = &apt->arena;
	bool is_new = !file_exists(apt->lists);

	strs_add_all(
		arena, &apt->options,
		WORDS("-c", path_join(arena, dir, "apt.conf"),
		      arena_printf(arena, "-oDir::State::status=%s/status", dir),
		      arena_printf(arena, "-oDir::State::extended_states=%s/extended_states", dir),
		      arena_printf(arena, "-oDir::Cache=%s/", dir),
		      arena_printf(arena, "-oDir::Log=%s/", dir)));
	if (dir_create(path_join(arena, apt->lists, "partial"), err) < 0 ||
	    dir_create(path_join(arena, dir, "archives/partial"), err) < 0 ||
	    file_write(path_join(arena, dir, "status"), "", 0, 0644, err) < 0 ||
	    file_write(path_join(arena, dir, "apt.conf"), conf->data, conf->size, 0644, err) < 0)
		return -1;
	return is_new && !apt->suite ? copy_host_releases(apt, err) : 0;
}

/* The file may hold a login, so it does not outlive the command. */
static int use_suite(struct apt *apt, struct err *err)
{
	struct arena *arena = &apt->arena;
	const char *text = apt_suite_sources(apt, err);
	const char *path = arena_printf(arena, "%s.sources", lab_temporary(arena, apt->lab));

	strs_add_all(arena, &apt->options,
		     WORDS(arena_printf(arena, "-oDir::Etc::sourcelist=%s", path),
			   "-oDir::Etc::sourceparts=/dev/null", "-oDir::Etc::preferences=/dev/null",
			   "-oDir::Etc::preferencesparts=/dev/null", "-oAPT::Default-Release="));
	return text ? file_write(path, text, strlen(text), 0600, err) : -1;
}

static int read_host(struct apt *apt, struct err *err)
{
	struct arena *arena = &apt->arena;
	const char *main, *parts;

	if (!file_exists("/usr/bin/apt-get"))
		return err_set(err, ERR_ABSENT,
			       "this host has no apt; use Debian or Ubuntu, or pin "
			       "the artifact by url");
	if (!(apt->host_lists = host_setting(arena, "Dir::State::lists/d", err)) ||
	    !(main = host_setting(arena, "Dir::Etc::netrc/f", err)) ||
	    !(parts = host_setting(arena, "Dir::Etc::netrcparts/d", err)))
		return -1;
	return apt_read_logins(apt, main, parts, err);
}

/* One command at a time may use the directory. */
int apt_prepare(struct apt *apt, struct err *err)
{
	struct arena *arena = &apt->arena;
	const char *key = suite_key(arena, apt->suite), *dir;
	struct digest name = digest_bytes(key, strlen(key));

	if (apt->dir)
		return 0;
	close_fd(&apt->lock);
	apt->options = (struct strs){ 0 };
	if (read_host(apt, err) < 0 || (apt->suite && use_suite(apt, err) < 0) ||
	    !(dir = lab_cache(arena, apt->lab,
			      apt->suite ? arena_printf(arena, "apt.%.12s", name.hex) : "apt",
			      err)))
		return -1;
	apt->lists = path_join(arena, dir, "lists");
	if ((apt->lock = file_open(dir, O_RDONLY | O_DIRECTORY, err)) < 0 ||
	    file_lock(apt->lock, err) < 0 || make_state(apt, dir, err) < 0)
		return -1;
	apt->dir = dir;
	return 0;
}

int apt_run(struct apt *apt, const char *tool, const char *const words[], struct output *output,
	    struct err *err)
{
	struct arena *arena = &apt->arena;
	struct strs argv = { 0 };

	if (apt_prepare(apt, err) < 0)
		return -1;
	strs_add(arena, &argv, path_join(arena, "/usr/bin", tool));
	strs_add_all(arena, &argv, apt->options.at);
	strs_add(arena, &argv, arena_printf(arena, "-oDir::State::lists=%s", apt->lists));
	strs_add_all(arena, &argv, words);
	return run(arena, argv.at, output, err);
}
