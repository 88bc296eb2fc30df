/*
 * When a source fails, apt carries on with its old index, or with none. A lock made so would pin
 * what that source has since replaced, and for as long as the lock lasts.
 */
#include <fcntl.h>
#include <string.h>

#include "base/file.h"
#include "base/interrupt.h"
#include "base/log.h"
#include "pins/apt/internal.h"

static bool awaits_snapshot(const struct apt_indexes *indexes)
{
	bool any_shadowed = false, any_missing = false;

	VEC_EACH(index, indexes) {
		any_shadowed |= index->is_shadowed;
		any_missing |= !index->is_present;
	}
	return any_shadowed && any_missing;
}

/* Behind a provider's mirror, apt learns where snapshots are only from the first update. */
static int fetch_indexes(struct apt *apt, const char *option, struct err *err)
{
	const char *const *words = WORDS("-q", "--error-on=any", "update", option);
	AUTO(output_free) struct output output = { 0 };
	int result = apt_run(apt, "apt-get", words, &output, err);
	struct apt_indexes indexes;

	if (apt_list_indexes(apt, &indexes, err) < 0)
		return -1;
	return awaits_snapshot(&indexes) ? apt_run(apt, "apt-get", words, &output, err) : result;
}

static bool is_absent(struct apt *apt, struct origin origin, const char *path)
{
	AUTO(http_close) struct http *http = http_open(apt->lab->settings);
	struct err err;
	AUTO(close_fd)
	int fd = file_open(lab_temporary(&apt->arena, apt->lab), O_RDWR | O_CREAT, &err);
	struct transfer transfer = { origin, .fd = fd,
				     .size_limit = &apt->lab->settings->limits[LIMIT_FILE_SIZE] };

	transfer.origin.address = path_join(&apt->arena, origin.address, path);
	return fd >= 0 && http_transfer(http, &transfer, &err) < 0 && err.kind == ERR_ABSENT;
}

/* apt tells why it failed only in words, so the archive is asked again. */
static bool lacks_suite(struct apt *apt, const struct apt_index *index)
{
	struct arena *arena = &apt->arena;
	const char *dir = text_ends_with(index->suite, "/")
				  ? index->suite
				  : arena_printf(arena, "dists/%s/", index->suite);
	struct origins origins = { 0 };
	struct err ignored;

	if (apt_origins(apt, index->archive, &origins, &ignored) < 0)
		return false;
	VEC_EACH(origin, &origins) {
		if (!is_absent(apt, *origin, arena_printf(arena, "%sInRelease", dir)) ||
		    !is_absent(apt, *origin, arena_printf(arena, "%sRelease", dir)))
			return false;
	}
	return origins.len > 0;
}

static int explain_suite(struct apt *apt, struct err *err)
{
	struct apt_indexes indexes = { 0 };
	struct strs asked = { 0 };
	struct err ignored;

	apt_list_indexes(apt, &indexes, &ignored);
	VEC_EACH(index, &indexes) {
		if (strs_has(&asked, index->suite))
			continue;
		strs_add(&apt->arena, &asked, index->suite);
		if (lacks_suite(apt, index))
			return err_set(err, ERR_ABSENT,
				       "%s has no suite %s; check its name, or give its 'mirror' "
				       "and 'keyring'",
				       index->archive, index->suite);
	}
	return err_hint(err, "check the network, and the suite's 'mirror' and 'keyring'");
}

/*
 * A third party that is down should not stop what the distribution supplies. An update into an
 * empty folder shows which sources are down, and leaves no old index of theirs in use.
 */
static int do_without_failed(struct apt *apt, struct err *err)
{
	struct apt_indexes indexes;
	struct err again;

	apt->lists = lab_temporary(&apt->arena, apt->lab);
	if (dir_create(path_join(&apt->arena, apt->lists, "partial"), err) < 0)
		return -1;
	if (fetch_indexes(apt, "-oAcquire::Retries=0", &again) == 0) {
		err->kind = ERR_NONE;
		return 0;
	}
	*err = again;
	err_append(err, "check the network, and repair or remove that apt source");
	if (apt_list_indexes(apt, &indexes, &again) < 0 ||
	    !apt_has_distribution(&apt->arena, &indexes))
		return -1;
	VEC_EACH(index, &indexes) {
		if (!index->is_present)
			return 0;
	}
	return -1;
}

static void refresh(struct apt *apt)
{
	struct err *failure = ARENA_NEW(&apt->arena, struct err);

	log_step(apt->lab->settings, "lock", "reading the package indexes");
	apt->is_usable = fetch_indexes(apt, NULL, failure) == 0;
	if (apt->is_usable)
		return;
	apt->is_usable = (apt->suite ? explain_suite : do_without_failed)(apt, failure) == 0;
	if (failure->kind == ERR_NONE)
		return;
	apt_hint_at_logins(apt, failure);
	apt->update_failure = failure;
	if (apt->is_usable)
		log_warning("a third party's source was not read: %s", failure->text);
}

int apt_update(struct apt *apt, struct err *err)
{
	if (apt_prepare(apt, err) < 0)
		return -1;
	if (apt->lab->settings->offline)
		return 0;
	if (!apt->updated)
		refresh(apt);
	apt->updated = true;
	if (interrupt_check(err) < 0)
		return -1;
	if (!apt->is_usable)
		*err = *apt->update_failure;
	return apt->is_usable ? 0 : -1;
}

/* The host's apt may keep its copies compressed. */
static bool has_copy(struct arena *arena, const char *lists, const struct apt_index *index)
{
	static const char *const endings[] = { "", ".gz", ".lz4", ".xz", ".zst" };

	ARRAY_EACH(ending, endings) {
		if (file_exists(arena_printf(arena, "%s/%s%s", lists, index->file, *ending)))
			return true;
	}
	return false;
}

/* apt lists an index of the architecture "all" for every source, though few have one. */
static bool is_unknown(struct apt *apt, const char *lists, const struct apt_index *index)
{
	return !index->is_present && !index->is_shadowed && !strstr(index->file, "_binary-all_") &&
	       !has_copy(&apt->arena, lists, index) &&
	       !has_copy(&apt->arena, apt->host_lists, index);
}

int apt_check_unread(struct apt *apt, const struct strs *names, struct err *err)
{
	struct apt_offers offers = { 0 };
	struct apt_indexes indexes;
	const char *lists = path_join(&apt->arena, apt->dir, "lists");

	if (!apt->update_failure)
		return 0;
	if (apt_list_indexes(apt, &indexes, err) < 0 ||
	    apt_list_offers(apt, lists, &indexes, names, &offers, err) < 0 ||
	    apt_list_offers(apt, apt->host_lists, &indexes, names, &offers, err) < 0)
		return -1;
	VEC_EACH(offer, &offers) {
		if (!offer->index->is_present)
			return err_set(err, ERR_HOST, "a source that has %s was not read: %s",
				       offer->name, apt->update_failure->text);
	}
	VEC_EACH(index, &indexes) {
		if (is_unknown(apt, lists, index))
			return err_set(err, ERR_HOST,
				       "%s was never read, and may have newer packages: %s",
				       index->description, apt->update_failure->text);
	}
	return 0;
}
