#include "pins/lock/locked_files.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/interrupt.h"
#include "base/log.h"
#include "base/map.h"
#include "base/parallel.h"
#include "ledger/entry.h"
#include "pins/fetch/download.h"
#include "pins/git/repo.h"

/* One distinct file, which several inputs may share. */
struct need {
	struct artifact artifact;
	const struct pinned *pinned;
	const struct package *package;
	bool present, damaged;
	const char *address; /* if it was fetched now */
	struct err failure;
};

struct need_ref {
	struct need *need;
	size_t input;
};

struct fetching {
	struct locked_files *locked;
	const struct lab *lab;
	const struct lock *lock;
	struct map by_pin;
	VEC(struct need_ref) distinct, uses;

	/* Where the packages of one input are, or else why that is not known. */
	struct apt apt;
	const struct pinned *mirrors_are_for;
	struct origins mirrors;
	struct err no_mirrors;
};

static enum err_kind supply_kind(enum err_kind cause)
{
	return cause == ERR_INTEGRITY || cause == ERR_ABSENT ? cause : ERR_HOST;
}

static void want(struct fetching *fetching, const char *pin, const struct need *like)
{
	struct arena *arena = &fetching->locked->arena;
	struct need_ref use = { map_get(&fetching->by_pin, pin), fetching->locked->inputs.len - 1 };

	if (!use.need) {
		use.need = ARENA_NEW(arena, struct need);
		*use.need = *like;
		map_put(arena, &fetching->by_pin, pin, use.need);
		*VEC_PUSH(arena, &fetching->distinct) = use;
	}
	*VEC_PUSH(arena, &fetching->uses) = use;
}

enum err_kind pinned_failure_kind(const struct pinned *pinned)
{
	/* apt blames the input only when it has read every index and none has the package. */
	if (pinned->cause == ERR_INPUT && pinned->input->apt.len > 0)
		return ERR_ABSENT;
	return supply_kind(pinned->cause);
}

static void add_supply(struct fetching *fetching, const struct pinned *pinned)
{
	struct arena *arena = &fetching->locked->arena;
	struct locked_input *input = VEC_PUSH(arena, &fetching->locked->inputs);
	const struct set_input *source = pinned->input;

	input->pinned = pinned;
	if (pinned->unresolved) {
		err_fill(&input->failure, pinned_failure_kind(pinned), "%s", pinned->unresolved);
	} else if (pinned->sha256.hex[0]) {
		const char *name =
			pinned->substitute ? pinned->substitute : url_file_name(arena, source->url);

		/* Each address must have the file itself, whatever another one has. */
		want(fetching,
		     arena_printf(arena, "%s %s", pinned->sha256.hex,
				  source->url ? source->url : ""),
		     &(struct need){ { pinned->sha256, 0, "download", name }, pinned });
	} else if (source->git) {
		const char *name =
			arena_printf(arena, "%s-%.12s.tar", source->name, pinned->commit.hex);

		want(fetching, pinned->commit.hex,
		     &(struct need){ { .kind = "git-tree", .name = name }, pinned });
	}
	VEC_EACH(package, &pinned->packages) {
		struct artifact file = { package->sha256, package->size, "package",
					 path_base(package->filename) };

		want(fetching, package->sha256.hex, &(struct need){ file, pinned, package });
	}
}

/* A git tree's hash is known only from having exported that commit before. */
static int recall_trees(struct fetching *fetching, struct err *err)
{
	VEC_EACH(ref, &fetching->distinct) {
		struct need *need = ref->need;
		bool found;

		if (need->pinned->commit.hex[0] &&
		    ledger_recall(fetching->lab, "download.of_commit",
				  PARAMS(value_text(need->pinned->commit.hex),
					 value_integer(fetching->lock->import)),
				  &need->artifact, &found, err) < 0)
			return -1;
	}
	return 0;
}

static int verify_one(void *context, size_t index, struct err *err)
{
	AUTO(arena_free) struct arena arena = { 0 };
	const struct fetching *fetching = context;
	struct need *need = fetching->distinct.at[index].need;
	struct artifact *artifact = &need->artifact;
	struct stat st;

	if (!artifact->digest.hex[0] ||
	    stat(store_path(&arena, fetching->lab, &artifact->digest), &st) < 0)
		return 0;
	need->present = store_verify(fetching->lab, &artifact->digest, err) == 0;
	if (interrupt_check(err) < 0)
		return -1;
	need->damaged = !need->present;
	if (need->present)
		artifact->size = (uint64_t)st.st_size;
	return 0;
}

