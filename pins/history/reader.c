#include "pins/history/reader.h"

#include "pins/version.h"

/* What one rule last found at one of its paths. */
struct memo {
	struct file_state file;
	struct found_pins pins;
	bool ever_existed, ever_in_comment, ever_binary;
};

struct pin_reader pin_reader_open(struct arena *arena, struct repo *repo, const struct rules *rules)
{
	struct pin_reader reader = { arena, repo, rules };

	VEC_EACH(rule, rules)
		strs_add_all(arena, &reader.paths, rule->path.at);
	reader.memos = arena_alloc(arena, reader.paths.len * sizeof *reader.memos);
	reader.has_matched = arena_alloc(arena, rules->len);
	return reader;
}

static int apply(struct pin_reader *reader, const struct rule *rule, const struct change *change,
		 size_t index, struct err *err)
{
	AUTO(buf_free) struct buf file = { 0 };
	struct arena *arena = reader->arena;
	struct memo *memo = &reader->memos[index];
	const char *path = reader->paths.at[index], *what = change->files[index].on_disk;

	memo->file = change->files[index];
	memo->pins = (struct found_pins){ 0 };
	memo->ever_existed |= memo->file.kind != FILE_ABSENT;
	if (rule->submodule && memo->file.kind == FILE_SUBMODULE) {
		struct commit_id commit = file_state_commit(&memo->file);
		const char *id = arena_strdup(arena, commit.hex);

		*VEC_PUSH(arena, &memo->pins) =
			(struct found_pin){ rule, path, .text = id, .commit = id };
		return matches_parse(arena, memo->pins.at, err);
	}
	if (rule->submodule || memo->file.kind != FILE_BLOB)
		return 0;
	if (!what)
		what = arena_printf(arena, "%s at commit %.12s", path, change->commit.hex);
	if (repo_read(reader->repo, &memo->file, what, &file, err) < 0)
		return -1;
	if (matches_find(arena, rule, path, &file, &memo->pins, &memo->ever_in_comment, err) < 0)
		return err_wrap(err, "%s", what);
	return 0;
}

/* Two rules can find one pin. */
static void add_pin(struct arena *arena, const struct found_pin *found, bool is_fallback,
		    struct found_pins *pins)
{
	VEC_EACH(known, pins) {
		if (text_equal(known->path, found->path) && known->offset == found->offset)
			return;
	}
	*VEC_PUSH(arena, pins) = *found;
	pins->at[pins->len - 1].is_fallback = is_fallback;
}

int pin_reader_read(struct pin_reader *reader, const struct change *change, struct found_pins *pins,
		    struct err *err)
{
	size_t index = 0;

	*pins = (struct found_pins){ 0 };
	VEC_EACH(rule, reader->rules) {
		bool *has_matched = &reader->has_matched[rule - reader->rules->at];
		bool is_fallback = pins->len > 0,
		     is_hidden = is_fallback && !reader->reads_fallbacks;

		for (size_t end = index + rule->path.len; index < end; index++) {
			struct memo *memo = &reader->memos[index];

			/* A rule that an earlier one hides is still tried, until it is known to
			 * work. */
			if (is_hidden && *has_matched)
				continue;
			if (!file_state_equal(&memo->file, &change->files[index]) &&
			    apply(reader, rule, change, index, err) < 0)
				return err_wrap(err, "%s", node_place(reader->arena, rule->node));
			VEC_EACH(found, &memo->pins) {
				*(found->text ? has_matched : &memo->ever_binary) = true;
				if (!is_hidden)
					add_pin(reader->arena, found, is_fallback, pins);
			}
		}
	}
	return 0;
}

static const char *why_no_match(const struct rule *rule, const struct memo *memos)
{
	for (size_t i = 0; i < rule->path.len; i++) {
		if (memos[i].ever_binary)
			return "is not UTF-8 text; save it as UTF-8";
		if (memos[i].ever_in_comment)
			return "has it only in comments, which are no pins";
	}
	return rule->submodule ? "is no submodule" : "exists, so check the patterns";
}

int pin_reader_check(const struct pin_reader *reader, struct err *err)
{
	const struct memo *memos = reader->memos;

	VEC_EACH(rule, reader->rules) {
		const char *paths = strs_join(reader->arena, &rule->path, " or ");
		const char *why = why_no_match(rule, memos);
		bool existed = false;

		for (size_t i = 0; i < rule->path.len; i++)
			existed |= memos++->ever_existed;
		if (reader->has_matched[rule - reader->rules->at])
			continue;
		if (!existed)
			return node_fail(rule->node, err,
					 "the rule never matches: no commit has %s; check the path",
					 paths);
		return node_fail(rule->node, err, "the rule never matches: %s %s", paths, why);
	}
	return 0;
}

const char *found_pin_fill(struct arena *arena, const struct found_pin *found, const char *template)
{
	const char *version = found->version ? found->version : version_in(found->text);

	template = text_replace(arena, template, "{version}", version ? version : found->text);
	template = text_replace(arena, template, "{commit}", found->commit ? found->commit : "");
	return text_replace(arena, template, "{pin}", found->text);
}
