-- Format 1 of the ledger. Rows are only ever added. Each belongs to the entry that wrote it, and
-- that entry's seal covers it. Tables are pinlab's own; the views are the public interface.

CREATE TABLE entry (
	entry       INTEGER PRIMARY KEY,
	kind        TEXT NOT NULL,
	recorded_at TEXT NOT NULL,
	pinlab      TEXT NOT NULL, -- the version that wrote it
	previous    TEXT,          -- the seal before this one; NULL for the first
	tables      TEXT NOT NULL, -- a hash of its rows in each table
	seal        TEXT NOT NULL UNIQUE,
	key         TEXT NOT NULL,
	signature   TEXT NOT NULL
) STRICT;

-- A file in the store, recorded by the first entry that needed it.
CREATE TABLE artifact (
	entry  INTEGER NOT NULL REFERENCES entry DEFERRABLE INITIALLY DEFERRED,
	sha256 TEXT PRIMARY KEY,
	size   INTEGER NOT NULL,
	kind   TEXT NOT NULL,
	name   TEXT NOT NULL
) STRICT;
CREATE INDEX artifact_by_entry ON artifact (entry);

-- What a lock pins: a package, a download or a commit.
CREATE TABLE pin (
	entry     INTEGER NOT NULL REFERENCES entry DEFERRABLE INITIALLY DEFERRED,
	pinset    TEXT NOT NULL REFERENCES artifact,
	artifact  TEXT NOT NULL, -- its name in the set
	name      TEXT NOT NULL,
	version   TEXT,
	sha256    TEXT,
	commit_id TEXT,
	authority TEXT NOT NULL  -- on whose word
) STRICT;
CREATE INDEX pin_by_entry ON pin (entry);
CREATE INDEX pin_by_pinset ON pin (pinset, entry);
CREATE INDEX pin_by_sha256 ON pin (sha256);

-- Where an artifact's bytes were fetched from.
CREATE TABLE download (
	entry     INTEGER NOT NULL REFERENCES entry DEFERRABLE INITIALLY DEFERRED,
	sha256    TEXT NOT NULL REFERENCES artifact,
	address   TEXT NOT NULL,
	commit_id TEXT -- for a git tree
) STRICT;
CREATE INDEX download_by_entry ON download (entry);
CREATE INDEX download_by_commit ON download (commit_id);
CREATE INDEX download_by_sha256 ON download (sha256, entry);

-- An artifact that pinlab made. `recipe` hashes everything that decides its bytes.
CREATE TABLE build (
	entry  INTEGER NOT NULL REFERENCES entry DEFERRABLE INITIALLY DEFERRED,
	sha256 TEXT NOT NULL REFERENCES artifact,
	recipe TEXT NOT NULL
) STRICT;
CREATE INDEX build_by_entry ON build (entry);
CREATE INDEX build_by_recipe ON build (recipe);
CREATE INDEX build_by_sha256 ON build (sha256, entry);

CREATE TABLE build_input (
	entry    INTEGER NOT NULL REFERENCES entry DEFERRABLE INITIALLY DEFERRED,
	recipe   TEXT NOT NULL,
	position INTEGER NOT NULL,
	sha256   TEXT NOT NULL REFERENCES artifact,
	PRIMARY KEY (entry, recipe, position)
) STRICT;

-- From this entry on, the store need not hold the artifact: gc removed it, or a bundle left it out.
CREATE TABLE absence (
	entry  INTEGER NOT NULL REFERENCES entry DEFERRABLE INITIALLY DEFERRED,
	sha256 TEXT NOT NULL REFERENCES artifact,
	PRIMARY KEY (entry, sha256)
) STRICT;
CREATE INDEX absence_by_sha256 ON absence (sha256);

