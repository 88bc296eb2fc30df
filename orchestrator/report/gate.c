#include "orchestrator/report/gate.h"

#include "orchestrator/report/sarif.h"
#include "orchestrator/report/table.h"

static const char *result_of(const struct gate_problem *problem)
{
	return problem->is_waived		  ? "waived"
	       : problem->kind == PROBLEM_FINDING ? "fails"
						  : "unknown";
}

static struct rows problem_rows(struct arena *arena, const struct gate *gate)
{
	struct rows rows = { 0 };

	strs_add_all(arena, &rows.columns, WORDS("product", "problem", "result", "detail"));
	VEC_EACH(problem, &gate->problems) {
		struct value *cells = rows_add(arena, &rows);

		cells[0] = value_text(problem->label);
		cells[1] = value_text(problem->name);
		cells[2] = value_text(result_of(problem));
		cells[3] = value_text(problem->detail);
	}
	return rows;
}

void gate_text(const struct gate *gate, const char *set, const char *as_of, struct buf *out)
{
	AUTO(arena_free) struct arena arena = { 0 };
	struct rows pins = { 0 }, problems = problem_rows(&arena, gate);
	const char *gap = "\n";

	strs_add_all(&arena, &pins.columns, WORDS("product", "pin", "file", "read from"));
	VEC_EACH(pin, &gate->pins) {
		struct value *cells = rows_add(&arena, &pins);

		cells[0] = value_text(pin->label);
		cells[1] = value_text(pin->pin);
		cells[2] = value_text(pin->line > 0
					      ? arena_printf(&arena, "%s:%zu", pin->path, pin->line)
					      : pin->path);
		cells[3] = value_text(pin->source);
	}
	buf_printf(out, "Check of %s as of %s\n\n", text_printable(&arena, set), as_of);
	if (pins.len > 0) {
		table_text(&pins, out);
		buf_puts(out, "\n");
	}
	if (problems.len > 0)
		table_text(&problems, out);
	else
		buf_puts(out, "No pin is frozen and no advisory is open.\n");
	VEC_EACH(pin, &gate->pins) {
		if (!pin->advice)
			continue;
		buf_printf(out, "%s%s: %s.\n", gap, text_printable(&arena, pin->label),
			   text_printable(&arena, pin->advice));
		gap = "";
	}
}

json_t *gate_json(const struct gate *gate, int64_t run, const char *as_of)
{
	json_t *problems = json_array(), *pins = json_array();

	VEC_EACH(problem, &gate->problems)
		json_push(problems,
			  json_pack("{so so ss so so}", "product", json_text(problem->product),
				    "problem", json_text(problem->name), "result",
				    result_of(problem), "detail", json_text(problem->detail),
				    "engine", json_text(problem->engine)));
	VEC_EACH(pin, &gate->pins)
		json_push(
			pins,
			json_pack("{so so so so so so so so so}", "product",
				  json_text(pin->product), "pin", json_text(pin->pin), "version",
				  json_text(pin->version), "path", json_text(pin->path), "line",
				  pin->line > 0 ? json_integer((json_int_t)pin->line) : json_null(),
				  "read_from", json_text(pin->source), "move_to",
				  json_text(pin->move_to), "advice", json_text(pin->advice),
				  "engine", json_text(pin->engine)));
	return json_pack("{sI ss sb so so}", "run", (json_int_t)run, "as_of", as_of, "passed",
			 gate->findings + gate->unjudged == 0, "problems", problems, "pins", pins);
}

static const char *title_of(struct arena *arena, const struct gate_problem *problem)
{
	static const char *const titles[][2] = {
		{ "frozen", "The pin has not followed its engine's releases." },
		{ "unknown", "The pin cannot be judged." },
		{ "unread", "The engine's advisories were not read." },
		{ "stale", "What is known of the engine or the product is out of date." },
	};

	ARRAY_EACH(title, titles) {
		if (text_equal((*title)[0], problem->name))
			return (*title)[1];
	}
	return arena_printf(arena, "The advisory %s on %s.", problem->name, problem->engine);
}

/* A problem that is in no file of the product's is marked where the set names the product. */
static struct sarif_result sarif_result_of(struct arena *arena, const struct gate *gate,
					   const struct set *set,
					   const struct gate_problem *problem)
{
	const struct gate_pin *pin = problem->pin ? &gate->pins.at[problem->pin - 1] : NULL;
	const struct node *entry = node_get(node_get(set->root, "products"), problem->product);
	struct sarif_result result = {
		.rule = problem->name,
		.title = title_of(arena, problem),
		.subject = problem->label,
		.message = arena_printf(arena, "%s: %s (%s): %s.", problem->label, problem->name,
					result_of(problem), problem->detail),
		.path = pin && pin->path ? pin->path : entry->file,
		.line = pin && pin->path ? pin->line : entry->line,
		.is_finding = problem->kind == PROBLEM_FINDING,
		.is_accepted = problem->is_waived,
	};

	if (pin && pin->advice && result.is_finding)
		result.message = arena_printf(arena, "%s Fix: %s.", result.message, pin->advice);
	return result;
}

int gate_save_sarif(const struct gate *gate, const struct set *set, int64_t run, const char *path,
		    struct err *err)
{
	AUTO(arena_free) struct arena arena = { 0 };
	struct sarif sarif = { .category = arena_printf(&arena, "check/%s", set->name),
			       .run = run };

	VEC_EACH(problem, &gate->problems)
		*VEC_PUSH(&arena, &sarif.results) = sarif_result_of(&arena, gate, set, problem);
	return sarif_save(&sarif, path, err);
}
