SELECT starts, sum(level) AS total FROM calendar('2024-01', '2024-04', 'month'), stock_at(starts) GROUP BY starts ORDER BY starts
