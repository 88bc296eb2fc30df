/*
 * Updating a cached copy. libgit2 has no timeout and cannot be interrupted while it waits, so the
 * fetch runs in a child that reports through a socket, and silence ends it.
 */
#include <ftw.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/date.h"
#include "base/file.h"
#include "base/home.h"
#include "base/interrupt.h"
#include "base/log.h"
#include "base/reaper.h"
#include "pins/git/internal.h"
#include "pins/git/login.h"
#include "pins/git/ssh.h"

struct news {
	uint64_t done, total, bytes;
	char failure[1024];
};

struct fetch {
	const char *address, *shown, *dir; /* `shown` is the address without secrets */
	const struct strs *refs;
	int ends[2]; /* the parent's and the child's */
	struct news news;
	int64_t sent_at;
	bool is_loopback;   /* its plain HTTP is trusted, so no proxy or redirect may lead elsewhere
			     */
	struct login login; /* to offer when the server asks; no password once it was offered */
};

static void tell(struct fetch *fetch, bool urgent)
{
	if (!urgent && date_ticks() - fetch->sent_at < 50)
		return;
	send(fetch->ends[1], &fetch->news, sizeof fetch->news, MSG_NOSIGNAL);
	fetch->sent_at = date_ticks();
}

static int on_objects(const git_indexer_progress *stats, void *context)
{
	struct fetch *fetch = context;

	fetch->news = (struct news){ (uint64_t)stats->received_objects + stats->indexed_objects,
				     2 * (uint64_t)stats->total_objects, stats->received_bytes };
	tell(fetch, false);
	return 0;
}

static int on_remark(const char *text, int size, void *context)
{
	(void)text, (void)size;
	tell(context, false);
	return 0;
}

static int on_ref(const char *name, const git_oid *before, const git_oid *after, void *context)
{
	(void)name, (void)before, (void)after;
	tell(context, false);
	return 0;
}

/* A lock that a killed fetch left would stop every later one. We hold the folder's own lock. */
static int drop_stale_lock(const char *path, const struct stat *st, int type, struct FTW *walk)
{
	(void)st, (void)walk;
	if (type == FTW_F && (text_ends_with(path, ".lock") || strstr(path, "/pack/pack_git2_")))
		unlink(path);
	return 0;
}

static int on_challenge(git_credential **out, const char *address, const char *user,
			unsigned int kinds, void *context)
{
	struct login *login = &((struct fetch *)context)->login, offer = *login;

	(void)address, (void)user;
	if (!offer.password || !(kinds & GIT_CREDENTIAL_USERPASS_PLAINTEXT))
		return GIT_EAUTH;
	login->password = NULL;
	return git_credential_userpass_plaintext_new(out, offer.user ? offer.user : "",
						     offer.password);
}

/* Returns libgit2's code. */
static int download(struct arena *arena, struct fetch *fetch, git_remote *remote)
{
	struct strs specs = { 0 };
	git_fetch_options options;

	strs_add_all(arena, &specs,
		     WORDS("+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"));
	for (size_t i = 0; fetch->refs && i < fetch->refs->len; i++)
		strs_add(arena, &specs,
			 arena_printf(arena, "+%s:%s", fetch->refs->at[i], fetch->refs->at[i]));
	git_fetch_options_init(&options, GIT_FETCH_OPTIONS_VERSION);
	options.callbacks.transfer_progress = on_objects;
	options.callbacks.sideband_progress = on_remark;
	options.callbacks.update_tips = on_ref;
	options.callbacks.credentials = on_challenge;
	options.callbacks.payload = fetch;
	options.proxy_opts.type = fetch->is_loopback ? GIT_PROXY_NONE : GIT_PROXY_AUTO;
	options.prune = GIT_FETCH_PRUNE;
	options.update_fetchhead = 0;
	options.download_tags = GIT_REMOTE_DOWNLOAD_TAGS_NONE;
	/* libgit2 would offer a login to any host that a redirect leads to. */
	if (fetch->is_loopback || fetch->login.password)
		options.follow_redirects = GIT_REMOTE_REDIRECT_NONE;
	return git_remote_fetch(remote, &(git_strarray){ (char **)specs.at, specs.len }, &options,
				NULL);
}

/* A stored login is looked up only once the server wants one. */
static int download_with_login(struct fetch *fetch, git_remote *remote)
{
	static login_source *const sources[] = { login_from_netrc, login_from_helpers };
	AUTO(arena_free) struct arena arena = { 0 };
	struct url url;
	bool is_parsed = url_parse(&arena, git_remote_url(remote), &url);
	int code;

	fetch->is_loopback =
		is_parsed && text_equal(url.scheme, "http") && url_host_is_loopback(url.host);
	code = download(&arena, fetch, remote);
	ARRAY_EACH(source, sources) {
		if (code == GIT_EAUTH && is_parsed && !url.password &&
		    (*source)(&arena, &url, &fetch->login))
			code = download(&arena, fetch, remote);
	}
	return code;
}

