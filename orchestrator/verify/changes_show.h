/* What a change of flags did, for a terminal and as JSON. */
#pragma once

#include "base/json.h"
#include "orchestrator/verify/changes.h"

/* Nothing if no target changed. */
void changes_text(const struct changes *changes, struct buf *out);
/* Adds the members "boundaries", "command_lines" and "programs". */
void changes_put_json(const struct changes *changes, json_t *object);
