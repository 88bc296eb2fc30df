#include "orchestrator/launch/hardening.h"

#include <errno.h>
#include <grp.h>
#include <linux/capability.h>
#include <linux/securebits.h>
#include <seccomp.h>
#include <string.h>
#include <sys/fsuid.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/file.h"
#include "images/guest/protocol.h"
#include "orchestrator/launch/own_root.h"
#include "orchestrator/launch/sandbox.h"
#include "provision/cgroup.h"

const char *const hardening_names[] = { "seccomp",  "apparmor",	    "selinux",	  "user_namespace",
					"cap_drop", "no_new_privs", "pids_limit", NULL };

const char *const hardening_denied_calls[] = {
	"bpf",	  "finit_module",      "init_module",	  "io_uring_setup", "kexec_load",
	"keyctl", "open_by_handle_at", "perf_event_open", "quotactl",	    "userfaultfd",
	NULL
};

static const char profile_rules[] = "file, capability, network, unix, signal, ptrace, mount, "
				    "umount, pivot_root, deny /etc/shadow rw,";

int hardening_load(struct sandbox *box, struct err *err)
{
	AUTO(output_free) struct output output = { 0 };
	struct launch_input parser = { "host", "/sbin/apparmor_parser" };
	struct proc proc = {
		.argv = WORDS(parser.name, "--replace", "--skip-cache"),
		.env = WORDS(NULL),
		.input =
			arena_printf(&box->arena, "profile %s flags=(attach_disconnected) { %s }\n",
				     box->id, profile_rules),
		.as_root = true,
		.time = &box->lab->settings->limits[LIMIT_SANDBOX_TIME],
	};

	if (!(box->hardening & HARDENING_BIT(HARDENING_APPARMOR)))
		return 0;
	if (digest_file(parser.name, &parser.digest, err) < 0 || proc_run(&proc, &output, err) < 0)
		return err->kind == ERR_INTERRUPTED
			       ? -1
			       : err_wrap(err, "cannot load an AppArmor profile");
	*VEC_PUSH(&box->arena, &box->host_files) = parser;
	return 0;
}

void hardening_unload(const char *id)
{
	static const char remover[] = "/sys/kernel/security/apparmor/.remove";
	struct err ignored;

	if (file_exists(remover))
		file_write(remover, id, strlen(id), 0, &ignored);
}

static int drop_capabilities(struct err *err)
{
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct none[2] = { 0 };

	/* Root would otherwise get them all back on exec. */
	for (unsigned long capability = 0; prctl(PR_CAPBSET_DROP, capability) == 0; capability++)
		continue;
	return syscall(SYS_capset, &header, none) < 0 ? err_sys(err, "cannot drop capabilities")
						      : 0;
}

/* For a control: a file that it cannot reach so is out of reach with the layer too. */
static int drop_file_capabilities(struct err *err)
{
	const unsigned long dropped[] = { CAP_DAC_OVERRIDE, CAP_DAC_READ_SEARCH, CAP_FOWNER };
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[2] = { 0 };

	syscall(SYS_capget, &header, sets);
	ARRAY_EACH(capability, dropped) {
		prctl(PR_CAPBSET_DROP, *capability);
		sets[0].permitted &= ~CAP_TO_MASK(*capability);
	}
	ARRAY_EACH(set, sets)
		set->inheritable = set->effective = set->permitted;
	if (syscall(SYS_capset, &header, sets) < 0)
		return err_sys(err, "cannot drop capabilities");
	/* Anyone but root would otherwise lose the others on exec. */
	for (unsigned long capability = 0; geteuid() != 0 && capability <= CAP_LAST_CAP;
	     capability++)
		prctl(PR_CAP_AMBIENT, PR_CAP_AMBIENT_RAISE, capability, 0, 0);
	return 0;
}

static int install_filter(struct err *err)
{
	scmp_filter_ctx filter = mem_check(seccomp_init(SCMP_ACT_ALLOW));

	for (const char *const *call = hardening_denied_calls; *call; call++)
		seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM), seccomp_syscall_resolve_name(*call),
				 0);
	/* Root needs no no_new_privs for it, which is another layer. */
	seccomp_attr_set(filter, SCMP_FLTATR_CTL_NNP, geteuid() != 0);
	errno = -seccomp_load(filter);
	return errno ? err_sys(err, "cannot install a seccomp filter") : 0;
}

static int label_next_exec(const char *path, const char *label, struct err *err)
{
	return file_write(path, label, strlen(label), 0, err);
}

static bool needs_kvm(const struct sandbox *box)
{
	return box->driver->kernel == KERNEL_GUEST && !box->emulated;
}

/* Those that are wanted, and that the driver does not answer for. */
static unsigned hardening_left(const struct sandbox *box)
{
	return box->hardening & ~box->hardening_taken;
}

static bool takes_roots_powers(unsigned hardening)
{
	return hardening &
	       (HARDENING_BIT(HARDENING_USER_NAMESPACE) | HARDENING_BIT(HARDENING_CAP_DROP));
}

bool hardening_loses_file_access(const struct sandbox *box)
{
	return box->as_root && takes_roots_powers((box->hardening | box->hardening_left_out) &
						  ~box->hardening_taken);
}

/* `path` leads to the sandbox's directory, whose owner is then in `dir`. */
static bool runs_as_owner(const struct sandbox *box, const char *path, struct stat *dir)
{
	return hardening_loses_file_access(box) && stat(path, dir) == 0 && dir->st_uid != 0;
}

bool hardening_changes_user(const struct sandbox *box)
{
	struct stat dir;

	return runs_as_owner(box, box->dir, &dir);
}

