/* What a recipe does around its inputs, in the place of the maintainer scripts that nothing runs.
 */
#pragma once

#include "images/assemble/stack.h"
#include "pins/set/set.h"

/* Makes /bin, /sbin, /lib and /lib64 links into /usr, which later layers keep. */
int recipe_merge_usr(struct stack *stack, struct err *err);
/* Removes what the recipe lists, and adds what it declares. */
int recipe_finish(struct stack *stack, const struct recipe *recipe, struct err *err);
