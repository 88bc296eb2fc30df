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
