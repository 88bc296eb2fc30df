/* An inventory says, a line to a path, all that an image holds and which input supplied it. */
#pragma once

#include "base/buf.h"
#include "db/rows.h"
#include "images/tree/tree.h"

/* `contents` gets a hash of all but the suppliers. */
void inventory_write(const struct listing *listing, struct buf *out, struct digest *contents);
/* Its rows, with the columns path, type, mode, owner, mtime, size, content, xattrs, link and input.
 */
struct rows inventory_rows(struct arena *arena, const char *inventory);
/* A row for each path that differs, with the columns change, path and detail. */
struct rows inventory_diff(struct arena *arena, const struct rows *a, const struct rows *b);
