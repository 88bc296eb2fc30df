#include "pins/fetch/download.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/interrupt.h"
#include "base/log.h"
#include "base/parallel.h"

enum {
	CONNECTIONS = 6,
	ATTEMPTS = 4,
	FIRST_PAUSE_MS = 250,
	LONGEST_RETRY_AFTER = 120,
};

/* A server that did not answer through all attempts is not waited for again. */
struct dead_server {
	const char *origin, *cause;
};

struct batch {
	const struct lab *lab;
	const char *partial_dir;
	struct download *downloads;
	size_t count;
	uint64_t total_bytes;

	pthread_mutex_t mutex; /* guards the rest */
	struct arena arena;
	size_t next, finished;
	uint64_t bytes;
	VEC(struct dead_server) dead;
	struct progress progress;
};

/* One download, in one thread. */
struct job {
	struct arena arena;
	struct batch *batch;
	struct http *http;
	struct download *download;
	const char *path;
	int fd;
	uint64_t counted; /* its share of batch->bytes */
};

static void show_progress(void *context, uint64_t size)
{
	AUTO(arena_free) struct arena arena = { 0 };
	struct job *job = context;
	struct batch *batch = job->batch;

	pthread_mutex_lock(&batch->mutex);
	batch->bytes += size - job->counted;
	job->counted = size;
	progress_draw(&batch->progress, batch->total_bytes ? batch->bytes : batch->finished,
		      batch->total_bytes ? batch->total_bytes : batch->count,
		      arena_printf(&arena, "%zu of %zu files, %s", batch->finished, batch->count,
				   text_size(&arena, batch->bytes)));
	pthread_mutex_unlock(&batch->mutex);
}

static bool known_dead(struct batch *batch, const char *address, struct err *err)
{
	AUTO(arena_free) struct arena arena = { 0 };
	const char *origin = url_origin(&arena, address);
	bool dead = false;

	pthread_mutex_lock(&batch->mutex);
	VEC_EACH(server, &batch->dead) {
		if (origin && text_equal(origin, server->origin)) {
			err_fill(err, ERR_HOST, "%s", server->cause);
			dead = true;
		}
	}
	pthread_mutex_unlock(&batch->mutex);
	return dead;
}

static void mark_dead(struct batch *batch, const char *address, const struct err *cause)
{
	pthread_mutex_lock(&batch->mutex);
	*VEC_PUSH(&batch->arena, &batch->dead) = (struct dead_server){
		url_origin(&batch->arena, address),
		arena_strdup(&batch->arena, cause->text),
	};
	pthread_mutex_unlock(&batch->mutex);
}

static bool same_file(int fd, const char *path)
{
	struct stat opened, named;

	return fstat(fd, &opened) == 0 && stat(path, &named) == 0 && opened.st_ino == named.st_ino;
}

/* Takes the partial file that an earlier command left, unless another command is writing it. */
static int open_partial(struct job *job, struct err *err)
{
	job->path =
		path_join(&job->arena, job->batch->partial_dir, job->download->artifact.digest.hex);
	job->fd = open(job->path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0644);
	if (job->fd >= 0 && flock(job->fd, LOCK_EX | LOCK_NB) == 0 && same_file(job->fd, job->path))
		return 0;
	close_fd(&job->fd);
	job->path = lab_temporary(&job->arena, job->batch->lab);
	job->fd = file_open(job->path, O_RDWR | O_CREAT, err);
	return job->fd < 0 ? -1 : 0;
}

static int attempt(struct job *job, struct transfer *transfer, struct err *err)
{
	bool resumed = lseek(job->fd, 0, SEEK_END) > 0;

	if (http_transfer(job->http, transfer, err) == 0) {
		if (store_adopt(job->batch->lab, job->path, &job->download->artifact, err) == 0)
			return 0;
		transfer->failure = err->kind == ERR_INTEGRITY ? HTTP_PERMANENT : HTTP_LOCAL_ERROR;
	}
	if (err->kind != ERR_INTEGRITY)
		return -1;
	if (ftruncate(job->fd, 0) < 0)
		return err_sys(err, "cannot empty %s", job->path);
	/* The fault may have been in the part that we already had. */
	if (resumed)
		transfer->failure = HTTP_TRANSIENT;
	return -1;
}

/* After a failed round, waits and returns true if another is worth making. */
static bool back_off(struct transfer *transfer, int round, struct err *err)
{
	int64_t pause = (int64_t)FIRST_PAUSE_MS << round;

	if ((transfer->failure != HTTP_TRANSIENT && transfer->failure != HTTP_UNREACHABLE) ||
	    transfer->retry_after > LONGEST_RETRY_AFTER || round + 1 == ATTEMPTS)
		return false;
	if (transfer->retry_after * 1000 > pause)
		pause = transfer->retry_after * 1000;
	if (interrupt_sleep(pause, err) == 0)
		return true;
	transfer->failure = HTTP_LOCAL_ERROR;
	return false;
}

