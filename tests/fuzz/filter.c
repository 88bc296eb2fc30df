/*
 * The seccomp evaluator, held against a plain run of the filter on some arguments. The input is a
 * system call's number, then a filter.
 */
#include "tests/fuzz/fuzz.h"

#include <linux/audit.h>
#include <linux/seccomp.h>

#include "orchestrator/watch/filter.h"

struct machine {
	struct seccomp_data data;
	uint32_t a, x, memory[BPF_MEMWORDS];
	size_t next;
};

static bool compute_or_branch(struct machine *m, const struct sock_filter *step)
{
	uint32_t operand = BPF_SRC(step->code) == BPF_X ? m->x : step->k;

	switch (step->code & ~BPF_X) {
	case BPF_ALU | BPF_ADD:
		m->a += operand;
		return true;
	case BPF_ALU | BPF_SUB:
		m->a -= operand;
		return true;
	case BPF_ALU | BPF_AND:
		m->a &= operand;
		return true;
	case BPF_ALU | BPF_OR:
		m->a |= operand;
		return true;
	case BPF_JMP | BPF_JEQ:
		m->next += m->a == operand ? step->jt : step->jf;
		return true;
	case BPF_JMP | BPF_JGT:
		m->next += m->a > operand ? step->jt : step->jf;
		return true;
	case BPF_JMP | BPF_JGE:
		m->next += m->a >= operand ? step->jt : step->jf;
		return true;
	case BPF_JMP | BPF_JSET:
		m->next += m->a & operand ? step->jt : step->jf;
		return true;
	default:
		return false;
	}
}

/* False for an instruction that the kernel would refuse, or that ends the filter. */
static bool execute(struct machine *m, const struct sock_filter *step)
{
	uint32_t k = step->k;

	switch (step->code) {
	case BPF_LD | BPF_W | BPF_ABS:
		if (k % 4 != 0 || k >= sizeof m->data)
			return false;
		memcpy(&m->a, (const char *)&m->data + k, sizeof m->a);
		return true;
	case BPF_LD | BPF_IMM:
		m->a = k;
		return true;
	case BPF_LDX | BPF_IMM:
		m->x = k;
		return true;
	case BPF_LD | BPF_MEM:
		m->a = m->memory[k % BPF_MEMWORDS];
		return k < BPF_MEMWORDS;
	case BPF_ST:
		m->memory[k % BPF_MEMWORDS] = m->a;
		return k < BPF_MEMWORDS;
	case BPF_MISC | BPF_TAX:
		m->x = m->a;
		return true;
	case BPF_MISC | BPF_TXA:
		m->a = m->x;
		return true;
	case BPF_JMP | BPF_JA:
		m->next += k;
		return true;
	default:
		return compute_or_branch(m, step);
	}
}

static void check(const struct sock_filter *program, size_t len, struct machine *m,
		  enum allowance claimed)
{
	const struct sock_filter *step;
	uint32_t action;

	do {
		if (m->next >= len)
			return;
		step = &program[m->next++];
	} while (execute(m, step));
	if (step->code != (BPF_RET | BPF_K) && step->code != (BPF_RET | BPF_A))
		return;
	action = (step->code == (BPF_RET | BPF_A) ? m->a : step->k) & SECCOMP_RET_ACTION_FULL;
	if (action == SECCOMP_RET_ALLOW || action == SECCOMP_RET_LOG)
		MUST(claimed != ALLOWED_NEVER);
	else
		MUST(claimed != ALLOWED_ALWAYS);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	size_t len = size > 0 ? (size - 1) / sizeof(struct sock_filter) : 0;
	struct sock_filter *program;
	enum allowance claimed;

	if (len == 0 || len > BPF_MAXINSNS)
		return 0;
	/* No larger, so that ASan sees a stray jump. */
	program = mem_check(calloc(len, sizeof *program));
	memcpy(program, data + 1, len * sizeof *program);
	claimed = filter_allowance(program, len, AUDIT_ARCH_X86_64, data[0]);
	/* The filter's own constants are the arguments that are likeliest to change its course. */
	for (size_t i = 0; i < len; i++) {
		struct machine machine = { { data[0], AUDIT_ARCH_X86_64 } };

		ARRAY_EACH(argument, machine.data.args)
			*argument = program[i].k;
		check(program, len, &machine, claimed);
	}
	free(program);
	return 0;
}
