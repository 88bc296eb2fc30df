/* A document that is written once and comes out as HTML or as Markdown. All text is escaped. */
#pragma once

#include "base/buf.h"
#include "db/rows.h"

struct page {
	struct buf *out;
	bool is_markdown;
};

struct page_cell {
	const char *row, *column;
	const char *outcome, *text, *link;
};

struct page_cells {
	struct page_cell *at;
	size_t len, cap;
};

void page_begin(struct page *page, const char *title);
void page_heading(struct page *page, const char *text);
void page_paragraph(struct page *page, const char *text);
/* A first column called "id" is not shown, but names each row as a place to link to. */
void page_table(struct page *page, const struct rows *rows);
/* Rows and columns come in the order in which the cells first name them. */
void page_grid(struct page *page, const struct page_cells *cells);
void page_end(struct page *page);

/* Appends text that neither HTML nor Markdown can take for markup. */
void page_escape(struct page *page, const char *text);
