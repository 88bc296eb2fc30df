/*
 * Life under sudo. pinlab acts as the invoking user, so that every file is theirs from the moment
 * it exists, and takes root back only to launch an engine or clear up after one.
 */
#pragma once

#include <stdbool.h>

#include "base/err.h"

/* Whether root's privileges are available, now or through privilege_raise. */
bool privilege_available(void);

/*
 * Creates `dir` if need be. Under sudo, then becomes the invoking user, who owns whatever was
 * created; but stays root if that user could not write there anyway, as in a lab of root's own.
 */
int privilege_drop_in(const char *dir, struct err *err);

/* Whether it runs under sudo and still acts as root. */
bool privilege_is_kept(void);

/* Under sudo, gives a new file to the invoking user if `dir`, which holds it, is theirs. */
bool privilege_hand_over(int fd, const char *dir);

/* Takes root back if it was dropped. Use as: AUTO(privilege_lower) bool root = privilege_raise();
 */
bool privilege_raise(void);
void privilege_lower(const bool *raised);

/* For a child about to exec: becomes root or the acting user, for good. Fails as setuid does. */
int privilege_set_final(bool as_root);
