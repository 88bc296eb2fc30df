#include "pins/history/walk.h"

#include "pins/git/worktree.h"

struct walker walker_open(struct deriver *deriver, struct repo *repo, struct timeline *timeline)
{
	return (struct walker){ deriver,
				timeline,
				pin_reader_open(deriver->arena, repo, &timeline->dependency->rules),
				{ deriver, timeline } };
}

void walker_use_all_rules(struct walker *walker)
{
	walker->reader.reads_fallbacks = walker->resolver.reads_fallbacks = true;
}

int walker_keep(struct walker *walker, const struct product_past *past,
		const struct pin_events *events, size_t count, struct pin_events *kept,
		struct err *err)
{
	struct arena *arena = walker->deriver->arena;

	for (size_t i = 0; i < count; i++) {
		struct pin_event *event = VEC_PUSH(arena, kept), *pin;

		*event = events->at[i];
		for (size_t j = 0; !past->is_placed && (pin = pin_event_nth(event, j)); j++) {
			if (resolver_place_again(&walker->resolver, pin, err) < 0)
				return -1;
		}
	}
	return 0;
}

static bool has_pin(const struct pin_event *event, const struct pin_event *wanted)
{
	const struct pin_event *pin;

	for (size_t i = 0; (pin = pin_event_nth(event, i)); i++) {
		if (text_equal(pin->pin, wanted->pin) && text_equal(pin->path, wanted->path) &&
		    text_equal(pin->version, wanted->version) && pin->kind == wanted->kind &&
		    (pin->kind != PIN_COMMIT ||
		     text_equal(pin->engine_commit.hex, wanted->engine_commit.hex)))
			return true;
	}
	return false;
}

static bool has_same_pins(const struct pin_event *a, const struct pin_event *b)
{
	const struct pin_event *pin;

	for (size_t i = 0; (pin = pin_event_nth(b, i)); i++) {
		if (!has_pin(a, pin))
			return false;
	}
	return a->also.len == b->also.len;
}

/* What has no version comes first, since nothing is known to be worse. */
static bool is_lower(const struct ordering *ordering, const struct pin_event *a,
		     const struct pin_event *b)
{
	return b->version && (!a->version || ordering->compare(a->version, b->version) < 0);
}

static struct pin_event event_of(struct arena *arena, const struct ordering *ordering,
				 const struct pin_event *when, const struct pin_events *pins)
{
	const struct pin_event *lowest = pins->at;
	struct pin_event event;

	VEC_EACH(pin, pins) {
		pin->commit = when->commit;
		pin->date = when->date;
		lowest = is_lower(ordering, pin, lowest) ? pin : lowest;
	}
	event = *lowest;
	VEC_EACH(pin, pins) {
		if (!has_pin(&event, pin))
			*VEC_PUSH(arena, &event.also) = *pin;
	}
	return event;
}

int walker_add(struct walker *walker, struct pin_event event, const struct found_pins *found,
	       struct err *err)
{
	struct arena *arena = walker->deriver->arena;
	struct pin_events *events = &walker->timeline->events, pins = { 0 };
	const struct pin_event *last = events->len ? &events->at[events->len - 1] : NULL;
	const char *before = walker->last;
	struct strs keys = { 0 };

	VEC_EACH(pin, found) {
		strs_add_unique(arena, &keys, found_pin_key(arena, pin));
		if (resolver_add(&walker->resolver, pin, &pins, err) < 0)
			return -1;
	}
	strs_sort(&keys);
	walker->last = strs_join(arena, &keys, "\n");
	if (pins.len == 0) {
		if (last && last->pin)
			*VEC_PUSH(arena, events) =
				(struct pin_event){ event.commit, event.date, last->path,
						    .kind = PIN_REMOVED };
		return 0;
	}
	event = event_of(arena, walker->timeline->upstream->ordering, &event, &pins);
	if (before ? !text_equal(before, walker->last) : !last || !has_same_pins(last, &event))
		*VEC_PUSH(arena, events) = event;
	return 0;
}

/* A copy that is merely older than the lock, or was reset, is taken as it is. */
static int is_rewritten(struct repo *repo, const struct tip *then, const struct tip *now,
			bool *rewritten, struct err *err)
{
	bool is_ahead = false, is_behind = false;

	*rewritten = false;
	if (text_equal(then->commit.hex, now->commit.hex) || now->date < then->date)
		return 0;
	if (repo_ancestors(repo, &now->commit, &then->commit, 1, &is_ahead, NULL, err) < 0 ||
	    (!is_ahead && repo_has_commit(repo, &then->commit) &&
	     repo_ancestors(repo, &then->commit, &now->commit, 1, &is_behind, NULL, err) < 0))
		return -1;
	*rewritten = !is_ahead && !is_behind;
	return 0;
}

