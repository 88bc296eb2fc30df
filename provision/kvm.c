#include "provision/kvm.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/kvm.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "base/privilege.h"
#include "base/reaper.h"

enum verdict {
	GUEST_RAN,
	NO_DEVICE,
	NOT_PERMITTED,
	GUEST_FAILED,
};

enum {
	PAGE = 4096,
	RESET_VECTOR = 0xff0, /* in the last page below 4 GiB */
	OPCODE_HLT = 0xf4,
	TIMEOUT_MS = 5000,
};

/* Runs a guest of one instruction. The process ends right after, so nothing is released. */
static int run_guest(void *unused)
{
	unsigned char *memory =
		mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	struct kvm_userspace_memory_region region = { .guest_phys_addr = 0x100000000 - PAGE,
						      .memory_size = PAGE,
						      .userspace_addr = (uintptr_t)memory };
	const struct kvm_run *state;
	int kvm, machine, cpu;

	(void)unused;
	privilege_raise();
	if ((kvm = open("/dev/kvm", O_RDWR)) < 0)
		return errno == EACCES || errno == EPERM ? NOT_PERMITTED : NO_DEVICE;
	if (memory == MAP_FAILED || (machine = ioctl(kvm, KVM_CREATE_VM, 0)) < 0 ||
	    ioctl(machine, KVM_SET_USER_MEMORY_REGION, &region) < 0 ||
	    (cpu = ioctl(machine, KVM_CREATE_VCPU, 0)) < 0)
		return GUEST_FAILED;
	memory[RESET_VECTOR] = OPCODE_HLT;
	state = mmap(NULL, sizeof *state, PROT_READ, MAP_SHARED, cpu, 0);
	if (state == MAP_FAILED || ioctl(cpu, KVM_RUN, 0) < 0 || state->exit_reason != KVM_EXIT_HLT)
		return GUEST_FAILED;
	return GUEST_RAN;
}

const char *kvm_problem(const struct strs *cpu_flags)
{
	struct reaper reaper = { 0 };
	struct err ignored;
	int status;

	if (!strs_has(cpu_flags, "vmx") && !strs_has(cpu_flags, "svm"))
		return "the CPU offers neither vmx nor svm";
	if (reaper_start(&reaper, run_guest, NULL, &ignored) < 0)
		return "a test guest could not be started";
	poll(&(struct pollfd){ reaper.control_fd, POLLIN }, 1, TIMEOUT_MS);
	status = reaper_finish(&reaper);
	switch (WIFEXITED(status) ? WEXITSTATUS(status) : GUEST_FAILED) {
	case GUEST_RAN:
		return NULL;
	case NO_DEVICE:
		return "there is no /dev/kvm";
	case NOT_PERMITTED:
		return "this user may not open /dev/kvm";
	default:
		return "a test guest did not run";
	}
}
