/* What the files that lock engines and products share. Nothing outside pins/lock includes this. */
#pragma once

#include "pins/history/derive.h"
#include "pins/lock/internal.h"

struct history_locker {
	struct lock *lock;
	const struct lock_file *file;
	const struct lock_update *update; /* NULL to derive all again, at the locked tips */
	struct deriver deriver;
	json_t *json;
	struct refreshes before; /* the file's */
};

int lock_engine(struct history_locker *locker, struct upstream *upstream, struct err *err);

/* Whether --update names it. */
bool locker_renews(const struct history_locker *locker, const char *name);
/* Whether the lock is being made for the gate to judge. */
bool locker_is_gate(const struct history_locker *locker);
/* Whether the gate would have to fail what was refreshed on that day, and so refreshes it. */
bool locker_is_overdue(const struct history_locker *locker, int64_t refreshed, bool offline);
/* Whether an address of the set's is read in place, --mirror applied. */
bool locker_is_local(const struct history_locker *locker, const char *address);
/* Notes that an address was read anew, from a copy that was fetched at that moment. */
void locker_note_read(struct history_locker *locker, struct refresh_key key, const char *address,
		      int64_t fetched_at);
/* Notes that the lock keeps what it had. */
void locker_note_kept(struct history_locker *locker, struct refresh_key key);
int locker_damaged(const struct history_locker *locker, const char *name, struct err *err);
