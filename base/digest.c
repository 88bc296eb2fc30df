#include "base/digest.h"

#include <ctype.h>

#include <fcntl.h>
#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/interrupt.h"
#include "base/text.h"

enum {
	SMALL_FILE = 32 << 20
};

static struct digest from_raw(const unsigned char raw[DIGEST_HEX_LEN / 2])
{
	struct digest digest = { 0 };

	text_to_hex(raw, DIGEST_HEX_LEN / 2, digest.hex);
	return digest;
}

struct hasher hasher_new(void)
{
	struct hasher hasher = { mem_check(EVP_MD_CTX_new()) };

	if (!EVP_DigestInit_ex(hasher.context, EVP_sha256(), NULL))
		abort();
	return hasher;
}

void hasher_add(struct hasher *hasher, const void *bytes, size_t size)
{
	if (!EVP_DigestUpdate(hasher->context, bytes, size))
		abort();
}

void digest_frame(struct buf *out, const void *bytes, size_t size)
{
	char length[24], *end = length + sizeof length, *start = end;
	size_t rest = size;

	/* A seal has a million of these, and snprintf would take longer than the hash. */
	*--start = ':';
	do
		*--start = (char)('0' + rest % 10);
	while ((rest /= 10) > 0);
	buf_add(out, start, (size_t)(end - start));
	buf_add(out, bytes, size);
}

void hasher_add_field(struct hasher *hasher, const void *bytes, size_t size)
{
	AUTO(buf_free) struct buf field = { 0 };

	digest_frame(&field, bytes, size);
	hasher_add(hasher, field.data, field.len);
}

void hasher_add_text(struct hasher *hasher, const char *text)
{
	hasher_add_field(hasher, text, strlen(text));
}

struct digest hasher_finish(struct hasher *hasher)
{
	unsigned char raw[EVP_MAX_MD_SIZE];

	if (!EVP_DigestFinal_ex(hasher->context, raw, NULL))
		abort();
	return from_raw(raw);
}

void hasher_restart(struct hasher *hasher)
{
	if (!EVP_DigestInit_ex(hasher->context, NULL, NULL))
		abort();
}

void hasher_free(struct hasher *hasher)
{
	EVP_MD_CTX_free(hasher->context);
	hasher->context = NULL;
}

struct digest digest_bytes(const void *bytes, size_t size)
{
	AUTO(hasher_free) struct hasher hasher = hasher_new();

	hasher_add(&hasher, bytes, size);
	return hasher_finish(&hasher);
}

static int add_fd(struct hasher *hasher, int fd, struct err *err)
{
	char block[FILE_BLOCK];
	ssize_t got;

	for (off_t offset = 0; (got = pread(fd, block, sizeof block, offset)) > 0; offset += got) {
		hasher_add(hasher, block, (size_t)got);
		/* What is small is still stored after a signal, for the record of the run. */
		if (offset > SMALL_FILE && interrupt_check(err) < 0)
			return -1;
	}
	return got < 0 ? err_sys(err, "cannot read") : 0;
}

int digest_fd(int fd, struct digest *out, struct err *err)
{
	AUTO(hasher_free) struct hasher hasher = hasher_new();

	if (add_fd(&hasher, fd, err) < 0)
		return -1;
	*out = hasher_finish(&hasher);
	return 0;
}

int digest_file(const char *path, struct digest *out, struct err *err)
{
	AUTO(close_fd) int fd = file_open(path, O_RDONLY, err);

	if (fd < 0)
		return -1;
	return digest_fd(fd, out, err) < 0 ? err_wrap(err, "%s", path) : 0;
}

int digest_file_sha512(const char *path, char hex[SHA512_HEX_LEN + 1], struct err *err)
{
	AUTO(hasher_free) struct hasher hasher = hasher_new();
	AUTO(close_fd) int fd = file_open(path, O_RDONLY, err);
	unsigned char raw[EVP_MAX_MD_SIZE];

	if (!EVP_DigestInit_ex(hasher.context, EVP_sha512(), NULL))
		abort();
	if (fd < 0 || add_fd(&hasher, fd, err) < 0)
		return -1;
	if (!EVP_DigestFinal_ex(hasher.context, raw, NULL))
		abort();
	text_to_hex(raw, SHA512_HEX_LEN / 2, hex);
	return 0;
}

bool digest_parse(const char *text, struct digest *out)
{
	*out = (struct digest){ 0 };
	if (!text || strlen(text) != DIGEST_HEX_LEN)
		return false;
	for (size_t i = 0; i < DIGEST_HEX_LEN; i++)
		out->hex[i] = (char)tolower((unsigned char)text[i]);
	return text_is_hex(out->hex, DIGEST_HEX_LEN, DIGEST_HEX_LEN);
}

bool digest_equal(const struct digest *a, const struct digest *b)
{
	return strcmp(a->hex, b->hex) == 0;
}

const char *digest_or_null(const struct digest *digest)
{
	return digest->hex[0] ? digest->hex : NULL;
}

struct digest digest_random(void)
{
	unsigned char raw[DIGEST_HEX_LEN / 2];

	if (getentropy(raw, sizeof raw) < 0)
		abort();
	return from_raw(raw);
}

struct digest digest_keyed(const char *key, const char *text)
{
	unsigned char bytes[DIGEST_HEX_LEN / 2];
	struct digest digest;

	mem_check(HMAC(EVP_sha256(), key, (int)strlen(key), (const unsigned char *)text,
		       strlen(text), bytes, NULL));
	text_to_hex(bytes, sizeof bytes, digest.hex);
	return digest;
}
