#include "orchestrator/report/report.h"

#include "orchestrator/plan/rules.h"
#include "orchestrator/report/chart.h"
#include "orchestrator/report/findings.h"

/* A section that shows what a statement selects for the run. */
struct section {
	const char *title, *statement, *introduction;
	bool has_charts;
};

static const struct section before_axes[] = {
	{ "Substitutions", "show.substitutions",
	  "The run did not use these pins, so its live results are for what stood in." },
	{ "What was measured", "report.setups",
	  "A product itself, or only its engine under the product's settings." },
	{ "Across the axes", "report.cross_axis" },
	{ "Pins", "report.pins",
	  "The charts show two years. Bars are days spent on an affected pin after the fix was "
	  "released.",
	  true },
	{ "Exposure", "report.exposure",
	  "To be in range of an advisory is not to be exploitable." },
	{ "Published beside measured", "report.claims" },
	{ 0 },
};

static const struct section after_axes[] = {
	{ "Order on each axis", "report.orderings",
	  "Best first. Whatever is unmeasured or has no signal is left out." },
	{ "Cited release dates", "report.release_dates",
	  "These days are the set's word, since the lock has no tag for them." },
	{ "Settings, held against the source", "show.citations" },
	{ "Host", "report.host" },
	{ "What the lock may lack", "report.caveats" },
	{ 0 },
};

static void add_heading(struct page *page, const char *title, const char *introduction)
{
	page_heading(page, title);
	if (introduction)
		page_paragraph(page, introduction);
}

/* A section with nothing to show is left out. */
static void add_table(struct page *page, const char *title, const char *introduction,
		      struct rows rows)
{
	if (rows.len == 0)
		return;
	add_heading(page, title, introduction);
	page_table(page, &rows);
}

static void add_grid(struct page *page, const char *title, const char *introduction,
		     struct page_cells cells)
{
	if (cells.len == 0)
		return;
	add_heading(page, title, introduction);
	page_grid(page, &cells);
}

static int add_sections(struct page *page, const struct lab *lab, int64_t run,
			const struct section sections[], struct err *err)
{
	for (const struct section *section = sections; section->title; section++) {
		AUTO(arena_free) struct arena arena = { 0 };
		struct rows rows;

		if (db_select(lab->db, &arena, section->statement, PARAMS(value_integer(run)),
			      &rows, err) < 0)
			return -1;
		add_table(page, section->title, section->introduction, rows);
		if (rows.len > 0 && section->has_charts && chart_timelines(page, lab, run, err) < 0)
			return -1;
	}
	return 0;
}

static int add_results(struct page *page, const struct lab *lab, int64_t run, struct err *err)
{
	AUTO(results_free) struct results results = { 0 };
	struct rows details;

	if (results_load(&results, lab, run, err) < 0 ||
	    db_select(lab->db, &results.arena, "report.details", PARAMS(value_integer(run)),
		      &details, err) < 0)
		return -1;
	add_grid(page, "Qualification",
		 "Separate questions; there is no overall score. Each cell leads to its reasons.",
		 findings_matrix(&results));
	if (add_sections(page, lab, run, before_axes, err) < 0)
		return -1;
	AXES_EACH(axis)
		add_grid(page, (*axis)->title, (*axis)->introduction,
			 findings_grid(&results, *axis));
	if (add_sections(page, lab, run, after_axes, err) < 0)
		return -1;
	add_table(page, "Not measured", NULL, findings_gaps(&results));
	add_table(page, "Reasons for each verdict", NULL, results.verdicts);
	add_table(page, "Evidence",
		  "Each finding, with the start of the hash under which the lab's store holds its "
		  "evidence.",
		  findings_evidence(&results, &details));
	return 0;
}

/* What a reader must know before any result. */
static int add_notices(struct page *page, const struct lab *lab, int64_t run, struct err *err)
{
	AUTO(arena_free) struct arena arena = { 0 };
	struct rows header, rootless;
	const char *notice;

	if (db_select(lab->db, &arena, "run.header", PARAMS(value_integer(run)), &header, err) <
		    0 ||
	    db_select(lab->db, &arena, "show.rootless", PARAMS(value_integer(run)), &rootless,
		      err) < 0)
		return -1;
	if ((notice = rules_notice(&arena, &header)))
		page_paragraph(page, arena_printf(&arena, "This run was %s.%s", notice,
						  rules_are_current(&header)
							  ? ""
							  : " 'pinlab audit' lists where today's "
							    "rules answer otherwise."));
	VEC_EACH(row, &rootless)
		page_paragraph(page, rows_text(&rootless, row, "notice"));
	return 0;
}

int report_write(const struct lab *lab, int64_t run, bool as_markdown, struct buf *out,
		 struct err *err)
{
	AUTO(arena_free) struct arena arena = { 0 };
	struct page page = { out, as_markdown };
	struct rows head;

	if (db_select(lab->db, &arena, "report.head", PARAMS(value_integer(run)), &head, err) < 0)
		return -1;
	page_begin(&page, rows_text(&head, head.at, "title"));
	page_paragraph(&page, rows_text(&head, head.at, "about"));
	if (add_notices(&page, lab, run, err) < 0 || add_results(&page, lab, run, err) < 0)
		return -1;
	page_end(&page);
	return 0;
}
