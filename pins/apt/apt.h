/*
 * Packages, as the host's apt would choose them. apt does the work, with the host's sources, keys
 * and preferences but a state directory inside the lab: it needs no root and changes nothing.
 */
#pragma once

#include "ledger/store.h"
#include "pins/fetch/http.h"
#include "pins/set/set.h"

struct package {
	const char *name, *version, *architecture;
	const char *source;   /* the source package's name */
	const char *filename; /* below the top of any mirror */
	uint64_t size;
	struct digest sha256;
};

struct packages {
	struct package *at;
	size_t len, cap;
};

/* Begin with apt_open, end with AUTO(apt_close). */
struct apt {
	struct arena arena;
	const struct lab *lab;
	const struct suite *suite; /* NULL for the host's own */
	const char *dir;
	int lock;
	const char *lists, *host_lists; /* the folders of the indexes in use, and of the host's */
	struct strs options;		/* for each of apt's programs */
	const char *logins;		/* the text of the host's auth.conf files */
	const char *unread_logins;	/* one of those that this user may not read, or NULL */
	bool updated;
	struct err *update_failure; /* if a source could not be read */
	bool is_usable;		    /* the indexes are current, but for third parties that failed */
};

struct apt apt_open(const struct lab *lab);
void apt_close(struct apt *apt);
/* Turns to another suite, or back to the host's if this names none. It must outlive `apt`. */
void apt_use(struct apt *apt, const struct suite *suite);

/*
 * Every package that an empty system needs to satisfy `wanted`, sorted by name. Each of those
 * is written as in a Depends line, or is "?essential". The first call refreshes the indexes; old
 * ones are used only if offline. Fails with ERR_INPUT if the indexes are sound but cannot satisfy
 * it, and with ERR_ABSENT if the archive has no such suite, or if offline.
 */
int apt_resolve(struct apt *apt, struct arena *arena, const struct strs *wanted,
		struct packages *out, struct err *err);
/* The top of each archive in the sources, in apt's order, with the proxy and login it would use. */
int apt_mirrors(struct apt *apt, struct arena *arena, struct origins *out, struct err *err);
/* Adds to a server's refusal that a login could not be read, if that is so. */
void apt_hint_at_logins(const struct apt *apt, struct err *err);
