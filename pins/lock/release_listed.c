/* The release source `release_dates`: with no repository, the releases are those that the set
 * lists. */
#include "base/url.h"
#include "pins/lock/release_source.h"

static bool is_asked_for(const struct engine *engine)
{
	return engine->release_dates.len > 0;
}

static int check(const struct engine *engine, struct err *err)
{
	if (!engine->releases && engine->refs.len == 0)
		return 0;
	return node_fail(engine->node, err, "'%s' is for a repository; add 'git', or remove it",
			 engine->releases ? "releases" : "refs");
}

static int lock(struct history_locker *locker, const struct upstream *before,
		struct upstream *upstream, struct err *err)
{
	const struct engine *engine = upstream->engine;
	struct arena *arena = &locker->lock->arena;

	(void)before;
	(void)err;
	upstream->is_listed = true;
	VEC_EACH(cited, &engine->release_dates) {
		*VEC_PUSH(arena, &upstream->releases) = (struct release){
			{ cited->version, .date = cited->moment },
			cited->version,
			!engine->ordering->is_prerelease(cited->version),
			.source = url_redact(arena, cited->source),
		};
		if (cited->moment > upstream->tip.date)
			upstream->tip.date = cited->moment;
	}
	upstream_index_releases(arena, upstream);
	return 0;
}

const struct release_source release_source_listed = {
	.usage = "its releases under 'release_dates'",
	.is_asked_for = is_asked_for,
	.check = check,
	.lock = lock,
};
