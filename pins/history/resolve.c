#include "pins/history/resolve.h"

#include <string.h>

#include "base/url.h"
#include "pins/history/place.h"

const char *found_pin_label(struct arena *arena, const struct found_pin *found)
{
	if (!found->text)
		return "(unreadable)";
	if (found->replacement && !text_equal(found->replacement, found->text))
		return arena_printf(arena, "%s %s", found->replacement, found->text);
	return found->rule->label ? found_pin_fill(arena, found, found->rule->label) : found->text;
}

/* A commit or version that is picked out beside the pin can change while the pin does not. */
const char *found_pin_key(struct arena *arena, const struct found_pin *found)
{
	return arena_printf(arena, "%s\n%s\n%s\n%s", found->path, found_pin_label(arena, found),
			    found->commit ? found->commit : "",
			    found->version ? found->version : "");
}

static struct hop_reader *reader_for(struct resolver *resolver, const struct hop *hop,
				     struct repo *repo)
{
	struct arena *arena = resolver->deriver->arena;

	VEC_EACH(known, &resolver->hops) {
		if (known->hop == hop)
			return known;
	}
	*VEC_PUSH(arena, &resolver->hops) =
		(struct hop_reader){ hop, pin_reader_open(arena, repo, &hop->rules) };
	return &resolver->hops.at[resolver->hops.len - 1];
}

static int resolve(struct resolver *resolver, struct found_pin found, struct pin_event pin,
		   struct pin_events *pins, struct err *err);

static const char *find_tag(struct arena *arena, struct repo *repo, const struct found_pin *found,
			    struct strs *tried)
{
	VEC_EACH(template, &found->rule->through->tag) {
		strs_add(arena, tried, found_pin_fill(arena, found, *template));
		if (repo_has_tag(repo, tried->at[tried->len - 1]))
			return tried->at[tried->len - 1];
	}
	return NULL;
}

/* Goes on with what the other repository pins at the tag that `found` names. */
static int take_hop(struct resolver *resolver, const struct found_pin *found, struct pin_event pin,
		    struct pin_events *pins, struct err *err)
{
	const struct hop *hop = found->rule->through;
	struct arena *arena = resolver->deriver->arena;
	struct repo *repo = deriver_repo(resolver->deriver, hop->git, err);
	const char *shown = url_redact(arena, hop->git), *tag;
	struct found_pins further = { 0 };
	struct strs tried = { 0 };
	struct hop_reader *hopping;
	struct commit_id commit;
	struct change state;

	if (!repo)
		return -1;
	tag = find_tag(arena, repo, found, &tried);
	hopping = reader_for(resolver, hop, repo);
	hopping->reader.reads_fallbacks = resolver->reads_fallbacks;
	hopping->found_a_tag |= tag != NULL;
	if (!tag) {
		hopping->missing = tried.at ? tried.at[0] : NULL;
		pin_trail(arena, &pin, "%s has no tag %s", shown, strs_join(arena, &tried, " or "));
	} else if (repo_resolve(repo, arena_printf(arena, "refs/tags/%s", tag), &commit, err) < 0 ||
		   repo_look(repo, arena, &commit, &hopping->reader.paths, &state, err) < 0 ||
		   pin_reader_read(&hopping->reader, &state, &further, err) < 0) {
		return -1;
	} else if (further.len == 0) {
		pin_trail(arena, &pin, "no rule matches in %s at %s", shown, tag);
	}
	if (further.len == 0)
		*VEC_PUSH(arena, pins) = pin;
	VEC_EACH(next, &further) {
		struct pin_event own = pin;

		own.trail = (struct strs){ 0 };
		strs_add_all(arena, &own.trail, pin.trail.at);
		pin_trail(arena, &own, "%s at %s (commit %.12s) has %s in %s:%zu", shown, tag,
			  commit.hex, next->text ? next->text : "no text", next->path, next->line);
		if (resolve(resolver, *next, own, pins, err) < 0)
			return -1;
	}
	return 0;
}

/* A module's path is its repository's address, but for a major version at its end. */
static bool is_engines_module(struct arena *arena, const struct engine *engine, const char *module)
{
	const char *last = strrchr(module, '/');
	uint64_t major;

	if (last && last[1] == 'v' && text_to_count(last + 2, &major))
		module = arena_copy(arena, module, (size_t)(last - module));
	return engine->git &&
	       url_same_repository(arena_printf(arena, "https://%s", module), engine->git);
}

