#include "orchestrator/report/chart.h"

#include <inttypes.h>
#include <string.h>

#include "base/date.h"
#include "base/file.h"
#include "ledger/store.h"
#include "pins/model/upstream.h"

enum {
	WIDTH = 1000,
	LEFT = 130,
	RIGHT = 990,
	LANE = 22,
	DAYS_SHOWN = 2 * 365,
	LABEL_WIDTH = 7, /* of one character */
};

struct chart {
	struct arena arena;
	struct page *page;
	int64_t last_day;
	json_t *lock;
	struct rows products;
	struct map marks;      /* rows, by product */
	struct map upstreams;  /* by engine */
	VEC(int64_t) quarters; /* their first days */
};

static void chart_free(struct chart *chart)
{
	json_release(&chart->lock);
	arena_free(&chart->arena);
}

static int64_t day_of(const char *text)
{
	int64_t moment = 0;

	date_parse_stamp(text, &moment);
	return date_to_day(moment);
}

/* Whatever is older than the scale stands at its left edge. */
static int x_of(const struct chart *chart, int64_t day)
{
	int64_t age = chart->last_day - day;

	return RIGHT - (int)((age < DAYS_SHOWN ? age : DAYS_SHOWN) * (RIGHT - LEFT) / DAYS_SHOWN);
}

static void add_text(const struct chart *chart, int x, int y, const char *attributes,
		     const char *text)
{
	buf_printf(chart->page->out, "<text x=\"%d\" y=\"%d\" %s>", x, y, attributes);
	page_escape(chart->page, text);
	buf_puts(chart->page->out, "</text>\n");
}

/* Ends an open tag with what a reader sees on pointing at it. */
static void add_title(const struct chart *chart, const char *element, const char *text)
{
	buf_puts(chart->page->out, "><title>");
	page_escape(chart->page, text);
	buf_printf(chart->page->out, "</title></%s>\n", element);
}

static void find_quarters(struct chart *chart)
{
	for (int64_t day = chart->last_day - DAYS_SHOWN; day < chart->last_day - 30; day++) {
		const char *name = date_day(&chart->arena, day * SECONDS_PER_DAY);

		if (text_index(WORDS("01-01", "04-01", "07-01", "10-01"), name + strlen("YYYY-")) >=
		    0)
			*VEC_PUSH(&chart->arena, &chart->quarters) = day;
	}
}

static void add_scale(struct chart *chart, int height)
{
	VEC_EACH(day, &chart->quarters) {
		char *name = date_day(&chart->arena, *day * SECONDS_PER_DAY);
		int x = x_of(chart, *day);

		buf_printf(chart->page->out,
			   "<line class=\"grid\" x1=\"%d\" x2=\"%d\" y1=\"4\" y2=\"%d\"/>", x, x,
			   height);
		name[strlen("YYYY-MM")] = '\0';
		add_text(chart, x + 4, 14, "class=\"faint\"", name);
	}
}

/* With no releases if the lock has none that can be read. */
static const struct upstream *upstream_of(struct chart *chart, const char *engine)
{
	struct upstream *upstream = map_get(&chart->upstreams, engine);

	if (upstream)
		return upstream;
	upstream = ARENA_NEW(&chart->arena, struct upstream);
	map_put(&chart->arena, &chart->upstreams, engine, upstream);
	if (!upstream_from_json(&chart->arena,
				json_object_get(json_object_get(chart->lock, "engines"), engine),
				upstream))
		upstream->releases.len = 0;
	return upstream;
}

static void add_releases(struct chart *chart, const char *engine, int y)
{
	const struct upstream *upstream = upstream_of(chart, engine);

	add_text(chart, 0, y + 4, "class=\"faint\"", "upstream releases");
	VEC_EACH(release, &upstream->releases) {
		int64_t day = date_to_day(release->tag.date);

		if (!release_is_out(release, chart->last_day) || day < chart->last_day - DAYS_SHOWN)
			continue;
		buf_printf(chart->page->out, "<line x1=\"%d\" x2=\"%d\" y1=\"%d\" y2=\"%d\"",
			   x_of(chart, day), x_of(chart, day), y - 6, y + 6);
		add_title(chart, "line", release->tag.name);
	}
}

