#include "images/assemble/member.h"

#include <fcntl.h>

#include "base/file.h"
#include "images/assemble/stack.h"
#include "images/tree/holes.h"
#include "ledger/build.h"

static int extract(const struct lab *lab, struct build *build, struct err *err)
{
	AUTO(stack_free) struct stack stack = { 0 };
	AUTO(content_end) struct content content = { 0 };
	const char *path = build->context, *copy = lab_temporary(&stack.arena, lab);
	const struct inode *inode;

	if (stack_add_stored(&stack, lab, build->inputs, err) < 0)
		return -1;
	inode = tree_follow(&stack.tree, path);
	if (!inode || !S_ISREG(inode->mode))
		return err_set(err, ERR_INPUT, "%s holds no file %s; check the key 'member'",
			       build->inputs->at->name, path);
	if (content_save(&content, inode, AT_FDCWD, copy, err) < 0)
		return -1;
	return store_adopt(lab, copy, &build->result, err);
}

int member_take(struct arena *arena, const struct lab *lab, const char *path, struct artifact *file,
		struct err *err)
{
	struct build build = { arena_printf(arena, "member 1 %s", path),
			       &(struct artifacts){ file, 1 },
			       { .kind = "download", .name = path_base(path) },
			       path };

	if (build_obtain(&build, lab, extract, err) < 0)
		return -1;
	*file = build.result;
	return 0;
}
