-- The gate on boundaries. ?1 is the run, and ?2 the target.

-- name: containment.findings
SELECT probe, outcome, value, reason FROM findings
WHERE run = ?1 AND target = ?2 AND axis = 'boundary' ORDER BY probe;

-- name: containment.allowances
SELECT DISTINCT allowed.value FROM launches, json_each(iif(json_valid(settings), settings, '{}'), '$.allow') AS allowed
WHERE run = ?1 AND target = ?2 AND allowed.type = 'text' ORDER BY allowed.key;

-- name: containment.setup
SELECT driver, settings FROM launches WHERE run = ?1 AND target = ?2 ORDER BY launch LIMIT 1;

-- name: containment.programs
SELECT name || coalesce(' ' || version, '') AS program FROM programs WHERE run = ?1 ORDER BY position;

-- name: containment.kernel
SELECT iif(json_valid(settings), settings ->> 'answered_by', NULL) AS answered_by
FROM launches WHERE run = ?1
ORDER BY launch DESC LIMIT 1;
