#include "pins/advisories/prose.h"

#include <ctype.h>
#include <string.h>

#include "pins/versions/version.h"

enum role {
	EXACTLY,
	FROM,
	ABOVE,
	BELOW,
	THROUGH,
};

/* Each "V" is a version. Where one phrase starts another, the longer comes first. */
static const struct phrase {
	const char *words;
	enum role role;
} phrases[] = {
	{ "< V", BELOW },
	{ "before V", BELOW },
	{ "below V", BELOW },
	{ "prior to V", BELOW },
	{ "earlier than V", BELOW },
	{ "older than V", BELOW },
	{ "lower than V", BELOW },
	{ "less than V", BELOW },
	{ "up to but not including V", BELOW },
	{ "up to excluding V", BELOW },
	{ "<= V", THROUGH },
	{ "≤ V", THROUGH },
	{ "through V", THROUGH },
	{ "up to V", THROUGH },
	{ "up to and including V", THROUGH },
	{ "prior to and including V", THROUGH },
	{ "before and including V", THROUGH },
	{ "to V", THROUGH },
	{ "- V", THROUGH },
	{ "V and|or earlier|prior|below|before|older|lower|previous", THROUGH },
	{ ">= V", FROM },
	{ "≥ V", FROM },
	{ "from|since V", FROM },
	{ "starting from|with V", FROM },
	{ "V and|or later|above|newer|higher|up", FROM },
	{ "> V", ABOVE },
	{ "after V", ABOVE },
	{ "next of V", ABOVE },
	{ "=|== V", EXACTLY },
	{ "[ V ]", EXACTLY },
	{ "[ V , )|]", FROM },
	{ "( V , )|]", ABOVE },
	{ "(|[ , V )", BELOW },
	{ "(|[ , V ]", THROUGH },
	{ "[ V ,", FROM },
	{ "( V ,", ABOVE },
	{ "V )", BELOW },
	{ "V ]", THROUGH },
	{ "V", EXACTLY },
};

struct clause {
	enum role role;
	const char *version;
	bool is_led; /* words or a sign come before the version */
};

static bool is_filler(const struct package_filter *filter, const char *word)
{
	return text_index(WORDS("all", "any", "the", "version", "versions", "release", "releases",
				"affects", "v"),
			  word) >= 0 ||
	       strs_has(&filter->names, word);
}

static size_t word_length(const char *text)
{
	if (strchr("<>=", *text))
		return strspn(text, "<>=");
	if (strchr(",;&|", *text))
		return strspn(text, (char[]){ *text, '\0' });
	if (strchr("()[]", *text))
		return 1;
	if (text_after(text, "≤") || text_after(text, "≥"))
		return strlen("≤");
	return strcspn(text, " \t\r\n<>=,;&|()[]");
}

/* Signs, separators, versions, and other words in lower case, less those that add nothing. */
static struct strs words_of(struct arena *arena, const struct package_filter *filter,
			    const char *text)
{
	struct strs words = { 0 };

	text = text_replace(arena, text_replace(arena, text, "\u00a0", " "), "–", " - ");
	while (*(text += strspn(text, " \t\r\n"))) {
		size_t len = word_length(text);
		bool ends_sentence = len > 1 && text[len - 1] == '.';
		char *word = arena_copy(arena, text, len - ends_sentence);

		for (char *at = word; *at && !strpbrk(word, "0123456789"); at++)
			*at = (char)tolower((unsigned char)*at);
		if (!is_filler(filter, word))
			strs_add(arena, &words, word);
		text += len;
	}
	return words;
}

/* Only a prefix that says nothing may be dropped: "pre-1.2" is not 1.2. */
static bool is_version(struct arena *arena, const struct package_filter *filter, const char *word)
{
	size_t len = strcspn(word, "0123456789");
	char *prefix = arena_copy(arena, word, len);
	struct strs parts;

	for (char *at = prefix; *at; at++)
		*at = (char)tolower((unsigned char)*at);
	parts = text_split(arena, prefix, "-_.");
	VEC_EACH(part, &parts) {
		if (!is_filler(filter, *part))
			return text_is_hex(word, 7, 40);
	}
	return word[len] != '\0';
}

/* The number of `words` that the phrase takes up; 0 if they do not start with it. */
static size_t match_phrase(struct arena *arena, const struct package_filter *filter,
			   const struct phrase *phrase, const char *const words[],
			   struct clause *clause)
{
	struct strs wanted = text_split(arena, phrase->words, " ");

