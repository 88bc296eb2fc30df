/* pinlab provision */
#include <fnmatch.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "base/privilege.h"
#include "orchestrator/cli/command.h"
#include "orchestrator/report/table.h"
#include "provision/apply.h"
#include "provision/host.h"

struct provisioning {
	struct call *call;
	struct root root;
	struct profile profile;
	const char *distribution; /* the root's */
	struct steps steps;
	struct rows drift;
	size_t changes; /* the first rows of the drift; the rest need a reboot or a person */
};

static void add_drift(struct provisioning *self, const char *const words[])
{
	struct value *cells = rows_add(&self->call->arena, &self->drift);

	while (*words)
		*cells++ = value_text(*words++);
}

/* What only a boot can change. pinlab never boots anything, nor edits the boot loader's settings.
 */
static void inspect_running_host(struct provisioning *self)
{
	struct arena *arena = &self->call->arena;
	struct host host = host_inspect(arena);
	const char *kernel = self->profile.kernel;

	VEC_EACH(fact, &host.facts) {
		if (text_equal(fact->name, "kernel") && kernel &&
		    !text_after(fact->value, arena_printf(arena, "%s.", kernel)) &&
		    fnmatch(kernel, fact->value, 0) != 0)
			add_drift(self, WORDS("boot", "kernel", fact->value,
					      arena_printf(arena,
							   "%s: reboot, and choose it if a newer "
							   "one is installed",
							   kernel)));
		if (text_equal(fact->name, "cgroups") && fact->expected)
			add_drift(self,
				  WORDS("boot", "cgroups", fact->value,
					"v2: reboot without systemd.unified_cgroup_hierarchy=0"));
		if (text_equal(fact->name, "kvm") && fact->expected)
			log_warning("KVM does not work here: %s", fact->value);
	}
}

static int inspect(struct provisioning *self, struct err *err)
{
	struct call *call = self->call;
	struct arena *arena = &call->arena;
	const char *user = call_value(call, "user"), *name = call_value(call, "profile"), *release;
	bool is_undo = call_has(call, "undo");

	if (root_read(&self->root, "/etc/os-release", &release, NULL, err) < 0)
		return -1;
	if (!release)
		return err_set(err, ERR_INPUT,
			       "%s has no etc/os-release; name a system's root with --root",
			       self->root.dir);
	self->distribution = host_distribution(arena, release);
	if (!user && root_is_host(&self->root))
		user = geteuid() == 0 ? getenv("SUDO_USER") : getenv("USER");
	if (is_undo ? steps_to_undo(&self->root, &self->steps, err) < 0
		    : profile_load(arena,
				   name ? name : text_replace(arena, self->distribution, " ", "-"),
				   &call->settings, &self->profile, err) < 0 ||
			      steps_of(&self->root, &self->profile, user, &self->steps, err) < 0)
		return -1;
	strs_add_all(arena, &self->drift.columns, WORDS("kind", "name", "found", "wanted"));
	VEC_EACH(step, &self->steps) {
		if (step_differs(step))
			add_drift(self, WORDS(step->kind->name, step->name,
					      step_describe(arena, step, step->found),
					      step_describe(arena, step, step->wanted)));
	}
	self->changes = self->drift.len;
	if (!is_undo && !text_equal(self->distribution, self->profile.distribution))
		add_drift(self, WORDS("system", "distribution", self->distribution,
				      self->profile.distribution));
	if (!is_undo && root_is_host(&self->root))
		inspect_running_host(self);
	return 0;
}

static int ask_consent(struct provisioning *self, struct err *err)
{
	AUTO(buf_free) struct buf plan = { 0 };
	char answer[16] = "";

	if (self->profile.holds.len > 0 || self->profile.snapshot)
		log_warning("a held package gets no security updates, and with a snapshot none "
			    "does; use this host only as a lab");
	if (call_has(self->call, "yes"))
		return 0;
	if (!isatty(STDIN_FILENO))
		return err_set(
			err, ERR_INPUT,
			"nothing was changed, since there is no terminal to ask on; add --yes");
	table_text(&self->drift, &plan);
	fprintf(stderr, "%sMake %zu change%s to %s? [y/N] ", buf_text(&plan), self->changes,
		text_plural(self->changes), self->root.dir);
	if (fgets(answer, sizeof answer, stdin) && (answer[0] == 'y' || answer[0] == 'Y'))
		return 0;
	return err_set(err, ERR_DIFFERS, "nothing was changed");
}