-- The entry of another lab that an import wraps.
CREATE TABLE origin (
	entry      INTEGER PRIMARY KEY REFERENCES entry DEFERRABLE INITIALLY DEFERRED,
	transcript TEXT NOT NULL REFERENCES artifact,
	seal       TEXT NOT NULL,
	key        TEXT NOT NULL,
	signature  TEXT NOT NULL,
	pinlab     TEXT NOT NULL,
	exporter   TEXT NOT NULL, -- the key that signed the bundle
	label      TEXT           -- the importer's name for where it came from
) STRICT;

-- An entry holds at most one run, so the tables below reach their run through `entry`.
CREATE TABLE run (
	entry       INTEGER NOT NULL UNIQUE REFERENCES entry DEFERRABLE INITIALLY DEFERRED,
	run         INTEGER PRIMARY KEY,
	id          TEXT NOT NULL UNIQUE, -- random: the same in every lab that holds this run
	command     TEXT NOT NULL,
	pinset      TEXT NOT NULL REFERENCES artifact,
	set_name    TEXT NOT NULL,
	as_of       TEXT NOT NULL,
	started_at  TEXT NOT NULL,
	finished_at TEXT,
	status      TEXT NOT NULL CHECK (status IN ('complete', 'interrupted')),
	host        TEXT NOT NULL,
	history     TEXT, -- 'lock', 'derived' or 'mixed': where lag's history came from
	targets     TEXT, -- those that it was to measure, with blanks between
	axes        TEXT,
	repeats     TEXT, -- the id of the run that it reproduces
	lenders     TEXT  -- for a reproduction, the keys of the labs whose programs it ran
) STRICT;

CREATE TABLE host_fact (
	entry INTEGER NOT NULL REFERENCES entry DEFERRABLE INITIALLY DEFERRED,
	fact  TEXT NOT NULL,
	value TEXT,
	PRIMARY KEY (entry, fact)
) STRICT;

-- A fact that differs from the study's host.
CREATE TABLE drift (
	entry    INTEGER NOT NULL REFERENCES entry DEFERRABLE INITIALLY DEFERRED,
	fact     TEXT NOT NULL,
	expected TEXT NOT NULL,
	PRIMARY KEY (entry, fact)
) STRICT;

-- One start of a sandbox.
CREATE TABLE launch (
	entry        INTEGER NOT NULL REFERENCES entry DEFERRABLE INITIALLY DEFERRED,
	launch       INTEGER NOT NULL,
	target       TEXT NOT NULL,
	driver       TEXT NOT NULL,
	engine       TEXT,                     -- its pin, in words
	settings     TEXT NOT NULL,            -- JSON
	output       TEXT REFERENCES artifact, -- what the probe printed in the sandbox
	baseline     TEXT REFERENCES artifact, -- what it printed on the host, with the same key
	log          TEXT REFERENCES artifact, -- the engine's stderr
	milliseconds INTEGER NOT NULL,         -- while its programs ran, the baseline included
	failure      TEXT,
	inside       INTEGER,                  -- the launch of the lab VM in which it ran
	PRIMARY KEY (entry, launch)
) STRICT;

-- A file that a launch used: an artifact, or with role 'host' a file of the host's.
CREATE TABLE launch_input (
	entry  INTEGER NOT NULL REFERENCES entry DEFERRABLE INITIALLY DEFERRED,
	launch INTEGER NOT NULL,
	role   TEXT NOT NULL,
	name   TEXT NOT NULL,
	sha256 TEXT NOT NULL,
	PRIMARY KEY (entry, launch, role, name)
) STRICT;

CREATE TABLE finding (
	entry       INTEGER NOT NULL REFERENCES entry DEFERRABLE INITIALLY DEFERRED,
	target      TEXT NOT NULL,
	axis        TEXT NOT NULL,
	probe       TEXT NOT NULL,
	outcome     TEXT NOT NULL,
	value       TEXT,
	reason      TEXT,
	errno       TEXT,
	answered_by TEXT,
	launch      INTEGER,
	evidence    TEXT REFERENCES artifact,
	volatile    INTEGER NOT NULL DEFAULT 0,
	PRIMARY KEY (entry, target, axis, probe),
	CHECK (outcome <> 'unmeasured' OR reason IS NOT NULL)
) STRICT;

