-- The desk axes, and qualification. ?1 is the entry. Their evidence is the run's lock.

-- name: offline.add_subject
INSERT INTO subject (entry, target, kind, position)
VALUES (?1, ?2, ?3, (SELECT count(*) + 1 FROM subject WHERE entry = ?1)) ON CONFLICT DO NOTHING;

-- name: offline.add_engine
INSERT INTO subject_engine (entry, target, engine, class, version, releases_behind, in_range,
                            searched, fuzz_tag, harnesses, ci, fuzz_files, oss_fuzz,
                            oss_fuzz_commit, dashboard, credited, searched_from, searched_to,
                            history_to, untagged_fixes, undated_fixes, own_release)
VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING;

-- name: offline.cves
INSERT INTO finding (entry, target, axis, probe, outcome, value, reason, evidence)
WITH probes (probe, impact) AS (
	VALUES ('all', NULL), ('escape', 'Escape'), ('host_leak', 'HostLeak'), ('host_dos', 'HostDoS'),
	       ('internal_esc', 'InternalEsc'), ('unclassified', '')
),
recent AS (
	SELECT engine, advisory,
	       iif(impact IN ('Escape', 'HostLeak', 'HostDoS', 'InternalEsc'), impact, '') AS impact
	FROM advisory JOIN run USING (entry)
	WHERE entry = ?1 AND coalesce(disclosed_on, upstream_fixed_on, as_of) > date(as_of, '-24 months')
	ORDER BY advisory
),
counted AS (
	SELECT target, kind, probe, known.engine, searched, count(advisory) AS count,
	       -- The days of the 24 months that were not searched, in words.
	       iif(searched_from > date(as_of, '-24 months', '+1 day'),
	           '; the catalogue begins on ' || searched_from, '') ||
	       iif(searched_to < as_of, '; the catalogue ends on ' || searched_to, '') AS gaps,
	       group_concat(advisory, ' ') AS ids, known.engine IN (SELECT engine FROM recent) AS any,
	       -- An advisory with no class may be of any, so it rules out a count of none.
	       iif(probes.impact <> '', (SELECT count(*) FROM recent AS other
	                                 WHERE other.engine = known.engine AND other.impact = ''), 0) AS classless
	FROM subject JOIN run USING (entry) JOIN probes
	LEFT JOIN subject_engine AS known USING (entry, target)
	LEFT JOIN recent ON recent.engine = known.engine
	                AND recent.impact = coalesce(probes.impact, recent.impact)
	WHERE entry = ?1 GROUP BY target, probe
)
SELECT ?1, target, 'cves', probe,
       CASE WHEN kind = 'control' THEN 'not-applicable'
            WHEN searched IS NOT 1 THEN 'unmeasured' WHEN classless AND count = 0 THEN 'unknown'
            WHEN any THEN 'counted'
            WHEN gaps = '' THEN 'no-signal' ELSE 'unmeasured' END,
       iif(searched AND any AND (count > 0 OR NOT classless), count, NULL),
       CASE WHEN kind = 'control' THEN 'the control has no engine'
            WHEN engine IS NULL THEN 'the target names no engine'
            WHEN NOT searched THEN 'advisory records are missing or unread for ' || engine
            WHEN classless THEN coalesce('at least ' || ids || '; ', '') ||
                                'no impact class is given for ' || classless || ' of the advisories'
            WHEN any THEN coalesce(ids, 'none of this class')
            WHEN gaps <> '' THEN 'none is on record'
            ELSE 'none was published in 24 months, which does not show that there are none' END || gaps,
       (SELECT pinset FROM run WHERE entry = ?1)
FROM counted;

