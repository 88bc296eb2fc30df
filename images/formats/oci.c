/* An OCI layout with one image of one layer. The layer is not compressed, so no library's version
 * shows in it. */
#include <stdio.h>
#include <string.h>

#include "base/date.h"
#include "base/file.h"
#include "base/json.h"
#include "images/formats/format.h"
#include "images/tree/pax.h"

#define MEDIA_TYPE(name) "application/vnd.oci.image." name

/* Moves a file into the blobs, and returns its descriptor; or NULL. */
static json_t *adopt_blob(struct arena *arena, const char *dir, const char *path, const char *type,
			  struct err *err)
{
	struct digest digest;
	struct stat st;

	if (digest_file(path, &digest, err) < 0)
		return NULL;
	if (stat(path, &st) < 0 ||
	    rename(path, arena_printf(arena, "%s/blobs/sha256/%s", dir, digest.hex)) < 0) {
		err_fill_errno(err, "cannot write to %s", dir);
		return NULL;
	}
	return json_pack("{ss ss+ sI}", "mediaType", type, "digest", "sha256:", digest.hex, "size",
			 (json_int_t)st.st_size);
}

/* Takes `json` over. */
static int write_json(struct arena *arena, const char *path, json_t *json, struct err *err)
{
	const char *text = json_line(arena, mem_check(json));

	json_decref(json);
	return file_write(path, text, strlen(text), 0644, err);
}

static json_t *configuration(struct arena *arena, const struct image *image, const json_t *layer)
{
	struct strs platform = text_split(arena, image->platform, "/");
	json_t *json = json_pack("{s{ss s[O]}}", "rootfs", "type", "layers", "diff_ids",
				 json_object_get(layer, "digest"));
	static const char *const keys[] = { "os", "architecture", "variant" };

	for (size_t i = 0; i < platform.len && i < ARRAY_LEN(keys); i++)
		json_put_text(json, keys[i], platform.at[i]);
	json_put_stamp(json, "created", image->epoch);
	json_put(json, "config", json_loads(image->config ? image->config : "{}", 0, NULL));
	return json;
}

static int write_oci(const struct image *image, const char *dir, struct err *err)
{
	AUTO(arena_free) struct arena arena = { 0 };
	const char *part = path_join(&arena, dir, "part");
	AUTO(json_release) json_t *layer = NULL;
	AUTO(json_release) json_t *config = NULL;
	AUTO(json_release) json_t *manifest = NULL;
	struct image filled = *image;

	filled.fills_holes = true; /* as the OCI specification asks of a layer */
	VEC_EACH(item, &image->listing) {
		if (text_after(path_base(item->path), ".wh."))
			return err_set(
				err, ERR_INPUT,
				"oci cannot hold %s, which it would read as a whiteout; remove it",
				item->path);
	}
	if (dir_create(path_join(&arena, dir, "blobs/sha256"), err) < 0 ||
	    format_tar.write(&filled, part, err) < 0 ||
	    !(layer = adopt_blob(&arena, dir, part, MEDIA_TYPE("layer.v1.tar"), err)))
		return -1;
	if (write_json(&arena, part, configuration(&arena, image, layer), err) < 0 ||
	    !(config = adopt_blob(&arena, dir, part, MEDIA_TYPE("config.v1+json"), err)))
		return -1;
	if (write_json(&arena, part,
		       json_pack("{si ss sO s[O]}", "schemaVersion", 2, "mediaType",
				 MEDIA_TYPE("manifest.v1+json"), "config", config, "layers", layer),
		       err) < 0 ||
	    !(manifest = adopt_blob(&arena, dir, part, MEDIA_TYPE("manifest.v1+json"), err)))
		return -1;
	json_put_text(json_child_object(manifest, "annotations"),
		      "org.opencontainers.image.ref.name", image->tag);
	if (write_json(&arena, path_join(&arena, dir, "index.json"),
		       json_pack("{si s[O]}", "schemaVersion", 2, "manifests", manifest), err) < 0)
		return -1;
	return write_json(&arena, path_join(&arena, dir, "oci-layout"),
			  json_pack("{ss}", "imageLayoutVersion", "1.0.0"), err);
}

/* Container runtimes take a name as it stands in the layer. */
static bool needs_no_escape(const struct xattr *xattr)
{
	return !pax_needs_escape(xattr->name);
}

static const char *trim(struct inode *inode)
{
	return trim_xattrs(inode, needs_no_escape)
		       ? "extended attributes with =, %25 or %3D in their names"
		       : NULL;
}

const struct format format_oci = { "oci", true, trim, write_oci, .fills_holes = true };