-- A commit that changed a product's pin or moved it.
CREATE TABLE pin_event (
	entry     INTEGER NOT NULL REFERENCES entry DEFERRABLE INITIALLY DEFERRED,
	product   TEXT NOT NULL,
	position  INTEGER NOT NULL,
	commit_id TEXT NOT NULL,
	pinned_at TEXT NOT NULL,
	path      TEXT NOT NULL,
	line      INTEGER,
	pin       TEXT,
	version   TEXT,
	event     TEXT NOT NULL,
	kind      TEXT NOT NULL,
	trail     TEXT,
	override  TEXT,
	PRIMARY KEY (entry, product, position)
) STRICT;

-- A product on the run's day.
CREATE TABLE standing (
	entry              INTEGER NOT NULL REFERENCES entry DEFERRABLE INITIALLY DEFERRED,
	product            TEXT NOT NULL,
	engine             TEXT NOT NULL,
	state              TEXT NOT NULL,
	pin                TEXT,
	version            TEXT,
	commit_id          TEXT,
	pinned_on          TEXT,
	version_pinned_on  TEXT,
	releases_behind    INTEGER,
	newer_releases     TEXT,
	open_advisories    INTEGER,
	unknown_advisories INTEGER NOT NULL,
	override           TEXT,
	product_seen_to    TEXT NOT NULL, -- the day of the newest commit in the lock
	engine_seen_to     TEXT NOT NULL,
	PRIMARY KEY (entry, product)
) STRICT;

CREATE TABLE advisory (
	entry             INTEGER NOT NULL REFERENCES entry DEFERRABLE INITIALLY DEFERRED,
	engine            TEXT NOT NULL,
	advisory          TEXT NOT NULL,
	aliases           TEXT NOT NULL,
	summary           TEXT,
	impact            TEXT,
	disclosed_on      TEXT,
	fixed_in          TEXT,
	upstream_fixed_on TEXT,
	fix_source        TEXT,
	PRIMARY KEY (entry, engine, advisory)
) STRICT;

CREATE TABLE advisory_record (
	entry    INTEGER NOT NULL REFERENCES entry DEFERRABLE INITIALLY DEFERRED,
	engine   TEXT NOT NULL,
	advisory TEXT NOT NULL,
	record   TEXT NOT NULL,
	source   TEXT NOT NULL,
	sha256   TEXT NOT NULL,
	PRIMARY KEY (entry, engine, advisory, sha256)
) STRICT;

CREATE TABLE exposure (
	entry               INTEGER NOT NULL REFERENCES entry DEFERRABLE INITIALLY DEFERRED,
	product             TEXT NOT NULL,
	advisory            TEXT NOT NULL,
	state               TEXT NOT NULL,
	reason              TEXT NOT NULL,
	adopted_on          TEXT,
	downstream_lag_days INTEGER,
	PRIMARY KEY (entry, product, advisory)
) STRICT;

CREATE TABLE claim (
	entry     INTEGER NOT NULL REFERENCES entry DEFERRABLE INITIALLY DEFERRED,
	position  INTEGER NOT NULL,
	claim     TEXT NOT NULL,
	subject   TEXT NOT NULL,
	published TEXT NOT NULL,
	measured  TEXT,
	verdict   TEXT NOT NULL,
	because   TEXT,
	PRIMARY KEY (entry, position)
) STRICT;

-- An image that was built for a user. The image is theirs; the store has only its inventory.
CREATE TABLE image (
	entry     INTEGER PRIMARY KEY REFERENCES entry DEFERRABLE INITIALLY DEFERRED,
	sha256    TEXT NOT NULL,
	format    TEXT NOT NULL,
	name      TEXT NOT NULL,
	entries   INTEGER NOT NULL,
	inventory TEXT NOT NULL REFERENCES artifact,
	pinset    TEXT REFERENCES artifact, -- the lock of its recipe
	epoch     INTEGER                   -- SOURCE_DATE_EPOCH
) STRICT;
CREATE INDEX image_by_sha256 ON image (sha256);

