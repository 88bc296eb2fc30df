#include "provision/journal.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>

#include "base/file.h"

json_t *journal_read(const struct root *root, struct err *err)
{
	const char *text;

	if (root_read(root, JOURNAL_PATH, &text, NULL, err) < 0)
		return NULL;
	return text ? json_parse(JOURNAL_PATH, text, strlen(text), err) : json_array();
}

json_t *journal_read_if_allowed(const struct root *root, struct err *err)
{
	AUTO(close_fd) int fd = root_open(root, JOURNAL_PATH, O_RDONLY | O_NONBLOCK);

	return fd < 0 && errno == EACCES ? json_array() : journal_read(root, err);
}

/* Past the end if there is no such note. */
static size_t position(const json_t *journal, const char *kind, const char *name)
{
	const json_t *note;
	size_t i;

	json_array_foreach(journal, i, note) {
		if (text_equal(json_get_text(note, "kind"), kind) &&
		    text_equal(json_get_text(note, "name"), name))
			break;
	}
	return i;
}

const json_t *journal_note(const json_t *journal, const char *kind, const char *name)
{
	return json_array_get(journal, position(journal, kind, name));
}

static int save(const struct root *root, const json_t *journal, struct err *err)
{
	return root_write(root, JOURNAL_PATH, json_line(root->arena, journal), 0600, err);
}

int journal_record(const struct root *root, const struct step *step, struct err *err)
{
	AUTO(json_release) json_t *journal = journal_read(root, err);

	if (!journal)
		return -1;
	if (journal_note(journal, step->kind->name, step->name))
		return 0;
	if (step->found && !text_is_utf8(step->found, strlen(step->found)))
		return err_set(err, ERR_INPUT,
			       "%s is not UTF-8, so no copy can be kept; move it away", step->name);
	json_push(journal,
		  json_pack("{ss so ss* si}", "kind", step->kind->name, "name",
			    json_text(step->name), "was", step->found, "mode", (int)step->mode));
	return save(root, journal, err);
}

int journal_prune(const struct root *root, const struct step *step, struct err *err)
{
	AUTO(json_release) json_t *journal = journal_read(root, err);
	size_t at = position(journal, step->kind->name, step->name);

	if (!journal)
		return -1;
	if (!text_equal(json_get_text(json_array_get(journal, at), "was"), step->wanted))
		return 0;
	json_array_remove(journal, at);
	return save(root, journal, err);
}
