#include "orchestrator/launch/driver.h"

#include <unistd.h>

#include "base/file.h"
#include "base/privilege.h"

/* Only the host's own user namespace has every id. */
static bool is_in_user_namespace(void)
{
	AUTO(arena_free) struct arena arena = { 0 };
	struct strs map = text_split(&arena, file_peek(&arena, "/proc/self/uid_map"), " \n");

	return map.len > 0 && !text_equal(strs_join(&arena, &map, " "), "0 0 4294967295");
}

bool driver_is_rootless(const struct driver *driver)
{
	return !privilege_available() || is_in_user_namespace() ||
	       (driver->is_client && geteuid() != 0);
}

static const char *const kernel_kinds[] = { "host", "userspace", "guest", NULL };

const char *kernel_kind_name(enum kernel_kind kind)
{
	return kernel_kinds[kind];
}

enum kernel_kind kernel_kind_of(const char *name)
{
	int index = text_index(kernel_kinds, name);

	return index < 0 ? KERNEL_HOST : (enum kernel_kind)index;
}
