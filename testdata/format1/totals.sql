SELECT owner, count(*) AS plots, sum(value) AS total FROM plot GROUP BY owner ORDER BY owner
