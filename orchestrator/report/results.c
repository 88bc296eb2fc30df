#include "orchestrator/report/results.h"

#include "orchestrator/verdicts/qualify.h"

int results_load(struct results *results, const struct lab *lab, int64_t run, struct err *err)
{
	struct arena *arena = &results->arena;
	struct strs questions = qualify_questions(arena);
	struct rows targets, findings;

	if (db_select(lab->db, arena, "report.targets", PARAMS(value_integer(run)), &targets, err) <
		    0 ||
	    db_select(lab->db, arena, "show.findings", PARAMS(value_integer(run)), &findings, err) <
		    0)
		return -1;
	VEC_EACH(row, &targets)
		strs_add(arena, &results->targets, rows_text(&targets, row, "target"));
	results->findings = findings_by_target(arena, &findings);
	return db_select(lab->db, arena, "show.verdicts",
			 PARAMS(value_integer(run), value_text(strs_join(arena, &questions, " "))),
			 &results->verdicts, err);
}

void results_free(struct results *results)
{
	arena_free(&results->arena);
}

const struct findings *results_of(const struct results *results, const char *target)
{
	static const struct findings none;
	const struct findings *findings = map_get(&results->findings, target);

	return findings ? findings : &none;
}
