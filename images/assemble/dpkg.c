#include "images/assemble/dpkg.h"

#include <string.h>

static const char status_path[] = "var/lib/dpkg/status";

static void add_installed(struct arena *arena, struct map *by_name, const char *text)
{
	struct strs paragraphs = text_paragraphs(arena, text);

	VEC_EACH(paragraph, &paragraphs) {
		const char *name = text_field(arena, *paragraph, "Package");
		const char *status = text_field(arena, *paragraph, "Status");
		const char *architecture = text_field(arena, *paragraph, "Architecture");

		if (name && (!status || text_ends_with(status, " installed")))
			map_put(arena, by_name,
				arena_printf(arena, "%s %s", name,
					     architecture ? architecture : ""),
				(void *)*paragraph);
	}
}

int dpkg_packages(struct arena *arena, struct stack *stack, struct strs *paragraphs,
		  struct err *err)
{
	AUTO(buf_free) struct buf status = { 0 };
	struct map by_name = { 0 };

	if (tree_read(&stack->tree, status_path, &status, err) < 0)
		return -1;
	add_installed(arena, &by_name, buf_text(&status));
	VEC_EACH(ref, &stack->layers)
		add_installed(arena, &by_name, ref->layer->control);
	*paragraphs = map_keys(arena, &by_name);
	VEC_EACH(name, paragraphs)
		*name = map_get(&by_name, *name);
	return 0;
}

static void declare_list(const struct layer *package, struct layer *layer)
{
	AUTO(buf_free) struct buf list = { 0 };
	struct arena *arena = &layer->arena;
	const char *name = text_field(arena, package->control, "Package");
	const char *architecture = text_field(arena, package->control, "Architecture");

	if (!name || strchr(name, '/'))
		return;
	if (architecture && text_equal(text_field(arena, package->control, "Multi-Arch"), "same"))
		name = arena_printf(arena, "%s:%s", name, architecture);
	VEC_EACH(member, &package->members) {
		const char *path = text_after(member->path, "./") ? member->path + 2 : member->path;

		buf_printf(&list, "/%.*s\n",
			   path[0] ? (int)strlen(path) - text_ends_with(path, "/") : 1,
			   path[0] ? path : ".");
	}
	layer_add_file(layer, arena_printf(arena, "var/lib/dpkg/info/%s.list", name), 0644,
		       list.data, list.len);
}

int dpkg_declare(struct stack *stack, struct layer *layer, struct err *err)
{
	AUTO(buf_free) struct buf status = { 0 };
	struct strs paragraphs;

	if (dpkg_packages(&layer->arena, stack, &paragraphs, err) < 0)
		return -1;
	VEC_EACH(paragraph, &paragraphs) {
		int first = (int)strcspn(*paragraph, "\n");

		buf_printf(&status, "%.*s%s%s\n\n", first, *paragraph,
			   text_field(&layer->arena, *paragraph, "Status")
				   ? ""
				   : "\nStatus: install ok installed",
			   *paragraph + first);
	}
	layer_add_file(layer, status_path, 0644, status.data, status.len);
	layer_add_file(layer, "var/lib/dpkg/info/format", 0644, "1\n", 2);
	VEC_EACH(ref, &stack->layers) {
		if (ref->layer->control)
			declare_list(ref->layer, layer);
	}
	return 0;
}
