/* The engines and products of a lock: which are kept as they were, and which are derived again. */
#include <string.h>

#include "base/log.h"
#include "base/url.h"
#include "pins/advisories/gather.h"
#include "pins/history/derive.h"
#include "pins/lock/internal.h"

struct chronicler {
	struct lock *lock;
	const struct lock_file *file;
	const struct lock_update *update; /* NULL to derive all again, at the locked tips */
	struct deriver deriver;
	json_t *json;
};

static void chronicler_free(struct chronicler *chronicler)
{
	deriver_free(&chronicler->deriver);
}

static bool renews(const struct chronicler *chronicler, const char *name)
{
	return chronicler->update && lock_update_names(chronicler->update, name);
}

static int damaged(const struct chronicler *chronicler, const char *name, struct err *err)
{
	return err_set(err, ERR_INPUT,
		       "%s: the history of '%s' is damaged; restore it, or use --update %s",
		       chronicler->file->path, name, name);
}

/* Files beside the set are read every time. Other records are pins, and stay until they are
 * renewed. */
static bool keeps_records(const struct chronicler *chronicler, const struct upstream *before,
			  const char *source)
{
	enum feed_kind kind = feed_kind_of(source);
	bool offline = chronicler->deriver.lab->settings->offline;

	if (kind == FEED_LOCAL || !strs_has(&before->sources, source) ||
	    (strs_has(&before->unread, source) && !offline && chronicler->update))
		return false;
	if (kind != FEED_CATALOGUE && offline)
		return true;
	return chronicler->update ? !renews(chronicler, before->engine->name)
				  : kind == FEED_OSV_API;
}

static int gather_records(struct chronicler *chronicler, const struct upstream *before,
			  struct upstream *upstream, struct err *err)
{
	const struct deriver *deriver = &chronicler->deriver;
	struct arena *arena = deriver->arena;

	VEC_EACH(given, &upstream->engine->advisories) {
		const char *source = url_redact(arena, *given);
		bool keep = before && keeps_records(chronicler, before, source);

		strs_add(arena, &upstream->sources, source);
		if (feed_kind_of(source) == FEED_CATALOGUE)
			upstream->coverage =
				keep ? before->coverage : catalogue_coverage(arena, source);
		if (keep ? strs_has(&before->unread, source)
			 : feed_kind_of(source) == FEED_OSV_API &&
				    deriver->lab->settings->offline) {
			strs_add(arena, &upstream->unread, source);
		} else if (keep) {
			if (feed_kind_of(source) == FEED_CATALOGUE &&
			    catalogue_stock(deriver->lab, source, err) < 0)
				return -1;
			VEC_EACH(record, &before->records) {
				if (strcmp(record->source, source) == 0)
					*VEC_PUSH(arena, &upstream->records) = *record;
			}
		} else if (records_gather(arena, deriver->lab, deriver->set, upstream->engine,
					  *given, &upstream->records, err) < 0) {
			return -1;
		}
	}
	return 0;
}

static bool names_same_commits(const struct upstream *a, const struct upstream *b)
{
	AUTO(arena_free) struct arena arena = { 0 };
	struct strs first = { 0 }, second = { 0 };

	VEC_EACH(record, &a->records)
		record_commits(&arena, record, &first);
	VEC_EACH(record, &b->records)
		record_commits(&arena, record, &second);
	return text_equal(strs_join(&arena, &first, " "), strs_join(&arena, &second, " "));
}

static int lock_engine(struct chronicler *chronicler, struct upstream *upstream, struct err *err)
{
	const struct engine *engine = upstream->engine;
	const json_t *entry =
		lock_file_entry(chronicler->file, engine->node,
				WORDS("git", "releases", "refs", "packages", "fuzzing"));
	struct upstream saved = { engine };
	const struct upstream *before =
		entry && upstream_from_json(&chronicler->lock->arena, entry, &saved) ? &saved
										     : NULL;
	bool renew = !before || renews(chronicler, engine->name);

	if (entry && !before && !renews(chronicler, engine->name))
		return damaged(chronicler, engine->name, err);
	if (gather_records(chronicler, before, upstream, err) < 0)
		return -1;
	if (!renew && chronicler->update && names_same_commits(before, upstream)) {
		upstream->tip = before->tip;
		upstream->releases = before->releases;
		upstream->landmarks = before->landmarks;
		upstream->fuzzing = before->fuzzing;
		chronicler->lock->histories_read++;
	} else {
		if (derive_upstream(&chronicler->deriver, before, renew ? AT_NEWEST : AT_LOCKED_TIP,
				    upstream, err) < 0)
			return -1;
		chronicler->lock->histories_derived++;
	}
	json_put(json_child_object(chronicler->json, "engines"), engine->name,
		 upstream_to_json(upstream));
	return 0;
}

