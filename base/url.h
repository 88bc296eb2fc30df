/* What pinlab needs to know about an address without opening it. */
#pragma once

#include <stdbool.h>

#include "base/mem.h"

/* What to tell the user about an address that is malformed or ambiguous, and one that is withheld.
 */
#define URL_ADVICE                                                                               \
	"check the address, and write any / ? # @ or blank in its login as %%2F %%3F %%23 %%40 " \
	"or %%20"
#define URL_WITHHELD_ADVICE                                                                        \
	"part of this address may be secret, so the lock does not have it; run 'pinlab fetch' on " \
	"the set itself, import a bundle that was made with --inputs, or use --mirror"

/* The path that `address` names if it is a plain path or a file: URL; otherwise NULL. */
const char *url_local_path(const char *address);
/* Whether it is ssh://..., or as git has it, [USER@]HOST:PATH with no slash before the colon. */
bool url_is_ssh(const char *address);
/* Whether a host's name or number, which may be in brackets, is this machine's loopback. */
bool url_host_is_loopback(const char *host);
/* Whether it leads to another machine by a protocol that anyone on the way can alter. */
bool url_is_insecure(const char *address);
/* Whether two addresses name one repository, whatever their protocol, login and spelling. */
bool url_same_repository(const char *a, const char *b);

/* A remote address, taken apart. */
struct url {
	const char *scheme;	     /* in lower case; "ssh" for every SSH form */
	const char *user, *password; /* decoded; NULL for none */
	const char *host;	     /* in lower case, and without brackets */
	const char *port;	     /* NULL for none */
	const char *path;	     /* decoded */
};

/* False for a local path, or what is no address. */
bool url_parse(struct arena *arena, const char *address, struct url *url);
/* The protocol, host and port, to tell whether two addresses lead to one server; or NULL. */
const char *url_origin(struct arena *arena, const char *address);
/* `address` with more of a query, which is encoded already; NULL if it is no URL. */
const char *url_add_query(struct arena *arena, const char *address, const char *parameters);
/* `text` with all but letters, digits and ".-_~" written as %XX. */
char *url_encode(struct arena *arena, const char *text);
/* The last part of an address's path. */
const char *url_file_name(struct arena *arena, const char *address);

/*
 * An address as it may be recorded, or any other value with the addresses in it treated so. Only
 * what is known to be safe stays: the protocol, host, port and path, an SSH user's name, and a
 * query or fragment of a few plain forms. A login goes without trace, since it chooses no file.
 * Anything else becomes "withheld-" and a short fingerprint, so that two addresses stay distinct.
 * To redact the result again changes nothing.
 */
char *url_redact(struct arena *arena, const char *value);
/* The same for a message or a log, in which a blank ends an address. It makes no fingerprints. */
char *url_redact_text(struct arena *arena, const char *text);
/* As url_redact, and a local address as an absolute path, which holds from anywhere. */
const char *url_for_record(struct arena *arena, const char *address);
/* `address` less its login, if it is plain where that ends. An SSH user's name stays. */
const char *url_without_login(struct arena *arena, const char *address);
/* Whether a part that may be a password cannot be told from the host and the path. */
bool url_is_ambiguous(const char *address);
/* Whether url_redact took out something that a server would need to find the file. */
bool url_is_withheld(const char *address);
