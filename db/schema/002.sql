-- Format 2 of the ledger. A new column is NULL in older rows, which keeps their seals.

ALTER TABLE run ADD COLUMN rules INTEGER; -- the version of the rules that judged it; NULL is 1
ALTER TABLE run ADD COLUMN probes TEXT;   -- AXIS:PROBE for each that it had, with blanks between
ALTER TABLE setup ADD COLUMN rootless INTEGER; -- 1 if its engine was started without root
ALTER TABLE download ADD COLUMN named TEXT; -- the address as the user wrote it, before any mirror

DROP VIEW runs;
CREATE VIEW runs AS
SELECT run, pinset, set_name, as_of, started_at, status, host, entry.seal, command, finished_at, id,
       history, repeats, coalesce(origin.pinlab, entry.pinlab) AS pinlab,
       coalesce(origin.key, entry.key) AS key, origin.seal AS origin_seal, origin.label,
       coalesce(rules, 1) AS rules, probes
FROM run JOIN entry USING (entry) LEFT JOIN origin USING (entry);

DROP VIEW setups;
CREATE VIEW setups AS
SELECT run, target, measures, place, engine, guest, kernel,
       (SELECT value FROM finding WHERE entry = setup.entry AND target = setup.target
                                    AND axis = 'leakage' AND probe = 'kernel.release') AS kernel_release,
       coalesce(rootless, place = 'host' AND (SELECT value = 'user' FROM host_fact
                                              WHERE entry = setup.entry AND fact = 'privilege')) AS rootless
FROM run JOIN setup USING (entry);

-- The engine of a product or target. Format 1 has that in subject_engine, which gets no new rows.
ALTER TABLE subject ADD COLUMN engine TEXT;
ALTER TABLE subject ADD COLUMN class TEXT;
ALTER TABLE subject ADD COLUMN version TEXT;

DROP VIEW subjects;
CREATE VIEW subjects AS
SELECT run, target, kind, coalesce(subject.engine, old.engine) AS engine,
       coalesce(subject.class, old.class) AS class, coalesce(subject.version, old.version) AS version,
       position
FROM run JOIN subject USING (entry) LEFT JOIN subject_engine AS old USING (entry, target);

-- Where a target stands on an axis, by the one figure that the axis ranks by.
CREATE TABLE figure (
	entry   INTEGER NOT NULL REFERENCES entry DEFERRABLE INITIALLY DEFERRED,
	axis    TEXT NOT NULL,
	target  TEXT NOT NULL,
	measure TEXT NOT NULL,
	figure  INTEGER NOT NULL,
	cost    INTEGER NOT NULL, -- the lower, the better
	PRIMARY KEY (entry, axis, target)
) STRICT;

-- A run of format 1 has no figures, so they are read from its findings.
DROP VIEW orderings;
CREATE VIEW orderings AS
WITH unranked AS NOT MATERIALIZED (
	SELECT run, axis, target, probe, outcome, value FROM run JOIN finding USING (entry)
	WHERE NOT EXISTS (SELECT 1 FROM figure WHERE entry = run.entry)
),
figures (run, axis, target, measure, figure, cost) AS (
	SELECT run, axis, target, measure, figure, cost FROM run JOIN figure USING (entry)
	UNION ALL
	SELECT run, axis, target, 'distinct system calls, heavy', value + 0, value + 0 FROM unranked
	WHERE probe = 'syscalls.heavy' AND outcome = 'counted'
	UNION ALL
	SELECT run, axis, target, 'identifiers leaked', sum(outcome = 'leaked'), sum(outcome = 'leaked')
	FROM unranked WHERE axis = 'leakage' AND outcome <> 'unmeasured' GROUP BY run, target
	UNION ALL
	SELECT run, axis, target, 'layers on by default', sum(outcome = 'default'), -sum(outcome = 'default')
	FROM unranked WHERE axis = 'stacking' AND outcome <> 'unmeasured' GROUP BY run, target
	UNION ALL
	SELECT run, axis, target, 'escapes in 24 months', value + 0, value + 0 FROM unranked
	WHERE axis = 'cves' AND probe = 'escape' AND outcome = 'counted'
	UNION ALL
	SELECT run, axis, target, 'releases behind', value + 0, value + 0 FROM unranked
	WHERE axis = 'cadence' AND probe = 'pin' AND value IS NOT NULL
	UNION ALL
	SELECT run, axis, target, 'harnesses in the tree', value + 0, -value FROM unranked
	WHERE probe = 'harnesses' AND value IS NOT NULL
)
SELECT run, axis, rank() OVER (PARTITION BY run, axis ORDER BY cost) AS rank, target, measure, figure
FROM figures JOIN subjects USING (run, target) WHERE kind <> 'control';

