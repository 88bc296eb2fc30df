#include "pins/rules/matches.h"

#include <string.h>

#include "base/file.h"
#include "pins/rules/comments.h"
#include "pins/rules/gomod.h"

enum {
	LONGEST_CHAIN = 16, /* of constants */
	LONGEST_PIN = 1000,
	MOST_MATCHES = 1000,
};

struct search {
	struct arena scratch, *arena;
	const struct rule *rule;
	const char *path;
	const char *text, *live; /* with its comments, and without */
	size_t size;
	bool in_comment;
};

static void search_free(struct search *search)
{
	arena_free(&search->scratch);
}

static bool is_comment(const struct search *search, size_t offset)
{
	return search->live[offset] != search->text[offset];
}

static void take_parts(const struct match *match, struct found_pin *found)
{
	if (match_group(match, "version", NULL))
		found->version = match_group(match, "version", NULL);
	if (match_group(match, "commit", NULL))
		found->commit = match_group(match, "commit", NULL);
}

/* A pattern may reach on purpose into the comment of a live line, as in "uses: NAME@COMMIT # v1".
 */
static bool is_live(const struct search *search, const char *source, const struct match *match,
		    size_t pin)
{
	size_t start = match->starts[0];

	return !is_comment(search, pin) ||
	       ((strchr(source, '#') || strstr(source, "//")) && start < pin &&
		!is_comment(search, start) && !memchr(search->text + start, '\n', pin - start));
}

/* One walk of a pattern over one form of the file. */
struct scan {
	const struct pattern *pattern;
	const char *source; /* of the pattern */
	const char *text;
	size_t from;
};

/* The next live match. `found->rule` is NULL if there is none. */
static int next_pin(struct search *search, struct scan *scan, struct found_pin *found,
		    struct err *err)
{
	*found = (struct found_pin){ 0 };
	while (!found->rule && scan->from <= search->size) {
		struct match match;
		const char *text;
		size_t offset;

		if (pattern_search(search->arena, scan->pattern, scan->text, search->size,
				   scan->from, &match, err) < 0)
			return -1;
		if (!match.found)
			break;
		scan->from = match.end > match.starts[0] ? match.end : match.end + 1;
		if (!(text = match_group(&match, "pin", &offset)) || !text[strspn(text, "\n")])
			continue;
		if (!is_live(search, scan->source, &match, offset)) {
			search->in_comment = true;
			continue;
		}
		*found = (struct found_pin){ search->rule, search->path, offset, .text = text };
		take_parts(&match, found);
	}
	return 0;
}

static int add_match(struct search *search, const struct found_pin *found, struct found_pins *pins,
		     struct err *err)
{
	VEC_EACH(known, pins) {
		if (known->offset == found->offset)
			return 0;
	}
	if (strlen(found->text) > LONGEST_PIN)
		return err_set(err, ERR_INPUT, "the pin is over %d bytes long; narrow its group",
			       LONGEST_PIN);
	if (pins->len == MOST_MATCHES)
		return err_set(err, ERR_INPUT,
			       "it matches over %d times, and each match is a pin; narrow it, or "
			       "add 'after'",
			       MOST_MATCHES);
	*VEC_PUSH(&search->scratch, pins) = *found;
	return 0;
}

/*
 * Without the comments, a greedy pattern cannot run past a pin into one. With them, a pattern can
 * use one as its anchor. So both are searched.
 */
static int find_all(struct search *search, const struct pattern *pattern, const char *source,
		    struct found_pins *pins, struct err *err)
{
	struct scan scans[] = { { pattern, source, search->live },
				{ pattern, source, search->text } };
	struct found_pin found;

	ARRAY_EACH(scan, scans) {
		do {
			if (next_pin(search, scan, &found, err) < 0 ||
			    (found.rule && add_match(search, &found, pins, err) < 0))
				return -1;
		} while (found.rule);
	}
	return 0;
}

static int find_first(struct search *search, const char *source, size_t from,
		      struct found_pins *pins, struct err *err)
{
	const struct pattern *pattern = search->rule->match;
	struct found_pin live, whole;

	if (next_pin(search, &(struct scan){ pattern, source, search->live, from }, &live, err) <
		    0 ||
	    next_pin(search, &(struct scan){ pattern, source, search->text, from }, &whole, err) <
		    0)
		return -1;
	if (!live.rule || (whole.rule && whole.offset < live.offset))
		live = whole;
	return live.rule ? add_match(search, &live, pins, err) : 0;
}

/* An anchor may be a comment, such as "# renovate: runc". But beside a live one, that is a
 * leftover. */
static int find_after(struct search *search, const char *source, struct found_pins *pins,
		      struct err *err)
{
	struct found_pins after_comments = { 0 };
	bool any_live = false;
	struct match anchor;