/* Newest first, so that where labels would collide the later pin keeps its own. */
static void add_pins(struct chart *chart, const struct rows *marks, int y)
{
	int free_to = WIDTH, last_x = WIDTH;

	add_text(chart, 0, y + 4, "class=\"faint\"", "pin changes");
	VEC_EACH(mark, marks) {
		const char *label = rows_text(marks, mark, "label");
		int x = x_of(chart, day_of(rows_text(marks, mark, "from_day"))),
		    width = (int)text_width(label) * LABEL_WIDTH;
		int start = x + width > WIDTH ? WIDTH - width : x;

		if (rows_text(marks, mark, "to_day") || last_x == LEFT)
			continue;
		last_x = x;
		buf_printf(chart->page->out, "<circle cx=\"%d\" cy=\"%d\" r=\"4\"", x, y);
		add_title(chart, "circle", rows_text(marks, mark, "title"));
		if (start + width <= free_to) {
			add_text(chart, start, y + 18, "", label);
			free_to = start;
		}
	}
}

/* Draws nothing if `y` is 0. Returns how many lanes there are. */
static int add_exposures(struct chart *chart, const struct rows *marks, int y)
{
	AUTO(arena_free) struct arena arena = { 0 };
	struct map lanes = { 0 }; /* where each is drawn, by label */

	VEC_EACH(mark, marks) {
		const char *label = rows_text(marks, mark, "label"),
			   *to = rows_text(marks, mark, "to_day");
		int x = x_of(chart, day_of(rows_text(marks, mark, "from_day")));
		int *lane_y = map_get(&lanes, label);

		if (!to || x_of(chart, day_of(to)) == LEFT)
			continue;
		if (!lane_y) {
			lane_y = ARENA_NEW(&arena, int);
			*lane_y = y + (int)lanes.used * LANE;
			map_put(&arena, &lanes, label, lane_y);
			if (y != 0)
				add_text(chart, 0, *lane_y + 4, "", label);
		}
		if (y == 0)
			continue;
		buf_printf(chart->page->out, "<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"12\"",
			   x, *lane_y - 6, x_of(chart, day_of(to)) - x + 1);
		add_title(chart, "rect", rows_text(marks, mark, "title"));
	}
	return (int)lanes.used;
}

static struct rows *marks_of(struct chart *chart, const char *product)
{
	if (!map_get(&chart->marks, product))
		map_put(&chart->arena, &chart->marks, product,
			ARENA_NEW(&chart->arena, struct rows));
	return map_get(&chart->marks, product);
}

static int load_marks(struct chart *chart, const struct lab *lab, int64_t run, struct err *err)
{
	struct rows all;

	if (db_select(lab->db, &chart->arena, "report.marks", PARAMS(value_integer(run)), &all,
		      err) < 0)
		return -1;
	VEC_EACH(row, &all) {
		struct rows *own = marks_of(chart, rows_text(&all, row, "product"));

		own->columns = all.columns;
		*VEC_PUSH(&chart->arena, own) = *row;
	}
	return 0;
}

int chart_timelines(struct page *page, const struct lab *lab, int64_t run, struct err *err)
{
	AUTO(chart_free) struct chart chart = { .page = page };
	const struct rows *products = &chart.products;
	struct digest pinset;

	if (db_select(lab->db, &chart.arena, "report.products", PARAMS(value_integer(run)),
		      &chart.products, err) < 0 ||
	    load_marks(&chart, lab, run, err) < 0)
		return -1;
	if (page->is_markdown || products->len == 0)
		return 0;
	if (!digest_parse(rows_text(products, products->at, "pinset"), &pinset) ||
	    store_verify(lab, &pinset, err) < 0)
		return err_wrap(err, "the run's lock");
	chart.lock = json_load_file(store_path(&chart.arena, lab, &pinset), 0, NULL);
	chart.last_day = day_of(rows_text(products, products->at, "as_of"));
	find_quarters(&chart);
	page_paragraph(page, arena_printf(&chart.arena,
					  "The charts of run %" PRId64
					  " show two years. Bars are days spent on an affected pin "
					  "after upstream released the fix.",
					  run));
	VEC_EACH(row, products) {
		const char *product = rows_text(products, row, "product");
		const struct rows *marks = marks_of(&chart, product);
		int height = 4 * LANE + add_exposures(&chart, marks, 0) * LANE;

		buf_printf(page->out,
			   "<div class=\"scroll\" tabindex=\"0\"><svg viewBox=\"0 0 %d %d\" "
			   "role=\"img\"><title>",
			   WIDTH, height + 12);
		page_escape(page, rows_text(products, row, "title"));
		buf_puts(page->out, "</title>\n");
		add_scale(&chart, height);
		add_text(&chart, 0, 14, "font-weight=\"bold\"", product);
		add_releases(&chart, rows_text(products, row, "engine"), LANE + 10);
		add_pins(&chart, marks, 2 * LANE + 10);
		add_exposures(&chart, marks, 4 * LANE + 4);
		buf_puts(page->out, "</svg></div>\n");
	}
	return 0;
}
