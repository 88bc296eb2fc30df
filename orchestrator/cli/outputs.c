#include "orchestrator/cli/outputs.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/interrupt.h"
#include "base/url.h"
#include "db/header.h"
#include "ledger/entry.h"
#include "pins/set/set.h"

static const char *const sections[] = { "artifacts", "engines", "images", "products", "targets" };

static bool has_yaml_name(const char *path)
{
	return text_ends_with(path, ".yaml") || text_ends_with(path, ".yml");
}

static bool is_lock(const json_t *json)
{
	return json_object_get(json, "format") && json_is_object(json_object_get(json, "set"));
}

/* An OSV or CVE record, a list of them, or a saved answer of the OSV API. */
static bool is_advisory(const json_t *json)
{
	const json_t *first = json_is_array(json) ? json_array_get(json, 0) : json;

	return json_object_get(first, "cveMetadata") || json_object_get(first, "vulns") ||
	       (json_object_get(first, "id") &&
		(json_object_get(first, "affected") || json_object_get(first, "modified")));
}

/* `path` is absolute, so it is never taken for the name of a shipped set. */
static const char *yaml_kind(const char *path, const struct settings *settings)
{
	AUTO(set_free) struct set set = { 0 };
	AUTO(set_free) struct set recipe = { 0 };
	struct err ignored;

	if (set_load(&set, path, settings, &ignored) == 0)
		return "a set";
	/* One that is refused is still the user's work. */
	ARRAY_EACH(name, sections) {
		const struct node *section = node_get(set.root, *name);

		if (section && section->type == NODE_MAP)
			return "a set";
	}
	return set_load_recipe(&recipe, path, settings, &ignored) == 0 ? "a recipe" : NULL;
}

static bool begins_with(const char *path, const char *text)
{
	AUTO(close_fd) int fd = open(path, O_RDONLY | O_CLOEXEC);
	char head[64] = "";

	return read(fd, head, sizeof head - 1) > 0 && text_after(head, text);
}

/* Of a file that does not parse, the first key tells. */
static bool begins_like_set(const char *path)
{
	AUTO(close_fd) int fd = open(path, O_RDONLY | O_CLOEXEC);
	char head[4096] = "", *key = head;
	size_t len;

	if (read(fd, head, sizeof head - 1) <= 0)
		return false;
	while (*(key += strspn(key, "-{\"' \t\r\n")) == '#')
		key += strcspn(key, "\n");
	len = strcspn(key, "\"' :");
	if (key[len + strspn(key + len, "\"' ")] != ':')
		return false;
	key[len] = '\0';
	ARRAY_EACH(name, sections) {
		if (text_equal(key, *name))
			return true;
	}
	return text_index(WORDS("as_of", "claims", "from", "frozen", "waivers"), key) >= 0;
}

/* The parser stops at the first byte that is not JSON, so a large image costs nothing. */
static json_t *load_json(const char *path, const struct settings *settings)
{
	AUTO(buf_free) struct buf text = { 0 };
	struct err ignored;

	if (file_read(path, &settings->limits[LIMIT_FILE_SIZE], &text, &ignored) < 0)
		return json_load_file(path, 0, NULL);
	return json_parse(path, buf_text(&text), text.len, &ignored);
}

/* What a file is that no output may replace, or NULL. Its contents tell, whatever its name. */
static const char *kind_of(const char *path, const struct settings *settings)
{
	AUTO(json_release) json_t *json = load_json(path, settings);
	const char *kind = yaml_kind(path, settings);

	if (is_lock(json))
		return "a lock";
	if (kind)
		return kind;
	if (json)
		return is_advisory(json) ? "an advisory" : NULL;
	if (begins_like_set(path))
		return "a set or a recipe";
	if (db_is_ledger(path))
		return "a ledger";
	if (begins_with(path, "-----BEGIN PRIVATE KEY-----"))
		return "a private key";
	/* One with a slip in it is still the user's work. */
	if (text_ends_with(path, ".lock.json"))
		return "named like a lock";
	return has_yaml_name(path) ? "named like a set" : NULL;
}

/* An image may hold any keys and YAML, so in a directory only what is surely pinlab's counts. */
static const char *kind_of_member(const char *path, const struct settings *settings)
{
	if (text_ends_with(path, ".lock.json")) {
		AUTO(json_release) json_t *json = load_json(path, settings);

		return is_lock(json) ? "a lock" : NULL;
	}
	if (has_yaml_name(path))
		return yaml_kind(path, settings);
	return text_ends_with(path, "/ledger.db") && db_is_ledger(path) ? "a ledger" : NULL;
}

