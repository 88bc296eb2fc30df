#include "orchestrator/report/page.h"

#include <ctype.h>
#include <string.h>

#include "base/asset.h"
#include "orchestrator/axes/axes.h"

void page_escape(struct page *page, const char *text)
{
	AUTO(arena_free) struct arena arena = { 0 };

	for (const char *at = text_printable(&arena, text ? text : "-"); *at; at++) {
		/* In Markdown, even a bare address would become a link. */
		bool is_markup =
			strchr(page->is_markdown ? "&<>\"'\\`*_[]|~!#$@" : "&<>\"'", *at) ||
			(page->is_markdown &&
			 (text_after(at, "://") ||
			  (*at == '.' && at[1] && text && strstr(text, "www."))));

		if (is_markup)
			buf_printf(page->out, "&#%d;", *at);
		else
			buf_add(page->out, at, 1);
	}
}

static void wrap(struct page *page, const char *open, const char *text, const char *close)
{
	buf_puts(page->out, open);
	page_escape(page, text);
	buf_puts(page->out, close);
}

void page_begin(struct page *page, const char *title)
{
	if (!page->is_markdown) {
		buf_puts(page->out, asset_find("orchestrator/report/head.html")->data);
		wrap(page, "<title>", title, "</title>\n<main>\n");
	}
	wrap(page, page->is_markdown ? "# " : "<h1>", title,
	     page->is_markdown ? "\n\n" : "</h1>\n");
}

void page_heading(struct page *page, const char *text)
{
	wrap(page, page->is_markdown ? "## " : "<h2>", text,
	     page->is_markdown ? "\n\n" : "</h2>\n");
}

void page_paragraph(struct page *page, const char *text)
{
	wrap(page, page->is_markdown ? "" : "<p>", text, page->is_markdown ? "\n\n" : "</p>\n");
}

void page_end(struct page *page)
{
	buf_puts(page->out, page->is_markdown ? "" : "</main>\n</html>\n");
}

static void add_head(struct page *page, const char *const names[], size_t count)
{
	buf_puts(page->out, page->is_markdown
				    ? "|"
				    : "<div class=\"scroll\" tabindex=\"0\"><table>\n<thead><tr>");
	for (size_t i = 0; i < count; i++)
		wrap(page, page->is_markdown ? " " : "<th scope=\"col\">", names[i],
		     page->is_markdown ? " |" : "</th>");
	buf_puts(page->out, page->is_markdown ? "\n|" : "</tr></thead>");
	for (size_t i = 0; page->is_markdown && i < count; i++)
		buf_puts(page->out, "---|");
	buf_puts(page->out, "\n");
}

static void begin_row(struct page *page, const char *id, const char *name)
{
	if (id)
		wrap(page, page->is_markdown ? "| <a id=\"" : "<tr id=\"", id,
		     page->is_markdown ? "\"></a>" : "\">");
	else
		buf_puts(page->out, page->is_markdown ? "| " : "<tr>");
	wrap(page, page->is_markdown ? "" : "<th scope=\"row\">", name,
	     page->is_markdown ? " |" : "</th>");
}

/* The axes know their own outcomes. These are the words of verdicts, claims and patch lag. */
static const char *tone_of(const char *word)
{
	static const struct outcome others[] = {
		{ "fails", "bad" },	 { "differs", "bad" },	   { "conditional", "mixed" },
		{ "qualifies", "good" }, { "reproduced", "good" }, { "patched", "good" }
	};
	const struct outcome *outcome = axes_outcome(word);

	ARRAY_EACH(other, others)
		outcome = text_equal(other->name, word) ? other : outcome;
	return outcome ? outcome->tone : "plain";
}

static void add_cell(struct page *page, const char *text, const char *outcome, const char *link)
{
	if (page->is_markdown) {
		wrap(page, link ? " [" : " ", text, "");
		wrap(page, link ? "](#" : "", link ? link : "", link ? ") |" : " |");
		return;
	}
	if (outcome)
		wrap(page, "<td data-tone=\"", tone_of(outcome), "\">");
	else
		buf_puts(page->out, "<td>");
	if (link)
		wrap(page, "<a href=\"#", link, "\">");
	wrap(page, "", text, link ? "</a></td>" : "</td>");
}

static void end_row(struct page *page, bool is_last)
{
	buf_puts(page->out, page->is_markdown ? "\n" : "</tr>\n");
	if (is_last)
		buf_puts(page->out, page->is_markdown ? "\n" : "</table></div>\n");
}

void page_table(struct page *page, const struct rows *rows)
{
	size_t first = strcmp(rows->columns.at[0], "id") == 0;

	add_head(page, rows->columns.at + first, rows->columns.len - first);
	VEC_EACH(row, rows) {
		begin_row(page, first ? row->cell[0].text : NULL, row->cell[first].text);
		for (size_t i = first + 1; i < rows->columns.len; i++) {
			bool is_outcome = text_index(WORDS("outcome", "verdict", "state"),
						     rows->columns.at[i]) >= 0;

			add_cell(page, row->cell[i].text, is_outcome ? row->cell[i].text : NULL,
				 NULL);
		}
		end_row(page, row == rows->at + rows->len - 1);
	}
}

static void add_name(struct arena *arena, struct map *seen, struct strs *names, const char *name)
{
	if (!map_get(seen, name))
		strs_add(arena, names, name);
	map_put(arena, seen, name, names);
}

void page_grid(struct page *page, const struct page_cells *cells)
{
	static const struct page_cell empty;
	AUTO(arena_free) struct arena arena = { 0 };
	struct map seen_rows = { 0 }, seen_columns = { 0 }, places = { 0 };
	struct strs rows = { 0 }, columns = { 0 };

	strs_add(&arena, &columns, "");
	VEC_EACH(cell, cells) {
		add_name(&arena, &seen_rows, &rows, cell->row);
		add_name(&arena, &seen_columns, &columns, cell->column);
		map_put(&arena, &places, arena_printf(&arena, "%s\n%s", cell->row, cell->column),
			cell);
	}
	add_head(page, columns.at, columns.len);
	VEC_EACH(name, &rows) {
		begin_row(page, NULL, *name);
		for (size_t i = 1; i < columns.len; i++) {
			const struct page_cell *cell = map_get(
				&places, arena_printf(&arena, "%s\n%s", *name, columns.at[i]));

			cell = cell ? cell : &empty;
			add_cell(page, cell->text, cell->outcome, cell->link);
		}
		end_row(page, !name[1]);
	}
}