CREATE TABLE image_input (
	entry           INTEGER NOT NULL REFERENCES entry DEFERRABLE INITIALLY DEFERRED,
	position        INTEGER NOT NULL,
	name            TEXT NOT NULL,
	sha256          TEXT, -- NULL for what a recipe declares
	skipped_scripts TEXT,
	PRIMARY KEY (entry, position)
) STRICT;

-- What a finding sums up.
CREATE TABLE detail (
	entry  INTEGER NOT NULL REFERENCES entry DEFERRABLE INITIALLY DEFERRED,
	target TEXT NOT NULL,
	probe  TEXT NOT NULL,
	item   TEXT NOT NULL,
	value  TEXT,
	count  INTEGER NOT NULL
) STRICT;
CREATE INDEX detail_by_entry ON detail (entry);

-- Days on an affected pin after the fix, up to but not including to_day.
CREATE TABLE exposed_span (
	entry    INTEGER NOT NULL REFERENCES entry DEFERRABLE INITIALLY DEFERRED,
	product  TEXT NOT NULL,
	advisory TEXT NOT NULL,
	from_day TEXT NOT NULL,
	to_day   TEXT NOT NULL,
	PRIMARY KEY (entry, product, advisory, from_day)
) STRICT;

-- A product, target or control of a run.
CREATE TABLE subject (
	entry    INTEGER NOT NULL REFERENCES entry DEFERRABLE INITIALLY DEFERRED,
	target   TEXT NOT NULL,
	kind     TEXT NOT NULL,
	position INTEGER NOT NULL,
	PRIMARY KEY (entry, target)
) STRICT;

-- What the lock says of a subject's engine at its version: the input of the desk axes.
CREATE TABLE subject_engine (
	entry           INTEGER NOT NULL REFERENCES entry DEFERRABLE INITIALLY DEFERRED,
	target          TEXT NOT NULL,
	engine          TEXT NOT NULL,
	class           TEXT,
	version         TEXT,
	releases_behind INTEGER,
	in_range        INTEGER,
	searched        INTEGER NOT NULL,
	searched_from   TEXT,
	searched_to     TEXT,
	history_to      TEXT NOT NULL,
	untagged_fixes  INTEGER NOT NULL, -- advisories that name a fixed release which the lock lacks
	undated_fixes   INTEGER NOT NULL, -- those of them for which the set cites no day either
	own_release     INTEGER NOT NULL,
	fuzz_tag        TEXT,
	harnesses       INTEGER,
	ci              TEXT,
	fuzz_files      TEXT,
	oss_fuzz        TEXT,
	oss_fuzz_commit TEXT,
	dashboard       TEXT,
	credited        TEXT,
	PRIMARY KEY (entry, target)
) STRICT;

-- One cell of the qualification matrix.
CREATE TABLE verdict (
	entry    INTEGER NOT NULL REFERENCES entry DEFERRABLE INITIALLY DEFERRED,
	target   TEXT NOT NULL,
	question TEXT NOT NULL,
	verdict  TEXT NOT NULL,
	because  TEXT NOT NULL,
	PRIMARY KEY (entry, target, question)
) STRICT;

CREATE TABLE provision_step (
	entry    INTEGER NOT NULL REFERENCES entry DEFERRABLE INITIALLY DEFERRED,
	position INTEGER NOT NULL,
	profile  TEXT,             -- NULL for an undo
	on_host  INTEGER NOT NULL, -- 0 for another root
	kind     TEXT NOT NULL,
	name     TEXT NOT NULL,
	wanted   TEXT NOT NULL,
	before   TEXT NOT NULL,
	after    TEXT NOT NULL,
	PRIMARY KEY (entry, position)
) STRICT;

