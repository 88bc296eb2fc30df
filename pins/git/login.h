/* Logins for a repository over HTTP, from where git itself would take them. */
#pragma once

#include "base/url.h"

struct login {
	const char *user, *password;
};

/* Each says whether it found one, and asks the user nothing. */
typedef bool login_source(struct arena *arena, const struct url *url, struct login *login);

bool login_from_netrc(struct arena *arena, const struct url *url, struct login *login);
/* Asks git's credential helpers, if git is installed. */
bool login_from_helpers(struct arena *arena, const struct url *url, struct login *login);
