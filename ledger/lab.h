/*
 * A lab is one directory:
 *   ledger.db   what happened          store/   files, named by their SHA-256
 *   locks/      this host's locks      cache/   whatever can be made or fetched again
 *   tmp/        a scratch directory for each running command
 *   keys/       the key that signs seals, and those that the lab trusts
 * The directory, and any of those in it, may hold the user's own files too.
 */
#pragma once

#include "base/interrupt.h"
#include "base/settings.h"
#include "db/db.h"

/* A file of this name in a scratch directory outlives its command, for the next one to settle. */
#define LAB_UNFINISHED "unfinished.json"
#define LAB_RUNTIMES "runtimes" /* a cache */
#define LAB_DEFAULT ".pinlab"
#define LAB_SCRATCH_PREFIX "pinlab.scratch." /* in tmp/, only what is named so is the lab's */

enum lab_access {
	LAB_NONE,
	LAB_READ,
	LAB_CONSULT, /* read it, or an empty one if there is none, with scratch space outside */
	LAB_AMEND,   /* write, but only to a lab that exists */
	LAB_WRITE,
};

/* Starts zeroed. Close it with AUTO(lab_close). */
struct lab {
	struct arena arena;
	const struct settings *settings;
	const char *dir; /* absolute */
	struct db *db;
	const char *scratch; /* this command's own, if it writes; removed on close */
	int scratch_lock;
	int store_lock; /* shared by all commands, so that gc can wait for them */
	struct exit_hook hook;
};

/* LAB_WRITE creates the lab if need be, and under sudo makes this process the invoking user. */
int lab_open(struct lab *lab, const char *dir, enum lab_access access,
	     const struct settings *settings, struct err *err);
void lab_close(struct lab *lab);
/* Waits until no other command has the lab open, and keeps them out until it is closed. */
int lab_monopolise(const struct lab *lab, struct err *err);

/* Creates cache/`name` if need be and returns its path, or NULL. */
const char *lab_cache(struct arena *arena, const struct lab *lab, const char *name,
		      struct err *err);
/* Where the engine with that manifest is unpacked, in the lab at `dir`. */
char *lab_runtime(struct arena *arena, const char *dir, const struct digest *manifest);
/* A path in this command's scratch directory that nothing uses yet. */
char *lab_temporary(struct arena *arena, const struct lab *lab);
/* The same in `dir`, outside the lab. If this command is killed, the next one removes it. */
char *lab_temporary_in(struct arena *arena, const struct lab *lab, const char *dir);

typedef int lab_leftover(struct lab *lab, const char *scratch, struct err *err);

/* Hands `settle` each scratch directory whose command was killed, then removes it. */
int lab_sweep(struct lab *lab, lab_leftover *settle, struct err *err);

/* Refuses a path for a result if it leads into this lab's own files, or another lab's. */
int lab_check_output(const struct lab *lab, const char *path, struct err *err);
/* Where the lab keeps its report.html or report.md: never in a user's file. NULL on failure. */
const char *lab_report_path(struct arena *arena, const struct lab *lab, const char *name,
			    struct err *err);
/* Whether `path` leads to such a report, in any lab. */
bool lab_is_report(const struct lab *lab, const char *path);
/* Gives the default lab, or one in an empty directory, a .gitignore unless it has one. */
int lab_hide_from_git(const struct lab *lab, struct err *err);
