#include "ledger/attest.h"

#include <openssl/evp.h>
#include <string.h>

#include "ledger/bundle.h"
#include "ledger/run_inputs.h"

#define PAYLOAD_TYPE "application/vnd.in-toto+json"

static json_t *base64(const void *bytes, size_t size)
{
	AUTO(arena_free) struct arena arena = { 0 };
	unsigned char *text = arena_alloc(&arena, size / 3 * 4 + 5);

	EVP_EncodeBlock(text, bytes, (int)size);
	return json_text((const char *)text);
}

static json_t *describe(const char *name, const struct digest *digest)
{
	return json_pack("{so s{ss}}", "name", json_text(name), "digest", "sha256", digest->hex);
}

/* What the run made is a subject; what it took from elsewhere is a dependency. */
static void add_item(const struct run_input *item, json_t *subjects, json_t *definition,
		     json_t *details)
{
	const char *const *made = WORDS("output", "baseline", "log", "observation", "transcript");
	const char *address = rows_text(&item->downloads, item->downloads.at, "address");
	json_t *resource = describe(item->artifact.name, &item->artifact.digest);

	if (address && strstr(address, "://"))
		json_put_text(resource, "uri", address);
	json_put_text(json_object_get(resource, "digest"), "gitCommit",
		      rows_text(&item->pins, item->pins.at, "commit_id"));
	json_push(item->role == ROLE_BUILT ? json_child_array(details, "byproducts")
		  : item->role == ROLE_EVIDENCE && text_index(made, item->artifact.kind) >= 0
			  ? subjects
			  : json_child_array(definition, "resolvedDependencies"),
		  resource);
}

static json_t *statement_of(struct arena *arena, const struct rows *run,
			    const struct digest *transcript, const struct run_inputs *run_inputs,
			    bool is_rootless)
{
	json_t *subjects = json_pack("[o]", describe("run.json", transcript));
	json_t *definition = json_pack("{ss}", "buildType", "urn:pinlab:run:1");
	json_t *details =
		json_pack("{s{ss s{so}}}", "builder", "id",
			  arena_printf(arena, "urn:pinlab:lab:%s", rows_text(run, run->at, "key")),
			  "version", "pinlab", json_text(rows_text(run, run->at, "pinlab")));
	const struct {
		json_t *parent;
		const char *key, *column;
	} members[] = {
		{ json_child_object(definition, "externalParameters"), "set", "set_name" },
		{ json_child_object(definition, "externalParameters"), "pinset", "pinset" },
		{ json_child_object(definition, "externalParameters"), "asOf", "as_of" },
		{ json_child_object(definition, "externalParameters"), "targets", "targets" },
		{ json_child_object(definition, "externalParameters"), "axes", "axes" },
		{ json_child_object(definition, "internalParameters"), "host", "host" },
		{ json_child_object(definition, "internalParameters"), "status", "status" },
		{ json_child_object(details, "metadata"), "invocationId", "id" },
		{ json_child_object(details, "metadata"), "startedOn", "started_at" },
		{ json_child_object(details, "metadata"), "finishedOn", "finished_at" },
	};

	ARRAY_EACH(member, members)
		json_put_text(member->parent, member->key, rows_text(run, run->at, member->column));
	json_put(json_child_object(definition, "internalParameters"), "rootless",
		 json_boolean(is_rootless));
	VEC_EACH(ref, &run_inputs->items)
		add_item(ref->item, subjects, definition, details);
	return json_pack("{ss so ss s{so so}}", "_type", "https://in-toto.io/Statement/v1",
			 "subject", subjects, "predicateType", "https://slsa.dev/provenance/v1",
			 "predicate", "buildDefinition", definition, "runDetails", details);
}

static int envelop(struct arena *arena, const struct lab *lab, const char *payload, struct buf *out,
		   struct err *err)
{
	const char *message = arena_printf(arena, "DSSEv1 %zu " PAYLOAD_TYPE " %zu %s",
					   strlen(PAYLOAD_TYPE), strlen(payload), payload);
	AUTO(json_release) json_t *envelope = NULL;
	struct signature signature;
	unsigned char bytes[sizeof signature.hex / 2];

	if (key_sign(lab, message, strlen(message), &signature, err) < 0)
		return err_wrap(err, "an attestation is signed with the lab's own key");
	text_from_hex(signature.hex, bytes, sizeof bytes);
	envelope = json_pack("{ss so s[{ss so}]}", "payloadType", PAYLOAD_TYPE, "payload",
			     base64(payload, strlen(payload)), "signatures", "keyid",
			     signature.key.hex, "sig", base64(bytes, sizeof bytes));
	buf_printf(out, "%s\n", json_line(arena, envelope));
	return 0;
}

int attest_run(const struct lab *lab, int64_t run, struct buf *out, struct err *err)
{
	AUTO(run_inputs_free) struct run_inputs run_inputs = { 0 };
	AUTO(buf_free) struct buf transcript = { 0 };
	AUTO(json_release) json_t *statement = NULL;
	struct arena *arena = &run_inputs.arena;
	struct digest digest;
	struct rows rows, rootless;

	if (bundle_transcript(lab, run, &transcript, err) < 0 ||
	    run_inputs_load(&run_inputs, lab->db, run, err) < 0 ||
	    db_select(lab->db, arena, "run.header", PARAMS(value_integer(run)), &rows, err) < 0 ||
	    db_select(lab->db, arena, "show.rootless", PARAMS(value_integer(run)), &rootless, err) <
		    0)
		return -1;
	digest = digest_bytes(transcript.data, transcript.len);
	statement = statement_of(arena, &rows, &digest, &run_inputs, rootless.len > 0);
	return envelop(arena, lab, json_line(arena, statement), out, err);
}
