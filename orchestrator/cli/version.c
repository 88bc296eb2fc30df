/* pinlab --version */
#include "base/version.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <archive.h>
#include <curl/curl.h>
#include <ext2fs/ext2fs.h>
#include <git2.h>
#include <openssl/crypto.h>
#include <pcre2.h>
#include <seccomp.h>
#include <sqlite3.h>
#include <string.h>
#include <unistring/version.h>
#include <yaml.h>
#include <zlib.h>

#include "orchestrator/cli/command.h"

static const char *dotted(struct arena *arena, int major, int minor, int patch)
{
	return arena_printf(arena, "%d.%d.%d", major, minor, patch);
}

/* As they are loaded, not as they were at the build. libelf, libkmod and libsquashfs do not say. */
static json_t *libraries(struct arena *arena)
{
	const struct scmp_version *seccomp = seccomp_version();
	int archive = archive_version_number(), unistring = _libunistring_version, git[3];
	const char *ext2fs;
	char pcre2[32];

	git_libgit2_version(&git[0], &git[1], &git[2]);
	ext2fs_get_library_version(&ext2fs, NULL);
	pcre2_config(PCRE2_CONFIG_VERSION, pcre2);
	pcre2[strcspn(pcre2, " ")] = '\0';
	return json_pack(
		"{ss ss ss ss ss ss ss ss ss ss ss ss}", "jansson", jansson_version_str(),
		"libarchive",
		dotted(arena, archive / 1000000, archive / 1000 % 1000, archive % 1000), "libcurl",
		curl_version_info(CURLVERSION_NOW)->version, "libext2fs", ext2fs, "libgit2",
		dotted(arena, git[0], git[1], git[2]), "libseccomp",
		dotted(arena, (int)seccomp->major, (int)seccomp->minor, (int)seccomp->micro),
		"libunistring",
		dotted(arena, unistring >> 16, unistring >> 8 & 0xff, unistring & 0xff), "libyaml",
		yaml_get_version_string(), "openssl", OpenSSL_version(OPENSSL_VERSION_STRING),
		"pcre2", pcre2, "sqlite", sqlite3_libversion(), "zlib", zlibVersion());
}

void help_version(struct call *call)
{
	AUTO(json_release) json_t *list = libraries(&call->arena);
	const char *name;
	json_t *version;

	if (call_has(call, "json")) {
		call_print_json(call,
				json_pack("{ss sO}", "pinlab", PINLAB_VERSION, "libraries", list));
		return;
	}
	buf_puts(&call->out, "pinlab " PINLAB_VERSION "\n");
	json_object_foreach(list, name, version)
		buf_printf(&call->out, "  %s %s\n", name, json_string_value(version));
}
