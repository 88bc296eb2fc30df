-- Where downloads came from.

-- name: download.add_named
INSERT INTO download (entry, sha256, address, commit_id, named) VALUES (?, ?, ?, ?, ?);

-- name: download.own_addresses
SELECT DISTINCT address FROM download WHERE entry NOT IN (SELECT entry FROM origin);

-- name: download.addresses
SELECT DISTINCT address, named, name FROM download JOIN artifact USING (sha256) WHERE sha256 = ?;
