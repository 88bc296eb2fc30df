/* Records in CVE JSON 5. */
#include <ctype.h>
#include <string.h>

#include "base/map.h"
#include "pins/advisories/prose.h"

static bool is_word(const char *text, const char *const words[])
{
	for (; text && *words; words++) {
		if (strcasecmp(text, *words) == 0)
			return true;
	}
	return false;
}

static enum verdict verdict_of(const char *status)
{
	if (is_word(status, WORDS("affected")))
		return VERDICT_AFFECTED;
	return is_word(status, WORDS("unaffected")) ? VERDICT_CLEAR : VERDICT_UNKNOWN;
}

/* A member without the blanks around it; NULL if nothing is left. */
static const char *member(struct arena *arena, const json_t *json, const char *key)
{
	struct strs whole = text_split(arena, json_get_text(json, key), "");

	return whole.len > 0 ? whole.at[0] : NULL;
}

/* NULL for the words that stand for "none". */
static const char *meant(const char *text)
{
	return is_word(text, WORDS("*", "-", "n/a", "unspecified", "unknown", "all")) ? NULL : text;
}

static int compare_changes(const void *a, const void *b, void *context)
{
	const struct ordering *ordering = context;
	const char *x = ordering->find(((const struct span *)a)->from),
		   *y = ordering->find(((const struct span *)b)->from);

	return ordering->compare(x ? x : "", y ? y : "");
}

/* Each change of status within a range starts another span. */
static void add_with_changes(struct arena *arena, const json_t *changes, struct span whole,
			     struct record *record)
{
	VEC(struct span) parts = { 0 };
	const json_t *change;
	size_t i;

	json_array_foreach(changes, i, change) {
		if (json_get_text(change, "at"))
			*VEC_PUSH(arena, &parts) =
				(struct span){ .verdict =
						       verdict_of(json_get_text(change, "status")),
					       .from = json_get_text(change, "at") };
	}
	if (whole.kind != SPAN_COMMITS)
		ORDERING_SORT(record->ordering, &parts, compare_changes);
	VEC_EACH(part, &parts) {
		struct span before = { whole.kind, whole.verdict, whole.from, whole.above };

		strs_add(arena, &before.fixed, part->from);
		record_add_span(arena, record, before);
		whole.from = part->from;
		whole.above = NULL;
		whole.verdict = part->verdict;
	}
	record_add_span(arena, record, whole);
}

/* One item of `versions`. */
struct item {
	const char *version, *below, *last;
	struct span like;
};

static struct item item_of(struct arena *arena, const json_t *json)
{
	bool by_commit = is_word(json_get_text(json, "versionType"), WORDS("git"));

	return (struct item){ member(arena, json, "version"),
			      member(arena, json, "lessThan"),
			      member(arena, json, "lessThanOrEqual"),
			      { by_commit ? SPAN_COMMITS : SPAN_VERSIONS,
				verdict_of(json_get_text(json, "status")) } };
}

/* Records converted from CVE JSON 4 write each end of one range as an item of its own. */
static bool join_halves(const struct ordering *ordering, struct item *item, const struct item *next)
{
	const struct item *low = meant(item->version) ? item : next;
	const struct item *high = low == item ? next : item;
	const char *end = meant(high->below ? high->below : high->last);
	const char *start = meant(low->version) ? ordering->find(low->version) : NULL;

	if (!start || !is_word(low->below, WORDS("unspecified")) || !end || !ordering->find(end) ||
	    !is_word(high->version, WORDS("unspecified")) ||
	    low->like.verdict != high->like.verdict ||
	    ordering->compare(start, ordering->find(end)) > 0)
		return false;
	*item = (struct item){ low->version, high->below, high->last, item->like };
	return true;
}

static struct span span_of(struct arena *arena, const struct package_filter *filter,
			   const struct item *item)
{
	const char *start = meant(item->version);
	const char *below = prose_bound(arena, filter, meant(item->below), "<");
	const char *last = prose_bound(arena, filter, meant(item->last), "<=");
	struct span span = item->like;

	if (start && text_after(start, "next of "))
		span.above = text_after(start, "next of ");
	/* Some records repeat the end where they mean "from the beginning". */
	else if (!text_equal(start, item->below))
		span.from = prose_bound(arena, filter, start, ">=");
	/* Less than "1.2.*" is how the format says "every 1.2". */
	if (below)
		strs_add(arena, text_ends_with(below, "*") ? &span.last : &span.fixed, below);
	else if (last)
		strs_add(arena, &span.last, last);
	return span;
}

