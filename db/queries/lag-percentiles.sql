-- days from disclosure to fix for each engine, and from fix to adoption for each product
WITH chosen (run) AS (
	SELECT coalesce(:run, max(run)) FROM (SELECT run FROM pin_status UNION SELECT run FROM advisories)
),
lags (side, subject, days) AS (
	SELECT 'upstream', engine, upstream_lag_days FROM advisories JOIN chosen USING (run)
	UNION ALL
	SELECT 'downstream', label, downstream_lag_days FROM patch_lag JOIN chosen USING (run)
	WHERE state IN ('exposed', 'patched')
),
ranked AS (
	SELECT *, cume_dist() OVER (PARTITION BY side, subject ORDER BY days) AS share
	FROM lags WHERE days IS NOT NULL
)
-- Nearest rank: each percentile is a lag that really occurred.
SELECT side, subject, count(*) AS advisories, min(days) AS least,
       min(days) FILTER (WHERE share >= 0.5) AS p50,
       min(days) FILTER (WHERE share >= 0.9) AS p90,
       max(days) AS most
FROM ranked GROUP BY side, subject ORDER BY side DESC, subject;
