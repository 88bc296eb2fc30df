/* What dpkg would know of an image's packages. */
#pragma once

#include "images/assemble/stack.h"

/* The paragraph of each package: those in the tree's status file, then those among the layers. */
int dpkg_packages(struct arena *arena, struct stack *stack, struct strs *paragraphs,
		  struct err *err);
/* Adds the status file and each package's list of files to `layer`. */
int dpkg_declare(struct stack *stack, struct layer *layer, struct err *err);
