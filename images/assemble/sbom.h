/* A CycloneDX 1.6 bill of materials: an image's packages, and its other inputs. */
#pragma once

#include "images/assemble/stack.h"

/* It holds no date or random id, so the same image gives the same bytes. */
int sbom_write(struct stack *stack, const char *name, const struct digest *image, struct buf *out,
	       struct err *err);
