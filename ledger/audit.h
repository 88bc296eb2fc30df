/* Checking a whole lab: the schema, the chain, the store, and what each run rests on. */
#pragma once

#include "ledger/run_inputs.h"
#include "ledger/transcript.h"

struct judging {
	const struct lab *lab; /* whose store has the evidence */
	const struct transcript *run;
	struct arena *arena;
	/* Those that the ledger has for it; NULL if they come from its lock. */
	const struct rows *pins;

	struct strs objections;	 /* each makes the run unsound */
	bool is_judged_again;	 /* it was made under today's rules, so its results must follow */
	struct strs differences; /* if not: where today's rules answer otherwise */
	const char *notice;	 /* how its rules or probes are not today's; or NULL */
};

/* Works the run's results out again from its evidence, and fills in the rest of `judging`. */
typedef int audit_judge(void *context, struct judging *judging, struct err *err);

struct signer {
	struct public_key key;
	int64_t entries;
};

/* Starts zeroed but for what is given; free it with AUTO(audit_free). */
struct audit {
	const struct lab *lab;
	VEC(struct public_key) keys; /* given: if there are any, each entry must have one of them */
	const char *head;	     /* given: a seal, or its start, that the chain must hold */
	audit_judge *judge;
	void *judge_context;

	struct arena arena;
	struct strs problems, notes;
	VEC(int64_t) not_judged_again; /* runs */
	VEC(struct signer) signers;
	struct digest last_seal;
	const char *about; /* the entry that is being checked, in words */
	int64_t entries, runs, files, bytes;
};

/* A problem that it finds is no failure. */
int audit_lab(struct audit *audit, struct err *err);
/* Checks only the schema and the chain, and fails with ERR_INTEGRITY at a problem. */
int audit_require(const struct lab *lab, struct err *err);
/* The same for one run: the schema, its entry, and the entries that record what it rests on. */
int audit_require_run(const struct lab *lab, int64_t run, struct err *err);
void audit_free(struct audit *audit);

/* Its parts. */
void audit_complain(struct audit *audit, const char *fmt, ...) PRINTF(2, 3);
/* Sets `readable` unless a table is not as this format has it. */
int audit_schema(struct audit *audit, bool *readable, struct err *err);
int audit_pages(struct audit *audit, struct err *err);
/* `rows` are the recorded artifacts. Those whose hash is in `needed` must be there in any case. */
int audit_store(struct audit *audit, const struct rows *rows, const struct map *needed,
		struct err *err);