static void read_versions(struct arena *arena, const struct package_filter *filter,
			  const json_t *versions, struct record *record)
{
	for (size_t i = 0; i < json_array_size(versions); i++) {
		const json_t *changes = json_object_get(json_array_get(versions, i), "changes");
		struct item item = item_of(arena, json_array_get(versions, i));
		struct item next = item_of(arena, json_array_get(versions, i + 1));

		i += join_halves(record->ordering, &item, &next);
		if (item.below || item.last)
			add_with_changes(arena, changes, span_of(arena, filter, &item), record);
		else if (meant(item.version) ? !text_equal(item.version, "0")
					     : is_word(item.version, WORDS("*", "all")))
			prose_add_range(arena, filter, item.version, &item.like, record);
		else if (item.like.verdict != VERDICT_CLEAR)
			record->problem = "it does not say which versions it means";
	}
}

/* The OSV ecosystem of a registry that `collectionURL` may name; or NULL. */
static const char *ecosystem_of(const char *collection)
{
	static const struct {
		const char *host, *ecosystem;
	} registries[] = {
		{ "npmjs.", "npm" },	       { "pypi.", "PyPI" },
		{ "crates.io", "crates.io" },  { "rubygems.org", "RubyGems" },
		{ "maven.", "Maven" },	       { "nuget.org", "NuGet" },
		{ "packagist.", "Packagist" }, { "wordpress.org", "WordPress" },
	};

	ARRAY_EACH(registry, registries) {
		if (collection && strstr(collection, registry->host))
			return registry->ecosystem;
	}
	return NULL;
}

/* One item of `affected`. */
struct product {
	const char *name; /* for a message */
	enum package_match match;
	bool is_distributed; /* it is the engine as a distribution ships it, by other versions */
};

/* As in 1.1.12-0ubuntu3. A Go pseudo-version has "-0." or starts with 0.0.0. */
static bool has_revision(const char *bound)
{
	const char *dash = bound ? strchr(bound, '-') : NULL;

	return dash && isdigit((unsigned char)dash[1]) && !text_after(dash, "-0.20") &&
	       !strstr(bound, "0.0.0-");
}

static bool has_packagers_versions(const json_t *json, bool by_revision)
{
	const json_t *version;
	size_t i;

	json_array_foreach(json_object_get(json, "versions"), i, version) {
		if (is_word(json_get_text(version, "versionType"), WORDS("rpm", "deb", "dpkg")) ||
		    (by_revision && (has_revision(json_get_text(version, "version")) ||
				     has_revision(json_get_text(version, "lessThan")) ||
				     has_revision(json_get_text(version, "lessThanOrEqual")))))
			return true;
	}
	return false;
}

static bool is_distribution(const char *name)
{
	return package_is_distributed(&(struct named_package){ name });
}

static enum package_match match_name(const struct package_filter *filter,
				     struct named_package package, const char *name,
				     const char *vendor)
{
	enum package_match as_linux = PACKAGE_OTHER, match;

	if (!name)
		return PACKAGE_OTHER;
	/* Other systems have a "Kernel" too. */
	if (is_word(name, WORDS("kernel", "Linux kernel")) && !package.ecosystem) {
		as_linux = package_match(filter, &(struct named_package){ "Linux", "Kernel" });
		if (as_linux == PACKAGE_ENGINE && vendor && !strcasestr(vendor, "linux") &&
		    !strcasestr(name, "linux"))
			as_linux = PACKAGE_DOUBTFUL;
	}
	package.name = name;
	match = package_match(filter, &package);
	return match > as_linux ? match : as_linux;
}

/* The entry's `collectionURL` may be the engine's repository, and its package a part of that. */
static const char *repository_of(struct arena *arena, const struct package_filter *filter,
				 const json_t *json)
{
	const char *repository = meant(member(arena, json, "repo"));

	return package_link_is_home(filter, repository) ||
			       package_link_is_home(filter, member(arena, json, "collectionURL"))
		       ? filter->home
		       : repository;
}

