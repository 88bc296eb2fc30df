/*
 * The words that a target hands to a program: its flags, templates and variables. A lock holds them
 * all, so only words that are known to be safe may stand in a set. A secret goes in by its name.
 */
#pragma once

#include "pins/set/set.h"

/* In such a word, {env:NAME} stands for one of the user's variables. */
#define VARIABLE_HOLE "{env:"

/* Fails with the place of every word that may be a credential, and repeats none of them. */
int arguments_check(const struct set *set, struct err *err);

/* The length of the run of letters and digits that `text` starts with. */
size_t argument_term_length(const char *text);
/* Whether such a run reads as a word, a number or a short name such as ext4, and not as a key. */
bool argument_term_is_plain(const char *term, size_t len);
/* Whether a value only turns something on or off. */
bool argument_is_switch(const char *value);