static int check_fit(const struct provisioning *self, struct err *err)
{
	const char *user = call_value(self->call, "user"), *users;
	struct arena *arena = self->root.arena;

	if (!text_equal(self->distribution, self->profile.distribution))
		return err_set(
			err, ERR_INPUT,
			"the profile is for %s, and this is %s; choose another with --profile",
			self->profile.distribution, self->distribution);
	if (!user)
		return 0;
	if (root_read(&self->root, "/etc/passwd", &users, NULL, err) < 0)
		return -1;
	if (root_is_host(&self->root) ? getpwnam(user) != NULL
				      : strstr(arena_printf(arena, "\n%s", users ? users : ""),
					       arena_printf(arena, "\n%s:", user)) != NULL)
		return 0;
	return err_set(err, ERR_INPUT, "%s has no user called %s; check --user", self->root.dir,
		       user);
}

static int change(struct provisioning *self, struct err *err)
{
	struct call *call = self->call;
	bool is_undo = call_has(call, "undo");

	if (!privilege_available())
		return err_set(err, ERR_HOST, "to change a system needs root; run with sudo");
	if (ask_consent(self, err) < 0 || call_open_lab(call, LAB_WRITE, err) < 0)
		return -1;
	if (is_undo) {
		log_step(&call->settings, "undo",
			 "packages that were installed, and groups that were made, stay");
		return steps_undo(&self->root, &call->lab, &self->steps, err);
	}
	return steps_apply(&self->root, &call->lab, self->profile.name, &self->steps, err);
}

static int print_cloud_init(struct call *call, struct err *err)
{
	const char *name = call_value(call, "profile");
	struct profile profile;

	if (profile_load(&call->arena, name ? name : "ubuntu-24.04", &call->settings, &profile,
			 err) < 0)
		return -1;
	profile_cloud_init(&profile, call_value(call, "user"), &call->out);
	return 0;
}

static int run(struct call *call, struct err *err)
{
	const char *dir = call_has(call, "root") ? call_value(call, "root") : "/";
	struct provisioning self = {
		call, { &call->arena, &call->settings, path_resolve(&call->arena, dir) }
	};

	if (call_has(call, "cloud-init"))
		return print_cloud_init(call, err);
	if (!self.root.dir)
		return err_set(err, ERR_INPUT, "there is no directory %s; check --root", dir);
	if (inspect(&self, err) < 0)
		return -1;
	if (self.drift.len > 0 || call_has(call, "json"))
		call_print_rows(call, &self.drift);
	else
		buf_puts(&call->out, "Nothing differs.\n");
	if (call_has(call, "check"))
		return self.drift.len ? err_set(err, ERR_DIFFERS, "%s differs in %zu way%s", dir,
						self.drift.len, text_plural(self.drift.len))
				      : 0;
	if ((!call_has(call, "undo") && check_fit(&self, err) < 0) ||
	    (self.changes > 0 && change(&self, err) < 0))
		return -1;
	if (root_is_host(&self.root) && file_exists("/run/reboot-required"))
		log_warning(
			"a package that was installed needs a reboot, which pinlab leaves to you");
	if (self.drift.len > self.changes)
		log_warning("what is listed as 'boot' needs a reboot, which pinlab leaves to you");
	return 0;
}

static const struct option options[] = {
	{ "profile", OPTION_VALUE, "NAME", "a shipped profile or a file; else the system's own" },
	{ "check", OPTION_FLAG, NULL, "change nothing, and exit 1 if anything differs" },
	{ "yes", OPTION_FLAG, NULL, "do not ask", 'y' },
	{ "undo", OPTION_FLAG, NULL, "restore files, holds and memberships" },
	{ "root", OPTION_VALUE, "DIR", "work on the system in DIR, not on this one" },
	{ "user", OPTION_VALUE, "NAME", "who joins the profile's groups; else whoever runs this" },
	{ "cloud-init", OPTION_FLAG, NULL, "print user-data for a new server" },
	{ 0 },
};

const struct command command_provision = {
	.name = "provision",
	.summary = "compare a host with a profile, and bring it into line",
	.description = "Shows how the system differs from a profile, asks, and changes only that. "
		       "It keeps\n"
		       "what it replaces, says when a reboot is needed, and never reboots.",
	.options = options,
	.examples =
		WORDS("provision --check", "provision --profile ubuntu-24.04-snapshot",
		      "provision --root /srv/debian --yes", "provision --cloud-init --user ubuntu"),
	.run = run,
};
