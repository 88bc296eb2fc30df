-- Where downloads came from.

-- name: download.add_named
INSERT INTO download (entry, sha256, address, commit_id, named) VALUES (?, ?, ?, ?, ?);

-- name: download.addresses
SELECT DISTINCT address, named, name FROM download JOIN artifact USING (sha256) WHERE sha256 = ?;