/* A pin is placed among its engine's tags and landmarks, so it is placed again if they change. */
static bool engine_is_unchanged(const struct chronicler *chronicler, const char *name)
{
	const json_t *then =
		json_object_get(json_object_get(chronicler->file->json, "engines"), name);
	const json_t *now = json_object_get(json_object_get(chronicler->json, "engines"), name);

	return json_members_equal(then, now, WORDS("tags", "commits"));
}

/* Someone who has just moved a pin in their own checkout should learn that the lock predates that.
 */
static void warn_if_overtaken(const struct chronicler *chronicler, const struct product *product,
			      const struct tip *tip)
{
	const struct deriver *deriver = &chronicler->deriver;
	const char *address =
		set_locate(deriver->arena, deriver->set, deriver->lab->settings, product->git);
	AUTO(repo_close) struct repo *repo = NULL;
	struct commit_id now;
	struct err ignored;

	if (url_local_path(address) &&
	    repo_open(deriver->lab, address, NULL, &repo, &ignored) == 0 &&
	    repo_resolve(repo, NULL, &now, &ignored) == 0 && strcmp(now.hex, tip->commit.hex) != 0)
		log_warning("%s has commits that the lock lacks; --update takes them in",
			    product->name);
}

static int lock_product(struct chronicler *chronicler, struct timeline *timeline, struct err *err)
{
	const struct product *product = timeline->product;
	const json_t *entry = lock_file_entry(chronicler->file, product->node,
					      WORDS("engine", "git", "fork", "pin"));
	struct timeline saved = *timeline;
	const struct timeline *before =
		entry && timeline_from_json(&chronicler->lock->arena, entry, &saved) ? &saved
										     : NULL;
	bool renew = !before || renews(chronicler, product->name);

	if (entry && !before && !renews(chronicler, product->name))
		return damaged(chronicler, product->name, err);
	if (!renew && chronicler->update && engine_is_unchanged(chronicler, product->engine)) {
		*timeline = saved;
		warn_if_overtaken(chronicler, product, &saved.tip);
		chronicler->lock->histories_read++;
	} else {
		if (derive_timeline(&chronicler->deriver, before, renew ? AT_NEWEST : AT_LOCKED_TIP,
				    timeline, err) < 0)
			return -1;
		chronicler->lock->histories_derived++;
	}
	json_put(json_child_object(chronicler->json, "products"), product->name,
		 timeline_to_json(timeline));
	return 0;
}

struct timeline *lock_add_timeline(struct lock *lock, const struct product *product)
{
	struct timeline *timeline = VEC_PUSH(&lock->arena, &lock->timelines);

	timeline->product = product;
	VEC_EACH(upstream, &lock->upstreams) {
		if (strcmp(upstream->engine->name, product->engine) == 0)
			timeline->upstream = upstream;
	}
	return timeline;
}

int lock_history(struct lock *lock, const struct lab *lab, const struct lock_file *file,
		 const struct lock_update *update, json_t *json, struct strs *surprises,
		 struct err *err)
{
	AUTO(chronicler_free)
	struct chronicler chronicler = {
		lock, file, update, { &lock->arena, lab, lock->set }, json
	};

	VEC_EACH(engine, &lock->set->engines) {
		struct upstream *upstream = VEC_PUSH(&lock->arena, &lock->upstreams);

		upstream->engine = engine;
		if (lock_engine(&chronicler, upstream, err) < 0)
			return -1;
	}
	VEC_EACH(product, &lock->set->products) {
		struct timeline *timeline = lock_add_timeline(lock, product);
		if (!product->rolling && lock_product(&chronicler, timeline, err) < 0)
			return -1;
	}
	*surprises = chronicler.deriver.surprises;
	return 0;
}