/* A recorded set no longer knows its folder, but the ledger knows where a relative path led. */
static const char *locate(struct fetching *fetching, const struct need *need, const char *address)
{
	struct arena *arena = &fetching->locked->arena;
	const char *path = url_local_path(address);
	struct err ignored;
	struct rows rows;

	if (fetching->lock->is_recorded && path && path[0] != '/' &&
	    db_select(fetching->lab->db, arena, "download.last_address",
		      PARAMS(value_text(need->artifact.digest.hex)), &rows, &ignored) == 0 &&
	    rows.len > 0)
		address = rows.at->cell[0].text;
	return set_locate(arena, fetching->lock->set, fetching->lab->settings, address);
}

static int export_tree(struct fetching *fetching, struct need *need, struct err *err)
{
	struct arena *arena = &fetching->locked->arena;
	const struct lab *lab = fetching->lab;
	const struct commit_id *commit = &need->pinned->commit;
	const char *address = locate(fetching, need, need->pinned->input->git);
	const char *path = lab_temporary(arena, lab);
	AUTO(repo_close) struct repo *repo = NULL;

	if (repo_open_at(lab, address, commit, &repo, err) < 0 ||
	    repo_export(repo, commit, path, err) < 0 ||
	    store_adopt(lab, path, &need->artifact, err) < 0)
		return -1;
	need->address = address;
	return 0;
}

static int find_mirrors(struct fetching *fetching, const struct pinned *pinned, struct err *err)
{
	if (pinned != fetching->mirrors_are_for) {
		fetching->mirrors_are_for = pinned;
		fetching->mirrors = (struct origins){ 0 };
		apt_use(&fetching->apt, &pinned->input->suite);
		apt_mirrors(&fetching->apt, &fetching->locked->arena, &fetching->mirrors,
			    &fetching->no_mirrors);
	}
	if (fetching->mirrors.len > 0)
		return 0;
	*err = fetching->no_mirrors;
	return -1;
}

static struct origins origins_of(struct fetching *fetching, const struct need *need)
{
	struct arena *arena = &fetching->locked->arena;
	const struct settings *settings = fetching->lab->settings;
	struct origins origins = { 0 };

	if (!need->package) {
		VEC_PUSH(arena, &origins)->address =
			locate(fetching, need, need->pinned->input->url);
		return origins;
	}
	VEC_EACH(mirror, &fetching->mirrors) {
		const char *address = arena_printf(arena, "%s%s%s", mirror->address,
						   text_ends_with(mirror->address, "/") ? "" : "/",
						   need->package->filename);
		struct origin *origin = VEC_PUSH(arena, &origins);

		*origin = *mirror;
		origin->address = settings_mirror(arena, settings, address);
		/* A login is for the server that it names, not for one that --mirror puts there. */
		if (!text_equal(origin->address, address))
			origin->user = origin->password = NULL;
	}
	return origins;
}

static struct download download_of(struct fetching *fetching, struct need *need)
{
	return (struct download){ need->artifact, origins_of(fetching, need),
				  .failure = &need->failure, .named = need->pinned->input->url };
}

/* A stored file does not answer for a new address. A recorded run asks only for its bytes. */
static int doubt_new_addresses(struct fetching *fetching, struct err *err)
{
	VEC_EACH(ref, &fetching->distinct) {
		struct need *need = ref->need;
		struct download download;

		if (!need->present || !need->pinned->input->url || need->pinned->substitute ||
		    fetching->lock->is_recorded)
			continue;
		download = download_of(fetching, need);
		if (download_is_known(fetching->lab, &download, &need->present, err) < 0)
			return -1;
		if (!need->present)
			need->artifact.size = 0;
	}
	return 0;
}

/* What arrives before an interruption is still to be recorded, so that is no failure here. */
static int fetch_missing(struct fetching *fetching, struct err *err)
{
	struct arena *arena = &fetching->locked->arena;
	VEC(struct download) downloads = { 0 };
	VEC(struct need_ref) needs = { 0 }; /* one for each download */

	VEC_EACH(ref, &fetching->distinct) {
		struct need *need = ref->need;

		if (need->damaged)
			log_warning("%s in the store no longer matches its hash; fetching it again",
				    need->artifact.name);
		if (need->present)
			continue;
		if (need->pinned->substitute) {
			err_fill(&need->failure, ERR_HOST,
				 "it was a local file, and the store no longer has it; import a "
				 "bundle that was made with --inputs");
			continue;
		}
		if (need->package && find_mirrors(fetching, need->pinned, &need->failure) < 0)
			continue;
		if (need->pinned->input->git) {
			export_tree(fetching, need, &need->failure);
			continue;
		}
		*VEC_PUSH(arena, &downloads) = download_of(fetching, need);
		*VEC_PUSH(arena, &needs) = *ref;
	}
	if (downloads.len > 0 &&
	    download_all(fetching->lab, downloads.at, downloads.len, err) < 0 &&
	    !interrupt_signal())
		return -1;
	for (size_t i = 0; i < downloads.len && i < needs.len; i++) {
		struct need *need = needs.at[i].need;

		need->artifact = downloads.at[i].artifact;
		need->address = downloads.at[i].address;
		if (need->package)
			apt_hint_at_logins(&fetching->apt, &need->failure);
	}
	return 0;
}

