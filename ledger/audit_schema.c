/* The audit of the database itself: its schema, and its pages. */
#include "ledger/audit.h"

static const struct row *find_object(const struct rows *schema, const char *name)
{
	VEC_EACH(row, schema) {
		if (text_equal(rows_text(schema, row, "name"), name))
			return row;
	}
	return NULL;
}

int audit_schema(struct audit *audit, bool *readable, struct err *err)
{
	AUTO(db_release) struct db *blank = NULL;
	struct rows want, have;

	if (db_open_blank(&blank, err) < 0 ||
	    db_select(blank, &audit->arena, "audit.schema", NO_PARAMS, &want, err) < 0 ||
	    db_select(audit->lab->db, &audit->arena, "audit.schema", NO_PARAMS, &have, err) < 0)
		return -1;
	*readable = true;
	VEC_EACH(row, &want) {
		const char *name = rows_text(&want, row, "name"),
			   *type = rows_text(&want, row, "type");
		const struct row *found = find_object(&have, name);

		if (text_equal(rows_text(&have, found, "sql"), rows_text(&want, row, "sql")))
			continue;
		audit_complain(audit, "the %s %s was %s", type, name,
			       found ? "redefined" : "dropped");
		*readable &= !text_equal(type, "table");
	}
	VEC_EACH(row, &have) {
		if (find_object(&want, rows_text(&have, row, "name")))
			continue;
		audit_complain(audit, "the %s %s was added", rows_text(&have, row, "type"),
			       rows_text(&have, row, "name"));
		*readable &= !text_equal(rows_text(&have, row, "type"), "table");
	}
	return 0;
}

int audit_pages(struct audit *audit, struct err *err)
{
	struct rows faults;

	if (db_select(audit->lab->db, &audit->arena, "audit.integrity", NO_PARAMS, &faults, err) <
	    0)
		return -1;
	VEC_EACH(row, &faults) {
		if (!text_equal(row->cell[0].text, "ok"))
			audit_complain(audit, "SQLite finds the file damaged: %s",
				       row->cell[0].text);
	}
	return 0;
}
