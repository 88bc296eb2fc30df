#include "orchestrator/report/report.h"

#include "orchestrator/plan/rules.h"
#include "orchestrator/report/chart.h"

/* A section without rows is left out. Its statement takes the run, and the axis if it has one. */
static const struct section {
	const char *title, *introduction, *statement, *axis;
	bool has_charts;
} sections[] = {
	{ "Qualification",
	  "Four separate questions; there is no overall score. Each cell leads to its reasons.",
	  "report.matrix" },
	{ "Substitutions",
	  "The run did not use these pins, so its live results are for what stood in.",
	  "show.substitutions" },
	{ "What was measured", "A product itself, or only its engine under the product's settings.",
	  "report.setups" },
	{ "Across the axes", NULL, "report.cross_axis" },
	{ "Pins",
	  "The charts show two years. Bars are days spent on an affected pin after the fix was "
	  "released.",
	  "report.pins", NULL, true },
	{ "Exposure", "To be in range of an advisory is not to be exploitable.",
	  "report.exposure" },
	{ "Published beside measured", NULL, "report.claims" },
	{ "Leakage",
	  "The host's identifiers that a guest can read. The list is pinlab's, not the study's.",
	  "report.grid", "leakage" },
	{ "Surface",
	  "What a guest can reach, and in whose kernel. The list is pinlab's, not the study's. "
	  "Counts of system calls vary between runs.",
	  "report.grid", "surface" },
	{ "Stacking", "Layers of hardening, each confirmed from the host.", "report.grid",
	  "stacking" },
	{ "CVEs",
	  "Advisories of the last 24 months by impact. The catalogue's classes are model-labelled.",
	  "report.grid", "cves" },
	{ "Cadence", NULL, "report.grid", "cadence" },
	{ "Cited release dates",
	  "These days are the set's word, since the lock has no tag for them.",
	  "report.release_dates" },
	{ "Fuzzing", NULL, "report.grid", "fuzzing" },
	{ "Order on each axis", "Best first. Whatever is unmeasured or has no signal is left out.",
	  "report.orderings" },
	{ "Settings, held against the source", NULL, "show.citations" },
	{ "Host", NULL, "report.host" },
	{ "What the lock may lack", NULL, "report.caveats" },
	{ "Not measured", NULL, "report.unmeasured" },
	{ "Reasons for each verdict", NULL, "report.verdicts" },
	{ "Evidence",
	  "Each finding, with the start of the hash under which the lab's store holds its "
	  "evidence.",
	  "report.evidence" },
};

static int add_section(struct page *page, const struct lab *lab, int64_t run,
		       const struct section *section, struct err *err)
{
	AUTO(arena_free) struct arena arena = { 0 };
	struct params params = PARAMS(value_integer(run), value_text(section->axis));
	struct rows rows;

	params.len -= !section->axis;
	if (db_select(lab->db, &arena, section->statement, params, &rows, err) < 0)
		return -1;
	if (rows.len == 0)
		return 0;
	page_heading(page, section->title);
	if (section->introduction)
		page_paragraph(page, section->introduction);
	(strs_has(&rows.columns, "link") ? page_grid : page_table)(page, &rows);
	return section->has_charts ? chart_timelines(page, lab, run, err) : 0;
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
	if (add_notices(&page, lab, run, err) < 0)
		return -1;
	ARRAY_EACH(section, sections) {
		if (add_section(&page, lab, run, section, err) < 0)
			return -1;
	}
	page_end(&page);
	return 0;
}