-- Where the lock may know too little about a run's day.
CREATE TABLE caveat (
	entry  INTEGER NOT NULL REFERENCES entry DEFERRABLE INITIALLY DEFERRED,
	caveat TEXT NOT NULL,
	PRIMARY KEY (entry, caveat)
) STRICT;

-- What was measured under a target's name. The pins are in words.
CREATE TABLE setup (
	entry    INTEGER NOT NULL REFERENCES entry DEFERRABLE INITIALLY DEFERRED,
	target   TEXT NOT NULL,
	measures TEXT NOT NULL,
	place    TEXT NOT NULL,
	engine   TEXT,
	guest    TEXT,
	kernel   TEXT NOT NULL,
	PRIMARY KEY (entry, target)
) STRICT;

-- An artifact of the set in whose place a run used something else.
CREATE TABLE substitution (
	entry       INTEGER NOT NULL REFERENCES entry DEFERRABLE INITIALLY DEFERRED,
	artifact    TEXT NOT NULL,
	kind        TEXT NOT NULL CHECK (kind IN ('stand-in', 'local file')),
	replacement TEXT NOT NULL,
	reason      TEXT NOT NULL,
	PRIMARY KEY (entry, artifact)
) STRICT;

-- A target's setting, held against its product's source.
CREATE TABLE citation (
	entry     INTEGER NOT NULL REFERENCES entry DEFERRABLE INITIALLY DEFERRED,
	target    TEXT NOT NULL,
	setting   TEXT NOT NULL,
	commit_id TEXT NOT NULL,
	path      TEXT NOT NULL,
	state     TEXT NOT NULL,
	reason    TEXT NOT NULL,
	PRIMARY KEY (entry, target, setting)
) STRICT;

CREATE VIEW entries AS
SELECT entry, kind, recorded_at, pinlab, previous, seal, key, signature FROM entry;

CREATE VIEW artifacts AS
SELECT sha256, size, kind, name, entry FROM artifact;

CREATE VIEW pins AS
SELECT DISTINCT pinset, artifact, name, version, sha256, commit_id, authority FROM pin;

CREATE VIEW downloads AS
SELECT sha256, address, commit_id, recorded_at AS fetched_at, kind = 'import' AS imported
FROM download JOIN entry USING (entry);

CREATE VIEW artifact_inputs AS
SELECT DISTINCT build.sha256, input.position, input.sha256 AS input, artifact.name AS input_name
FROM build
JOIN build_input AS input USING (entry, recipe)
JOIN artifact ON artifact.sha256 = input.sha256;

CREATE VIEW runs AS
SELECT run, pinset, set_name, as_of, started_at, status, host, entry.seal, command, finished_at, id,
       history, repeats, coalesce(origin.pinlab, entry.pinlab) AS pinlab,
       coalesce(origin.key, entry.key) AS key, origin.seal AS origin_seal, origin.label
FROM run JOIN entry USING (entry) LEFT JOIN origin USING (entry);

CREATE VIEW host_facts AS
SELECT run, fact, value FROM run JOIN host_fact USING (entry);

CREATE VIEW host_drift AS
SELECT run, fact, expected, value AS found
FROM run JOIN drift USING (entry) JOIN host_fact USING (entry, fact);

CREATE VIEW launches AS
SELECT run, launch, target, driver, engine, settings, output, baseline, log, milliseconds, failure,
       inside
FROM run JOIN launch USING (entry);

CREATE VIEW launch_inputs AS
SELECT run, launch, target, role, name, sha256
FROM run JOIN launch USING (entry) JOIN launch_input USING (entry, launch);

CREATE VIEW findings AS
SELECT run, target, axis, probe, outcome, value, reason, evidence, errno, answered_by, launch,
       volatile
FROM run JOIN finding USING (entry);