/* "^1.2.0" and ">=1.2" name a version, and are not held to it. */
static bool is_range(const struct found_pin *found)
{
	const char *text = found->version ? found->version : found->text;
	const char *start = strstr(found->text, text);

	while (start && start > found->text && strchr("v= ", start[-1]))
		start--;
	return !found->commit && (strcspn(text, "<>^~!*") < strcspn(text, "0123456789") ||
				  (start && start > found->text && strchr("<>^~!", start[-1])));
}

static int resolve(struct resolver *resolver, struct found_pin found, struct pin_event pin,
		   struct pin_events *pins, struct err *err)
{
	struct arena *arena = resolver->deriver->arena;
	struct rule rule = *found.rule;

	if (found.replacement)
		pin_trail(arena, &pin, "%s replaces the module with %s", found.path,
			  found.replacement);
	if (!found.text) {
		pin_trail(arena, &pin, "%s is not UTF-8 text; save it as UTF-8", found.path);
	} else if (is_range(&found)) {
		pin.kind = PIN_BRANCH;
	} else if (rule.through) {
		return take_hop(resolver, &found, pin, pins, err);
	} else if (!text_equal(found.replacement, found.text)) {
		rule.own_numbering |=
			found.replacement &&
			!is_engines_module(arena, resolver->timeline->upstream->engine,
					   found.replacement);
		found.rule = &rule;
		if (pin_place(resolver->deriver, resolver->timeline, &found, &pin, err) < 0)
			return -1;
	}
	*VEC_PUSH(arena, pins) = pin;
	return 0;
}

/* The lock knows a pin only by its label, which must therefore say all that was found. */
static void recall(const struct resolver *resolver, const struct found_pin *found,
		   const char *label, struct pin_events *pins)
{
	bool is_offline = resolver->deriver->lab->settings->offline;
	const struct pin_event *pin;

	if (!resolver->locked || !found->text || !strstr(label, found->text) ||
	    (found->commit && !strstr(label, found->commit)) ||
	    (found->version && !strstr(label, found->version)))
		return;
	for (size_t i = resolver->locked->len; pins->len == 0 && i-- > 0;) {
		for (size_t j = 0; (pin = pin_event_nth(&resolver->locked->at[i], j)); j++) {
			if (!text_equal(pin->pin, label) || !text_equal(pin->path, found->path))
				continue;
			/* What could not be placed then may have been published since. */
			if (pin->kind == PIN_UNPLACED && !is_offline) {
				*pins = (struct pin_events){ 0 };
				return;
			}
			*VEC_PUSH(resolver->deriver->arena, pins) = *pin;
		}
	}
}

int resolver_add(struct resolver *resolver, const struct found_pin *found, struct pin_events *pins,
		 struct err *err)
{
	struct arena *arena = resolver->deriver->arena;
	const char *key = arena_printf(arena, "%p\n%s\n%s\n%s", (const void *)found->rule,
				       found_pin_key(arena, found), found->text ? found->text : "",
				       found->constant ? found->constant : "");
	struct pin_events *placed = map_get(&resolver->placed, key);

	if (!placed) {
		struct pin_event pin = { .path = found->path,
					 .pin = found_pin_label(arena, found),
					 .kind = PIN_UNPLACED };

		placed = ARENA_NEW(arena, struct pin_events);
		if (found->constant)
			pin_trail(arena, &pin, "it is the value of %s", found->constant);
		recall(resolver, found, pin.pin, placed);
		if (placed->len == 0 && resolve(resolver, *found, pin, placed, err) < 0)
			return -1;
		map_put(arena, &resolver->placed, key, placed);
	}
	VEC_EACH(pin, placed) {
		struct pin_event *own = VEC_PUSH(arena, pins);

		*own = *pin;
		own->line = found->line;
		own->also = (struct pin_events){ 0 };
	}
	return 0;
}

int resolver_check(const struct resolver *resolver, struct err *err)
{
	VEC_EACH(hop, &resolver->hops) {
		if (!hop->found_a_tag)
			return node_fail(
				hop->hop->rules.at->node->parent->parent, err,
				"the rule never matches: it finds no tag, such as %s; check 'tag'",
				hop->missing);
		if (pin_reader_check(&hop->reader, err) < 0)
			return -1;
	}
	return 0;
}

int resolver_place_again(struct resolver *resolver, struct pin_event *pin, struct err *err)
{
	static const struct rule plain;
	struct found_pin found = { &plain, .text = pin->pin, .commit = pin->engine_commit.hex };
	struct pin_event placed = { 0 };

	if (pin->kind != PIN_COMMIT)
		return 0;
	if (pin_place(resolver->deriver, resolver->timeline, &found, &placed, err) < 0)
		return -1;
	pin->kind = placed.kind;
	pin->version = placed.version;
	pin->holds = placed.holds;
	return 0;
}
