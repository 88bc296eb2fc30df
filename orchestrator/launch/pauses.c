#include "orchestrator/launch/pauses.h"

#include <signal.h>
#include <string.h>

#include "base/date.h"
#include "base/file.h"
#include "images/guest/protocol.h"
#include "orchestrator/launch/driver.h"

enum {
	STALL_MILLISECONDS = 3000,
	SEARCH_MILLISECONDS = 50,
};

static bool has_begun(const char *printed)
{
	return strstr(printed, "{\"begin\"") != NULL;
}

static const char *reported_name(struct arena *arena, const char *printed)
{
	static const char before[] = "\"" PROBE_PROCESS "\",\"value\":\"" GUEST_NAME;
	const char *name = strstr(printed, before);

	name = name ? name + strlen(before) - strlen(GUEST_NAME) : "";
	return strcspn(name, "\"") == GUEST_NAME_LENGTH ? arena_copy(arena, name, GUEST_NAME_LENGTH)
							: NULL;
}

static enum proc_reply serve(struct sandbox *box, const char *name, bool is_late)
{
	struct guest_clues clues = { box->driver->guest_process, name, path_base(box->dir) };
	struct guest guest = guest_find(&box->arena, &clues);

	box->pauses.served++;
	box->watcher->paused(box->watcher->context, &guest, is_late);
	if (box->driver->is_as_typed && guest.probe)
		kill(guest.probe, GUEST_ANSWER);
	return REPLY_LINE;
}

static enum proc_reply serve_printed(struct sandbox *box, const struct buf *printed)
{
	struct pauses *pauses = &box->pauses;
	const char *text = buf_text(printed),
		   *marker = strstr(text + pauses->read_to, GUEST_PAUSED);

	if (!marker)
		return REPLY_NOTHING;
	pauses->read_to = (size_t)(++marker - text);
	if (++pauses->printed <= pauses->served)
		return REPLY_NOTHING;
	return serve(box, reported_name(&box->arena, text),
		     strstr(marker, GUEST_PAUSED) || strstr(marker, "{\"probe\"") ||
			     strstr(marker, "{\"end\""));
}

/* A wrapper that filters its guest's output may hold that back until the guest has gone. */
static enum proc_reply serve_unprinted(struct sandbox *box)
{
	const char *name;

	if (!box->driver->is_as_typed || box->pauses.printed > 0 ||
	    date_ticks() - box->pauses.searched < SEARCH_MILLISECONDS)
		return REPLY_NOTHING;
	name = guest_paused(&box->arena, box->pauses.served + 1);
	box->pauses.searched = date_ticks();
	return name ? serve(box, name, false) : REPLY_NOTHING;
}

/* A wrapper that has not started the probe by now may be reading its stdin to the end. */
static bool is_stalled(struct sandbox *box, const char *printed)
{
	if (!box->driver->is_as_typed || box->pauses.began == 0 ||
	    date_ticks() - box->pauses.began < STALL_MILLISECONDS)
		return false;
	box->pauses.began = 0;
	return box->pauses.served == 0 && !has_begun(printed);
}

enum proc_reply pauses_watch(void *sandbox, const struct buf *printed)
{
	struct sandbox *box = sandbox;
	const struct watcher *watcher = box->watcher;

	if (watcher && watcher->tick)
		watcher->tick(watcher->context, printed);
	if (watcher && watcher->paused &&
	    (serve_printed(box, printed) == REPLY_LINE || serve_unprinted(box) == REPLY_LINE))
		return REPLY_LINE;
	return is_stalled(box, buf_text(printed)) ? REPLY_END : REPLY_NOTHING;
}