/* A file that a killed command stored is recorded too, though where it came from is lost. */
static int record(struct fetching *fetching, struct err *err)
{
	AUTO(entry_abandon) struct entry entry = { 0 };
	struct locked_files *locked = fetching->locked;
	bool any = false;

	if (entry_begin(&entry, fetching->lab, "fetch", err) < 0)
		return -1;
	VEC_EACH(ref, &fetching->distinct) {
		const struct need *need = ref->need;
		const char *commit = need->pinned->commit.hex[0] ? need->pinned->commit.hex : NULL;
		bool known;

		if (!need->present && !need->address)
			continue;
		if (ledger_knows(fetching->lab, &need->artifact.digest, &known, err) < 0 ||
		    entry_add_artifact(&entry, &need->artifact, err) < 0)
			return -1;
		any |= !known || need->address;
		locked->files++;
		if (!need->address)
			continue;
		locked->fetched++;
		locked->fetched_bytes += need->artifact.size;
		if (download_enter(&entry,
				   &(struct download){ need->artifact, .address = need->address,
						       .named = need->pinned->input->url },
				   commit, err) < 0)
			return -1;
	}
	return any ? entry_seal(&entry, err) : 0;
}

/* An input is absent only if nothing else is wrong with any of its files. */
static int gravity(enum err_kind kind)
{
	return kind == ERR_NONE ? 0 : kind == ERR_ABSENT ? 1 : kind == ERR_HOST ? 2 : 3;
}

static void hand_out(struct fetching *fetching)
{
	struct locked_files *locked = fetching->locked;

	VEC_EACH(use, &fetching->uses) {
		struct locked_input *input = &locked->inputs.at[use->input];
		const struct need *need = use->need;
		enum err_kind kind = supply_kind(need->failure.kind);

		*VEC_PUSH(&locked->arena, &input->files) = need->artifact;
		if (need->present || need->address || gravity(kind) <= gravity(input->failure.kind))
			continue;
		err_fill(&input->failure, kind, "%s", need->failure.text);
		if (need->damaged)
			err_prepend(&input->failure, "the stored copy is damaged");
		if (need->package && kind == ERR_ABSENT && !fetching->lab->settings->offline)
			err_append(&input->failure, "if the package was superseded, lock the set "
						    "with --update packages");
	}
}

static void fetching_end(struct fetching *fetching)
{
	apt_close(&fetching->apt);
}

int locked_files_fetch(struct locked_files *locked, const struct lock *lock, const struct lab *lab,
		       const struct strs *names, struct err *err)
{
	AUTO(fetching_end) struct fetching fetching = { locked, lab, lock, .apt = apt_open(lab) };

	VEC_EACH(pinned, &lock->inputs) {
		if (!names || strs_has(names, pinned->input->name))
			add_supply(&fetching, pinned);
	}
	if (recall_trees(&fetching, err) < 0 ||
	    parallel_for(fetching.distinct.len, parallel_processors(), verify_one, &fetching, err) <
		    0 ||
	    doubt_new_addresses(&fetching, err) < 0 || fetch_missing(&fetching, err) < 0 ||
	    record(&fetching, err) < 0 || interrupt_check(err) < 0)
		return -1;
	hand_out(&fetching);
	if (fetching.distinct.len > 0)
		log_step(lab->settings, "fetch", "%zu of %zu files verified, %zu of them new (%s)",
			 locked->files, fetching.distinct.len, locked->fetched,
			 text_size(&locked->arena, locked->fetched_bytes));
	return 0;
}

void locked_files_free(struct locked_files *locked)
{
	arena_free(&locked->arena);
}

int locked_files_get(struct arena *arena, const struct locked_files *locked, const char *name,
		     struct artifacts *files, struct err *err)
{
	VEC_EACH(input, &locked->inputs) {
		if (strcmp(input->pinned->input->name, name) != 0)
			continue;
		if (input->failure.kind != ERR_NONE)
			return err_set(err, input->failure.kind, "cannot fetch %s: %s", name,
				       input->failure.text);
		VEC_EACH(file, &input->files)
			*VEC_PUSH(arena, files) =
				(struct artifact){ file->digest, file->size, file->kind,
						   arena_strdup(arena, file->name) };
		return 0;
	}
	return err_set(err, ERR_HOST, "a bug in pinlab: %s was not fetched", name);
}
