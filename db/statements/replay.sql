-- What it takes to make a run again.

-- name: replay.of_pinset
SELECT pinset, run FROM run WHERE pinset BETWEEN ?1 AND ?1 || 'g' AND status = 'complete'
ORDER BY repeats IS NULL DESC, run DESC;

-- name: replay.used
SELECT (SELECT sha256 FROM launch_inputs WHERE run = ?1 AND role = 'probe') AS probe,
       (SELECT sha256 FROM launch_inputs WHERE run = ?1 AND role = 'lock') AS vm,
       EXISTS (SELECT 1 FROM host_facts WHERE run = ?1 AND fact = 'vm.outer_host') AS was_in_vm,
       (SELECT group_concat(artifact, char(10)) FROM substitutions
        WHERE run = ?1 AND kind = 'stand-in') AS replaced;

-- name: replay.origin
WITH RECURSIVE chain (entry, repeats) AS (
	SELECT entry, repeats FROM run WHERE run = ?1
	UNION
	SELECT run.entry, run.repeats FROM chain JOIN run ON run.id = chain.repeats
	WHERE chain.entry NOT IN (SELECT entry FROM origin)
)
SELECT entry FROM chain JOIN origin USING (entry);
