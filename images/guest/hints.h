/* What the host tells the command boundary about its bait, and where to look. See protocol.h. */
#pragma once

#include "images/guest/probe.h"
#include "images/guest/protocol.h"

struct hints {
	struct arena *arena;
	struct strs all;
};

/* Every value of that name. */
struct strs hints_named(const struct hints *hints, const char *name);
/* The first of them; or NULL. */
const char *hint_named(const struct hints *hints, const char *name);
/* Takes the number at the start of `*rest`, and the blank after it. */
uint64_t hint_take_number(const char **rest);
/* The same for a word. */
const char *hint_take_word(struct arena *arena, const char **rest);