static struct product product_of(struct arena *arena, const struct package_filter *filter,
				 const json_t *json)
{
	struct named_package purl = package_of_purl(arena, member(arena, json, "packageURL"));
	const char *title = meant(member(arena, json, "product"));
	const char *given = meant(member(arena, json, "packageName"));
	const char *name = given || title ? given : purl.name;
	const char *vendor = meant(member(arena, json, "vendor"));
	const char *repository = repository_of(arena, filter, json);
	enum package_match by_repository =
		repository ? package_match_repository(filter, repository) : PACKAGE_OTHER;
	struct named_package package = { given || title ? ecosystem_of(json_get_text(
								  json, "collectionURL"))
							: purl.ecosystem,
					 name ? name : title, by_repository == PACKAGE_ENGINE };
	enum package_match by_title = match_name(filter, package, title, vendor);
	enum package_match by_name = match_name(filter, package, name, vendor);
	/* Red Hat's product is its distribution, and its package may be "virt:rhel/qemu-kvm". */
	bool is_bundled = title && name && by_title != PACKAGE_ENGINE;
	struct product product = { package.name ? package_describe(arena, &package) : repository,
				   by_title > by_name ? by_title : by_name,
				   (by_title != PACKAGE_ENGINE && is_distribution(title)) ||
					   has_packagers_versions(
						   json, is_bundled || is_distribution(vendor)) };

	if (!product.name || (by_repository != PACKAGE_OTHER && !package.ecosystem)) {
		product.match = product.name ? by_repository : PACKAGE_ENGINE;
		return product;
	}
	product.is_distributed |=
		is_bundled && (is_distribution(vendor) ||
			       json_array_size(json_object_get(json, "versions")) == 0);
	if (product.match == PACKAGE_OTHER && !package.ecosystem &&
	    (name ? product.is_distributed && package_is_mentioned(filter, name, "/-")
		  : package_is_mentioned(filter, title, " ,()")))
		product.match = PACKAGE_DOUBTFUL;
	return product;
}

static bool marks_patch(struct arena *arena, const json_t *reference)
{
	struct strs tags = json_to_strs(arena, json_object_get(reference, "tags"));

	return strs_has(&tags, "patch");
}

/* A record that names only what is unaffected, and calls the rest unaffected too, says nothing. */
static void settle_default(struct record *record, const char *stated)
{
	bool any_affected = false, any_range = false;

	VEC_EACH(span, &record->spans) {
		any_affected |= span->verdict == VERDICT_AFFECTED;
		any_range |= span->verdict == VERDICT_AFFECTED && span->kind != SPAN_LISTED;
	}
	record->otherwise = stated	? verdict_of(stated)
			    : any_range ? VERDICT_CLEAR
					: VERDICT_UNKNOWN;
	if (record->problem || (!any_affected && record->otherwise != VERDICT_AFFECTED))
		record->otherwise = VERDICT_UNKNOWN;
	if (!any_affected && record->otherwise != VERDICT_AFFECTED)
		record->spans.len = 0;
}

/* Moves the unaffected spans that end the list into `later`. */
static void defer_clear_spans(struct arena *arena, struct record *record, size_t first,
			      struct record *later)
{
	size_t end = record->spans.len;

	while (record->spans.len > first &&
	       record->spans.at[record->spans.len - 1].verdict == VERDICT_CLEAR)
		record->spans.len--;
	for (size_t i = record->spans.len; i < end; i++)
		*VEC_PUSH(arena, &later->spans) = record->spans.at[i];
}

/* The entries about one product on one platform, such as one for each branch. */
struct part {
	struct product product;
	struct record read, later;
	const char *stated;
};

struct parts {
	struct part *at;
	size_t len;
};

static const char *subject_of(struct arena *arena, const json_t *json,
			      const struct product *product)
{
	struct strs platforms = json_to_strs(arena, json_object_get(json, "platforms"));
	struct strs modules = json_to_strs(arena, json_object_get(json, "modules"));

	return arena_printf(arena, "%d %s\n%s\n%s", product->match,
			    product->name ? product->name : "", strs_join(arena, &platforms, ","),
			    strs_join(arena, &modules, ","));
}

static void read_entry(struct arena *arena, const json_t *json, const struct package_filter *filter,
		       struct part *part)
{
	size_t first = part->read.spans.len;

	if (!part->stated || verdict_of(part->stated) == VERDICT_CLEAR)
		part->stated = json_get_text(json, "defaultStatus");
	read_versions(arena, filter, json_object_get(json, "versions"), &part->read);
	/* What one entry is clear of, the next may still have. */
	defer_clear_spans(arena, &part->read, first, &part->later);
}

