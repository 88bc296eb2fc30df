/* What a system was like before pinlab changed it: an array of notes, kept in that system. */
#pragma once

#include "base/json.h"
#include "provision/steps.h"

#define JOURNAL_PATH "/var/lib/pinlab/undo.json"

/* An empty array if there is no journal; NULL on failure. The caller releases it. */
json_t *journal_read(const struct root *root, struct err *err);
/* The same, but it is empty too for a user who may not read it: only root may. */
json_t *journal_read_if_allowed(const struct root *root, struct err *err);
/* The note on one step, or NULL. Its member "was" is missing if the thing was absent. */
const json_t *journal_note(const json_t *journal, const char *kind, const char *name);

/* Call it before the change, so that it survives a crash. Only the first state is kept. */
int journal_record(const struct root *root, const struct step *step, struct err *err);
/* Call it after the change. A thing that is back in its first state is the user's again. */
int journal_prune(const struct root *root, const struct step *step, struct err *err);
