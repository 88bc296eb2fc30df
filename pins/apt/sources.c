#include <string.h>

#include "base/file.h"
#include "pins/apt/internal.h"

/* apt names an index's copy after its address, with "_" for each "/". This takes `key` off. */
static const char *release_prefix(struct arena *arena, const char *file, const char *key)
{
	size_t len = strlen(file);

	for (const char *part = key; part; part = strchr(part + 1, '/')) {
		const char *gap = memrchr(file, '_', len);

		len = gap ? (size_t)(gap - file) : 0;
	}
	return arena_copy(arena, file, len + 1);
}

/* apt keeps an InRelease or a Release.gpg only if the signature held, even for a trusted=yes. */
static void inspect(struct arena *arena, const char *file, const char *key, struct apt_index *index)
{
	const char *prefix = release_prefix(arena, file, key);
	const char *inline_signed = file_peek(arena, arena_printf(arena, "%sInRelease", prefix));

	index->release = inline_signed ? inline_signed
				       : file_peek(arena, arena_printf(arena, "%sRelease", prefix));
	index->is_signed =
		inline_signed || file_exists(arena_printf(arena, "%sRelease.gpg", prefix));
	index->is_present = index->release || file_exists(file);
}

int apt_list_indexes(struct apt *apt, struct apt_indexes *out, struct err *err)
{
	enum {
		ARCHIVE,
		SUITE,
		DESCRIPTION,
		SHADOWED,
		KEY,
		COPY,
		COLUMNS
	};
	AUTO(output_free) struct output output = { 0 };
	struct arena *arena = &apt->arena;
	struct strs lines;

	/* The suite has a mark before it because a flat archive may have none. */
	if (apt_run(apt, "apt-get",
		    WORDS("indextargets", "--no-release-info", "--format",
			  "$(REPO_URI)\t=$(RELEASE)\t$(DESCRIPTION)\t$(SHADOWED)\t$(METAKEY)\t"
			  "$(FILENAME)",
			  "Identifier: Packages"),
		    &output, err) < 0)
		return -1;
	*out = (struct apt_indexes){ 0 };
	lines = text_split(arena, buf_text(&output.out), "\n");
	VEC_EACH(line, &lines) {
		struct strs cells = text_split(arena, *line, "\t");
		struct apt_index *index;

		if (cells.len != COLUMNS)
			return err_set(err, ERR_HOST, "apt lists a source as '%s'", *line);
		index = VEC_PUSH(arena, out);
		*index = (struct apt_index){
			cells.at[ARCHIVE],
			cells.at[SUITE] + 1,
			cells.at[DESCRIPTION],
			path_base(cells.at[COPY]),
			.is_shadowed = text_equal(cells.at[SHADOWED], "true"),
		};
		inspect(arena, cells.at[COPY], cells.at[KEY], index);
	}
	return 0;
}

int apt_list_offers(struct apt *apt, const char *lists, const struct apt_indexes *indexes,
		    const struct strs *names, struct apt_offers *out, struct err *err)
{
	AUTO(output_free) struct output output = { 0 };
	struct arena *arena = &apt->arena;
	struct strs words = { 0 }, lines;

	if (!text_equal(lists, apt->lists))
		strs_add_all(arena, &words,
			     WORDS(arena_printf(arena, "-oDir::State::lists=%s", lists),
				   "-oDir::Cache::pkgcache=", "-oDir::Cache::srcpkgcache="));
	strs_add(arena, &words, "madison");
	strs_add_all(arena, &words, names->at);
	if (apt_run(apt, "apt-cache", words.at, &output, err) < 0)
		return -1;
	lines = text_split(arena, buf_text(&output.out), "\n");
	VEC_EACH(line, &lines) {
		/* "NAME | VERSION | INDEX" */
		struct strs cells = text_split(arena, *line, "|");

		VEC_EACH(index, indexes) {
			if (cells.len >= 3 && strs_has(names, cells.at[0]) &&
			    text_ends_with(*line, arena_printf(arena, "| %s", index->description)))
				*VEC_PUSH(arena, out) =
					(struct apt_offer){ cells.at[0], cells.at[1], index };
		}
	}
	return 0;
}

bool apt_is_official(struct arena *arena, const struct apt_index *index)
{
	return text_index(WORDS("Debian", "Ubuntu"), text_field(arena, index->release, "Origin")) >=
	       0;
}

/* What a source may call an index's suite: "stable" is "bookworm". */
static struct strs suite_names(struct arena *arena, const struct apt_index *index)
{
	struct strs names = { 0 };

	strs_add(arena, &names, index->suite);
	strs_add_all(arena, &names, WORDS(text_field(arena, index->release, "Suite")));
	/* Ubuntu gives noble-security the codename noble. */
	if (!strchr(index->suite, '-'))
		strs_add_all(arena, &names, WORDS(text_field(arena, index->release, "Codename")));
	return names;
}

/* Whether they are parts of one release, as noble and noble-security are. */
static bool are_related(const char *a, const char *b)
{
	size_t len = strcspn(a, "-");

	return len == strcspn(b, "-") && strncmp(a, b, len) == 0;
}

/*
 * A source that is missing has no Release file to say whose it is. It may be the distribution's if
 * its suite is a part of the release that no official source has supplied.
 */
