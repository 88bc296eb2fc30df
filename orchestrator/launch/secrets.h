/* What a launch is given that no record and no message may hold. */
#pragma once

#include "base/text.h"

#define HIDDEN_SECRET "$SECRET"

/* Starts zeroed. */
struct secrets {
	const char *key;    /* of the probe's digests */
	struct strs values; /* of the user's variables */
};

/* Notes the value of one of the user's variables, unless it is known to be no secret. */
void secrets_add(struct arena *arena, struct secrets *secrets, const char *name, const char *value);
/*
 * What a program said, without the secrets and the logins in addresses. It may have cut one up or
 * encoded it, so once there is any of the user's, only plain words and numbers are kept.
 */
const char *secrets_hide(struct arena *arena, const struct secrets *secrets, const char *text);
/* The same for the probe's output, whose own lines keep their values and digests. */
const char *secrets_hide_in_report(struct arena *arena, const struct secrets *secrets,
				   const char *text);
