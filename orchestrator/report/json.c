#include "orchestrator/report/json.h"

#include "orchestrator/report/table.h"

json_t *run_json(const struct lab *lab, int64_t run, struct err *err)
{
	static const char *const parts[] = { "host_drift",    "images",	       "findings",
					     "pin_status",    "patch_lag",     "pin_history",
					     "claims",	      "qualification", "setups",
					     "substitutions", "citations" };
	AUTO(arena_free) struct arena arena = { 0 };
	AUTO(json_release) json_t *json = NULL;
	struct rows rows;

	if (db_select(lab->db, &arena, "show.run", PARAMS(value_integer(run)), &rows, err) < 0)
		return NULL;
	json = table_json_row(&rows, rows.at);
	if (db_select(lab->db, &arena, "show.rootless", PARAMS(value_integer(run)), &rows, err) < 0)
		return NULL;
	json_put(json, "rootless", json_boolean(rows.len > 0));
	ARRAY_EACH(part, parts) {
		if (db_select(lab->db, &arena, arena_printf(&arena, "show.%s", *part),
			      PARAMS(value_integer(run)), &rows, err) < 0)
			return NULL;
		json_put(json, *part, table_json(&rows));
	}
	return json_incref(json);
}
