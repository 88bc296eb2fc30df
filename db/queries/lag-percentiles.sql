-- days from disclosure to fix for each engine, and from fix to adoption for each product
WITH chosen (run) AS (
	SELECT coalesce(:run, (SELECT run FROM runs
	                       WHERE EXISTS (SELECT 1 FROM pin_status WHERE run = runs.run)
	                          OR EXISTS (SELECT 1 FROM advisories WHERE run = runs.run)
	                       ORDER BY run DESC LIMIT 1))
),
lags (side, subject, days) AS (
	SELECT 'upstream', engine, upstream_lag_days FROM advisories WHERE run IN chosen
	UNION ALL
	SELECT 'downstream', label, downstream_lag_days FROM patch_lag
	WHERE run IN chosen AND state IN ('exposed', 'patched')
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
