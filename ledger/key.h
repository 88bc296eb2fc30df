/*
 * The lab's Ed25519 key, and the keys that it trusts. The private key is made for the first seal,
 * in keys/private.pem, and nothing but this file reads it.
 */
#pragma once

#include "base/digest.h"
#include "ledger/lab.h"

struct public_key {
	char hex[65];
};

struct signature {
	struct public_key key;
	char hex[129];
};

/* For a new lab: refuses files of the user's in keys/ that its key would replace or hide. */
int key_check_room(const struct lab *lab, struct err *err);
/* Fails if a keys/.gitignore of the user's would let git stage the private key. */
int key_check_ignored(const struct lab *lab, struct err *err);
/* Sees to it that git ignores the private key, and nothing of the user's. */
int key_hide_from_git(const struct lab *lab, struct err *err);

/* The public half of the lab's key, which is made if there is none. */
int key_own(const struct lab *lab, struct public_key *key, struct err *err);
/* It writes nothing, and so fails if the lab has no key. */
int key_sign(const struct lab *lab, const char *message, size_t size, struct signature *signature,
	     struct err *err);
bool key_is_readable(const struct lab *lab);
/* Signs with a new key, and forgets it. That shows the bytes to be whole, but not who sent them. */
int key_sign_once(const char *message, size_t size, struct signature *signature, struct err *err);
bool key_verify(const struct signature *signature, const char *message, size_t size);
/* Reads a key and a signature in hex. Either may be NULL, and is then refused. */
bool signature_parse(const char *key, const char *hex, struct signature *signature);

bool key_parse(const char *hex, struct public_key *key);
/* Reads 64 hex digits, or else the PEM file at that path. */
int key_load(const char *hex_or_path, struct public_key *key, struct err *err);
/* Whether it is the lab's own, or one in keys/trusted/. */
bool key_is_trusted(const struct lab *lab, const struct public_key *key);
int key_trust(const struct lab *lab, const struct public_key *key, struct err *err);
