-- The sections of a report. ?1 is the run. One with a column "link" is laid out as a grid.

-- name: report.head
SELECT 'pinlab: ' || set_name || ' as of ' || as_of AS title,
       'Run ' || run || ', ' || status || ', started ' || started_at || ' on ' || host ||
       '. Pin set ' || pinset || '. Seal ' || seal || '.' AS about
FROM runs WHERE run = ?1;

-- name: report.matrix
SELECT target AS row, question AS "column", verdict AS outcome, verdict AS text,
       target || ':' || question AS link
FROM qualification JOIN subjects USING (run, target) WHERE run = ?1
ORDER BY position, instr('escape reconnaissance hardening patching', question);

-- name: report.verdicts
SELECT target || ':' || question AS id, target, question, verdict, because
FROM qualification JOIN subjects USING (run, target) WHERE run = ?1
ORDER BY position, instr('escape reconnaissance hardening patching', question);

-- name: report.setups
SELECT target, measures AS measured, place || iif(rootless, ', rootless', '') AS "on",
       setups.engine, guest,
       kernel || coalesce(': ' || kernel_release, '') AS "guest kernel"
FROM setups JOIN subjects USING (run, target)
WHERE run = ?1 AND target IN (SELECT target FROM launches WHERE run = ?1 AND failure IS NULL)
ORDER BY position;

-- name: report.cross_axis
SELECT finding, answer, because FROM cross_axis WHERE run = ?1 ORDER BY finding;

-- name: report.pins
SELECT product, state, pin, version || coalesce(' (override: ' || override || ')', '') AS version,
       pin_age_days AS "pin age", version_age_days AS "version age", releases_behind AS behind,
       open_advisories AS open, substr(commit_id, 1, 12) AS "commit"
FROM pin_status WHERE run = ?1 ORDER BY product;

-- name: report.exposure
SELECT product, advisory, impact, state,
       upstream_fixed_on || iif(fix_source IS NULL, '', ' (cited)') AS fixed,
       downstream_lag_days AS days, summary
FROM patch_lag JOIN (SELECT run, engine, advisory, summary FROM advisories) USING (run, engine, advisory)
WHERE run = ?1 AND (state = 'exposed' OR downstream_lag_days > 0) ORDER BY product, advisory;

-- name: report.release_dates
SELECT engine, fixed_in AS release, upstream_fixed_on AS day, count(*) AS fixes, fix_source AS source
FROM advisories WHERE run = ?1 AND fix_source IS NOT NULL
GROUP BY engine, fixed_in ORDER BY engine, day, release;

-- name: report.claims
SELECT subject, claim, published, measured, verdict, because FROM claims WHERE run = ?1
ORDER BY subject, position;

-- name: report.grid
SELECT probe AS row, target AS "column", outcome,
       CASE WHEN outcome = 'counted' THEN value
            WHEN outcome = 'filtered' THEN value || ' allowed'
            WHEN outcome = 'reachable' THEN 'in ' || answered_by
            WHEN outcome = 'not-applicable' THEN 'n/a' ELSE outcome END AS text,
       target || ':' || axis || ':' || probe AS link
FROM findings JOIN subjects USING (run, target) WHERE run = ?1 AND axis = ?2
ORDER BY position, axis = 'surface' AND instr(probe, '.') = 0, probe;

-- name: report.orderings
SELECT axis, measure, group_concat(rank || '. ' || target || ' (' || figure || ')', ', ') AS "order"
FROM (SELECT * FROM orderings WHERE run = ?1 ORDER BY axis, rank, target) GROUP BY axis;

-- name: report.host
SELECT fact, value, expected AS "the study's"
FROM host_facts LEFT JOIN host_drift USING (run, fact) WHERE run = ?1 ORDER BY fact;

-- name: report.unmeasured
SELECT target, group_concat(probe, ', ') AS what, reason AS why
FROM (SELECT * FROM findings WHERE run = ?1 AND outcome = 'unmeasured' ORDER BY target, axis, probe)
GROUP BY target, reason
UNION ALL
SELECT target, group_concat(axes.value, ', '), 'this run did not make these passes'
FROM subjects, json_each('["surface", "leakage", "stacking", "cves", "cadence", "fuzzing"]') AS axes
WHERE run = ?1 AND (target, axes.value) NOT IN (SELECT target, axis FROM findings WHERE run = ?1)
GROUP BY target
ORDER BY 1, 3;

-- name: report.evidence
SELECT target || ':' || axis || ':' || probe AS id, target, axis, probe, outcome, value,
       reason || coalesce(': ' || (
               SELECT group_concat(item || CASE
                       WHEN probe LIKE 'syscalls.%' THEN ' ' || count
                       WHEN probe = 'seccomp.threads' THEN '/' || value || ' mode ' || count
                       WHEN value = 'conditionally' THEN ' (conditionally)' ELSE '' END, ', ')
               FROM detail
               WHERE entry = (SELECT entry FROM run WHERE run = ?1) AND target = findings.target
                 AND probe = findings.probe AND value IS NOT 'never'), '') AS reason,
       substr(evidence, 1, 12) AS evidence
FROM findings JOIN subjects USING (run, target) WHERE run = ?1 ORDER BY position, axis, probe;

-- name: report.products
SELECT product, engine, as_of, pinset, product || ' is ' || state || ' on ' || engine AS title
FROM pin_status JOIN (SELECT run, pinset FROM runs) USING (run) WHERE run = ?1 ORDER BY product;

-- name: report.marks
SELECT product, pinned_at AS from_day, NULL AS to_day, coalesce(version, pin, 'removed') AS label,
       coalesce(pin, 'removed') || ', ' || substr(pinned_at, 1, 10) AS title, -position AS sequence
FROM pin_history WHERE run = ?1 AND event <> 'moved'
UNION ALL
SELECT product, from_day, to_day, advisory, advisory || ', ' || from_day || ' to ' || to_day, 0
FROM exposed_spans WHERE run = ?1
ORDER BY sequence, label, from_day;

-- name: report.caveats
SELECT 'the lock' AS about, caveat FROM caveats WHERE run = ?1 ORDER BY caveat;
