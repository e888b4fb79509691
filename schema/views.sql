-- For people with the sqlite3 shell (3.40 or later). asof itself reads none of these.

CREATE VIEW log AS
SELECT commit_no,
       strftime('%Y-%m-%dT%H:%M:%S', projected_at / 1000000, 'unixepoch') || printf('.%06dZ', projected_at % 1000000) AS projected_at,
       command, author, reason, event_id, event_type, sources,
       (SELECT min(r.commit_no) FROM commits r
        WHERE r.reverts_from > 0 AND c.commit_no BETWEEN r.reverts_from AND r.reverts_to) AS reverted_by,
       hash
FROM commits c;

CREATE VIEW entries AS
SELECT stream, entity.value ->> 0 AS id, seq + (entity.value ->> 1) + entry.key AS seq, commit_no,
       entry.value ->> 0 AS valid_us, entry.value ->> 1 AS recorded_us, entry.value AS entry, shapes
FROM packs, json_each(body) entity, json_each(entity.value, '$[2]') entry;

-- 62135596800 seconds move year 1 to 0, as / and % round towards 0.
CREATE VIEW snapshots AS
SELECT stream, e.id, seq, commit_no,
       strftime('%Y-%m-%dT%H:%M:%S', (valid_us + 62135596800000000) / 1000000 - 62135596800, 'unixepoch')
         || printf('.%06dZ', (valid_us + 62135596800000000) % 1000000) AS valid_at,
       strftime('%Y-%m-%dT%H:%M:%S', (recorded_us + 62135596800000000) / 1000000 - 62135596800, 'unixepoch')
         || printf('.%06dZ', (recorded_us + 62135596800000000) % 1000000) AS recorded_at,
       projected_at, reverted_by,
       '["","newToInsert","updateToAppend","updateToAmend","recreateToUpend","newToUpend"]' ->> (entry ->> 2) AS operation,
       iif(entry ->> 3 < 0, seq + (entry ->> 3), nullif(entry ->> 3, 0)) AS previous_seq,
       iif(entry ->> 8 IS NULL, NULL,
           (SELECT '{' || coalesce(group_concat((shapes -> (entry ->> '$[8][0]') -> name.key) || ':' || (entry -> 8 -> (name.key + 1))), '') || '}'
            FROM json_each(shapes -> (entry ->> '$[8][0]')) name)) AS state
FROM entries e JOIN log USING (commit_no)
WHERE entry ->> 2 > 0;
