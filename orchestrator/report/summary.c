#include "orchestrator/report/summary.h"

#include <string.h>

#include "orchestrator/report/table.h"

struct summary {
	struct arena arena;
	struct rows run, drift, unmeasured, matrix, targets, findings, setups, substitutions,
		rootless;
};

static void summary_free(struct summary *summary)
{
	arena_free(&summary->arena);
}

static int load(struct summary *summary, const struct lab *lab, int64_t run, struct err *err)
{
	const struct {
		const char *statement;
		struct rows *rows;
	} parts[] = {
		{ "show.run", &summary->run },
		{ "show.host_drift", &summary->drift },
		{ "show.rootless", &summary->rootless },
		{ "show.matrix", &summary->matrix },
		{ "show.unmeasured", &summary->unmeasured },
		{ "show.targets", &summary->targets },
		{ "show.findings", &summary->findings },
		{ "show.setups_brief", &summary->setups },
		{ "show.substitutions_brief", &summary->substitutions },
	};

	ARRAY_EACH(part, parts) {
		if (db_select(lab->db, &summary->arena, part->statement, PARAMS(value_integer(run)),
			      part->rows, err) < 0)
			return -1;
	}
	return 0;
}

static const struct row *find_finding(const struct summary *summary, const char *target,
				      const char *axis, const char *probe)
{
	const struct rows *rows = &summary->findings;

	VEC_EACH(row, rows) {
		if (text_equal(rows_text(rows, row, "probe"), probe) &&
		    text_equal(rows_text(rows, row, "target"), target) &&
		    text_equal(rows_text(rows, row, "axis"), axis))
			return row;
	}
	return NULL;
}

/* What is exposed should catch the eye, and what is not should not. */
static const char *mark(const char *outcome)
{
	static const char *const marks[][2] = {
		{ "leaked", "LEAKED" },	     { "reachable", "REACHED" }, { "hidden", "." },
		{ "absent", "." },	     { "inconclusive", "same" }, { "unmeasured", "?" },
		{ "not-applicable", "n/a" },
	};

	ARRAY_EACH(pair, marks) {
		if (text_equal(outcome, (*pair)[0]))
			return (*pair)[1];
	}
	return outcome;
}

static void add_grid(struct summary *summary, const struct plan *plan, const struct pass *pass,
		     struct buf *out)
{
	struct arena *arena = &summary->arena;
	struct rows grid = { 0 };
	struct strs lacking = { 0 };

	strs_add(arena, &grid.columns, pass->axis);
	VEC_EACH(planned, &plan->targets)
		strs_add(arena, &grid.columns, planned->target->name);
	for (const char *const *probe = pass->probes; *probe; probe++) {
		struct value *cells = rows_add(arena, &grid);
		bool host_lacks = false;

		*cells++ = value_text(*probe);
		VEC_EACH(planned, &plan->targets) {
			const char *outcome = rows_text(
				&summary->findings,
				find_finding(summary, planned->target->name, pass->axis, *probe),
				"outcome");

			host_lacks |= text_equal(outcome, "not-applicable");
			*cells++ = value_text(mark(outcome));
		}
		if (host_lacks) {
			strs_add(arena, &lacking, *probe);
			grid.len--;
		}
	}
	table_text(&grid, out);
	if (lacking.len > 0)
		buf_printf(out, "Not on this host: %s\n", strs_join(arena, &lacking, " "));
	buf_puts(out, "\n");
}

static struct value share(struct summary *summary, const struct row *row, const char *part,
			  const char *whole, const struct pass *pass, const struct plan *plan)
{
	const struct rows *rows = &summary->targets;

	if (rows_integer(rows, row, whole) > 0)
		return value_text(arena_printf(&summary->arena, "%2s of %s",
					       rows_text(rows, row, part),
					       rows_text(rows, row, whole)));
	VEC_EACH(step, &plan->passes) {
		if (step->pass == pass)
			return value_text("unmeasured");
	}
	return value_text(NULL);
}