static int try_origin(struct job *job, struct transfer *transfer, struct err *err)
{
	transfer->failure = HTTP_UNREACHABLE;
	for (int round = 0; !known_dead(job->batch, transfer->origin.address, err); round++) {
		if (attempt(job, transfer, err) == 0)
			return 0;
		if (back_off(transfer, round, err))
			continue;
		if (transfer->failure == HTTP_UNREACHABLE)
			mark_dead(job->batch, transfer->origin.address, err);
		break;
	}
	return -1;
}

/* Of several mirrors' failures, "not here" says least and wrong bytes say most. */
static int telling(const struct transfer *transfer, const struct err *err)
{
	if (transfer->failure == HTTP_LOCAL_ERROR)
		return 4;
	if (err->kind == ERR_INTEGRITY)
		return 3;
	return err->kind == ERR_ABSENT ? 1 : 2;
}

static void give_up(struct job *job, const struct transfer *transfer)
{
	struct download *download = job->download;
	const char *challenge = transfer->failure == HTTP_UNAUTHORIZED
					? http_challenge(&job->arena, job->http, "Bearer ")
					: NULL;
	off_t held = lseek(job->fd, 0, SEEK_END);

	snprintf(download->challenge, sizeof download->challenge, "%s", challenge ? challenge : "");
	/* Keep only what is worth resuming, and give a full disk its space back. */
	if (held <= 0 || (transfer->failure == HTTP_LOCAL_ERROR && !interrupt_signal()))
		unlink(job->path);
	else
		download->held = (uint64_t)held;
}

static void download_one(struct job *job)
{
	struct download *download = job->download;
	struct transfer transfer = {
		.size_limit = &job->batch->lab->settings->limits[LIMIT_DOWNLOAD_SIZE],
		.expected_size = download->artifact.size,
		.progress = show_progress,
		.context = job,
	};
	struct err err;
	int most_telling = 0;

	if (limit_check(transfer.size_limit, transfer.expected_size, download->failure) < 0 ||
	    open_partial(job, download->failure) < 0)
		return;
	transfer.fd = job->fd;
	VEC_EACH(origin, &download->origins) {
		transfer.origin = *origin;
		if (try_origin(job, &transfer, &err) == 0) {
			download->address = origin->address;
			download->failure->kind = ERR_NONE;
			return;
		}
		if (telling(&transfer, &err) > most_telling) {
			most_telling = telling(&transfer, &err);
			*download->failure = err;
			err_prepend(download->failure, "%s",
				    url_redact(&job->arena, origin->address));
		}
		if (transfer.failure == HTTP_LOCAL_ERROR)
			break;
	}
	give_up(job, &transfer);
}

static struct download *take_next(struct batch *batch, bool finished_one)
{
	struct download *download = NULL;

	pthread_mutex_lock(&batch->mutex);
	batch->finished += finished_one;
	if (batch->next < batch->count && !interrupt_signal())
		download = &batch->downloads[batch->next++];
	pthread_mutex_unlock(&batch->mutex);
	return download;
}

/* Each connection takes downloads until none is left. */
static int serve_connection(void *context, size_t index, struct err *err)
{
	struct batch *batch = context;
	AUTO(http_close) struct http *http = http_open(batch->lab->settings);

	(void)index;
	for (struct download *next = take_next(batch, false); next; next = take_next(batch, true)) {
		struct job job = { .batch = batch, .http = http, .download = next, .fd = -1 };

		download_one(&job);
		close_fd(&job.fd);
		arena_free(&job.arena);
	}
	return interrupt_check(err);
}

int download_all(const struct lab *lab, struct download downloads[], size_t count, struct err *err)
{
	struct batch batch = {
		.lab = lab,
		.downloads = downloads,
		.count = count,
		.mutex = PTHREAD_MUTEX_INITIALIZER,
		.progress = progress_begin(lab->settings, "fetch"),
	};
	size_t connections = count < CONNECTIONS ? count : CONNECTIONS;
	int result = -1;

	for (size_t i = 0; i < count; i++)
		batch.total_bytes += downloads[i].artifact.size;
	batch.partial_dir = lab_cache(&batch.arena, lab, "partial", err);
	if (batch.partial_dir)
		result = parallel_for(connections, connections, serve_connection, &batch, err);
	progress_end(&batch.progress);
	arena_free(&batch.arena);
	return result;
}

/* With no hash to catch a bad join, each round starts afresh. */
static int fetch_afresh(const struct lab *lab, struct transfer *transfer, const char *path,
			struct err *err)
{
	AUTO(arena_free) struct arena arena = { 0 };
	AUTO(http_close) struct http *http = http_open(lab->settings);
	AUTO(close_fd) int fd = file_open(path, O_RDWR | O_CREAT, err);

	transfer->fd = fd;
	for (int round = 0; fd >= 0; round++) {
		if (ftruncate(fd, 0) < 0)
			return err_sys(err, "cannot empty %s", path);
		if (http_transfer(http, transfer, err) == 0)
			return 0;
		if (!back_off(transfer, round, err))
			break;
	}
	return err_wrap(err, "%s", url_redact(&arena, transfer->origin.address));
}

