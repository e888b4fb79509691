-- Prints the text whose SHA-256 is the hash of the commit with the number @commit.
-- For a file that still has format 1, run format2.sql on a copy of it first.
SELECT line FROM (
  SELECT 1 AS rank, seq AS position,
         printf('packs|%d|%d|%s', seq, commit_no, hex(stream)) || char(10) || shapes || char(10) || body AS line
  FROM packs WHERE commit_no = @commit
  UNION ALL
  SELECT 2, position, printf('writes|%d|%d|%s|%d|%d', commit_no, position, hex(stream), entities, snapshots)
  FROM writes WHERE commit_no = @commit
  UNION ALL
  SELECT 3, position, printf('definitions|%d|%d|%s|%s|%s|%s', commit_no, position, hex(kind), hex(stream), hex(type), hex(body))
  FROM definitions WHERE commit_no = @commit
  UNION ALL
  SELECT 4, position, printf('fields|%d|%d|%s|%s|%d', commit_no, position, hex(stream), hex(name), forms)
  FROM fields WHERE commit_no = @commit
  UNION ALL
  SELECT 5, position, printf('dumps|%d|%d|%s|%s|%d', commit_no, position, hex(type), valid_at, recorded_at)
  FROM dumps WHERE commit_no = @commit
  UNION ALL
  SELECT 6, position, printf('clocks|%d|%d|%d', commit_no, position, clock_at)
  FROM clocks WHERE commit_no = @commit
  UNION ALL
  SELECT 7, position, printf('loads|%d|%d|%s|%d|%d|%s|%s|%d|%s|%d|%d|%d|%d|%d|%d', commit_no, position, hex(type), shape, edits,
                             hex(decimal_marks), hex(dump_ending), now, hex(fields), on_ended, is_export, replays, part, releases, last_seq)
  FROM loads WHERE commit_no = @commit
  UNION ALL
  SELECT 8, position, printf('repeats|%d|%d|%s|%s|%s|%d', commit_no, position, hex(type), recorded_at, hex(seqs), part)
  FROM repeats WHERE commit_no = @commit
  UNION ALL
  SELECT 9, position, printf('reverts|%d|%d|%d|%d', commit_no, position, reverts_from, reverts_to)
  FROM reverts WHERE commit_no = @commit
  UNION ALL
  SELECT 10, position, printf('parts|%d|%d|%s|%s|%s|%s|%s|%s|%s', commit_no, position,
                              hex(command), hex(author), hex(reason), hex(event_id), hex(event_type), hex(fingerprint), hex(sources))
  FROM parts WHERE commit_no = @commit
  UNION ALL
  SELECT 11, 0, printf('commits|%d|%d|%d|%s|%s|%s|%s|%s|%s|%s|%d|%d|%s', commit_no, projected_at, last_seq,
                      hex(command), hex(author), hex(reason), hex(event_id), hex(event_type), hex(fingerprint), hex(sources),
                      reverts_from, reverts_to, hex((SELECT hash FROM commits WHERE commit_no = @commit - 1)))
  FROM commits WHERE commit_no = @commit
) ORDER BY rank, position;