CREATE VIEW pin_history AS
SELECT run, product, engine, pin_event.commit_id, pinned_at, path, pin_event.pin, pin_event.version,
       event, position, line, kind, trail, pin_event.override
FROM run JOIN pin_event USING (entry) JOIN standing USING (entry, product);

CREATE VIEW pin_status AS
SELECT run, as_of, product, engine, pin, version, pinned_on,
       iif(pin IS NULL, NULL, CAST(julianday(as_of) - julianday(pinned_on) AS INTEGER))
               AS pin_age_days,
       CAST(julianday(as_of) - julianday(version_pinned_on) AS INTEGER) AS version_age_days,
       releases_behind, open_advisories, state, unknown_advisories, commit_id, version_pinned_on,
       newer_releases, override, product_seen_to, engine_seen_to
FROM run JOIN standing USING (entry);

CREATE VIEW advisories AS
SELECT run, as_of, engine, advisory, aliases, summary, impact, disclosed_on, fixed_in,
       upstream_fixed_on,
       CAST(julianday(upstream_fixed_on) - julianday(disclosed_on) AS INTEGER) AS upstream_lag_days,
       fix_source
FROM run JOIN advisory USING (entry);

CREATE VIEW advisory_records AS
SELECT run, engine, advisory, record, source, sha256 FROM run JOIN advisory_record USING (entry);

CREATE VIEW patch_lag AS
SELECT run, as_of, product, engine, advisory, impact, disclosed_on, upstream_fixed_on, adopted_on,
       CAST(julianday(upstream_fixed_on) - julianday(disclosed_on) AS INTEGER) AS upstream_lag_days,
       downstream_lag_days, exposure.state, reason, fixed_in, aliases, override, fix_source
FROM run
JOIN exposure USING (entry)
JOIN standing USING (entry, product)
JOIN advisory USING (entry, engine, advisory);

CREATE VIEW claims AS
SELECT run, claim, subject, published, measured, verdict, because, position
FROM run JOIN claim USING (entry);

CREATE VIEW images AS
SELECT entry, sha256, format, name, entries, inventory, pinset, epoch, recorded_at AS built_at
FROM image JOIN entry USING (entry);

CREATE VIEW image_inputs AS
SELECT entry, image.sha256 AS image, position, input.name, input.sha256, skipped_scripts
FROM image JOIN image_input AS input USING (entry);

CREATE VIEW exposed_spans AS
SELECT run, product, advisory, from_day, to_day FROM run JOIN exposed_span USING (entry);

CREATE VIEW subjects AS
SELECT run, target, kind, engine, class, version, position
FROM run JOIN subject USING (entry) LEFT JOIN subject_engine USING (entry, target);

CREATE VIEW syscalls AS
SELECT run, target, substr(probe, length('syscalls.') + 1) AS phase, item AS syscall, count
FROM run JOIN detail USING (entry) WHERE probe LIKE 'syscalls.%';

CREATE VIEW threads AS
SELECT run, target, item AS process, value AS thread, count AS seccomp_mode,
       probe = 'seccomp.threads' AS faces_guest
FROM run JOIN detail USING (entry) WHERE probe IN ('seccomp.threads', 'seccomp.helpers');

CREATE VIEW ceilings AS
SELECT run, target, item AS syscall, value AS allowed
FROM run JOIN detail USING (entry) WHERE probe = 'seccomp.ceiling';

CREATE VIEW devices AS
SELECT run, target, item AS path, value AS type
FROM run JOIN detail USING (entry) WHERE probe = 'dev.nodes';

CREATE VIEW qualification AS
SELECT run, target, question, verdict, because FROM run JOIN verdict USING (entry);

