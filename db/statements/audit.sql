-- What an audit reads. It uses no view, since a view may have been redefined.

-- name: audit.schema
SELECT type, name, sql FROM sqlite_schema
WHERE sql IS NOT NULL AND NOT (type = 'table' AND name IN ('sqlite_stat1', 'sqlite_stat4'))
ORDER BY name;

-- name: audit.integrity
PRAGMA integrity_check(10);

-- name: audit.entries
SELECT entry FROM entry ORDER BY entry;

-- name: audit.neighbours
SELECT (SELECT seal FROM entry WHERE entry = ?1 - 1) AS seal_before,
       (SELECT previous IS NOT (SELECT seal FROM entry WHERE entry = ?1) FROM entry
        WHERE entry > ?1 ORDER BY entry LIMIT 1) AS is_disowned;

-- name: audit.artifacts
SELECT sha256, size, kind, name,
       EXISTS (SELECT 1 FROM absence WHERE absence.sha256 = artifact.sha256) AS may_be_absent
FROM artifact ORDER BY size DESC, sha256;
