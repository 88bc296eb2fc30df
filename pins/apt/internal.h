/* What the files pins/apt*.c share. Results live in the arena of the `struct apt`. */
#pragma once

#include "base/proc.h"
#include "pins/apt/apt.h"

/* apt_tool.c: the private state directory, and running apt's programs in it. */

int apt_prepare(struct apt *apt, struct err *err);
/* `words` may begin with options, which then override those of the state directory. */
int apt_run(struct apt *apt, const char *tool, const char *const words[], struct output *output,
	    struct err *err);

/* apt_sources.c: what the sources name, and what is known of each. */

/* One Packages file. */
struct apt_index {
	const char *archive, *suite; /* as the source has them, with any login */
	const char *description;     /* as apt names it, without one */
	const char *file;	     /* the name of its copy in a folder of lists */
	const char *release;	     /* the text of its Release file, or NULL */
	bool is_present;	     /* it, or at least its Release file, is among the lists */
	bool is_signed;
	bool is_shadowed; /* apt takes its packages from a snapshot instead */
};

struct apt_indexes {
	struct apt_index *at;
	size_t len, cap;
};

/* A version of a package that an index has. */
struct apt_offer {
	const char *name, *version;
	const struct apt_index *index;
};

struct apt_offers {
	struct apt_offer *at;
	size_t len, cap;
};

int apt_list_indexes(struct apt *apt, struct apt_indexes *out, struct err *err);
/* Appends what `indexes` have of those packages, going by their copies in the folder `lists`. */
int apt_list_offers(struct apt *apt, const char *lists, const struct apt_indexes *indexes,
		    const struct strs *names, struct apt_offers *out, struct err *err);
/* Whether its Release file says that it is Debian's or Ubuntu's own. */
bool apt_is_official(struct arena *arena, const struct apt_index *index);
/* Whether an official source is present, and every source that is missing is a third party's. */
bool apt_has_distribution(struct arena *arena, const struct apt_indexes *indexes);
/* The text of a sources file for `apt->suite`, or NULL. */
const char *apt_suite_sources(struct apt *apt, struct err *err);

/* apt_update.c: refreshing the indexes, and what may be done when that fails. */

/* Succeeds if offline, or if the indexes are current but for those of third parties that failed. */
int apt_update(struct apt *apt, struct err *err);
/* Fails if a third party that could not be read may have one of those packages. */
int apt_check_unread(struct apt *apt, const struct strs *names, struct err *err);

/* apt_mirrors.c: reaching an archive as apt would. */

/* Appends the addresses that a source's URI stands for. */
void apt_add_archives(struct arena *arena, const char *uri, struct strs *archives);
/* Those of one URI, each with its proxy and login. */
int apt_origins(struct apt *apt, const char *uri, struct origins *out, struct err *err);

/* apt_logins.c: the files of apt_auth.conf(5). */

/* Reads the file `main` and those in the folder `parts`, and lets apt's programs have them. */
int apt_read_logins(struct apt *apt, const char *main, const char *parts, struct err *err);
/* Gives `origin` the login that apt would use for its address, if any. */
void apt_find_login(struct arena *arena, const char *logins, struct origin *origin);