-- Axis by axis, and never summed. A lower cost ranks first.
CREATE VIEW orderings AS
WITH figures (run, axis, target, measure, figure, cost) AS (
	SELECT run, axis, target, 'distinct system calls, heavy', value + 0, value + 0 FROM findings
	WHERE probe = 'syscalls.heavy' AND outcome = 'counted'
	UNION ALL
	SELECT run, axis, target, 'identifiers leaked', sum(outcome = 'leaked'), sum(outcome = 'leaked')
	FROM findings WHERE axis = 'leakage' AND outcome <> 'unmeasured' GROUP BY run, target
	UNION ALL
	SELECT run, axis, target, 'layers on by default', sum(outcome = 'default'), -sum(outcome = 'default')
	FROM findings WHERE axis = 'stacking' AND outcome <> 'unmeasured' GROUP BY run, target
	UNION ALL
	SELECT run, axis, target, 'escapes in 24 months', value + 0, value + 0 FROM findings
	WHERE axis = 'cves' AND probe = 'escape' AND outcome = 'counted'
	UNION ALL
	SELECT run, axis, target, 'releases behind', value + 0, value + 0 FROM findings
	WHERE axis = 'cadence' AND probe = 'pin' AND value IS NOT NULL
	UNION ALL
	SELECT run, axis, target, 'harnesses in the tree', value + 0, -value FROM findings
	WHERE probe = 'harnesses' AND value IS NOT NULL
)
SELECT run, axis, rank() OVER (PARTITION BY run, axis ORDER BY cost) AS rank, target, measure, figure
FROM figures JOIN subjects USING (run, target) WHERE kind <> 'control';

CREATE VIEW cross_axis AS
WITH facts AS (
	SELECT run, target, class,
	       max(probe = 'dashboard' AND outcome = 'cited') AS has_dashboard,
	       max(probe = 'oss_fuzz' AND outcome = 'built') AS in_oss_fuzz,
	       max(probe = 'dashboard' AND outcome = 'unmeasured') AS is_unknown,
	       max(probe = 'harnesses' AND outcome = 'none') AS no_harness,
	       max(axis = 'cves' AND outcome = 'no-signal') AS no_cves
	FROM subjects JOIN findings USING (run, target)
	WHERE axis IN ('cves', 'fuzzing') GROUP BY run, target HAVING max(axis = 'fuzzing')
)
SELECT run, 'a microVM with a continuous public fuzzer' AS finding,
       CASE WHEN max(has_dashboard) THEN 'occupied' WHEN max(is_unknown) THEN 'unmeasured'
            ELSE 'unoccupied' END AS answer,
       coalesce(group_concat(target, ', ') FILTER (WHERE has_dashboard),
                'no public dashboard is cited for ' || group_concat(target, ', ')) ||
       coalesce('; but OSS-Fuzz has a build of the engine of ' ||
                group_concat(target, ', ') FILTER (WHERE in_oss_fuzz AND NOT has_dashboard), '') AS because
FROM facts WHERE class = 'microvm' GROUP BY run
UNION ALL
SELECT run, 'no CVEs and no fuzzer', 'structurally unmeasured', group_concat(target, ', ')
FROM facts WHERE no_cves AND no_harness AND NOT has_dashboard AND NOT in_oss_fuzz GROUP BY run;

CREATE VIEW provisionings AS
SELECT entry, recorded_at, profile, on_host, position, provision_step.kind, name, wanted, before, after
FROM provision_step JOIN entry USING (entry);

CREATE VIEW caveats AS
SELECT run, caveat FROM run JOIN caveat USING (entry);

CREATE VIEW setups AS
SELECT run, target, measures, place, engine, guest, kernel,
       (SELECT value FROM finding WHERE entry = setup.entry AND target = setup.target
                                    AND axis = 'leakage' AND probe = 'kernel.release') AS kernel_release
FROM run JOIN setup USING (entry);

CREATE VIEW substitutions AS
SELECT run, artifact, kind, replacement, reason FROM run JOIN substitution USING (entry);

CREATE VIEW citations AS
SELECT run, target, setting, commit_id, path, state, reason FROM run JOIN citation USING (entry);
