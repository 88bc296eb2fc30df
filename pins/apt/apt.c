/* Resolving packages. */
#include <string.h>

#include "pins/apt/internal.h"

static int add_essential(struct apt *apt, struct strs *names, struct err *err)
{
	AUTO(output_free) struct output output = { 0 };
	struct strs lines;

	if (apt_run(apt, "apt-cache", WORDS("show", "--no-all-versions", "?essential"), &output,
		    err) < 0)
		return -1;
	lines = text_split(&apt->arena, buf_text(&output.out), "\n");
	VEC_EACH(line, &lines) {
		/* apt calls itself essential, whatever the index says. */
		if (text_after(*line, "Package: ") && !text_equal(*line, "Package: apt"))
			strs_add_unique(&apt->arena, names, text_after(*line, "Package: "));
	}
	return 0;
}

/* Asks apt what it would install, as NAME=VERSION. */
static int choose(struct apt *apt, const struct strs *wanted, struct strs *chosen, struct err *err)
{
	AUTO(output_free) struct output output = { 0 };
	struct arena *arena = &apt->arena;
	struct strs words = { 0 }, lines;

	strs_add_all(arena, &words, WORDS("--simulate", "satisfy", "--"));
	VEC_EACH(name, wanted) {
		if (!text_equal(*name, "?essential"))
			strs_add(arena, &words, *name);
		else if (add_essential(apt, &words, err) < 0)
			return -1;
	}
	if (apt_run(apt, "apt-get", words.at, &output, err) < 0)
		return -1;
	lines = text_split(arena, buf_text(&output.out), "\n");
	VEC_EACH(line, &lines) {
		/* "Inst NAME (VERSION ORIGIN [ARCH])" */
		struct strs parts = text_split(arena, *line, " ()");

		if (parts.len >= 3 && strcmp(parts.at[0], "Inst") == 0)
			strs_add(arena, chosen,
				 arena_printf(arena, "%s=%s", parts.at[1], parts.at[2]));
	}
	return chosen->len ? 0 : err_set(err, ERR_HOST, "apt: no package was chosen");
}

static int explain_refusal(const struct apt *apt, struct err *err)
{
	if (err->kind == ERR_INTERRUPTED)
		return -1;
	if (apt->update_failure)
		return err_hint(err, "a source was not read: %s", apt->update_failure->text);
	if (apt->lab->settings->offline) {
		err->kind = ERR_ABSENT;
		return err_hint(err, "the indexes are not fetched under --offline; run without it");
	}
	err->kind = ERR_INPUT;
	return err_hint(err, "check the name, and that the host's apt sources carry it");
}

/* apt has more ways to plain HTTP than one, such as mirror+https: and tor+http:. */
static bool is_protected(struct arena *arena, const char *archive)
{
	struct url url;

	return url_local_path(archive) ||
	       (url_parse(arena, archive, &url) && !url_is_insecure(archive) &&
		text_index(WORDS("http", "https", "ssh"), url.scheme) >= 0);
}

static bool is_unauthenticated(struct arena *arena, const struct apt_index *index)
{
	struct strs archives = { 0 };

	apt_add_archives(arena, index->archive, &archives);
	VEC_EACH(archive, &archives) {
		if (!index->is_signed && !is_protected(arena, *archive))
			return true;
	}
	return false;
}

/* A source can tell apt to do without a signature, by trusted=yes or allow-insecure=yes. */
static int check_signed(struct apt *apt, const struct strs *names, const struct strs *chosen,
			struct err *err)
{
	struct arena *arena = &apt->arena;
	struct apt_indexes indexes, unsigned_ones = { 0 };
	struct apt_offers offers = { 0 };

	if (apt_list_indexes(apt, &indexes, err) < 0)
		return -1;
	VEC_EACH(index, &indexes) {
		if (is_unauthenticated(arena, index))
			*VEC_PUSH(arena, &unsigned_ones) = *index;
	}
	if (unsigned_ones.len > 0 &&
	    apt_list_offers(apt, apt->lists, &unsigned_ones, names, &offers, err) < 0)
		return -1;
	VEC_EACH(offer, &offers) {
		if (strs_has(chosen, arena_printf(arena, "%s=%s", offer->name, offer->version)))
			return err_set(
				err, ERR_INTEGRITY,
				"%s comes from %s with neither a valid signature nor TLS; give "
				"that source a Signed-By key or an https address",
				offer->name, offer->index->archive);
	}
	return 0;
}

static int check_sources(struct apt *apt, const struct strs *chosen, struct err *err)
{
	struct strs names = { 0 };

	VEC_EACH(pin, chosen)
		strs_add(&apt->arena, &names, arena_copy(&apt->arena, *pin, strcspn(*pin, "=")));
	return apt_check_unread(apt, &names, err) < 0 ? -1 : check_signed(apt, &names, chosen, err);
}

static struct package read_record(struct arena *arena, const char *name, const char *record)
{
	const char *source = text_field(arena, record, "Source");
	const char *size = text_field(arena, record, "Size");
	const char *sha256 = text_field(arena, record, "SHA256");
	struct package package = {
		.name = name,
		.source = source ? arena_copy(arena, source, strcspn(source, " ")) : name,
		.version = text_field(arena, record, "Version"),
		.architecture = text_field(arena, record, "Architecture"),
		.filename = text_field(arena, record, "Filename"),
	};

	if (size)
		text_to_count(size, &package.size);
	if (sha256)
		digest_parse(sha256, &package.sha256);
	return package;
}

/* Reads `apt-cache show`. A version that two sources carry is shown twice; the first counts. */
static void read_records(struct arena *arena, const char *text, struct packages *out)
{
	struct strs records = text_paragraphs(arena, text), seen = { 0 };

	VEC_EACH(record, &records) {
		const char *name = text_field(arena, *record, "Package");

		if (name && !strs_has(&seen, name)) {
			strs_add(arena, &seen, name);
			*VEC_PUSH(arena, out) = read_record(arena, name, *record);
		}
	}
}

static int compare_packages(const void *a, const void *b)
{
	return strcmp(((const struct package *)a)->name, ((const struct package *)b)->name);
}

int apt_resolve(struct apt *apt, struct arena *arena, const struct strs *wanted,
		struct packages *out, struct err *err)
{
	AUTO(output_free) struct output output = { 0 };
	struct strs chosen = { 0 }, words = { 0 };

	if (apt_update(apt, err) < 0)
		return -1;
	if (choose(apt, wanted, &chosen, err) < 0)
		return explain_refusal(apt, err);
	if (check_sources(apt, &chosen, err) < 0)
		return -1;
	strs_add(&apt->arena, &words, "show");
	strs_add_all(&apt->arena, &words, chosen.at);
	if (apt_run(apt, "apt-cache", words.at, &output, err) < 0)
		return -1;
	*out = (struct packages){ 0 };
	read_records(arena, buf_text(&output.out), out);
	if (out->len != chosen.len)
		return err_set(err, ERR_HOST, "apt chose %zu packages but described %zu",
			       chosen.len, out->len);
	VEC_EACH(package, out) {
		if (!package->version || !package->architecture || !package->filename ||
		    !package->sha256.hex[0])
			return err_set(err, ERR_HOST, "apt's index has no file or SHA-256 for %s",
				       package->name);
	}
	VEC_SORT(out, compare_packages);
	return 0;
}
