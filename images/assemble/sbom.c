#include "images/assemble/sbom.h"

#include <string.h>

#include "base/url.h"
#include "base/version.h"
#include "images/assemble/dpkg.h"

static json_t *component(const char *type, const char *name, const char *purl,
			 const struct digest *digest)
{
	json_t *json = json_object();

	json_put_text(json, "type", type);
	json_put_text(json, "name", name);
	json_put_text(json, "purl", purl);
	if (digest && digest->hex[0])
		json_put(json, "hashes",
			 json_pack("[{ss ss}]", "alg", "SHA-256", "content", digest->hex));
	return json;
}

static const struct layer *layer_of(struct arena *arena, const struct stack *stack,
				    const char *name, const char *version)
{
	VEC_EACH(ref, &stack->layers) {
		const char *control = ref->layer->control;

		if (control && text_equal(text_field(arena, control, "Package"), name) &&
		    text_equal(text_field(arena, control, "Version"), version))
			return ref->layer;
	}
	return NULL;
}

/* `release` is the image's os-release, or "". */
static json_t *package_component(struct arena *arena, const struct stack *stack,
				 const char *paragraph, const char *release)
{
	const char *name = text_field(arena, paragraph, "Package"),
		   *version = text_field(arena, paragraph, "Version");
	const char *architecture = text_field(arena, paragraph, "Architecture"),
		   *source = text_field(arena, paragraph, "Source");
	const char *vendor = text_field(arena, release, "ID"),
		   *number = text_field(arena, release, "VERSION_ID");
	const struct layer *layer = layer_of(arena, stack, name, version);
	struct strs qualifiers = { 0 };
	json_t *json;

	if (!vendor)
		vendor = strstr(paragraph, "Maintainer: Ubuntu") ? "ubuntu" : "debian";
	if (architecture)
		strs_add(arena, &qualifiers,
			 arena_printf(arena, "arch=%s", url_encode(arena, architecture)));
	if (number)
		strs_add(arena, &qualifiers,
			 arena_printf(arena, "distro=%s-%s", url_encode(arena, vendor),
				      url_encode(arena, number)));
	if (source)
		strs_add(arena, &qualifiers,
			 arena_printf(arena, "upstream=%s",
				      url_encode(arena,
						 arena_copy(arena, source, strcspn(source, " ")))));
	json = component("library", name,
			 arena_printf(arena, "pkg:deb/%s/%s%s%s%s%s", url_encode(arena, vendor),
				      url_encode(arena, name), version ? "@" : "",
				      url_encode(arena, version ? version : ""),
				      qualifiers.len ? "?" : "",
				      strs_join(arena, &qualifiers, "&")),
			 layer ? &layer->digest : NULL);
	json_put_text(json, "version", version);
	return json;
}

/* The schema allows no component twice. */
static void add_input(struct arena *arena, const struct layer *layer, json_t *components,
		      struct strs *seen)
{
	const char *purl =
		layer->purl ? layer->purl
			    : arena_printf(arena, "pkg:generic/%s?checksum=sha256:%s",
					   url_encode(arena, layer->name), layer->digest.hex);
	const char *key = arena_printf(arena, "%s %s", layer->name, layer->digest.hex);

	if (layer->control || !layer->digest.hex[0] || strs_has(seen, key))
		return;
	strs_add(arena, seen, key);
	json_push(components, component(text_after(purl, "pkg:oci/") ? "container" : "file",
					layer->name, purl, &layer->digest));
}

int sbom_write(struct stack *stack, const char *name, const struct digest *image, struct buf *out,
	       struct err *err)
{
	AUTO(arena_free) struct arena arena = { 0 };
	AUTO(buf_free) struct buf release = { 0 };
	AUTO(json_release)
	json_t *json =
		json_pack("{ss ss si s{so s{s[{ss ss ss}]}} s[]}", "bomFormat", "CycloneDX",
			  "specVersion", "1.6", "version", 1, "metadata", "component",
			  component("container", name, NULL, image), "tools", "components", "type",
			  "application", "name", "pinlab", "version", PINLAB_VERSION, "components");
	json_t *components = json_object_get(json, "components");
	struct strs paragraphs, seen = { 0 };

	if (dpkg_packages(&arena, stack, &paragraphs, err) < 0 ||
	    tree_read(&stack->tree, "etc/os-release", &release, err) < 0)
		return -1;
	VEC_EACH(paragraph, &paragraphs)
		json_push(components,
			  package_component(&arena, stack, *paragraph, buf_text(&release)));
	VEC_EACH(ref, &stack->layers)
		add_input(&arena, ref->layer, components, &seen);
	json_write_in_order(json, out);
	return 0;
}
