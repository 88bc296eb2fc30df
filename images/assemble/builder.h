/* Building an image for a user: from inputs or a recipe to a file of theirs, with a record in the
 * ledger. */
#pragma once

#include "images/assemble/stack.h"
#include "images/formats/format.h"
#include "pins/lock/lock.h"

struct order {
	const struct format *format;
	const char *output;
	struct strs inputs;	 /* lowest first; above the recipe's own, if there is one */
	const struct lock *lock; /* of the recipe, or NULL */
	const char *sbom;	 /* where to write one, or NULL */
	const char *platform;	 /* NULL for the input image's, or else the default */
	const char *tag;
	uint64_t size;
	size_t threads;
	bool has_epoch; /* no date in the image is later than `epoch` */
	int64_t epoch;
	bool replaces; /* may a directory that is not empty be replaced? */
	bool checks;   /* build again, from nothing and on one thread, and compare */
};

struct built {
	struct digest digest; /* of the file; for oci of its index.json; for dir of its tree */
	uint64_t size, entries;
	struct rows inputs; /* name, sha256, skipped_scripts */
};

/* On any failure the output is left as it was. A check that fails is ERR_DIFFERS. */
int builder_build(struct arena *arena, const struct lab *lab, const struct order *order,
		  struct built *built, struct err *err);
/* The inventory of an image that this lab built, or of anything that can be an input. */
int builder_inventory(const struct lab *lab, const char *words, const char *platform,
		      struct buf *inventory, struct err *err);