/*
 * Root without its capabilities cannot enter a user's home, where the lab often is. So the engine
 * becomes the owner of its directory. The capabilities last until exec.
 */
static int become_owner(const struct sandbox *box, struct err *err)
{
	struct stat dir, kvm;
	bool joins_kvm = needs_kvm(box) && stat("/dev/kvm", &kvm) == 0 && kvm.st_gid != 0 &&
			 kvm.st_mode & S_IWGRP;

	if (!runs_as_owner(box, ".", &dir))
		return 0;
	for (int stream = 0; stream <= STDERR_FILENO; stream++) {
		if (fchown(stream, dir.st_uid, dir.st_gid) < 0)
			return err_sys(err, "cannot give the engine its streams");
	}
	if (prctl(PR_SET_SECUREBITS, SECBIT_NO_SETUID_FIXUP) < 0 ||
	    setgroups(1, joins_kvm ? &kvm.st_gid : &dir.st_gid) < 0 ||
	    setresgid(dir.st_gid, dir.st_gid, dir.st_gid) < 0 ||
	    setresuid(dir.st_uid, dir.st_uid, dir.st_uid) < 0 || prctl(PR_SET_SECUREBITS, 0) < 0)
		return err_sys(err, "cannot become the lab's owner");
	return 0;
}

/* That the engine's own files are out of its reach is no fault of the engine's. */
static int check_reach(const struct sandbox *box, struct err *err)
{
	if (access(box->seen_dir, W_OK | X_OK) < 0)
		return err_sys(err, "the lab is out of reach; move it with --lab");
	if (box->argv.len > 0 && access(box->argv.at[0], X_OK) < 0)
		return err_sys(err, "%s is out of reach", box->program);
	if (needs_kvm(box) && access("/dev/kvm", R_OK | W_OK) < 0)
		return err_sys(err, "/dev/kvm is out of reach; let a group such as kvm use it");
	return 0;
}

static int give_up_root(unsigned wanted, struct err *err)
{
	if (wanted & HARDENING_BIT(HARDENING_USER_NAMESPACE) && own_user_namespace(err) < 0)
		return -1;
	return wanted & HARDENING_BIT(HARDENING_CAP_DROP) ? drop_capabilities(err) : 0;
}

/* The hardening layers that take root's powers to set up. */
static int confine(const struct sandbox *box, unsigned wanted, struct err *err)
{
	AUTO(arena_free) struct arena arena = { 0 };

	if ((wanted & HARDENING_BIT(HARDENING_PIDS_LIMIT) &&
	     cgroup_enter_limited(box->id, HARDENING_MOST_PIDS, err) < 0) ||
	    (wanted & HARDENING_BIT(HARDENING_APPARMOR) &&
	     label_next_exec("/proc/self/attr/apparmor/exec",
			     arena_printf(&arena, "exec %s", box->id), err) < 0) ||
	    (wanted & HARDENING_BIT(HARDENING_SELINUX) &&
	     label_next_exec("/proc/self/attr/exec", HARDENING_SELINUX_LABEL, err) < 0) ||
	    (wanted & HARDENING_BIT(HARDENING_SECCOMP) && install_filter(err) < 0))
		return -1;
	if (wanted & HARDENING_BIT(HARDENING_NO_NEW_PRIVS))
		prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
	return 0;
}

int hardening_apply(const struct sandbox *box, struct err *err)
{
	unsigned wanted = hardening_left(box);

	if (confine(box, wanted, err) < 0)
		return -1;
	if (!takes_roots_powers(wanted) && !hardening_loses_file_access(box))
		return 0;
	if (become_owner(box, err) < 0 ||
	    (takes_roots_powers(wanted) ? give_up_root(wanted, err) : drop_file_capabilities(err)) <
		    0)
		return -1;
	return check_reach(box, err);
}

/* An engine that is given a user namespace of other users enters its guest's files as one of them.
 */
static int check_container_users(const struct sandbox *box, struct err *err)
{
	AUTO(arena_free) struct arena arena = { 0 };
	const char *probe = arena_printf(&arena, "%s/rootfs" GUEST_PROBE, box->dir);
	bool is_open = box->in_own_root || !file_exists(probe), has_ids;

	setfsgid(HARDENING_FIRST_ID);
	setfsuid(HARDENING_FIRST_ID);
	has_ids = setfsuid((uid_t)-1) == HARDENING_FIRST_ID &&
		  setfsgid((gid_t)-1) == HARDENING_FIRST_ID;
	is_open |= file_exists(probe);
	setfsuid(0);
	setfsgid(0);
	if (!has_ids)
		return err_set(err, ERR_HOST,
			       "pinlab itself runs in a user namespace that has no ids from %d to "
			       "give to a container; add --host vm",
			       HARDENING_FIRST_ID);
	return is_open ? 0
		       : err_set(err, ERR_HOST,
				 "the lab is out of reach of a container's users; move it with "
				 "--lab");
}

int hardening_self_test(const struct sandbox *box, struct err *err)
{
	if (box->as_root &&
	    box->hardening & box->hardening_taken & HARDENING_BIT(HARDENING_USER_NAMESPACE) &&
	    check_container_users(box, err) < 0)
		return -1;
	if (confine(box, box->hardening, err) < 0 || become_owner(box, err) < 0)
		return -1;
	return give_up_root(box->hardening, err);
}

bool hardening_take(struct sandbox *box, enum hardening layer)
{
	box->hardening_taken |= HARDENING_BIT(layer);
	return box->hardening & HARDENING_BIT(layer);
}