static int fetch_document(const struct lab *lab, struct transfer *transfer, struct buf *out,
			  struct err *err)
{
	AUTO(arena_free) struct arena arena = { 0 };
	const char *path = lab_temporary(&arena, lab);

	transfer->size_limit = &lab->settings->limits[LIMIT_FILE_SIZE];
	return fetch_afresh(lab, transfer, path, err) < 0 ? -1 : file_read(path, NULL, out, err);
}

int download_unpinned(const struct lab *lab, const char *address, const char *post, struct buf *out,
		      struct err *err)
{
	return fetch_document(lab, &(struct transfer){ .origin.address = address, .post = post },
			      out, err);
}

int download_checksums(const struct lab *lab, const char *address, struct buf *out, struct err *err)
{
	return fetch_document(
		lab, &(struct transfer){ .origin.address = address, .is_unverified = true }, out,
		err);
}

int download_to(const struct lab *lab, const char *address, bool is_unverified, const char *path,
		struct err *err)
{
	struct transfer transfer = { .origin.address = address,
				     .size_limit = &lab->settings->limits[LIMIT_DOWNLOAD_SIZE],
				     .is_unverified = is_unverified };

	return fetch_afresh(lab, &transfer, path, err);
}

int download_is_known(const struct lab *lab, const struct download *download, bool *known,
		      struct err *err)
{
	AUTO(arena_free) struct arena arena = { 0 };
	const char *named, *address, *path, *name;
	bool can_ask;
	struct rows rows;

	*known = !download->named;
	if (*known)
		return 0;
	named = url_redact(&arena, download->named);
	name = url_file_name(&arena, named);
	address = url_for_record(&arena, download->origins.at->address);
	path = url_local_path(address);
	can_ask = path ? file_exists(path) : !lab->settings->offline;
	if (db_select(lab->db, &arena, "download.addresses",
		      PARAMS(value_text(download->artifact.digest.hex)), &rows, err) < 0)
		return -1;
	VEC_EACH(row, &rows) {
		const char *from = url_redact(&arena, rows_text(&rows, row, "address"));
		const char *named_then = rows_text(&rows, row, "named");

		*known |= text_equal(named_then, named) || text_equal(from, named) ||
			  text_equal(from, address);
		/* A bundle or an older lab may tell only of a mirror, which kept the file's name.
		 */
		*known |= !named_then && !can_ask &&
			  (text_equal(url_file_name(&arena, from), name) ||
			   text_equal(rows_text(&rows, row, "name"), name));
	}
	return 0;
}

int download_enter(struct entry *entry, const struct download *download, const char *commit,
		   struct err *err)
{
	AUTO(arena_free) struct arena arena = { 0 };

	return entry_add(entry, err, "download.add_named",
			 value_text(download->artifact.digest.hex),
			 value_text(url_for_record(&arena, download->address)), value_text(commit),
			 value_text(download->named ? url_redact(&arena, download->named) : NULL));
}

int download_record(const struct lab *lab, const struct download downloads[], size_t count,
		    struct err *err)
{
	AUTO(entry_abandon) struct entry entry = { 0 };

	for (const struct download *download = downloads; download < downloads + count;
	     download++) {
		if (!download->address)
			continue;
		if ((!entry.db && entry_begin(&entry, lab, "fetch", err) < 0) ||
		    entry_add_artifact(&entry, &download->artifact, err) < 0 ||
		    download_enter(&entry, download, NULL, err) < 0)
			return -1;
	}
	return entry.db ? entry_seal(&entry, err) : 0;
}

/* Gives each download that the store can serve its size, and each other one a `failure` to fill. */
static int check_store(struct arena *arena, const struct lab *lab, struct download *download,
		       struct err *err)
{
	bool known;

	if (download_is_known(lab, download, &known, err) < 0)
		return -1;
	download->failure = NULL;
	download->challenge[0] = '\0';
	if (known && store_verify(lab, &download->artifact.digest, err) == 0)
		download->artifact.size = store_size(lab, &download->artifact.digest);
	else
		download->failure = ARENA_NEW(arena, struct err);
	return 0;
}

int download_and_record(const struct lab *lab, struct download downloads[], size_t count,
			struct err *err)
{
	AUTO(arena_free) struct arena arena = { 0 };
	VEC(struct download) missing = { 0 };
	int result = 0;

	for (size_t i = 0; i < count; i++) {
		if (check_store(&arena, lab, &downloads[i], err) < 0)
			return -1;
		if (downloads[i].failure)
			*VEC_PUSH(&arena, &missing) = downloads[i];
	}
	if ((missing.len > 0 && download_all(lab, missing.at, missing.len, err) < 0 &&
	     !interrupt_signal()) ||
	    download_record(lab, missing.at, missing.len, err) < 0 || interrupt_check(err) < 0)
		return -1;
	for (size_t i = 0, next = 0; i < count && next < missing.len; i++) {
		if (!downloads[i].failure)
			continue;
		downloads[i] = missing.at[next++];
		if (result == 0 && !downloads[i].address)
			result = err_set(err, ERR_HOST, "%s", downloads[i].failure->text);
		downloads[i].failure = NULL;
	}
	return result;
}