	for (size_t from = 0; from <= search->size;
	     from = anchor.end + (anchor.end == anchor.starts[0])) {
		bool in_comment;

		if (pattern_search(&search->scratch, search->rule->after, search->text,
				   search->size, from, &anchor, err) < 0)
			return -1;
		if (!anchor.found)
			break;
		in_comment = anchor.end > anchor.starts[0] && is_comment(search, anchor.starts[0]);
		any_live |= !in_comment;
		if (find_first(search, source, anchor.end, in_comment ? &after_comments : pins,
			       err) < 0)
			return -1;
	}
	if (!any_live)
		*pins = after_comments;
	return 0;
}

/* While a value is the name of a constant in this file, each of that constant's values takes its
 * place. */
static int follow_one(struct search *search, const struct found_pin *start, struct found_pins *pins,
		      struct err *err)
{
	struct arena *scratch = &search->scratch;
	struct found_pins names = { 0 };

	*VEC_PUSH(scratch, &names) = *start;
	/* What is left in the end goes round in a circle. */
	for (int i = 0; i < LONGEST_CHAIN && names.len > 0; i++) {
		struct found_pins next = { 0 };

		VEC_EACH(name, &names) {
			const struct pattern *pattern =
				pattern_compile(scratch,
						text_replace(scratch, search->rule->follow, "{pin}",
							     pattern_quote(scratch, name->text)),
						err);
			struct found_pins values = { 0 };

			if (!pattern ||
			    find_all(search, pattern, search->rule->follow, &values, err) < 0 ||
			    (values.len == 0 && add_match(search, name, pins, err) < 0))
				return -1;
			VEC_EACH(value, &values) {
				value->constant = name->text;
				value->version = value->version ? value->version : name->version;
				value->commit = value->commit ? value->commit : name->commit;
				if (add_match(search, value, &next, err) < 0)
					return -1;
			}
		}
		names = next;
	}
	return 0;
}

/* A name that leads to no value is a pin itself, which cannot be placed. */
static int follow(struct search *search, struct found_pins *pins, struct err *err)
{
	struct found_pins names = *pins;

	*pins = (struct found_pins){ 0 };
	VEC_EACH(name, &names) {
		struct found_pins values = { 0 };

		if (follow_one(search, name, &values, err) < 0 ||
		    (values.len == 0 && add_match(search, name, pins, err) < 0))
			return -1;
		VEC_EACH(value, &values) {
			if (add_match(search, value, pins, err) < 0)
				return -1;
		}
	}
	return 0;
}

int matches_parse(struct arena *arena, struct found_pin *found, struct err *err)
{
	struct match parts;

	if (!found->rule->parse)
		return 0;
	if (pattern_search(arena, found->rule->parse, found->text, strlen(found->text), 0, &parts,
			   err) < 0)
		return -1;
	take_parts(&parts, found);
	return 0;
}

static int by_offset(const void *left, const void *right)
{
	const struct found_pin *a = left, *b = right;

	return (a->offset > b->offset) - (a->offset < b->offset);
}

static int keep(struct search *search, struct found_pin *found, struct found_pins *pins,
		struct err *err)
{
	if (text_equal(path_base(search->path), "go.mod") &&
	    !gomod_select(search->arena, search->live, found))
		return 0;
	found->line = text_line_at(search->text, found->offset);
	if (matches_parse(search->arena, found, err) < 0)
		return -1;
	*VEC_PUSH(search->arena, pins) = *found;
	return 0;
}

int matches_find(struct arena *arena, const struct rule *rule, const char *path,
		 const struct buf *file, struct found_pins *pins, bool *in_comment, struct err *err)
{
	/* A byte-order mark would keep ^ from matching the first line. */
	size_t mark = text_bom_length(buf_text(file), file->len);
	AUTO(search_free)
	struct search search = {
		.arena = arena, rule, path, buf_text(file) + mark, .size = file->len - mark
	};
	const char *source = node_get(rule->node, "match")->text;
	struct found_pins matches = { 0 };

	search.live = comments_blank(&search.scratch, path, search.text, search.size);
	if ((rule->after ? find_after(&search, source, &matches, err)
			 : find_all(&search, rule->match, source, &matches, err)) < 0 ||
	    (rule->follow && follow(&search, &matches, err) < 0))
		return -1;
	*in_comment |= search.in_comment;
	if (matches.len == 0 && memchr(search.text, '\0', search.size))
		*VEC_PUSH(arena, pins) = (struct found_pin){ rule, path };
	VEC_SORT(&matches, by_offset);
	VEC_EACH(found, &matches) {
		if (keep(&search, found, pins, err) < 0)
			return -1;
	}
	return 0;
}
