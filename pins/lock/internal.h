/* What the files of pins/lock share. Nothing outside that folder includes this. */
#pragma once

#include "pins/lock/lock.h"

enum {
	LOCK_FORMAT = 2
};

/* One lock file. */
struct lock_file {
	const char *path; /* NULL if the set has no such file */
	struct buf text;  /* as it was read; empty if there was none */
	json_t *json;
};

/*
 * The lock that is shared and committed, and the lab's, which adds this host's packages to it.
 * Starts zeroed; free it with AUTO(lock_files_free).
 */
struct lock_files {
	struct arena arena;
	const struct set *set;
	struct lock_file shared, host;
};

int lock_files_read(struct lock_files *files, const struct set *set, const struct lab *lab,
		    struct err *err);
void lock_files_free(struct lock_files *files);
/* Parses the file's text, and checks its format. */
int lock_file_parse(struct lock_file *file, struct err *err);
/* 0 if there is no such file. */
int64_t lock_file_format(const struct lock_file *file);
/* Which of the two holds the pin of `source`. */
const struct lock_file *lock_file_of(const struct lock_files *files,
				     const struct set_input *source);
/* Writes `json`, unless the file already says the same, and stores it. */
int lock_file_save(const struct lock_file *file, const json_t *json, const struct lab *lab,
		   struct artifact *artifact, struct err *err);
/* What the file holds for a member of the set, or NULL if any of `keys` has changed since. */
json_t *lock_file_entry(const struct lock_file *file, const struct node *member,
			const char *const keys[]);
bool lock_update_names(const struct lock_update *update, const char *name);

/* Adds the engines and products to `lock` and to `json`. With no `update`, all are derived again.
 */
int lock_history(struct lock *lock, const struct lab *lab, const struct lock_file *file,
		 const struct lock_update *update, json_t *json, struct strs *anomalies,
		 struct err *err);

/* Resolving, from the set to `pinned`. `saved` is the pin to derive again, or NULL for a new one.
 */
int pinned_resolve(struct arena *arena, const struct set *set, struct apt *apt,
		   const struct pinned *saved, struct pinned *pinned, struct err *err);
/* Fetches a download whose SHA-256 the set does not give, checks it as far as it can, and stores
 * it. */
int release_resolve(const struct set *set, const struct lab *lab, struct pinned *pinned,
		    struct err *err);
/* Stores a local file, and makes it the pin. */
int release_substitute(const struct lab *lab, const char *path, struct pinned *pinned,
		       struct err *err);
json_t *pinned_to_json(const struct pinned *pinned);
int pinned_from_json(struct arena *arena, const json_t *json, struct pinned *pinned,
		     struct err *err);

/* Appends a line for each value that differs between two documents. `path` says where they are. */
void lock_compare(struct arena *arena, const char *path, const json_t *saved, const json_t *derived,
		  struct strs *differences);

/* Adds its rows to the table of pins. */
int pinned_record(const struct pinned *pinned, const struct digest *pinset, struct entry *entry,
		  struct err *err);
