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