-- name: offline.cadence
INSERT INTO finding (entry, target, axis, probe, outcome, value, reason, evidence)
WITH lags AS (
	SELECT engine, upstream_lag_days AS days, fix_source,
	       cume_dist() OVER (PARTITION BY engine ORDER BY upstream_lag_days) AS share
	FROM advisories JOIN run USING (run) WHERE entry = ?1 AND upstream_lag_days IS NOT NULL
),
upstream AS (
	SELECT engine, count(*) AS fixes, count(fix_source) AS cited,
	       min(days) FILTER (WHERE share >= 0.5) AS p50,
	       min(days) FILTER (WHERE share >= 0.9) AS p90
	FROM lags GROUP BY engine
),
facts AS (
	SELECT target, kind, known.engine, known.version, known.releases_behind AS behind, in_range,
	       -- An advisory of any age can be open, so here every day before the catalogue is a gap.
	       coalesce('; the catalogue begins on ' || searched_from, '') ||
	       iif(searched_to < as_of, '; the catalogue ends on ' || searched_to, '') AS gaps,
	       iif(history_to < as_of, '; the lock''s history ends on ' || history_to, '') AS stale,
	       searched, state, open_advisories AS open, unknown_advisories, fixes, cited, p50, p90,
	       untagged_fixes, undated_fixes, own_release,
	       (SELECT count(*) FROM advisory WHERE entry = ?1 AND engine = known.engine) AS advisories,
	       (SELECT max(downstream_lag_days) FROM exposure
	        WHERE entry = ?1 AND product = target) AS longest
	FROM subject JOIN run USING (entry) LEFT JOIN subject_engine AS known USING (entry, target)
	LEFT JOIN standing ON standing.entry = ?1 AND product = target
	LEFT JOIN upstream ON upstream.engine = known.engine
	WHERE subject.entry = ?1
),
-- A lock that lacks most fixed releases cannot count releases, and needs citations to date fixes.
judged AS (
	SELECT *, coalesce(state, iif(behind IS NULL, 'unknown', iif(behind, 'behind', 'current'))) AS pin,
	       iif(2 * untagged_fixes > advisories, untagged_fixes || ' of ' || advisories ||
	           ' advisories name a fixed release that the lock lacks', NULL) AS blind,
	       iif(2 * undated_fixes > advisories, undated_fixes || ' of ' || advisories ||
	           ' advisories name a fixed release with no date; update the lock, widen ''releases'', ' ||
	           'or cite it in ''release_dates''', NULL) AS undated
	FROM facts
),
found (target, kind, engine, probe, outcome, value, reason) AS (
	SELECT target, kind, engine, 'pin', iif(blind IS NOT NULL AND pin = 'current', 'unknown', pin),
	       iif(blind IS NULL, behind, NULL),
	       coalesce(version || ' is at least ' || behind || ' releases behind; ' || blind,
	                version || ' is ' || behind || ' releases behind',
	                version || iif(own_release, ' is the newest release in the lock, but the set cites a newer',
	                               ' is newer than any release in the lock'),
	                'the pin has no upstream version') || stale
	FROM judged
	UNION ALL
	SELECT target, kind, engine, 'open_advisories',
	       CASE WHEN open > 0 THEN 'exposed' WHEN NOT searched THEN 'unmeasured'
	            WHEN iif(state IS NULL, in_range, open + unknown_advisories) = 0
	                 AND gaps = '' THEN 'clear'
	            ELSE 'unknown' END,
	       iif(searched OR open > 0, open, NULL),
	       CASE WHEN open > 0 OR (searched AND open = 0) THEN open || ' open, ' || unknown_advisories ||
	                 ' unknown' || coalesce('; the longest lag was ' || longest || ' days', '')
	            WHEN NOT searched THEN 'advisory records are missing or unread for ' || engine
	            WHEN version IS NULL OR state IS NOT NULL THEN 'the pin has no upstream version'
	            ELSE 'upstream''s ' || version || ' is in range of ' || in_range ||
	                 iif(in_range, ', but a fix that the distribution backported cannot be seen', '') END ||
	       gaps
	FROM facts
	UNION ALL
	SELECT target, kind, engine, probe,
	       CASE WHEN NOT searched THEN 'unmeasured' WHEN undated IS NOT NULL THEN 'unknown'
	            WHEN fixes IS NULL THEN iif(gaps = '', 'no-signal', 'unmeasured')
	            WHEN probe <> 'disclosure' THEN 'counted' WHEN p50 < -30 THEN 'silent-fix-first'
	            WHEN p50 > 30 THEN 'disclosure-first' ELSE 'coordinated' END,
	       CASE WHEN undated IS NOT NULL OR NOT searched THEN NULL
	            WHEN probe = 'upstream_lag.p90' THEN p90 ELSE p50 END,
	       coalesce(iif(searched, NULL, 'advisory records are missing or unread for ' || engine),
	                undated, 'days from disclosure to fix, over ' || fixes ||
	                iif(fixes < advisories, ' of ' || advisories, '') || ' advisories' ||
	                iif(cited, '; for ' || cited || ', the day of the fix is cited and not a tag''s', ''),
	                'no fixed advisory is on record for ' || engine) || gaps || stale
	FROM judged,
	     (SELECT 'upstream_lag.p50' AS probe UNION ALL SELECT 'upstream_lag.p90'
	      UNION ALL SELECT 'disclosure')
)
SELECT ?1, target, 'cadence', probe,
       CASE WHEN kind = 'control' THEN 'not-applicable' WHEN engine IS NULL THEN 'unmeasured'
            ELSE outcome END,
       value,
       CASE WHEN kind = 'control' THEN 'the control has no engine'
            WHEN engine IS NULL THEN 'the target names no engine' ELSE reason END,
       (SELECT pinset FROM run WHERE entry = ?1)