-- A product may have several rows in `standing`. Their `part` tells them apart, and ties to each its
-- rows in the three tables that follow. It is the engine's name, or NULL for a product's only row.
-- A product with no repository has no `product_seen_to`. SQLite changes a key only by a new table.
CREATE TABLE format_1 AS SELECT * FROM standing;
DROP TABLE standing;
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
	product_seen_to    TEXT, -- the day of the newest commit in the lock
	engine_seen_to     TEXT NOT NULL,
	part               TEXT
) STRICT;
CREATE UNIQUE INDEX standing_key ON standing (entry, product, coalesce(part, ''));
INSERT INTO standing SELECT *, NULL FROM format_1;
DROP TABLE format_1;

CREATE TABLE format_1 AS SELECT * FROM pin_event;
DROP TABLE pin_event;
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
	part      TEXT
) STRICT;
CREATE UNIQUE INDEX pin_event_key ON pin_event (entry, product, position, coalesce(part, ''));
INSERT INTO pin_event SELECT *, NULL FROM format_1;
DROP TABLE format_1;

CREATE TABLE format_1 AS SELECT * FROM exposure;
DROP TABLE exposure;
CREATE TABLE exposure (
	entry               INTEGER NOT NULL REFERENCES entry DEFERRABLE INITIALLY DEFERRED,
	product             TEXT NOT NULL,
	advisory            TEXT NOT NULL,
	state               TEXT NOT NULL,
	reason              TEXT NOT NULL,
	adopted_on          TEXT,
	downstream_lag_days INTEGER,
	part                TEXT
) STRICT;
CREATE UNIQUE INDEX exposure_key ON exposure (entry, product, advisory, coalesce(part, ''));
INSERT INTO exposure SELECT *, NULL FROM format_1;
DROP TABLE format_1;

CREATE TABLE format_1 AS SELECT * FROM exposed_span;
DROP TABLE exposed_span;
CREATE TABLE exposed_span (
	entry    INTEGER NOT NULL REFERENCES entry DEFERRABLE INITIALLY DEFERRED,
	product  TEXT NOT NULL,
	advisory TEXT NOT NULL,
	from_day TEXT NOT NULL,
	to_day   TEXT NOT NULL,
	part     TEXT
) STRICT;
CREATE UNIQUE INDEX exposed_span_key ON exposed_span (entry, product, advisory, from_day, coalesce(part, ''));
INSERT INTO exposed_span SELECT *, NULL FROM format_1;
DROP TABLE format_1;

-- In these views, `label` is the product's name, or PRODUCT/ENGINE if it pins several engines.
DROP VIEW pin_status;
CREATE VIEW pin_status AS
SELECT run, as_of, product, engine, pin, version, pinned_on,
       iif(pin IS NULL, NULL, CAST(julianday(as_of) - julianday(pinned_on) AS INTEGER))
               AS pin_age_days,
       CAST(julianday(as_of) - julianday(version_pinned_on) AS INTEGER) AS version_age_days,
       releases_behind, open_advisories, state, unknown_advisories, commit_id, version_pinned_on,
       newer_releases, override, product_seen_to, engine_seen_to,
       product || coalesce('/' || part, '') AS label
FROM run JOIN standing USING (entry);

DROP VIEW pin_history;
CREATE VIEW pin_history AS
SELECT run, product, engine, pin_event.commit_id, pinned_at, path, pin_event.pin, pin_event.version,
       event, position, line, kind, trail, pin_event.override,
       product || coalesce('/' || standing.part, '') AS label
FROM run JOIN standing USING (entry) JOIN pin_event USING (entry, product)
WHERE pin_event.part IS standing.part;

DROP VIEW patch_lag;
CREATE VIEW patch_lag AS
SELECT run, as_of, product, engine, advisory, impact, disclosed_on, upstream_fixed_on, adopted_on,
       CAST(julianday(upstream_fixed_on) - julianday(disclosed_on) AS INTEGER) AS upstream_lag_days,
       downstream_lag_days, exposure.state, reason, fixed_in, aliases, override, fix_source,
       product || coalesce('/' || standing.part, '') AS label
