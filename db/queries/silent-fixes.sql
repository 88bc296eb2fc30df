-- advisories whose fix was released before they were disclosed
SELECT engine, advisory, impact, fixed_in, upstream_fixed_on, disclosed_on,
       -upstream_lag_days AS days_silent, fix_source
FROM advisories
WHERE run = (SELECT coalesce(:run, max(run)) FROM (SELECT run FROM pin_status UNION SELECT run FROM advisories))
  AND upstream_lag_days < 0
ORDER BY days_silent DESC, advisory;
