#include "orchestrator/drivers/oci.h"

#include "base/file.h"
#include "orchestrator/launch/program.h"
#include "orchestrator/launch/sandbox.h"

static void add_namespace(json_t *config, const char *type)
{
	json_t *namespaces = json_child_array(json_child_object(config, "linux"), "namespaces");
	json_t *namespace;
	size_t i;

	json_array_foreach(namespaces, i, namespace) {
		if (text_equal(json_get_text(namespace, "type"), type))
			return;
	}
	json_put_text(json_push(namespaces, json_object()), "type", type);
}

json_t *oci_default_filter(struct sandbox *box)
{
	struct strs denied = { 0 };

	strs_add_all(&box->arena, &denied, hardening_denied_calls);
	return json_pack("{ss s[{so ss}]}", "defaultAction", "SCMP_ACT_ALLOW", "syscalls", "names",
			 json_texts(&denied), "action", "SCMP_ACT_ERRNO");
}

static void add_hardening(struct sandbox *box, json_t *config)
{
	json_t *process = json_child_object(config, "process"),
	       *on_linux = json_child_object(config, "linux");

	if (hardening_take(box, HARDENING_SECCOMP))
		json_put(on_linux, "seccomp", oci_default_filter(box));
	if (hardening_take(box, HARDENING_APPARMOR))
		json_put_text(process, "apparmorProfile", box->id);
	if (hardening_take(box, HARDENING_SELINUX))
		json_put_text(process, "selinuxLabel", HARDENING_SELINUX_LABEL);
	if (hardening_take(box, HARDENING_USER_NAMESPACE) &&
	    !json_object_get(on_linux, "uidMappings")) {
		json_t *map = json_pack("[{si si si}]", "containerID", 0, "hostID",
					HARDENING_FIRST_ID, "size", HARDENING_ID_COUNT);

		add_namespace(config, "user");
		json_put(on_linux, "uidMappings", json_incref(map));
		json_put(on_linux, "gidMappings", map);
	}
	if (hardening_take(box, HARDENING_CAP_DROP))
		json_put(process, "capabilities", json_object());
	if (hardening_take(box, HARDENING_NO_NEW_PRIVS))
		json_put(process, "noNewPrivileges", json_true());
	if (hardening_take(box, HARDENING_PIDS_LIMIT))
		json_put(json_child_object(on_linux, "resources"), "pids",
			 json_pack("{si}", "limit", HARDENING_MOST_PIDS));
}

int oci_start(struct sandbox *box, const char *const spec_command[], struct err *err)
{
	AUTO(output_free) struct output output = { 0 };
	AUTO(buf_free) struct buf text = { 0 };
	json_t *config;

	box->hardening_taken = ~0U; /* the configuration has a place for each */
	if (sandbox_unpack_image(box, err) < 0 ||
	    program_run(box, spec_command, "", &output, err) < 0)
		return -1;
	if (file_read(sandbox_path(box, "config.json"),
		      &box->lab->settings->limits[LIMIT_FILE_SIZE], &text, err) < 0 ||
	    !(config = json_parse("config.json", buf_text(&text), text.len, err)))
		return err_wrap(err, "'%s spec' wrote no configuration", box->program);
	json_put(box->settings, "config", config);
	if (!json_is_object(config))
		return err_set(err, ERR_HOST, "'%s spec' wrote no configuration", box->program);
	json_put(json_child_object(config, "process"), "terminal", json_false());
	json_put_text(config, "hostname", box->target->hostname);
	sandbox_note_hostname(box, json_get_text(config, "hostname"));
	/* A guest gets no network, and a rootless configuration would share the host's. */
	add_namespace(config, "network");
	add_hardening(box, config);
	return 0;
}

int oci_exec(struct sandbox *box, const char *const flags[], const struct request *request,
	     struct output *output, struct err *err)
{
	json_t *config = json_object_get(box->settings, "config");
	AUTO(buf_free) struct buf text = { 0 };
	struct strs args = { 0 }, words = { 0 };
	struct arena *arena = &box->arena;

	strs_add_all(arena, &args, request->argv);
	json_put(json_child_object(config, "process"), "args", json_texts(&args));
	json_write(config, &text);
	if (file_replace(sandbox_path(box, "config.json"), text.data, text.len, err) < 0)
		return -1;
	strs_add_all(arena, &words, WORDS("--root", sandbox_seen_path(box, "state")));
	strs_add_all(arena, &words, flags);
	strs_add_all(arena, &words, box->target->flags.at);
	strs_add_all(arena, &words, WORDS("run", "--bundle", box->seen_dir, box->id));
	return program_run(box, words.at, request->input, output, err);
}