FROM found;

-- name: offline.fuzzing
INSERT INTO finding (entry, target, axis, probe, outcome, value, reason, evidence)
WITH facts AS (
	SELECT *, engine || ' at ' || fuzz_tag ||
	          iif(own_release, '', ', the nearest release to the pin that the lock has') AS place
	FROM subject LEFT JOIN subject_engine USING (entry, target) WHERE entry = ?1
),
found (target, kind, probe, outcome, value, reason) AS (
	SELECT target, kind, 'harnesses', iif(harnesses, 'counted', iif(harnesses = 0, 'none', NULL)),
	       harnesses, place || coalesce(': ' || fuzz_files, '')
	FROM facts
	UNION ALL
	SELECT target, kind, 'ci', ci, NULL, place FROM facts
	UNION ALL
	SELECT target, kind, 'oss_fuzz', oss_fuzz, NULL, 'OSS-Fuzz at commit ' || oss_fuzz_commit FROM facts
	UNION ALL
	SELECT target, kind, 'dashboard', iif(dashboard IS NULL, iif(ci IS NULL, NULL, 'none'), 'cited'),
	       NULL, iif(ci IS NULL, dashboard, coalesce(dashboard, 'the set cites no public, continuous fuzzer'))
	FROM facts
	UNION ALL
	SELECT target, kind, 'credited', iif(credited IS NULL, iif(ci IS NULL, NULL, 'none'), 'cited'),
	       NULL, iif(ci IS NULL, credited, coalesce(credited, 'the set cites no CVE that a fuzzer found'))
	FROM facts
)
SELECT ?1, target, 'fuzzing', probe, iif(kind = 'control', 'not-applicable', coalesce(outcome, 'unmeasured')),
       value,
       iif(kind = 'control', 'the control has no engine',
           coalesce(reason, iif(target IN (SELECT target FROM facts WHERE engine IS NULL),
                                'the target names no engine',
                                'the set does not ask for this under the engine''s ''fuzzing'''))),
       (SELECT pinset FROM run WHERE entry = ?1)
FROM found;

-- name: qualification.add
INSERT INTO verdict (entry, target, question, verdict, because)
SELECT entry, target, ?3, ?4, ?5 FROM subject WHERE entry = ?1 AND target = ?2
ON CONFLICT DO NOTHING;

-- name: qualification.add_rest
INSERT INTO verdict (entry, target, question, verdict, because)
SELECT entry, target, ?2, 'unmeasured', 'no rule applies; ' || coalesce(
	(SELECT 'unmeasured: ' || group_concat(DISTINCT probe || ' (' || reason || ')') FROM finding
	 WHERE entry = ?1 AND finding.target = subject.target AND outcome IN ('unmeasured', 'unknown')
	   AND probe IN (SELECT value FROM json_each(?3))),
	'this run has no ' || ?4 || ' findings that decide it')
FROM subject WHERE entry = ?1 ON CONFLICT DO NOTHING;
