#include "orchestrator/run/offline.h"

#include <string.h>

#include "base/date.h"
#include "pins/versions/version.h"

/* The findings themselves are made by statements, in db/statements/offline.sql. */
const struct pass pass_cves = {
	"cves",
	.probes = WORDS("all", "escape", "host_leak", "host_dos", "internal_esc", "unclassified"),
};
const struct pass pass_cadence = {
	"cadence",
	.probes = WORDS("pin", "open_advisories", "upstream_lag.p50", "upstream_lag.p90",
			"disclosure"),
};
const struct pass pass_fuzzing = {
	"fuzzing",
	.probes = WORDS("harnesses", "ci", "oss_fuzz", "dashboard", "credited"),
};

struct subject_row {
	const char *name, *kind, *version;
	const struct engine_advisories *engine; /* NULL if the set names none */
};

static const struct engine_advisories *engine_named(const struct lag *lag, const char *name)
{
	VEC_EACH(engine, &lag->engines) {
		if (text_equal(engine->upstream->engine->name, name))
			return engine;
	}
	return NULL;
}

/* "1:7.2+dfsg-7" is 7.2, and "0.0~20221219.0-2" is 20221219.0. */
static const char *upstream_version(struct arena *arena, const struct pinned *pinned)
{
	const char *version = pinned && pinned->packages.len > 0
				      ? strrchr(pinned_describe(arena, pinned), ' ') + 1
				      : NULL;

	if (!version)
		return NULL;
	version = strchr(version, ':') ? strchr(version, ':') + 1 : version;
	version = text_after(version, "0.0~") ? version + strlen("0.0~") : version;
	return arena_copy(arena, version, strcspn(version, "+-"));
}

/*
 * The pin's own release, or else the nearest that was out, from below if it can be. `behind` counts
 * those above the pin.
 */
static const struct release *release_for(const struct lag *lag, const struct subject_row *row,
					 int64_t *behind)
{
	const struct upstream *upstream = row->engine->upstream;
	const struct release *own = row->version ? upstream_release(upstream, row->version) : NULL,
			     *nearest = NULL;

	VEC_EACH(release, &upstream->releases) {
		bool is_above = row->version && version_compare(release->version, row->version) > 0;

		if (!release_is_out(release, lag->day))
			continue;
		if (!nearest || !is_above)
			nearest = release;
		*behind += is_above;
	}
	return own ? own : nearest;
}

static int write_engine(struct arena *arena, const struct lag *lag, const struct subject_row *row,
			struct entry *entry, struct err *err)
{
	const struct upstream *upstream = row->engine->upstream;
	const struct fuzzing *fuzzing = &upstream->fuzzing;
	bool is_own = row->version && upstream_release(upstream, row->version);
	bool may_be_current = is_own && !lag_cites_newer(lag, upstream, row->version);
	bool is_searched =
		lag_was_searched(lag, upstream) && lag_silent_sources(arena, upstream).len == 0;
	struct coverage coverage = upstream_coverage(upstream);
	int64_t behind = 0, in_range = 0, untagged = 0, undated = 0;
	const struct release *release = release_for(lag, row, &behind);
	const struct fuzz_tree *tree = release && fuzzing->trees.len
					       ? &fuzzing->trees.at[release - upstream->releases.at]
					       : NULL;
	struct fuzz_listing listing = { fuzzing->oss_fuzz_tip,
					.state = fuzzing->oss_fuzz_tip.hex[0] ? "none" : NULL };

	VEC_EACH(change, &fuzzing->listings)
		listing = date_to_day(change->date) <= lag->day ? *change : listing;
	VEC_EACH(advisory, &row->engine->known) {
		untagged += advisory->lock_lacks_fix;
		undated += advisory->has_undated_fix;
		in_range += advisory_judge(arena, advisory, upstream,
					   &(struct pin_event){ .version = row->version })
				    .verdict != VERDICT_CLEAR;
	}
	return entry_add(
		entry, err, "offline.add_engine", value_text(row->name),
		value_text(upstream->engine->name), value_text(upstream->engine->class),
		value_text(row->version), value_maybe(behind > 0 || may_be_current, behind),
		value_maybe(row->version, in_range), value_integer(is_searched),
		value_text(tree ? release->tag.name : NULL),
		value_maybe(tree, tree ? (int64_t)tree->harnesses : 0),
		value_text(tree ? tree->ci : NULL),
		value_text(tree && tree->files.len ? strs_join(arena, &tree->files, " ") : NULL),
		value_text(listing.state), value_text(listing.state ? listing.commit.hex : NULL),
		value_text(upstream->engine->fuzzing.dashboard),
		value_text(upstream->engine->fuzzing.credited), value_text(coverage.from),
		value_text(coverage.to), value_text(date_day(arena, upstream->tip.date)),
		value_integer(untagged), value_integer(undated), value_integer(is_own));
}

static int write_subject(struct arena *arena, const struct lag *lag, const struct subject_row *row,
			 struct entry *entry, struct err *err)
{
	if (entry_add(entry, err, "offline.add_subject", value_text(row->name),
		      value_text(row->kind)) < 0)
		return -1;
	return row->engine ? write_engine(arena, lag, row, entry, err) : 0;
}

int offline_write(const struct plan *plan, const struct lock *lock, const struct lag *lag,
		  struct entry *entry, struct err *err)
{
	AUTO(arena_free) struct arena arena = { 0 };

	/* A target with a product's name is that product, whose row comes first and stays. */
	VEC_EACH(product_lag, &lag->products) {
		const struct product *product = product_lag->timeline->product;
		struct subject_row row = { product->name, "product",
					   product_lag->pin ? product_lag->pin->version : NULL,
					   engine_named(lag, product->engine) };

		if (write_subject(&arena, lag, &row, entry, err) < 0)
			return -1;
	}
	VEC_EACH(planned, &plan->targets) {
		const struct target *target = planned->target;
		struct subject_row row = {
			target->name, planned->driver->is_control ? "control" : "target",
			upstream_version(&arena, target->runtime.len
							 ? lock_input(lock, target->runtime.at[0])
							 : NULL),
			engine_named(lag, target->engine)
		};

		if (write_subject(&arena, lag, &row, entry, err) < 0)
			return -1;
	}
	VEC_EACH(step, &plan->passes) {
		if (!step->pass->measure &&
		    db_run(entry->db, arena_printf(&arena, "offline.%s", step->pass->axis),
			   PARAMS(value_integer(entry->header.number)), err) < 0)
			return -1;
	}
	return 0;
}