FROM run
JOIN standing USING (entry)
JOIN exposure USING (entry, product)
JOIN advisory USING (entry, engine, advisory)
WHERE exposure.part IS standing.part;

DROP VIEW exposed_spans;
CREATE VIEW exposed_spans AS
SELECT run, product, advisory, from_day, to_day, engine,
       product || coalesce('/' || standing.part, '') AS label
FROM run JOIN standing USING (entry) JOIN exposed_span USING (entry, product)
WHERE exposed_span.part IS standing.part;

-- The artifact that holds a record among all those of a large source; NULL if the record is one.
ALTER TABLE advisory_record ADD COLUMN feed TEXT;

DROP VIEW advisory_records;
CREATE VIEW advisory_records AS
SELECT run, engine, advisory, record, source, sha256, feed FROM run JOIN advisory_record USING (entry);

-- SQLite carries `WHERE run = N` through one GROUP BY, but not through two.
DROP VIEW cross_axis;
CREATE VIEW cross_axis AS
WITH fuzzing AS NOT MATERIALIZED (SELECT * FROM findings WHERE axis = 'fuzzing'),
outcomes AS NOT MATERIALIZED (
	SELECT run, target, class,
	       (SELECT outcome FROM fuzzing WHERE (run, target, probe) = (own.run, own.target, 'dashboard')) AS dashboard,
	       (SELECT outcome FROM fuzzing WHERE (run, target, probe) = (own.run, own.target, 'oss_fuzz')) AS oss_fuzz,
	       (SELECT outcome FROM fuzzing WHERE (run, target, probe) = (own.run, own.target, 'harnesses')) AS harnesses,
	       EXISTS (SELECT 1 FROM findings WHERE (run, target, axis, outcome) = (own.run, own.target, 'cves', 'no-signal'))
	               AS no_cves
	FROM subjects AS own WHERE EXISTS (SELECT 1 FROM fuzzing WHERE (run, target) = (own.run, own.target))
),
facts AS NOT MATERIALIZED (
	SELECT run, target, class, dashboard IS 'cited' AS has_dashboard, oss_fuzz IS 'built' AS in_oss_fuzz,
	       dashboard IS 'unmeasured' AS is_unknown, harnesses IS 'none' AS no_harness, no_cves
	FROM outcomes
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

-- An imported launch may have any text as its settings, and any value among its programs.
CREATE VIEW programs AS
SELECT run, target, program.key + 1 AS position,
       json_extract(settings, program.fullkey || '.name') AS name,
       json_extract(settings, program.fullkey || '.version') AS version,
       json_extract(settings, program.fullkey || '.path') AS path,
       json_extract(settings, program.fullkey || '.sha256') AS sha256,
       json_extract(settings, program.fullkey || '.found_by') AS found_by
FROM run JOIN launch USING (entry),
     json_each(iif(json_valid(settings), settings, '{}'), '$.programs') AS program
WHERE program.type = 'object' AND typeof(program.key) = 'integer';

-- For each artifact that an entry adds, SQLite looks in every column that refers to one. `why` asks
-- the same columns for the first use of a hash, and the rest for the last run with a result.
CREATE INDEX run_by_pinset ON run (pinset);
CREATE INDEX origin_by_transcript ON origin (transcript);
CREATE INDEX launch_by_output ON launch (output, entry, launch);
CREATE INDEX launch_by_baseline ON launch (baseline, entry, launch);
CREATE INDEX launch_by_log ON launch (log, entry, launch);
CREATE INDEX finding_by_evidence ON finding (evidence, launch IS NULL, entry, launch);
CREATE INDEX build_input_by_sha256 ON build_input (sha256);
CREATE INDEX image_by_inventory ON image (inventory);
CREATE INDEX image_by_name ON image (name, entry);
CREATE INDEX image_by_pinset ON image (pinset);
CREATE INDEX image_input_by_sha256 ON image_input (sha256);
CREATE INDEX launch_input_by_sha256 ON launch_input (sha256);
CREATE INDEX pin_by_commit ON pin (commit_id);
CREATE INDEX finding_by_probe ON finding (target, probe, entry);
CREATE INDEX subject_by_target ON subject (target, entry);