	clause->role = phrase->role;
	clause->is_led = phrase->words[0] != 'V';
	for (size_t i = 0; i < wanted.len; i++) {
		struct strs choices = text_split(arena, wanted.at[i], "|");
		bool wants_version = text_equal(wanted.at[i], "V");

		if (!words[i] || !(wants_version ? is_version(arena, filter, words[i])
						 : strs_has(&choices, words[i])))
			return 0;
		if (wants_version)
			clause->version = words[i];
	}
	return wanted.len;
}

static size_t read_clause(struct arena *arena, const struct package_filter *filter,
			  const char *const words[], struct clause *clause)
{
	ARRAY_EACH(phrase, phrases) {
		size_t len = match_phrase(arena, filter, phrase, words, clause);

		/* In "1.0 and before 1.4", the last words open the next clause. */
		if (len > 0 && !(words[len] && is_version(arena, filter, words[len]) && len > 2 &&
				 words[0] == clause->version))
			return len;
	}
	return 0;
}

/* A range as it is being read. A missing end has no version. */
struct interval {
	struct clause low, high;
};

static bool is_upper(const struct clause *clause)
{
	return clause->role >= BELOW;
}

static int compare_bounds(const struct ordering *ordering, const char *a, const char *b)
{
	return ordering->compare(a + strcspn(a, "0123456789"), b + strcspn(b, "0123456789"));
}

/* Whether the clause is the other end of the interval, and not the start of another. */
static bool completes(const struct ordering *ordering, const struct interval *interval,
		      const struct clause *clause, bool is_apart)
{
	if (is_upper(clause))
		return !interval->high.version && (interval->low.role != EXACTLY || !is_apart);
	return clause->role != EXACTLY && !interval->low.version && interval->high.version &&
	       compare_bounds(ordering, clause->version, interval->high.version) < 0;
}

/* Reads an "(inclusive)" or the like after a clause, and returns the number of its words. */
static size_t read_qualifier(const char *const words[], struct clause *clause)
{
	bool is_enclosed = text_equal(words[0], "(") && words[1] && text_equal(words[2], ")");
	int found = text_index(
		WORDS("inclusive", "exclusive", "including", "excluding", "included", "excluded"),
		words[is_enclosed]);

	if (found < 0 || (found > 1 && !is_enclosed))
		return 0;
	if (is_upper(clause))
		clause->role = found % 2 ? BELOW : THROUGH;
	else if (clause->role != EXACTLY || found % 2)
		clause->role = found % 2 ? ABOVE : FROM;
	return is_enclosed ? 3 : 1;
}

/* In "before 1.2.8 and 1.3.3", the words hold for both. False if there is no telling. */
static bool share_words(struct arena *arena, const struct ordering *ordering,
			const struct interval *before, struct interval *next, enum verdict verdict)
{
	const char *version = next->low.version, *end = before->high.version;

	if (next->high.version || next->low.role != EXACTLY || next->low.is_led ||
	    version_wildcard_stem(arena, version))
		return true;
	if (!end)
		return before->low.role == EXACTLY;
	if (verdict != VERDICT_AFFECTED || !before->high.is_led ||
	    (before->low.version && before->high.role != BELOW))
		return true;
	*next = *before;
	next->high.version = version;
	return ordering->find(version) && ordering->find(end) &&
	       !ordering->shares_branch(ordering->find(version), ordering->find(end));
}

static void add_interval(struct arena *arena, const struct interval *interval, struct span span,
			 struct record *record)
{
	const char *low = interval->low.version, *high = interval->high.version;
	const char *either = low ? low : high;

	if (text_is_hex(either, 7, 40) && strpbrk(either, "abcdef"))
		span.kind = SPAN_COMMITS;
	*(interval->low.role == ABOVE ? &span.above : &span.from) = low;
	if (high)
		strs_add(arena, interval->high.role == BELOW ? &span.fixed : &span.last, high);
	if (!high && interval->low.role == EXACTLY) {
		strs_add(arena, &span.last, low);
		if (span.kind == SPAN_VERSIONS && !version_wildcard_stem(arena, low))
			span.kind = SPAN_LISTED;
	}
	record_add_span(arena, record, span);
}

