/* Images in a registry, by digest. Every blob goes through the store, so none is fetched twice. */
#include <string.h>

#include "base/file.h"
#include "images/inputs/container.h"
#include "pins/fetch/download.h"

static const char accept_manifests[] = "Accept: application/vnd.oci.image.index.v1+json, "
				       "application/vnd.oci.image.manifest.v1+json, "
				       "application/vnd.docker.distribution.manifest.list.v2+json, "
				       "application/vnd.docker.distribution.manifest.v2+json";

/* Docker Hub's images are named by the first two hosts, but only the third has its API. */
#define HUB_NAMES WORDS("docker.io", "index.docker.io", HUB_API)
#define HUB_API "registry-1.docker.io"

struct registry {
	const char *host, *name; /* the host has any login and port */
	struct strs headers;
};

/* Of: Bearer realm="...",service="..." */
static const char *challenge_part(struct arena *arena, const char *challenge, const char *key)
{
	const char *start = strcasestr(challenge, arena_printf(arena, "%s=\"", key));

	if (!start)
		return NULL;
	start = strchr(start, '"') + 1;
	return arena_copy(arena, start, strcspn(start, "\""));
}

static int get_token(struct input_context *input_context, struct registry *registry,
		     const char *challenge, struct err *err)
{
	struct arena *arena = input_context->arena;
	const char *realm = challenge_part(arena, challenge, "realm");
	const char *service = challenge_part(arena, challenge, "service"), *token;
	const char *query = arena_printf(arena, "scope=repository:%s:pull&service=%s",
					 registry->name, url_encode(arena, service ? service : ""));
	const char *address = realm ? url_add_query(arena, realm, query) : NULL;
	AUTO(buf_free) struct buf text = { 0 };
	AUTO(json_release) json_t *answer = NULL;

	if (!address || !(text_after(address, "https://") || text_after(address, "http://")))
		return err_set(
			err, ERR_HOST,
			"the registry wants a token, and does not say where to get one; save "
			"the image as a file, and name that");
	if (download_unpinned(input_context->lab,
			      settings_mirror(arena, input_context->lab->settings, address), NULL,
			      &text, err) < 0)
		return -1;
	answer = json_loads(buf_text(&text), 0, NULL);
	token = json_get_text(answer, json_get_text(answer, "token") ? "token" : "access_token");
	if (!token || strpbrk(token, "\r\n"))
		return err_set(err, ERR_HOST, "%s gave no token", realm);
	registry->headers = (struct strs){ 0 };
	strs_add_all(
		arena, &registry->headers,
		WORDS(accept_manifests, arena_printf(arena, "Authorization: Bearer %s", token)));
	return 0;
}

/* A token may last only a minute, so another is asked for as long as the last one got us further.
 */
static int pull(struct blob_source *source, struct download downloads[], size_t count,
		struct err *err)
{
	const struct lab *lab = source->input_context->lab;
	uint64_t best = 0;

	for (bool is_first = true; download_and_record(lab, downloads, count, err) < 0;
	     is_first = false) {
		const char *challenge = NULL;
		uint64_t bytes = 0;

		for (size_t i = 0; i < count; i++) {
			bytes += downloads[i].artifact.size ? downloads[i].artifact.size
							    : downloads[i].held;
			if (downloads[i].challenge[0])
				challenge = downloads[i].challenge;
		}
		if (!challenge || (!is_first && bytes <= best) ||
		    get_token(source->input_context, source->context, challenge, err) < 0)
			return -1;
		best = bytes;
	}
	return 0;
}

static const char *address_of(struct arena *arena, const struct registry *registry,
			      bool is_manifest, const struct digest *digest)
{
	const char *plain = arena_printf(arena, "http://%s/", registry->host);

	return arena_printf(arena, "%s://%s/v2/%s/%s/sha256:%s",
			    url_is_insecure(plain) ? "https" : "http", registry->host,
			    registry->name, is_manifest ? "manifests" : "blobs", digest->hex);
}

static int find(struct blob_source *source, bool are_manifests, struct wanted_blob wanted[],
		size_t count, struct err *err)
{
	struct registry *registry = source->context;
	struct arena *arena = source->input_context->arena;
	const struct lab *lab = source->input_context->lab;
	struct download *downloads = arena_alloc(arena, count * sizeof *downloads);

	for (size_t i = 0; i < count; i++) {
		const char *address = address_of(arena, registry, are_manifests, &wanted[i].digest);

		downloads[i].artifact =
			(struct artifact){ wanted[i].digest, 0, are_manifests ? "manifest" : "blob",
					   registry->name };
		/* The user names a manifest. It names the layers, which images may share. */
		downloads[i].named = are_manifests ? address : NULL;
		*VEC_PUSH(arena, &downloads[i].origins) =
			(struct origin){ settings_mirror(arena, lab->settings, address), NULL,
					 &registry->headers };
	}
	if (pull(source, downloads, count, err) < 0)
		return -1;
	for (size_t i = 0; i < count; i++)
		wanted[i].blob = (struct blob){ store_path(arena, lab, &wanted[i].digest), 0,
						downloads[i].artifact.size };
	return 0;
}

/* Reads [HOST/]NAME[:TAG] as Docker does: a host has a dot, a colon or a capital, or is localhost.
 */
static int read_name(struct arena *arena, const char *words, struct registry *registry,
		     struct err *err)
{
	const char *first = arena_copy(arena, words, strcspn(words, "/")), *name = words;
	struct url url;

	registry->host = HUB_API;
	if (strchr(words, '/') &&
	    (strpbrk(first, ".:ABCDEFGHIJKLMNOPQRSTUVWXYZ") || text_equal(first, "localhost"))) {
		registry->host = text_index(HUB_NAMES, first) >= 0 ? HUB_API : first;
		name += strlen(first) + 1;
	}
	if (!name[0] || strpbrk(name, "@?# ") ||
	    !url_parse(arena, arena_printf(arena, "https://%s/", registry->host), &url))
		return err_set(err, ERR_INPUT,
			       "expected docker://[HOST/]NAME@sha256:HEX; " URL_ADVICE);
	registry->name =
		arena_printf(arena, "%s%.*s",
			     text_equal(url.host, HUB_API) && !strchr(name, '/') ? "library/" : "",
			     (int)strcspn(name, ":"), name);
	return 0;
}

int container_add_remote(struct input_context *input_context, const char *reference,
			 struct inputs *inputs, struct err *err)
{
	struct arena *arena = input_context->arena;
	const char *at = strrchr(reference, '@');
	struct registry registry = { 0 };
	struct blob_source source = { input_context, NULL, find, &registry };
	struct digest digest;

	if (!at || strchr(at, '/'))
		return err_set(err, ERR_INPUT,
			       "a tag can move, so name the image by digest: "
			       "docker://HOST/NAME@sha256:HEX");
	if (container_digest(at + 1, &digest, err) < 0 ||
	    read_name(arena, arena_copy(arena, reference, (size_t)(at - reference)), &registry,
		      err) < 0)
		return -1;
	source.name = registry.name;
	strs_add(arena, &registry.headers, accept_manifests);
	return container_add(&source, &digest, inputs, err);
}