static int pass_through(struct walker *walker, const struct commit_id *tip,
			const struct commit_id *commit, struct err *err)
{
	if (text_equal(tip->hex, commit->hex))
		return 0;
	return repo_turn_to(walker->reader.repo, walker->deriver->arena, tip, commit,
			    &walker->timeline->turns, err);
}

/* A pull's merge puts the old tip on a side line, and a rewrite drops it. Neither makes a pin
 * young. */
static int inherit(struct walker *walker, const struct product_past *past, const struct tip *branch,
		   const struct commit_id *tip, struct err *err)
{
	struct timeline *timeline = walker->timeline;
	const struct timeline *before = past->timeline;
	struct strs merges = map_keys(walker->deriver->arena, &before->turns);
	bool rewritten;

	VEC_EACH(merge, &merges)
		map_put(walker->deriver->arena, &timeline->turns, *merge,
			map_get(&before->turns, *merge));
	if (is_rewritten(walker->reader.repo, &before->tip, branch, &rewritten, err) < 0 ||
	    pass_through(walker, tip, &before->tip.commit, err) < 0 ||
	    pass_through(walker, &branch->commit, &before->tip.commit, err) < 0)
		return -1;
	if (before->is_outdated)
		return 0;
	timeline->kept = rewritten ? before->events.len : before->kept;
	timeline->kept_to = rewritten ? before->tip.date : before->kept_to;
	return walker_keep(walker, past, &before->events, timeline->kept, &timeline->events, err);
}

/* Up to `kept_to`, the events that were kept tell what was pinned. */
static int add_changes(struct walker *walker, const struct changes *changes, struct err *err)
{
	int64_t start = walker->timeline->kept > 0 ? walker->timeline->kept_to : INT64_MIN;

	VEC_EACH(change, changes) {
		bool is_overtaken =
			change + 1 < changes->at + changes->len && change[1].date <= start;
		struct pin_event event = { change->commit,
					   change->date > start ? change->date : start };
		struct found_pins found;

		if (pin_reader_read(&walker->reader, change, &found, err) < 0)
			return -1;
		if (change->date <= start && (is_overtaken || found.len == 0))
			continue;
		if (walker_add(walker, event, &found, err) < 0)
			return -1;
	}
	return 0;
}

/* Old rules that saw another pin than the new ones, at the same moment, were wrong. */
static bool contradicts(const struct timeline *old, const struct timeline *new)
{
	const struct pin_event *then = pin_events_at(&old->events, old->tip.date), *pin;
	const struct pin_event *now = pin_events_at(&new->events, old->tip.date);

	if (!then || !then->pin || !now || !now->pin)
		return false;
	for (size_t i = 0; (pin = pin_event_nth(now, i)); i++) {
		if (pin->version ? text_equal(pin->version, then->version)
				 : text_equal(pin->pin, then->pin))
			return false;
	}
	return true;
}

/* A rule that was changed to follow a move does not make the pin young. */
static int prepend_outdated(struct walker *walker, const struct product_past *past,
			    const struct changes *changes, struct err *err)
{
	struct timeline *timeline = walker->timeline;
	const struct timeline *old = past->timeline;
	int64_t first = timeline->events.len > 0 ? timeline->events.at->date : INT64_MAX;

	if (contradicts(old, timeline))
		return 0;
	while (timeline->kept < old->events.len && old->events.at[timeline->kept].date < first)
		timeline->kept++;
	if (timeline->kept == 0)
		return 0;
	timeline->kept_to = first < old->tip.date ? first : old->tip.date;
	timeline->events = (struct pin_events){ 0 };
	walker->last = NULL;
	if (walker_keep(walker, past, &old->events, timeline->kept, &timeline->events, err) < 0)
		return -1;
	return add_changes(walker, changes, err);
}

int walker_walk(struct walker *walker, const struct product_past *past, const struct tip *branch,
		const struct commit_id *tip, struct err *err)
{
	struct timeline *timeline = walker->timeline;
	struct arena *arena = walker->deriver->arena;
	struct changes changes;

	if ((past->timeline && inherit(walker, past, branch, tip, err) < 0) ||
	    pass_through(walker, tip, &branch->commit, err) < 0 ||
	    repo_trace(walker->reader.repo, arena, tip, &timeline->turns, &walker->reader.paths,
		       &changes, err) < 0)
		return err_wrap(err, "%s", node_place(arena, timeline->product->node));
	if (add_changes(walker, &changes, err) < 0)
		return -1;
	return past->timeline && past->timeline->is_outdated
		       ? prepend_outdated(walker, past, &changes, err)
		       : 0;
}

