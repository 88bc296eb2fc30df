#include "provision/profile.h"

#include <ctype.h>
#include <string.h>

#include "base/asset.h"
#include "base/file.h"
#include "pins/set/field.h"
#include "pins/set/set.h"

#define PROFILES "provision/profiles/"

static const struct field fields[] = {
	{ FIELD(struct profile, distribution, FIELD_TEXT), .required = true },
	{ FIELD(struct profile, kernel, FIELD_TEXT) },
	{ FIELD(struct profile, snapshot, FIELD_TEXT) },
	{ FIELD(struct profile, packages, FIELD_TEXTS) },
	{ FIELD(struct profile, holds, FIELD_TEXTS) },
	{ FIELD(struct profile, groups, FIELD_TEXTS) },
	{ "files", FIELD_MAP },
	{ "undoes", FIELD_ANY },
	{ 0 },
};

/* These become arguments of programs that run as root. To apt, "name-" means "remove it". */
static int check_names(const struct node *node, const struct strs *names, struct err *err)
{
	VEC_EACH(name, names) {
		if (!isalnum((unsigned char)**name) || text_ends_with(*name, "-") ||
		    (*name)[strspn(*name, "abcdefghijklmnopqrstuvwxyz0123456789.+-_")])
			return node_fail(
				node, err,
				"'%s' is not a plain name; write it without a version or pattern",
				*name);
	}
	return 0;
}

static int decode(struct arena *arena, const struct node *root, struct profile *profile,
		  struct err *err)
{
	const struct node *files = node_get(root, "files");

	if (fields_decode(arena, root, fields, profile, err) < 0 ||
	    check_names(node_get(root, "packages"), &profile->packages, err) < 0 ||
	    check_names(node_get(root, "holds"), &profile->holds, err) < 0 ||
	    check_names(node_get(root, "groups"), &profile->groups, err) < 0)
		return -1;
	if (profile->snapshot && (strlen(profile->snapshot) != 16 ||
				  profile->snapshot[strspn(profile->snapshot, "0123456789TZ")]))
		return node_fail(node_get(root, "snapshot"), err,
				 "expected a moment such as 20260521T000000Z");
	if (profile->snapshot)
		*VEC_PUSH(arena, &profile->files) =
			(struct profile_file){ PROFILE_SNAPSHOT_FILE,
					       arena_printf(arena, "APT::Snapshot \"%s\";\n",
							    profile->snapshot) };
	for (size_t i = 0; files && i < files->items.len; i++) {
		const struct node *file = files->items.at[i].node;

		if (file->key[0] != '/' || text_ends_with(file->key, "/") || !file->text)
			return node_fail(file, err,
					 "write a file's absolute path, and then its text");
		*VEC_PUSH(arena, &profile->files) = (struct profile_file){ file->key, file->text };
	}
	return 0;
}

static int load_undone(struct arena *arena, const struct node *name,
		       const struct settings *settings, struct profile *profile, struct err *err)
{
	struct strs shipped = set_shipped_names(arena, PROFILES);
	struct profile *undone = ARENA_NEW(arena, struct profile);

	if (!name->text || !strs_has(&shipped, name->text))
		return node_fail(name, err, "expected a shipped profile: %s",
				 strs_join(arena, &shipped, ", "));
	profile->undone = undone;
	return profile_load(arena, name->text, settings, undone, err);
}

int profile_load(struct arena *arena, const char *name_or_path, const struct settings *settings,
		 struct profile *profile, struct err *err)
{
	const struct asset *asset =
		asset_find(arena_printf(arena, PROFILES "%s.yaml", name_or_path));
	AUTO(buf_free) struct buf text = { 0 };
	struct strs shipped = set_shipped_names(arena, PROFILES);
	const struct node *root, *undoes;

	*profile = (struct profile){ set_name_of(arena, name_or_path) };
	if (asset)
		buf_add(&text, asset->data, asset->size);
	else if (!file_exists(name_or_path))
		return err_set(
			err, ERR_INPUT,
			"'%s' is neither a shipped profile nor a file; name one with --profile: %s",
			name_or_path, strs_join(arena, &shipped, ", "));
	else if (file_read(name_or_path, &settings->limits[LIMIT_FILE_SIZE], &text, err) < 0)
		return err_blame_input(err);
	if (doc_parse(arena, name_or_path, buf_text(&text), text.len, settings, &root, err) < 0 ||
	    decode(arena, root, profile, err) < 0)
		return -1;
	undoes = node_get(root, "undoes");
	return undoes ? load_undone(arena, undoes, settings, profile, err) : 0;
}

/*
 * cloud-init writes the files, updates once and installs. But apt may learn only from that update
 * where the snapshot is, and then has no package until a second one.
 */
static void install_from_snapshot(const struct profile *profile, json_t *commands)
{
	json_t *install = json_pack("[sssss]", "env", "DEBIAN_FRONTEND=noninteractive", "apt-get",
				    "--yes", "install");

	VEC_EACH(name, &profile->packages)
		json_push(install, json_text(*name));
	json_push(commands, json_pack("[ss]", "apt-get", "update"));
	json_push(commands, install);
}

/* JSON is YAML too. */
void profile_cloud_init(const struct profile *profile, const char *user, struct buf *out)
{
	AUTO(json_release) json_t *json = json_pack("{sb}", "package_update", true);

	VEC_EACH(file, &profile->files)
		json_push(json_child_array(json, "write_files"),
			  json_pack("{ss ss}", "path", file->path, "content", file->text));
	if (profile->snapshot)
		install_from_snapshot(profile, json_child_array(json, "runcmd"));
	else
		json_put_texts(json, "packages", &profile->packages);
	VEC_EACH(name, &profile->holds)
		json_push(json_child_array(json, "runcmd"),
			  json_pack("[sss]", "apt-mark", "hold", *name));
	VEC_EACH(name, &profile->groups) {
		json_push(json_child_array(json, "runcmd"),
			  json_pack("[ssss]", "groupadd", "--system", "--force", *name));
		if (user)
			json_push(json_child_array(json, "runcmd"),
				  json_pack("[ssos]", "gpasswd", "--add", json_text(user), *name));
	}
	buf_puts(out, "#cloud-config\n");
	if (profile->kernel)
		buf_printf(
			out,
			"# Reboot once this has run, and check with 'pinlab provision --check'.\n");
	json_write_in_order(json, out);
}
