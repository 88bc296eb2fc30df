/* What a sandbox boots: the probe, and an image that holds it. */
#pragma once

#include "images/formats/format.h"
#include "ledger/store.h"
#include "pins/set/set.h"

/* Puts the probe that this pinlab carries in the store. */
int boot_probe(const struct lab *lab, struct artifact *probe, struct err *err);
/* Adds the probe and the mount points that it needs. */
void boot_add_probe(struct layer *top, const struct lab *lab, const struct artifact *probe);
/* Follows the recipe with `files` as its inputs, adds the probe and the mount points, and stores
 * the result as NAME.FORMAT. */
int boot_image(struct arena *arena, const struct lab *lab, const struct recipe *recipe,
	       const struct artifacts *files, const struct artifact *probe,
	       const struct format *format, struct artifact *image, struct err *err);
