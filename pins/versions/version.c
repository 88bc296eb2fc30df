#include "pins/versions/version.h"

#include <stdlib.h>
#include <string.h>

#include "pins/versions/ordering.h"

/* A run of digits or of letters. */
struct token {
	const char *text;
	size_t len;
};

static bool is_digit(char c)
{
	return c >= '0' && c <= '9';
}

static bool is_letter(char c)
{
	return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

const char *version_in(const char *text)
{
	const char *start = text + strcspn(text, "0123456789"), *word = start;

	while (word > text && is_letter(word[-1]))
		word--;
	/* In "abc123" the digits are part of a word; in "v1" and "go1.22" they are not. */
	if (!*start || (start - word > 1 && start[strspn(start, "0123456789")] != '.'))
		return NULL;
	for (const char *at = start; *at; at++) {
		if (!is_digit(*at) && !is_letter(*at) && !strchr(".-_+~", *at))
			return NULL;
	}
	return start;
}

static struct token next_token(const char **at)
{
	struct token token;

	while (**at && **at != '+' && !is_digit(**at) && !is_letter(**at))
		++*at;
	token.text = *at;
	while (is_digit(*token.text) ? is_digit(**at) : is_letter(**at))
		++*at;
	token.len = (size_t)(*at - token.text);
	return token;
}

/* The next of the leading numbers; empty once they have ended. */
static struct token next_number(const char **at)
{
	bool goes_on = is_digit(**at) || ((**at == '.' || **at == '_') && is_digit((*at)[1]));

	return goes_on ? next_token(at) : (struct token){ "", 0 };
}

static int compare_numbers(struct token a, struct token b)
{
	for (; a.len > 0 && *a.text == '0'; a.len--)
		a.text++;
	for (; b.len > 0 && *b.text == '0'; b.len--)
		b.text++;
	if (a.len != b.len)
		return a.len < b.len ? -1 : 1;
	return memcmp(a.text, b.text, a.len);
}

static bool is_stage(const char *suffix)
{
	static const char *const stages[] = { "alpha", "beta", "dev", "pre", "rc" };
	const char *word = suffix + strspn(suffix, ".-_~");

	ARRAY_EACH(stage, stages) {
		if (strncasecmp(word, *stage, strlen(*stage)) == 0)
			return true;
	}
	return (*word == 'a' || *word == 'b') && is_digit(word[1]);
}

/* Of what follows the numbers: -1 for a pre-release, 0 for nothing, 1 for a patch level. */
static int suffix_rank(const char *suffix)
{
	if (!*suffix || *suffix == '+')
		return 0;
	return strchr("-~", *suffix) || is_stage(suffix) ? -1 : 1;
}

static const char *suffix_of(const char *version)
{
	while (next_number(&version).len > 0)
		continue;
	return version;
}

/* Up to the end of either, or to a "+". */
static int compare_tokens(const char *a, const char *b)
{
	int order = 0;

	while (order == 0) {
		struct token x = next_token(&a), y = next_token(&b);

		if (x.len == 0 || y.len == 0)
			return (x.len > 0) - (y.len > 0);
		if (is_digit(*x.text) && is_digit(*y.text))
			order = compare_numbers(x, y);
		else if ((order = strncasecmp(x.text, y.text, x.len < y.len ? x.len : y.len)) == 0)
			order = (x.len > y.len) - (x.len < y.len);
	}
	return order;
}

static int compare_leading_numbers(const char *a, const char *b)
{
	for (;;) {
		struct token x = next_number(&a), y = next_number(&b);
		int order = compare_numbers(x, y);

		if (order != 0 || (x.len == 0 && y.len == 0))
			return order;
	}
}

static int compare_without_builds(const char *a, const char *b)
{
	int order = compare_leading_numbers(a, b);

	if (order == 0)
		order = suffix_rank(suffix_of(a)) - suffix_rank(suffix_of(b));
	return order ? order : compare_tokens(suffix_of(a), suffix_of(b));
}

static const char *build_of(const char *version)
{
	const char *plus = strchr(version, '+');

	return plus && strcmp(plus, "+incompatible") != 0 ? plus + 1 : "";
}

static int compare(const char *a, const char *b)
{
	int order = compare_without_builds(a, b);

	return order ? order : compare_tokens(build_of(a), build_of(b));
}

/* A bound that names no build stands for all builds of its version. */
static int compare_to_bound(const char *version, const char *bound)
{
	return (version_has_build(bound) ? compare : compare_without_builds)(version, bound);
}

static bool shares_numbers(const char *a, const char *b)
{
	return compare_leading_numbers(a, b) == 0;
}

bool version_has_build(const char *version)
{
	return *build_of(version) != '\0';
}

uint64_t version_major(const char *version)
{
	return strtoull(version, NULL, 10);
}

static bool is_prerelease(const char *version)
{
	return suffix_rank(suffix_of(version)) < 0;
}

bool version_names_stage(const char *version)
{
	return is_stage(suffix_of(version));
}

/* The branch is 1.2.x for 1.2.8, and 50.x for 50.1. */
static bool shares_branch(const char *version, const char *other)
{
	struct token number = next_number(&other), following = next_number(&other);

	do {
		if (compare_numbers(next_number(&version), number) != 0)
			return false;
		number = following;
		following = next_number(&other);
	} while (following.len > 0);
	return true;
}

const char *version_branch(struct arena *arena, const char *version)
{
	const char *at = version, *end;

	next_number(&at);
	end = at;
	for (const char *before = at; next_number(&at).len > 0; before = at)
		end = before;
	return arena_printf(arena, "%.*s.x", (int)(end - version), version);
}

const char *version_wildcard_stem(struct arena *arena, const char *text)
{
	const char *start = text + strcspn(text, "0123456789"), *rest = suffix_of(start);

	if (!*start || !strpbrk(rest, "xX*") || rest[strspn(rest, ".xX*")] ||
	    (*rest != '.' && *rest != '*'))
		return NULL;
	return arena_copy(arena, start, (size_t)(rest - start));
}

bool version_may_name_series(const char *version)
{
	next_number(&version);
	next_number(&version);
	return !*version;
}

const char *version_commit(struct arena *arena, const char *text)
{
	char *label, *id;

	if (!strpbrk(text, "_-+@#"))
		return NULL;
	label = text_replace(arena, text, "+incompatible", "");
	id = label + strlen(label);
	while (id > label && !strchr("_-+@#", id[-1]))
		id--;
	if (id == label)
		return NULL;
	id += *id == 'g';
	/* Eight or more digits alone are more likely a date, but for Go's, which has a dash before.
	 */
	if (strspn(id, "0123456789") == strlen(id) && strlen(id) != 7 && strlen(id) != 12)
		return NULL;
	return text_is_hex(id, 7, 40) ? id : NULL;
}

/* Some projects write 8_5_0 in a tag for 8.5.0. */
static const char *find_in_tag(struct arena *arena, const char *text)
{
	const char *version = version_in(text);

	if (!version || version[strspn(version, "0123456789_")])
		return version;
	return text_replace(arena, version, "_", ".");
}

const struct ordering ordering_default = {
	.name = "default",
	.find = version_in,
	.find_in_tag = find_in_tag,
	.compare = compare,
	.compare_to_bound = compare_to_bound,
	.shares_numbers = shares_numbers,
	.shares_branch = shares_branch,
	.is_prerelease = is_prerelease,
};
