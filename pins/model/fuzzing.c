#include "pins/model/fuzzing.h"

#include "pins/model/upstream.h"

json_t *fuzzing_to_json(const struct upstream *upstream)
{
	const struct fuzzing *fuzzing = &upstream->fuzzing;
	json_t *json = json_object(), *last = NULL;

	for (size_t i = 0; i < fuzzing->trees.len; i++) {
		const struct fuzz_tree *tree = &fuzzing->trees.at[i];
		json_t *now = json_pack("{sI ss}", "harnesses", (json_int_t)tree->harnesses, "ci",
					tree->ci);

		json_put_texts(now, "files", &tree->files);
		if (json_equal(now, last))
			json_decref(now);
		else
			json_put(json_child_object(json, "from"), upstream->releases.at[i].tag.name,
				 last = now);
	}
	json_put_text(json, "oss_fuzz_tip",
		      fuzzing->oss_fuzz_tip.hex[0] ? fuzzing->oss_fuzz_tip.hex : NULL);
	VEC_EACH(listing, &fuzzing->listings)
		json_put_stamp(json_push(json_child_array(json, "oss_fuzz"),
					 json_pack("{ss ss}", "commit", listing->commit.hex,
						   "state", listing->state)),
			       "date", listing->date);
	return json;
}

bool fuzzing_from_json(struct arena *arena, const json_t *json, struct upstream *upstream)
{
	struct fuzzing *fuzzing = &upstream->fuzzing;
	struct fuzz_tree tree = { 0 };
	const json_t *item;
	size_t i;

	for (i = 0; json && i < upstream->releases.len; i++) {
		if ((item = json_object_get(json_object_get(json, "from"),
					    upstream->releases.at[i].tag.name)))
			tree = (struct fuzz_tree){
				(uint64_t)json_integer_value(json_object_get(item, "harnesses")),
				json_copy_text(arena, item, "ci"),
				json_to_strs(arena, json_object_get(item, "files"))
			};
		if (!tree.ci)
			return false;
		*VEC_PUSH(arena, &fuzzing->trees) = tree;
	}
	commit_id_parse(json_get_text(json, "oss_fuzz_tip"), &fuzzing->oss_fuzz_tip);
	json_array_foreach(json_object_get(json, "oss_fuzz"), i, item) {
		struct fuzz_listing *listing = VEC_PUSH(arena, &fuzzing->listings);

		if (!(listing->state = json_copy_text(arena, item, "state")) ||
		    !commit_id_parse(json_get_text(item, "commit"), &listing->commit) ||
		    !json_get_stamp(item, "date", &listing->date))
			return false;
	}
	return true;
}
