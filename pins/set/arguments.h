/*
 * The words that a target hands to a program: its flags, templates and variables. A lock holds them
 * all, so only words that are known to be safe may stand in a set. A secret goes in by its name.
 */
#pragma once

#include "pins/set/set.h"

/* In such a word, {env:NAME} stands for one of the user's variables. */
#define VARIABLE_HOLE "{env:"
/* Stands for a secret that was typed on a command line. A word that has it cannot be run. */
#define WITHHELD_HOLE "{withheld}"

/* Fails with the place of every word that may be a credential, and repeats none of them. */
int arguments_check(const struct set *set, struct err *err);

/*
 * A typed command line as it may be stored: without what arguments_check would refuse, the values
 * of the variables that it sets, and those of the user's own. Each becomes {env:NAME} if it is the
 * value of one of the user's variables, and otherwise {withheld}, and is added to `secrets` unless
 * it is a switch or a path that exists. This is in withhold.c.
 */
struct strs arguments_withhold(struct arena *arena, const struct strs *words, struct strs *secrets);

/* The state of a walk through the words of one command. */
struct argument_scan {
	struct arena *arena;
	const struct target *target; /* may be NULL */
	struct strs before;	     /* the fields so far */
	bool awaits_value;	     /* the last field named a credential, and gave none */
};

/* A field of a word that is not known to be safe. */
struct argument_doubt {
	const char *field;
	size_t start, secret; /* offsets in the word: of the field, and of its doubtful part */
	bool is_first;
};

struct argument_doubts {
	struct argument_doubt *at;
	size_t len, cap;
};

/* Takes the next word. It leaves addresses to argument_has_login. */
struct argument_doubts argument_scan_word(struct argument_scan *scan, const char *word);
/* Whether a text has an address with a login or a query. */
bool argument_has_login(const char *text);
/* Whether the name of an option or a variable says that its value is a credential. */
bool argument_names_credential(struct arena *arena, const char *name);
/* Whether a variable is a switch, or one of the few such as PATH that every process has. */
bool argument_variable_is_harmless(const char *name, const char *value);
/* Whether it is that, or names a file that exists. */
bool argument_value_is_public(const char *name, const char *value);

/* The length of the run of letters and digits that `text` starts with. */
size_t argument_term_length(const char *text);
/* Whether such a run reads as a word, a number or a short name such as ext4, and not as a key. */
bool argument_term_is_plain(const char *term, size_t len);
/* Whether a value only turns something on or off. */
bool argument_is_switch(const char *value);
