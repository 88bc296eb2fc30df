/* The one place that talks to libcurl: single transfers, without retries or hashes. */
#pragma once

#include "base/settings.h"
#include "base/text.h"
#include "base/url.h"

/* Somewhere to get bytes from. */
struct origin {
	const char *address;
	const char *proxy;	     /* NULL for the environment's, "" for none */
	const struct strs *headers;  /* NULL for none */
	const char *user, *password; /* NULL for the address's own login, or that in ~/.netrc */
};

struct origins {
	struct origin *at;
	size_t len, cap;
};

/* What a failed transfer says about trying again. */
enum http_failure {
	HTTP_PERMANENT,	   /* not from this address */
	HTTP_UNAUTHORIZED, /* not without another login or token */
	HTTP_TRANSIENT,	   /* the server answered, and may do better later */
	HTTP_UNREACHABLE,  /* nothing answered */
	HTTP_LOCAL_ERROR,  /* the disk, a limit or a signal: no address will help */
};

struct transfer {
	struct origin origin;
	const char *post; /* JSON to send; NULL for a GET */
	int fd;		  /* what it already holds is kept if the server can resume there */
	const struct limit *size_limit;
	uint64_t expected_size; /* 0 if unknown */
	bool is_unverified;	/* no hash will check the bytes, so they must not cross a network in
				   plain */
	/* Optional: told how many bytes `fd` holds. */
	void (*progress)(void *context, uint64_t size);
	void *context;

	/* After a failure: */
	enum http_failure failure;
	int64_t retry_after; /* seconds that the server asked for, or 0 */
};

/* A client keeps connections open between transfers. One thread at a time may use it. */
struct http;

struct http *http_open(const struct settings *settings);
void http_close(struct http **http);
/* Fills `transfer->fd` with the bytes as they were sent, whatever their Content-Encoding. */
int http_transfer(struct http *http, struct transfer *transfer, struct err *err);
/* The last answer's WWW-Authenticate header for `scheme`, such as "Bearer"; or NULL. */
const char *http_challenge(struct arena *arena, const struct http *http, const char *scheme);