static bool may_be_official(struct arena *arena, const struct apt_indexes *indexes,
			    const struct apt_index *missing)
{
	const char *const *pockets =
		WORDS("", "-backports", "-proposed", "-proposed-updates", "-security", "-updates");
	bool is_related = false;

	if (text_index(pockets, strchrnul(missing->suite, '-')) < 0)
		return false;
	VEC_EACH(index, indexes) {
		struct strs names = suite_names(arena, index);
		const char *codename = text_field(arena, index->release, "Codename");

		if (!apt_is_official(arena, index))
			continue;
		if (!index->is_shadowed && strs_has(&names, missing->suite))
			return false;
		is_related |= codename && are_related(codename, missing->suite);
		VEC_EACH(name, &names)
			is_related |= are_related(*name, missing->suite);
	}
	return is_related;
}

bool apt_has_distribution(struct arena *arena, const struct apt_indexes *indexes)
{
	bool any = false;

	VEC_EACH(index, indexes) {
		if (!index->is_present && may_be_official(arena, indexes, index))
			return false;
		any |= apt_is_official(arena, index);
	}
	return any;
}

/* An old Release file says whose archive it is as well as a new one does. */
static int identify_sources(struct apt *host, struct apt_indexes *indexes, struct err *err)
{
	if (apt_list_indexes(host, indexes, err) < 0)
		return -1;
	if (apt_has_distribution(&host->arena, indexes))
		return 0;
	return apt_update(host, err) < 0 ? -1 : apt_list_indexes(host, indexes, err);
}

/*
 * How good a place a source is to look for a suite: more is better, and 0 is none. A mirror that
 * was signed anew has an Origin of its own, but still a base system; the archives of debug symbols
 * and of other architectures are official, but have none. Security updates may have their own
 * archive. apt itself turns from a live archive to its snapshot.
 */
static int rank(struct arena *arena, const struct apt_index *index, const char *suite,
		const struct apt_offers *base)
{
	bool is_official = apt_is_official(arena, index), has_base = false;
	bool is_same_kind =
		text_ends_with(index->suite, "-security") == text_ends_with(suite, "-security");

	VEC_EACH(offer, base)
		has_base |= text_equal(offer->index->archive, index->archive);
	if (!is_official && !has_base)
		return 0;
	return 16 * is_official + 8 * is_same_kind + 4 * index->is_shadowed +
	       2 * text_equal(index->suite, suite) + has_base;
}

/* The archive of the host's distribution in which to look for a suite. */
static const char *host_archive(struct apt *host, const char *suite, struct err *err)
{
	const struct apt_index *best = NULL;
	struct apt_offers base = { 0 };
	struct apt_indexes indexes;
	struct strs names = { 0 };
	int best_fit = 0;

	strs_add(&host->arena, &names, "base-files");
	if (identify_sources(host, &indexes, err) < 0 ||
	    apt_list_offers(host, host->lists, &indexes, &names, &base, err) < 0 ||
	    (base.len == 0 &&
	     apt_list_offers(host, host->host_lists, &indexes, &names, &base, err) < 0))
		return NULL;
	VEC_EACH(index, &indexes) {
		int fit = rank(&host->arena, index, suite, &base);

		if (fit > best_fit) {
			best = index;
			best_fit = fit;
		}
	}
	if (!best && host->lab->settings->offline)
		err_fill(err, ERR_ABSENT,
			 "the indexes are not fetched under --offline; run without it");
	else if (!best)
		err_fill(err, ERR_INPUT,
			 "none of the host's apt sources has the Origin Debian or Ubuntu; name an "
			 "archive for %s with the key 'mirror'",
			 suite);
	return best ? best->archive : NULL;
}

static const char *keyrings(struct apt *apt, struct err *err)
{
	static const char *const usual[] = { "/usr/share/keyrings/debian-archive-keyring.gpg",
					     "/usr/share/keyrings/ubuntu-archive-keyring.gpg" };
	struct strs found = { 0 };

	ARRAY_EACH(path, usual) {
		if (file_exists(*path) && !apt->suite->keyring)
			strs_add(&apt->arena, &found, *path);
	}
	if (apt->suite->keyring && file_exists(apt->suite->keyring))
		strs_add(&apt->arena, &found, path_resolve(&apt->arena, apt->suite->keyring));
	if (found.len == 0)
		err_fill(err, ERR_INPUT,
			 "there is no keyring to check the archive with; name one with the key "
			 "'keyring'");
	return found.len ? strs_join(&apt->arena, &found, ",") : NULL;
}

const char *apt_suite_sources(struct apt *apt, struct err *err)
{
	AUTO(apt_close) struct apt host = apt_open(apt->lab);
	AUTO(buf_free) struct buf text = { 0 };
	struct arena *arena = &apt->arena;
	const struct suite *suite = apt->suite;
	const char *keys = keyrings(apt, err);
	const char *components =
		suite->components.len ? strs_join(arena, &suite->components, " ") : "main";

	if (!keys)
		return NULL;
	VEC_EACH(name, &suite->suite) {
		const char *archive =
			suite->mirror ? suite->mirror : host_archive(&host, *name, err);

		if (!archive)
			return NULL;
		if (strpbrk(archive, " \n") || strpbrk(*name, " \n") || strchr(components, '\n')) {
			err_fill(err, ERR_INPUT, "a mirror, suite or component is one word");
			return NULL;
		}
		buf_printf(&text,
			   "Types: deb\nURIs: %s\nSuites: %s\nComponents: %s\nSigned-By: %s\n\n",
			   settings_mirror(arena, apt->lab->settings, archive), *name,
			   text_ends_with(*name, "/") ? "" : components, keys);
	}
	return arena_strdup(arena, buf_text(&text));
}
