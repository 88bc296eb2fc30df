-- Statements on the chain and on artifacts. One that adds a row takes the entry as ?1.

-- name: entry.last
SELECT entry, seal FROM entry ORDER BY entry DESC LIMIT 1;

-- name: entry.add
INSERT INTO entry (entry, kind, recorded_at, pinlab, previous, tables, seal, key, signature)
VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?);

-- name: entry.tables
SELECT name FROM sqlite_schema
WHERE type = 'table' AND name <> 'entry' AND name NOT LIKE 'sqlite\_%' ESCAPE '\'
ORDER BY name;

-- name: artifact.add
INSERT INTO artifact (entry, sha256, size, kind, name) VALUES (?, ?, ?, ?, ?)
ON CONFLICT (sha256) DO NOTHING;

-- name: artifact.find
SELECT sha256, size, kind, name, entry FROM artifact WHERE sha256 = ?;

-- name: lock.is_recorded
SELECT 1 FROM artifact WHERE sha256 = ?1 AND entry NOT IN (SELECT entry FROM origin)
UNION ALL SELECT 1 FROM pin WHERE pinset = ?1 AND entry NOT IN (SELECT entry FROM origin) LIMIT 1;

-- name: pin.add
INSERT INTO pin (entry, pinset, artifact, name, version, sha256, commit_id, authority)
VALUES (?, ?, ?, ?, ?, ?, ?, ?);

-- name: download.add
INSERT INTO download (entry, sha256, address, commit_id) VALUES (?, ?, ?, ?);

-- name: download.of_commit
SELECT sha256 FROM download
WHERE commit_id = ?1 AND (entry NOT IN (SELECT entry FROM origin) OR entry = ?2)
ORDER BY entry = ?2, entry DESC LIMIT 1;

-- name: download.last_address
SELECT address FROM download
WHERE sha256 = ? AND entry NOT IN (SELECT entry FROM origin) ORDER BY entry DESC LIMIT 1;

-- name: absence.add
INSERT INTO absence (entry, sha256) VALUES (?, ?) ON CONFLICT DO NOTHING;

-- name: build.add
INSERT INTO build (entry, sha256, recipe) VALUES (?, ?, ?);

-- name: build.add_input
INSERT INTO build_input (entry, recipe, position, sha256) VALUES (?, ?, ?, ?);

-- name: build.of_key
SELECT sha256 FROM build
WHERE recipe = ? AND entry NOT IN (SELECT entry FROM origin) -- trust only our own
ORDER BY entry DESC LIMIT 1;

-- name: image.add
INSERT INTO image (entry, sha256, format, name, entries, inventory, pinset, epoch)
VALUES (?, ?, ?, ?, ?, ?, ?, ?);

-- name: image.add_input
INSERT INTO image_input (entry, position, name, sha256, skipped_scripts) VALUES (?, ?, ?, ?, ?);

-- name: image.of_digest
SELECT inventory FROM image WHERE sha256 = ? ORDER BY entry DESC LIMIT 1;

-- name: image.last_dir
SELECT inventory FROM image WHERE format = 'dir' AND name = ? ORDER BY entry DESC LIMIT 1;

-- name: provision.add
INSERT INTO provision_step (entry, position, profile, on_host, kind, name, wanted, before, after)
VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?);

-- name: origin.add
INSERT INTO origin (entry, transcript, seal, key, signature, pinlab, exporter, label)
VALUES (?, ?, ?, ?, ?, ?, ?, ?);

-- name: origin.of_id
SELECT run, coalesce(origin.seal, entry.seal) AS seal
FROM run LEFT JOIN origin USING (entry) LEFT JOIN entry USING (entry) WHERE id = ?;

-- name: gc.others
SELECT inventory AS sha256 FROM image UNION SELECT pinset FROM image UNION SELECT sha256 FROM image_input
UNION SELECT sha256 FROM pin WHERE pinset IN (SELECT pinset FROM image)
UNION SELECT transcript FROM origin
UNION SELECT sha256 FROM artifact WHERE kind = 'advisory'; -- a lock may cite one without its file

-- name: gc.runs
SELECT run FROM run;