/* False if the part says only that it is unaffected, which adds nothing to the others. */
static bool finish_part(struct arena *arena, struct part *part)
{
	struct record *read = &part->read;
	bool says_more = read->spans.len > 0 || read->problem ||
			 (part->stated ? verdict_of(part->stated) != VERDICT_CLEAR
				       : part->later.spans.len == 0);

	VEC_EACH(span, &part->later.spans)
		*VEC_PUSH(arena, &read->spans) = *span;
	record_keep_branch_fixes(arena, read, 0);
	settle_default(read, part->stated);
	if (read->otherwise != VERDICT_AFFECTED)
		record_doubt_series(arena, read, 0);
	return says_more;
}

static void join_parts(struct arena *arena, const struct parts *parts, struct record *record)
{
	bool is_first = true;

	VEC_EACH(part, parts) {
		if (part->product.match != PACKAGE_ENGINE || !finish_part(arena, part))
			continue;
		if (is_first) {
			record->spans = part->read.spans;
			record->otherwise = part->read.otherwise;
			record->problem = part->read.problem;
		} else {
			record_add_part(arena, record, &part->read, NULL);
		}
		is_first = false;
	}
	VEC_EACH(part, parts) {
		if (!is_first && part->product.match == PACKAGE_DOUBTFUL &&
		    finish_part(arena, part))
			record_add_part(arena, record, &part->read, part->product.name);
	}
}

static void read_affected(struct arena *arena, const json_t *all,
			  const struct package_filter *filter, struct record *record)
{
	struct product best = { .match = json_array_size(all) ? PACKAGE_OTHER : PACKAGE_ENGINE };
	struct parts parts = { arena_alloc(arena, json_array_size(all) * sizeof *parts.at) };
	struct map by_subject = { 0 };
	const json_t *json;
	size_t i;

	json_array_foreach(all, i, json) {
		struct product product = product_of(arena, filter, json);
		const char *subject = subject_of(arena, json, &product);
		struct part *part = map_get(&by_subject, subject);

		if (i == 0 || product.match > best.match ||
		    (product.match == best.match && best.is_distributed))
			best = product;
		if (product.match == PACKAGE_OTHER || product.is_distributed)
			continue;
		if (!part) {
			part = &parts.at[parts.len++];
			part->product = product;
			part->read.ordering = filter->ordering;
			map_put(arena, &by_subject, subject, part);
		}
		read_entry(arena, json, filter, part);
	}
	record->otherwise = VERDICT_UNKNOWN;
	join_parts(arena, &parts, record);
	if (best.is_distributed)
		record->problem = "it gives only the versions of a distribution's packages";
	record_note_package(arena, record, best.match, best.name);
}

/* GitHub's records name their own advisory, or else link it before those of related bugs. */
static void note_alias(struct arena *arena, struct record *record, const char *text)
{
	const char *ghsa = text ? strstr(text, "GHSA-") : NULL;

	if (ghsa && record->aliases.len == 0)
		strs_add(arena, &record->aliases, arena_copy(arena, ghsa, strcspn(ghsa, "/?# ,")));
}

void record_read_cve(struct arena *arena, const json_t *json, const struct package_filter *filter,
		     struct record *record)
{
	const json_t *about = json_object_get(json, "cveMetadata"), *link;
	const json_t *cna = json_object_get(json_object_get(json, "containers"), "cna");
	bool is_githubs = text_equal(json_get_text(about, "assignerShortName"), "GitHub_M");
	size_t i;

	record->id = json_copy_text(arena, about, "cveId");
	record->summary = json_copy_text(arena, cna, "title");
	record_note_date(arena, record, json_get_text(about, "datePublished"));
	record_note_date(arena, record, json_get_text(cna, "datePublic"));
	read_affected(arena, json_object_get(cna, "affected"), filter, record);
	if (is_githubs)
		note_alias(arena, record,
			   json_get_text(json_object_get(cna, "source"), "advisory"));
	json_array_foreach(json_object_get(cna, "references"), i, link) {
		if (record->spans.len == 0 && marks_patch(arena, link))
			record_note_fix(arena, record, filter, json_get_text(link, "url"));
		if (is_githubs)
			note_alias(arena, record, json_get_text(link, "url"));
	}
	if (text_equal(json_get_text(about, "state"), "REJECTED") && !record->skipped)
		record->skipped = "withdrawn";
}