static bool read_intervals(struct arena *arena, const struct package_filter *filter,
			   const char *const words[], const struct span *like,
			   struct record *record)
{
	VEC(struct interval) intervals = { 0 };
	bool is_apart = false, is_alternative = false, is_over = true;

	while (words && *words) {
		struct interval *last = is_over ? NULL : &intervals.at[intervals.len - 1];
		struct clause clause = { EXACTLY, *words };
		size_t len = read_clause(arena, filter, words, &clause);

		if (len == 0) {
			bool divides = text_index(WORDS(";", "|", "||", "or"), *words) >= 0;

			if (!divides && text_index(WORDS(",", "and", "&", "&&"), *words) < 0)
				return false;
			is_over |= divides;
			is_alternative = **words == '|';
			is_apart = true;
			words++;
			continue;
		}
		len += read_qualifier(words + len, &clause);
		clause.is_led |= is_alternative;
		if (!last || !completes(filter->ordering, last, &clause, is_apart))
			last = VEC_PUSH(arena, &intervals);
		*(is_upper(&clause) ? &last->high : &last->low) = clause;
		is_apart = is_alternative = is_over = false;
		words += len;
	}
	for (size_t i = 1; i < intervals.len; i++) {
		if (!share_words(arena, filter->ordering, &intervals.at[i - 1], &intervals.at[i],
				 like->verdict))
			return false;
	}
	VEC_EACH(interval, &intervals)
		add_interval(arena, interval, *like, record);
	return intervals.len > 0;
}

/* The dash of "1.2.0-1.2.7", but not that of a pre-release or of a packager's revision; or NULL. */
static const char *range_dash(const struct ordering *ordering, const char *word)
{
	const char *start = word + strcspn(word, "0123456789");
	size_t width = strspn(start, "0123456789");

	for (const char *dash = start; start[width] == '.' && (dash = strchr(dash + 1, '-'));) {
		const char *end = dash + 1 + (dash[1] == 'v');
		size_t len = strspn(end, "0123456789");

		if (len > 0 && len <= width + 1 && end[len] == '.' &&
		    strspn(end + len + 1, "0123456789x*") > 0 && !strchr(end, '-') &&
		    compare_bounds(ordering, start, end) < 0)
			return dash;
	}
	return NULL;
}

/* Writes "between A and B" and "A-B" as "A to B". */
static struct strs spell_out(struct arena *arena, const struct ordering *ordering,
			     struct strs words)
{
	struct strs plain = { 0 };

	for (size_t i = 0; i < words.len; i++) {
		const char *word = words.at[i],
			   *dash = ordering->is_literal ? NULL : range_dash(ordering, word);

		if (text_equal(word, "between") && i + 2 < words.len &&
		    text_equal(words.at[i + 2], "and"))
			words.at[i + 2] = "to";
		else if (dash && (i == 0 || text_index(WORDS(",", ";", "and", "or", "||", "from"),
						       words.at[i - 1]) >= 0))
			strs_add_all(arena, &plain,
				     WORDS(arena_copy(arena, word, (size_t)(dash - word)), "to",
					   dash + 1));
		else
			strs_add(arena, &plain, word);
	}
	return plain;
}

void prose_add_range(struct arena *arena, const struct package_filter *filter, const char *text,
		     const struct span *like, struct record *record)
{
	struct strs words = spell_out(arena, filter->ordering, words_of(arena, filter, text));

	if (words.len == 0 ? strcasestr(text, "all") != NULL
			   : words.len == 1 && text_equal(words.at[0], "*")) {
		record_add_span(arena, record, *like);
		return;
	}
	/* Of what is affected, "fixed in 1.2" says "before 1.2". */
	if (like->verdict == VERDICT_AFFECTED && words.len >= 3 &&
	    text_equal(words.at[0], "fixed") && text_equal(words.at[1], "in")) {
		words.at[0] = "prior";
		words.at[1] = "to";
	}
	if (!read_intervals(arena, filter, words.at, like, record))
		record->problem = arena_printf(arena, "'%.80s' is not a range", text);
}

const char *prose_bound(struct arena *arena, const struct package_filter *filter, const char *text,
			const char *sign)
{
	struct strs words = text ? words_of(arena, filter, text) : (struct strs){ 0 };
	size_t first = words.len > 0 && text_equal(words.at[0], sign);

	return words.len == first + 1 ? words.at[first] : text;
}
