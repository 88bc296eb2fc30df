#include "ledger/key.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <openssl/pem.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"

#define PRIVATE_KEY "keys/private.pem"
#define PUBLIC_KEY "keys/public.pem"

enum {
	KEY_BYTES = 32,
	SIGNATURE_BYTES = 64
};

static const struct limit key_size = { "file-size", UNIT_BYTES, 1 << 16 };

static void release_key(EVP_PKEY **key)
{
	EVP_PKEY_free(*key);
}

static void release_bio(BIO **bio)
{
	BIO_free(*bio);
}

static void release_context(EVP_MD_CTX **context)
{
	EVP_MD_CTX_free(*context);
}

static bool public_half(const EVP_PKEY *key, struct public_key *out)
{
	unsigned char bytes[KEY_BYTES];
	size_t size = sizeof bytes;

	if (!key || EVP_PKEY_get_id(key) != EVP_PKEY_ED25519 ||
	    EVP_PKEY_get_raw_public_key(key, bytes, &size) != 1)
		return false;
	text_to_hex(bytes, size, out->hex);
	return true;
}

static EVP_PKEY *generate(void)
{
	return mem_check(EVP_PKEY_Q_keygen(NULL, NULL, "ED25519"));
}

/* Of two commands that both make a key, the first to link its file wins. */
static int create(const struct lab *lab, const char *path, struct err *err)
{
	AUTO(arena_free) struct arena arena = { 0 };
	AUTO(release_key) EVP_PKEY *key = generate();
	AUTO(release_bio) BIO *pem = mem_check(BIO_new(BIO_s_secmem()));
	const char *draft = lab_temporary(&arena, lab);
	AUTO(close_fd) int fd = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	char *text;
	long size;

	if (fd < 0)
		return err_sys(err, "cannot create %s", draft);
	PEM_write_bio_PrivateKey(pem, key, NULL, NULL, 0, NULL, NULL);
	size = BIO_get_mem_data(pem, &text);
	if (dir_create(path_dir(&arena, path), err) < 0 ||
	    file_write_all(fd, text, (size_t)size, err) < 0)
		return -1;
	if (fsync(fd) < 0 || (renameat2(AT_FDCWD, draft, AT_FDCWD, path, RENAME_NOREPLACE) < 0 &&
			      errno != EEXIST && link(draft, path) < 0 && errno != EEXIST))
		return err_sys(err, "cannot create %s", path);
	return 0;
}

static int publish(const char *path, const EVP_PKEY *key, struct err *err)
{
	AUTO(release_bio) BIO *pem = mem_check(BIO_new(BIO_s_mem()));
	char *text;
	long size;

	PEM_write_bio_PUBKEY(pem, key);
	size = BIO_get_mem_data(pem, &text);
	return file_replace(path, text, (size_t)size, err);
}

static int read_own(const struct lab *lab, EVP_PKEY **key, struct public_key *public,
		    struct err *err)
{
	AUTO(arena_free) struct arena arena = { 0 };
	const char *path = path_join(&arena, lab->dir, PRIVATE_KEY);
	AUTO(release_bio) BIO *file = BIO_new_file(path, "r");

	if (!file)
		return err_sys(err, "cannot read %s", path);
	*key = PEM_read_bio_PrivateKey(file, NULL, NULL, (char[]){ "" });
	if (!public_half(*key, public))
		return err_set(
			err, ERR_INTEGRITY,
			"%s is no Ed25519 key; restore it, or move it away to start a new one",
			path);
	return 0;
}

int key_own(const struct lab *lab, struct public_key *key, struct err *err)
{
	AUTO(arena_free) struct arena arena = { 0 };
	AUTO(release_key) EVP_PKEY *private = NULL;
	const char *path = path_join(&arena, lab->dir, PRIVATE_KEY);
	const char *public_path = path_join(&arena, lab->dir, PUBLIC_KEY);
	bool is_new = !file_exists(path);

	if ((is_new && create(lab, path, err) < 0) || read_own(lab, &private, key, err) < 0)
		return -1;
	return is_new || !file_name_is_taken(public_path) ? publish(public_path, private, err) : 0;
}

bool key_is_readable(const struct lab *lab)
{
	AUTO(arena_free) struct arena arena = { 0 };

	return faccessat(AT_FDCWD, path_join(&arena, lab->dir, PRIVATE_KEY), R_OK, AT_EACCESS) == 0;
}

/* A key that the user put there for the lab is welcome, with its public half or without. */
int key_check_room(const struct lab *lab, struct err *err)
{
	AUTO(arena_free) struct arena arena = { 0 };
	AUTO(release_key) EVP_PKEY *private = NULL;
	const char *public_path = path_join(&arena, lab->dir, PUBLIC_KEY);
	bool has_public = file_name_is_taken(public_path);
	struct public_key own, published;

	if (!has_public && !file_name_is_taken(path_join(&arena, lab->dir, PRIVATE_KEY)))
		return 0;
	if (read_own(lab, &private, &own, err) == 0 &&
	    (!has_public ||
	     (key_load(public_path, &published, err) == 0 && text_equal(own.hex, published.hex))))
		return 0;
	return err_set(
		err, ERR_INPUT,
		"%s/keys has a private.pem or public.pem that is not a lab's; choose another "
		"directory with --lab",
		lab->dir);
}

/* As in git, the last pattern that matches decides. */
static bool ignores_key(struct arena *arena, const char *gitignore)
{
	struct strs lines = text_split(arena, gitignore, "\n");
	bool is_ignored = false;

	VEC_EACH(line, &lines) {
		const char *pattern = *line + (**line == '!');

		if (fnmatch(pattern + (*pattern == '/'), path_base(PRIVATE_KEY), 0) == 0)
			is_ignored = pattern == *line;
	}
	return is_ignored;
}