/* Whether this lab's last build into `output` put the file there, as it now is. */
static bool was_built(const struct lab *lab, const char *output, const char *path)
{
	AUTO(buf_free) struct buf listing = { 0 };
	struct artifact inventory;
	struct digest digest;
	struct err ignored;
	bool is_known;

	return ledger_recall(lab, "image.last_dir", PARAMS(value_text(path_base(output))),
			     &inventory, &is_known, &ignored) == 0 &&
	       is_known && store_read(lab, &inventory.digest, &listing, &ignored) == 0 &&
	       digest_file(path, &digest, &ignored) == 0 && strstr(buf_text(&listing), digest.hex);
}

static int check_members(const struct lab *lab, const char *output, const char *path,
			 struct err *err)
{
	AUTO(arena_free) struct arena arena = { 0 };
	struct strs names = { 0 };
	const char *kind;
	struct stat st;

	if (lstat(path, &st) < 0)
		return 0;
	kind = S_ISREG(st.st_mode) ? kind_of_member(path, lab->settings) : NULL;
	if (kind && !was_built(lab, output, path))
		return err_set(err, ERR_INPUT,
			       "%s holds %s, %s; move that away, or choose another output", output,
			       kind, path);
	if (S_ISDIR(st.st_mode))
		dir_list(&arena, path, &names, err);
	VEC_EACH(name, &names) {
		if (check_members(lab, output, path_join(&arena, path, *name), err) < 0)
			return -1;
	}
	return interrupt_check(err);
}

static int check_contents(const struct outputs *outputs, const struct lab *lab, const char *path,
			  struct err *err)
{
	AUTO(arena_free) struct arena arena = { 0 };
	const char *real = path_follow(&arena, path), *kind;
	struct stat st;

	if (stat(real, &st) < 0)
		return 0;
	if (S_ISDIR(st.st_mode) && outputs->replaces_directories)
		return check_members(lab, real, real, err);
	if (!S_ISREG(st.st_mode) || st.st_size == 0)
		return 0;
	kind = !outputs->is_report && lab_is_report(lab, path) ? "the lab's report"
							       : kind_of(real, lab->settings);
	return kind ? err_set(err, ERR_INPUT, "%s is %s; choose another output", path, kind) : 0;
}

static bool overlap(const char *a, const char *b)
{
	return path_is_in(a, b) || path_is_in(b, a);
}

/* An output inside an input would replace a part of it, or become one the next time. */
static int check_apart(const struct outputs *outputs, const struct lab *lab, const char **output,
		       struct err *err)
{
	if (path_is_in(".", *output) || (lab->dir && path_is_in(lab->dir, *output)))
		return err_set(err, ERR_INPUT,
			       "%s would replace the lab or the working directory; choose another "
			       "output",
			       *output);
	VEC_EACH(input, &outputs->inputs) {
		if (overlap(*input, *output))
			return err_set(
				err, ERR_INPUT,
				"the input %s and the output %s overlap; choose another output",
				*input, *output);
	}
	VEC_EACH(other, &outputs->paths) {
		if (other != output && overlap(*other, *output))
			return err_set(err, ERR_INPUT,
				       "the outputs %s and %s overlap; give each its own place",
				       *output, *other);
	}
	return 0;
}

/* What names no inputs is made from the ledger, and so from the files that were read into it. */
static int check_recorded(const struct outputs *outputs, const struct lab *lab, const char *output,
			  struct err *err)
{
	AUTO(arena_free) struct arena arena = { 0 };
	struct rows rows;

	if (outputs->inputs.len > 0 || !lab->db || !file_exists(output))
		return 0;
	if (db_select(lab->db, &arena, "download.own_addresses", NO_PARAMS, &rows, err) < 0)
		return -1;
	VEC_EACH(row, &rows) {
		const char *path = url_local_path(rows_text(&rows, row, "address"));

		if (path && path_is_in(path, output))
			return err_set(err, ERR_INPUT,
				       "%s is an input of this lab; choose another output", output);
	}
	return 0;
}

int outputs_check(const struct outputs *outputs, const struct lab *lab, struct err *err)
{
	VEC_EACH(output, &outputs->paths) {
		if (lab_check_output(lab, *output, err) < 0 ||
		    check_apart(outputs, lab, output, err) < 0 ||
		    check_contents(outputs, lab, *output, err) < 0 ||
		    check_recorded(outputs, lab, *output, err) < 0)
			return -1;
	}
	return 0;
}
