/* The ordering `dpkg`: [EPOCH:]UPSTREAM[-REVISION], as deb-version(7) defines it. */
#include <ctype.h>
#include <string.h>

#include "pins/versions/ordering.h"

#define DIGITS "0123456789"

struct part {
	const char *at, *end;
};

struct parts {
	struct part epoch, upstream, revision;
};

static struct parts split(const char *version)
{
	const char *colon = version + strspn(version, DIGITS), *end = version + strlen(version);
	const char *start = *colon == ':' ? colon + 1 : version, *dash = strrchr(start, '-');

	return (struct parts){ { version, *colon == ':' ? colon : version },
			       { start, dash ? dash : end },
			       { dash ? dash + 1 : end, end } };
}

static bool is_at_digit(struct part part)
{
	return part.at < part.end && isdigit((unsigned char)*part.at);
}

/* A tilde comes before the end of the text, letters after it, and all else after letters. */
static int weight(struct part part)
{
	int c = part.at < part.end && !is_at_digit(part) ? (unsigned char)*part.at : 0;

	return c == '~' ? -1 : c == 0 || isalpha(c) ? c : c + 256;
}

/* Steps past the digits, and returns them without their leading zeros. */
static struct part take_number(struct part *part)
{
	const char *start;

	while (is_at_digit(*part) && *part->at == '0')
		part->at++;
	for (start = part->at; is_at_digit(*part);)
		part->at++;
	return (struct part){ start, part->at };
}

static int compare_numbers(struct part a, struct part b)
{
	if (a.end - a.at != b.end - b.at)
		return a.end - a.at < b.end - b.at ? -1 : 1;
	return memcmp(a.at, b.at, (size_t)(a.end - a.at));
}

static int compare_parts(struct part a, struct part b)
{
	int order = 0;

	while (order == 0 && (a.at < a.end || b.at < b.end)) {
		for (; weight(a) != 0 || weight(b) != 0; a.at++, b.at++) {
			if (weight(a) != weight(b))
				return weight(a) - weight(b);
		}
		order = compare_numbers(take_number(&a), take_number(&b));
	}
	return order;
}

static int compare_without_revisions(struct parts a, struct parts b)
{
	int order = compare_parts(a.epoch, b.epoch);

	return order ? order : compare_parts(a.upstream, b.upstream);
}

static int compare(const char *a, const char *b)
{
	struct parts x = split(a), y = split(b);
	int order = compare_without_revisions(x, y);

	return order ? order : compare_parts(x.revision, y.revision);
}

static bool are_equal(const char *a, const char *b)
{
	return compare(a, b) == 0;
}

/* A distribution keeps upstream's version, and ships its fixes as revisions. */
static bool shares_branch(const char *version, const char *other)
{
	return compare_without_revisions(split(version), split(other)) == 0;
}

/* Whatever a distribution has published is a release, with or without a tilde. */
static bool is_prerelease(const char *version)
{
	(void)version;
	return false;
}

static const char *find(const char *text)
{
	const char *start = text + strcspn(text, DIGITS);
	struct parts parts = split(start);

	/* In "abc123" the digits are part of a word. */
	if (!is_at_digit(parts.upstream) || text_ends_with(start, "-") ||
	    (start - text > 1 && isalpha((unsigned char)start[-1]) &&
	     isalpha((unsigned char)start[-2])))
		return NULL;
	for (const char *at = parts.upstream.at; *at; at++) {
		if (!isalnum((unsigned char)*at) && !strchr(".+-~", *at))
			return NULL;
	}
	return start;
}

/* DEP-14 writes "%" for a colon and "_" for a tilde, since git allows neither. */
static const char *find_in_tag(struct arena *arena, const char *text)
{
	return find(text_replace(arena, text_replace(arena, text, "%", ":"), "_", "~"));
}

const struct ordering ordering_dpkg = {
	.name = "dpkg",
	.find = find,
	.find_in_tag = find_in_tag,
	.compare = compare,
	.compare_to_bound = compare,
	.shares_numbers = are_equal,
	.shares_branch = shares_branch,
	.is_prerelease = is_prerelease,
	.is_literal = true,
	.ecosystems = WORDS("Debian", "Ubuntu"),
};
