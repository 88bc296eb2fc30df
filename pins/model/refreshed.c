#include "pins/model/refreshed.h"

#include "base/date.h"

bool refreshes_find(const struct refreshes *refreshes, struct refresh_key key, int64_t *day)
{
	VEC_EACH(refresh, refreshes) {
		if (text_equal(refresh->key.engine, key.engine) &&
		    text_equal(refresh->key.product, key.product) &&
		    text_equal(refresh->key.source, key.source)) {
			*day = refresh->day;
			return true;
		}
	}
	return false;
}

void refreshes_to_json(const struct refreshes *refreshes, json_t *lock)
{
	AUTO(arena_free) struct arena arena = { 0 };

	VEC_EACH(refresh, refreshes) {
		json_t *item = json_push(json_child_array(lock, "refreshed"), json_object());

		json_put_text(item, "engine", refresh->key.engine);
		json_put_text(item, "product", refresh->key.product);
		json_put_text(item, "source", refresh->key.source);
		json_put_text(item, "day", date_day(&arena, refresh->day * SECONDS_PER_DAY));
	}
}

struct refreshes refreshes_from_json(struct arena *arena, const json_t *lock)
{
	struct refreshes refreshes = { 0 };
	const json_t *item;
	int64_t moment;
	size_t i;

	json_array_foreach(json_object_get(lock, "refreshed"), i, item) {
		if (json_get_stamp(item, "day", &moment))
			*VEC_PUSH(arena, &refreshes) =
				(struct refresh){ { json_copy_text(arena, item, "engine"),
						    json_copy_text(arena, item, "product"),
						    json_copy_text(arena, item, "source") },
						  date_to_day(moment) };
	}
	return refreshes;
}
