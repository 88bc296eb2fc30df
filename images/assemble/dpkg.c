#include "images/assemble/dpkg.h"

#include <string.h>

static const char status_path[] = "var/lib/dpkg/status";

const char *dpkg_field(struct arena *arena, const char *paragraph, const char *name)
{
	for (const char *line = paragraph; line;
	     line = strchr(line, '\n') ? strchr(line, '\n') + 1 : NULL) {
		const char *value = line + strlen(name) + 1;

		if (strncasecmp(line, name, strlen(name)) == 0 && value[-1] == ':') {
			value += strspn(value, " \t");
			return arena_copy(arena, value, strcspn(value, "\n"));
		}
	}
	return NULL;
}

static void add_paragraph(struct arena *arena, struct map *by_name, const char *text, size_t len)
{
	char *paragraph = arena_copy(arena, text, len);
	const char *name = dpkg_field(arena, paragraph, "Package"),
		   *status = dpkg_field(arena, paragraph, "Status");
	const char *architecture = dpkg_field(arena, paragraph, "Architecture");

	while (len > 0 && paragraph[len - 1] == '\n')
		paragraph[--len] = '\0';
	if (name && (!status || text_ends_with(status, " installed")))
		map_put(arena, by_name,
			arena_printf(arena, "%s %s", name, architecture ? architecture : ""),
			paragraph);
}

int dpkg_packages(struct arena *arena, struct stack *stack, struct strs *paragraphs,
		  struct err *err)
{
	AUTO(buf_free) struct buf status = { 0 };
	struct map by_name = { 0 };

	if (tree_read(&stack->tree, status_path, &status, err) < 0)
		return -1;
	for (const char *at = buf_text(&status), *end; *at; at = end + strspn(end, "\n")) {
		end = strstr(at, "\n\n") ? strstr(at, "\n\n") : strchr(at, '\0');
		add_paragraph(arena, &by_name, at, (size_t)(end - at));
	}
	VEC_EACH(ref, &stack->layers) {
		if (ref->layer->control)
			add_paragraph(arena, &by_name, ref->layer->control,
				      strlen(ref->layer->control));
	}
	*paragraphs = map_keys(arena, &by_name);
	VEC_EACH(name, paragraphs)
		*name = map_get(&by_name, *name);
	return 0;
}

static void declare_list(const struct layer *package, struct layer *layer)
{
	AUTO(buf_free) struct buf list = { 0 };
	struct arena *arena = &layer->arena;
	const char *name = dpkg_field(arena, package->control, "Package");
	const char *architecture = dpkg_field(arena, package->control, "Architecture");

	if (!name || strchr(name, '/'))
		return;
	if (architecture && text_equal(dpkg_field(arena, package->control, "Multi-Arch"), "same"))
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
			   dpkg_field(&layer->arena, *paragraph, "Status")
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
