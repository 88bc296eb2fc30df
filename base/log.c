#include "base/log.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/date.h"
#include "base/text.h"
#include "base/url.h"

enum {
	BAR_WIDTH = 24,
	REDRAW_MS = 100
};

static void emit(const char *label, const char *text)
{
	AUTO(arena_free) struct arena arena = { 0 };

	fprintf(stderr, "%-7s %s\n", label, text_printable(&arena, url_redact_text(&arena, text)));
}

PRINTF(2, 0) static void emit_formatted(const char *label, const char *fmt, va_list args)
{
	AUTO(arena_free) struct arena arena = { 0 };

	emit(label, arena_vprintf(&arena, fmt, args));
}

void log_step(const struct settings *settings, const char *stage, const char *fmt, ...)
{
	va_list args;

	if (settings->quiet)
		return;
	va_start(args, fmt);
	emit_formatted(stage, fmt, args);
	va_end(args);
}

void log_warning(const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	emit_formatted("pinlab: warning:", fmt, args);
	va_end(args);
}

void log_error(const struct err *err)
{
	emit("pinlab:", err->text);
}

struct progress progress_begin(const struct settings *settings, const char *stage)
{
	return (struct progress){
		.stage = stage,
		.visible = !settings->quiet && isatty(STDERR_FILENO) &&
			   !text_equal(getenv("TERM"), "dumb"),
	};
}

void progress_draw(struct progress *progress, uint64_t done, uint64_t total, const char *label)
{
	AUTO(arena_free) struct arena arena = { 0 };
	char bar[BAR_WIDTH + 1] = "";

	if (!progress->visible || date_ticks() - progress->drawn_at < REDRAW_MS)
		return;
	for (uint64_t i = 0; i < BAR_WIDTH; i++)
		bar[i] = total > 0 && (i + 1) * total <= done * BAR_WIDTH ? '#' : '.';
	fprintf(stderr, "\r%-7s [%s] %.44s\033[K", progress->stage, bar,
		text_printable(&arena, url_redact_text(&arena, label)));
	progress->drawn_at = date_ticks();
}

void progress_end(struct progress *progress)
{
	if (progress->drawn_at)
		fputs("\r\033[K", stderr);
	progress->drawn_at = 0;
}