/* Under sudo, the settings, keys and logins are the invoking user's. */
static void move_home(void)
{
	AUTO(arena_free) struct arena arena = { 0 };
	const char *home = home_dir(&arena);

	if (!home || text_equal(home, getenv("HOME")))
		return;
	git_libgit2_opts(GIT_OPT_SET_SEARCH_PATH, GIT_CONFIG_LEVEL_GLOBAL, home);
	setenv("HOME", home, true);
}

static int update(struct fetch *fetch, struct ssh *ssh)
{
	git_repository *git;
	git_remote *remote;
	git_buf head = { 0 };
	int code;

	move_home();
	nftw(fetch->dir, drop_stale_lock, 16, FTW_PHYS);
	/* The process is about to end, so nothing is freed. */
	if ((code = ssh_register(ssh)) < 0 ||
	    (code = git_repository_init(&git, fetch->dir, true)) < 0 ||
	    (code = git_remote_create_anonymous(&remote, git, fetch->address)) < 0 ||
	    (code = download_with_login(fetch, remote)) < 0)
		return code;
	return git_remote_default_branch(&head, remote) < 0
		       ? 0
		       : git_repository_set_head(git, head.ptr);
}

/* libgit2 and ssh quote what they took for a host, which may be part of a password. */
static void explain(const struct fetch *fetch, const struct ssh *ssh, int code, struct err *err)
{
	const git_error *last = git_error_last();

	if (url_is_ambiguous(fetch->address))
		err_fill(err, ERR_HOST, URL_ADVICE);
	else if (ssh->failure.kind != ERR_NONE)
		*err = ssh->failure;
	else if (code == GIT_EINVALIDSPEC && last && last->klass == GIT_ERROR_NET)
		err_fill(err, ERR_HOST, "its address or its proxy's is malformed; " URL_ADVICE);
	else if (code == GIT_EAUTH)
		err_fill(err, ERR_HOST,
			 "it wants a login; put one that it accepts in git's credential helper or "
			 "in "
			 "~/.netrc, or check the address");
	else
		err_fill(err, ERR_HOST, "%s; check the address, or use --mirror",
			 last ? last->message : "git failed");
}

static int child_main(void *context)
{
	struct fetch *fetch = context;
	struct ssh ssh;
	struct err err;
	int code = update(fetch, &ssh);

	if (code == 0)
		return 0;
	explain(fetch, &ssh, code, &err);
	snprintf(fetch->news.failure, sizeof fetch->news.failure, "%.*s",
		 (int)sizeof fetch->news.failure - 1, err.text);
	tell(fetch, true);
	return 1;
}

static int watch(struct fetch *fetch, const struct settings *settings, int control_fd,
		 struct err *err)
{
	AUTO(progress_end) struct progress progress = progress_begin(settings, "fetch");
	const struct limit *stall = &settings->limits[LIMIT_STALL_TIME];
	struct pollfd watched[] = { { fetch->ends[0], POLLIN }, { control_fd, POLLIN } };
	int64_t heard_at = date_ticks();

	while (interrupt_check(err) == 0) {
		AUTO(arena_free) struct arena arena = { 0 };
		bool was_gone = watched[1].revents != 0;

		poll(watched, ARRAY_LEN(watched), 100);
		if (recv(fetch->ends[0], &fetch->news, sizeof fetch->news, MSG_DONTWAIT) > 0) {
			heard_at = date_ticks();
			progress_draw(&progress, fetch->news.done, fetch->news.total,
				      arena_printf(&arena, "%s, %s", path_base(fetch->shown),
						   text_size(&arena, fetch->news.bytes)));
		} else if (was_gone) {
			return 0;
		} else if (date_ticks() - heard_at > (int64_t)stall->most * 1000) {
			limit_exceeded(stall, err);
			return err_set(err, ERR_HOST, "%s sent nothing: %s", fetch->shown,
				       err->text);
		}
	}
	return -1;
}

static void close_ends(struct fetch *fetch)
{
	close_fd(&fetch->ends[0]);
	close_fd(&fetch->ends[1]);
}

int repo_fetch(const struct settings *settings, const char *address, const struct strs *refs,
	       const char *dir, struct err *err)
{
	AUTO(arena_free) struct arena arena = { 0 };
	const char *shown = url_redact(&arena, address);
	AUTO(close_ends) struct fetch fetch = { address, shown, dir, refs, { -1, -1 } };
	struct reaper reaper = { 0 };
	int result;

	if (url_is_withheld(address))
		return err_set(err, ERR_HOST, "cannot fetch %s: " URL_WITHHELD_ADVICE, shown);
	log_step(settings, "fetch", "%s", shown);
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, fetch.ends) < 0)
		return err_sys(err, "cannot start a fetch");
	if (reaper_start(&reaper, child_main, &fetch, err) < 0)
		return -1;
	result = watch(&fetch, settings, reaper.control_fd, err);
	if (reaper_finish(&reaper) == 0 || result < 0)
		return result;
	return err_set(err, ERR_HOST, "cannot fetch %s: %s", shown,
		       fetch.news.failure[0] ? fetch.news.failure : "the fetch crashed");
}