int walker_read_tree(struct pin_reader *reader, const struct commit_id *head,
		     struct found_pins *found, struct strs *untracked, struct err *err)
{
	struct checkout_files files;
	struct found_pins staged;
	struct change change;

	if (repo_look(reader->repo, reader->arena, head, &reader->paths, &change, err) < 0)
		return -1;
	if (!checkout_dir(reader->repo))
		return pin_reader_read(reader, &change, found, err);
	if (checkout_look(reader->repo, reader->arena, &reader->paths, &change, &files, err) < 0 ||
	    pin_reader_read(reader, &(struct change){ *head, .files = files.on_disk }, found, err) <
		    0 ||
	    pin_reader_read(reader, &(struct change){ *head, .files = files.staged }, &staged,
			    err) < 0)
		return -1;
	VEC_EACH(pin, &staged)
		*VEC_PUSH(reader->arena, found) = *pin;
	for (size_t i = 0; i < reader->paths.len; i++) {
		if (!files.is_tracked[i])
			strs_add(reader->arena, untracked, reader->paths.at[i]);
	}
	return 0;
}

/* A change that adds a rule along with its file must be able to bring its lock, too. */
static int check_rules(struct walker *walker, struct repo *checkout, struct err *err)
{
	struct pin_reader reader =
		pin_reader_open(walker->deriver->arena, checkout, walker->reader.rules);
	struct strs untracked = { 0 };
	struct found_pins found;
	struct commit_id head;

	if (resolver_check(&walker->resolver, err) < 0)
		return -1;
	if (pin_reader_check(&walker->reader, err) == 0)
		return 0;
	if (!checkout || repo_resolve(checkout, NULL, &head, err) < 0 ||
	    walker_read_tree(&reader, &head, &found, &untracked, err) < 0)
		return -1;
	for (size_t i = 0; i < reader.rules->len; i++)
		walker->reader.has_matched[i] |= reader.has_matched[i];
	return pin_reader_check(&walker->reader, err);
}

static bool has_later_rules(const struct rules *rules)
{
	return rules->len > 1 ||
	       (rules->at->through && has_later_rules(&rules->at->through->rules));
}

/* A pin that only a later rule finds must count, also where there is only the lock. */
static int add_all_rules(struct walker *first, const struct product_past *past, struct err *err)
{
	struct timeline *timeline = first->timeline;
	struct timeline all = { timeline->product, timeline->dependency, timeline->upstream };
	struct walker walker = walker_open(first->deriver, first->reader.repo, &all);
	bool is_same;

	walker_use_all_rules(&walker);
	if (walker_walk(&walker, past, &timeline->tip, &timeline->tip.commit, err) < 0)
		return -1;
	is_same = all.events.len == timeline->events.len;
	for (size_t i = 0; is_same && i < all.events.len; i++)
		is_same = all.events.at[i].also.len == timeline->events.at[i].also.len;
	if (!is_same)
		timeline->all_rules = all.events;
	return 0;
}

int derive_timeline(struct deriver *deriver, const struct product_past *past,
		    enum derive_at derive_at, struct repo *checkout, struct timeline *timeline,
		    struct err *err)
{
	const struct product *product = timeline->product;
	struct repo *repo = deriver_repo(deriver, product->git, err);
	struct walker walker = walker_open(deriver, repo, timeline);

	if (!repo ||
	    deriver_tip(deriver, product->git, past->timeline ? &past->timeline->tip : NULL,
			derive_at, &timeline->tip, err) < 0)
		return err_wrap(err, "%s", node_place(deriver->arena, product->node));
	if (walker_walk(&walker, past, &timeline->tip, &timeline->tip.commit, err) < 0)
		return -1;
	if (has_later_rules(&timeline->dependency->rules) &&
	    (derive_at == AT_NEWEST || (past->timeline && past->timeline->format > 1)) &&
	    add_all_rules(&walker, past, err) < 0)
		return -1;
	return check_rules(&walker, checkout, err);
}

int keep_timeline(struct deriver *deriver, const struct product_past *past,
		  struct timeline *timeline, struct err *err)
{
	const struct timeline *before = past->timeline;
	struct walker walker;

	*timeline = *before;
	timeline->events = timeline->all_rules = (struct pin_events){ 0 };
	walker = walker_open(deriver, NULL, timeline);
	if (walker_keep(&walker, past, &before->all_rules, before->all_rules.len,
			&timeline->all_rules, err) < 0)
		return -1;
	return walker_keep(&walker, past, &before->events, before->events.len, &timeline->events,
			   err);
}