/* The nearest .gitignore has the last word, so no pattern further up can undo this one. */
int key_check_ignored(const struct lab *lab, struct err *err)
{
	AUTO(arena_free) struct arena arena = { 0 };
	const char *path = path_join(&arena, lab->dir, "keys/.gitignore");

	if (!file_name_is_taken(path) || ignores_key(&arena, file_peek(&arena, path)))
		return 0;
	return err_set(err, ERR_INPUT,
		       "git would stage the lab's private key; add the line /private.pem to %s, or "
		       "choose another directory with --lab",
		       path);
}

int key_hide_from_git(const struct lab *lab, struct err *err)
{
	static const char text[] = "# Written by pinlab.\n/private.pem\n/.gitignore\n";
	AUTO(arena_free) struct arena arena = { 0 };
	const char *path = path_join(&arena, lab->dir, "keys/.gitignore");

	if (file_name_is_taken(path))
		return key_check_ignored(lab, err);
	return dir_create(path_dir(&arena, path), err) < 0
		       ? -1
		       : file_replace(path, text, strlen(text), err);
}

static int sign(EVP_PKEY *key, const char *message, size_t size, struct signature *signature,
		struct err *err)
{
	AUTO(release_context) EVP_MD_CTX *context = mem_check(EVP_MD_CTX_new());
	unsigned char bytes[SIGNATURE_BYTES];
	size_t len = sizeof bytes;

	if (EVP_DigestSignInit(context, NULL, NULL, NULL, key) != 1 ||
	    EVP_DigestSign(context, bytes, &len, (const unsigned char *)message, size) != 1)
		return err_set(err, ERR_HOST, "OpenSSL cannot sign with Ed25519 on this host");
	text_to_hex(bytes, len, signature->hex);
	return 0;
}

int key_sign(const struct lab *lab, const char *message, size_t size, struct signature *signature,
	     struct err *err)
{
	AUTO(release_key) EVP_PKEY *key = NULL;

	if (read_own(lab, &key, &signature->key, err) < 0)
		return -1;
	return sign(key, message, size, signature, err);
}

int key_sign_once(const char *message, size_t size, struct signature *signature, struct err *err)
{
	AUTO(release_key) EVP_PKEY *key = generate();

	public_half(key, &signature->key);
	return sign(key, message, size, signature, err);
}

bool key_verify(const struct signature *signature, const char *message, size_t size)
{
	AUTO(release_context) EVP_MD_CTX *context = mem_check(EVP_MD_CTX_new());
	AUTO(release_key) EVP_PKEY *key = NULL;
	unsigned char raw[KEY_BYTES], bytes[SIGNATURE_BYTES];

	if (!text_from_hex(signature->key.hex, raw, sizeof raw) ||
	    !text_from_hex(signature->hex, bytes, sizeof bytes))
		return false;
	key = EVP_PKEY_new_raw_public_key(EVP_PKEY_ED25519, NULL, raw, sizeof raw);
	return key && EVP_DigestVerifyInit(context, NULL, NULL, NULL, key) == 1 &&
	       EVP_DigestVerify(context, bytes, sizeof bytes, (const unsigned char *)message,
				size) == 1;
}

static bool copy_hex(const char *text, char *out, size_t size)
{
	if (!text || !text_is_hex(text, size - 1, size - 1))
		return false;
	memcpy(out, text, size);
	return true;
}

bool key_parse(const char *hex, struct public_key *key)
{
	return copy_hex(hex, key->hex, sizeof key->hex);
}

bool signature_parse(const char *key, const char *hex, struct signature *signature)
{
	return key_parse(key, &signature->key) &&
	       copy_hex(hex, signature->hex, sizeof signature->hex);
}

int key_load(const char *hex_or_path, struct public_key *key, struct err *err)
{
	AUTO(buf_free) struct buf text = { 0 };
	AUTO(release_key) EVP_PKEY *loaded = NULL;
	AUTO(release_bio) BIO *pem = NULL;

	if (key_parse(hex_or_path, key))
		return 0;
	if (file_read(hex_or_path, &key_size, &text, err) == 0) {
		pem = mem_check(BIO_new_mem_buf(buf_text(&text), (int)text.len));
		loaded = PEM_read_bio_PUBKEY(pem, NULL, NULL, (char[]){ "" });
	}
	return public_half(loaded, key)
		       ? 0
		       : err_set(err, ERR_INPUT,
				 "%s is no Ed25519 public key; give a copy of a lab's "
				 "keys/public.pem, or the key's 64 hex digits",
				 hex_or_path);
}

static const char *trust_path(struct arena *arena, const struct lab *lab,
			      const struct public_key *key)
{
	return arena_printf(arena, "%s/keys/trusted/%s", lab->dir, key->hex);
}

bool key_is_trusted(const struct lab *lab, const struct public_key *key)
{
	AUTO(arena_free) struct arena arena = { 0 };
	struct public_key own;
	struct err ignored;

	return file_exists(trust_path(&arena, lab, key)) ||
	       (key_load(path_join(&arena, lab->dir, PUBLIC_KEY), &own, &ignored) == 0 &&
		strcmp(own.hex, key->hex) == 0);
}

int key_trust(const struct lab *lab, const struct public_key *key, struct err *err)
{
	AUTO(arena_free) struct arena arena = { 0 };
	const char *path = trust_path(&arena, lab, key);

	return dir_create(path_dir(&arena, path), err) < 0 ? -1 : file_replace(path, "", 0, err);
}