static void add_totals(struct summary *summary, const struct plan *plan, struct buf *out)
{
	const struct rows *rows = &summary->targets;
	struct arena *arena = &summary->arena;
	struct rows totals = { 0 };

	strs_add_all(
		arena, &totals.columns,
		WORDS("target", "leaked", "reached", "syscalls", "ceiling", "kernel", "engine"));
	VEC_EACH(planned, &plan->targets) {
		VEC_EACH(row, rows) {
			const char *kernel = kernel_kind_name(planned->driver->kernel);
			struct value *cells;

			if (!text_equal(rows_text(rows, row, "target"), planned->target->name))
				continue;
			cells = rows_add(arena, &totals);
			cells[0] = value_text(planned->target->name);
			cells[1] =
				share(summary, row, "leaked", "identifiers", &pass_leakage, plan);
			cells[2] =
				share(summary, row, "reachable", "primitives", &pass_surface, plan);
			cells[3] = *rows_cell(rows, row, "syscalls");
			cells[4] = *rows_cell(rows, row, "ceiling");
			cells[5] = value_text(text_equal(rows_text(rows, row, "accel"), "tcg")
						      ? "guest, emulated"
						      : kernel);
			cells[6] = value_text(planned->driver->is_control
						      ? "(the control)"
						      : rows_text(rows, row, "engine"));
		}
	}
	table_text(&totals, out);
}

static void add_table(const struct rows *rows, struct buf *out)
{
	if (rows->len == 0)
		return;
	table_text(rows, out);
	buf_puts(out, "\n");
}

static void add_unmeasured(struct summary *summary, struct buf *out)
{
	const struct rows *rows = &summary->unmeasured;

	buf_puts(out, rows->len ? "\nUnmeasured:\n" : "");
	VEC_EACH(row, rows)
		buf_printf(out, "  %s: %s\n", rows_text(rows, row, "targets"),
			   text_printable(&summary->arena, rows_text(rows, row, "reason")));
}

static void add_heading(struct summary *summary, struct buf *out)
{
	const struct rows *run = &summary->run, *drift = &summary->drift;
	struct arena *arena = &summary->arena;
	struct strs facts = { 0 };

	buf_printf(out, "Run %s of %s, pin set %.12s, on %s\n", rows_text(run, run->at, "run"),
		   text_printable(arena, rows_text(run, run->at, "set_name")),
		   rows_text(run, run->at, "pinset"),
		   text_printable(arena, rows_text(run, run->at, "host")));
	VEC_EACH(row, drift)
		strs_add(arena, &facts, rows_text(drift, row, "fact"));
	if (facts.len > 0)
		buf_printf(out, "Unlike the study's host: %s\n", strs_join(arena, &facts, ", "));
	VEC_EACH(row, &summary->rootless)
		buf_printf(out, "%s\n", rows_text(&summary->rootless, row, "notice"));
	buf_puts(out, "\n");
}

int summary_text(const struct lab *lab, const struct plan *plan, int64_t run, struct buf *out,
		 struct err *err)
{
	AUTO(summary_free) struct summary summary = { 0 };

	if (load(&summary, lab, run, err) < 0)
		return -1;
	VEC_EACH(step, &plan->passes) {
		if (step->pass->measure && step->pass != &pass_footprint)
			add_grid(&summary, plan, step->pass, out);
	}
	buf_puts(out,
		 "Key: . hidden or absent   same: equal, perhaps by chance   ? unmeasured\n\n");
	add_heading(&summary, out);
	add_totals(&summary, plan, out);
	buf_puts(out, "The lists of probes are pinlab's, so totals are not the study's.\n\n");
	add_table(&summary.setups, out);
	add_table(&summary.substitutions, out);
	table_text(&summary.matrix, out);
	add_unmeasured(&summary, out);
	return 0;
}
