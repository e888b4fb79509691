-- What format 2 adds to format 1. The first write to an older register runs this.

-- The clock of a commit whose projected time is later, because an earlier commit's was.
CREATE TABLE clocks (
  commit_no INTEGER NOT NULL,
  position  INTEGER NOT NULL,
  clock_at  INTEGER NOT NULL,
  PRIMARY KEY (commit_no, position)
) STRICT, WITHOUT ROWID;

CREATE TRIGGER clocks_update BEFORE UPDATE ON clocks BEGIN SELECT RAISE(ABORT, 'asof: history is append-only'); END;
CREATE TRIGGER clocks_delete BEFORE DELETE ON clocks BEGIN SELECT RAISE(ABORT, 'asof: history is append-only'); END;
CREATE TRIGGER clocks_insert BEFORE INSERT ON clocks
  WHEN NEW.commit_no <= (SELECT max(commit_no) FROM commits)
  BEGIN SELECT RAISE(ABORT, 'asof: history is append-only'); END;

-- What an import leaves for the next one into its type, and for a replay. decimal_marks and dump_ending carry over from the row before.
CREATE TABLE loads (
  commit_no     INTEGER NOT NULL,
  position      INTEGER NOT NULL,
  type          TEXT NOT NULL,
  shape         INTEGER NOT NULL, -- 0 log or periods, 1 dumps, 2 vintages, 3 partial vintages, 4 versions, 5 both kinds of period
  edits         INTEGER NOT NULL, -- rows of an edited export, stored as amendments
  decimal_marks TEXT NOT NULL,    -- those that files or --decimal have settled
  dump_ending   TEXT NOT NULL,    -- 'open' if the latest dump had no line break at its end
  now           INTEGER NOT NULL, -- the recorded time of the rows that had none
  fields        TEXT NOT NULL,    -- a JSON list of those that the file had
  on_ended      INTEGER NOT NULL, -- 0 error, 1 revive, 2 skip
  is_export     INTEGER NOT NULL, -- 1 for asof's own output
  replays       INTEGER NOT NULL, -- 1 if later events were applied again on top of it
  part          INTEGER NOT NULL, -- of a job, or 0
  releases      INTEGER NOT NULL, -- how many of the commit's dumps of the type are its own
  last_seq      INTEGER NOT NULL, -- when it was done
  PRIMARY KEY (commit_no, position)
) STRICT, WITHOUT ROWID;

CREATE TRIGGER loads_update BEFORE UPDATE ON loads BEGIN SELECT RAISE(ABORT, 'asof: history is append-only'); END;
CREATE TRIGGER loads_delete BEFORE DELETE ON loads BEGIN SELECT RAISE(ABORT, 'asof: history is append-only'); END;
CREATE TRIGGER loads_insert BEFORE INSERT ON loads
  WHEN NEW.commit_no <= (SELECT max(commit_no) FROM commits)
  BEGIN SELECT RAISE(ABORT, 'asof: history is append-only'); END;

-- The stored rows that an import said again, and did not store again.
CREATE TABLE repeats (
  commit_no   INTEGER NOT NULL,
  position    INTEGER NOT NULL,
  type        TEXT NOT NULL,
  recorded_at INTEGER,       -- when it said them; NULL if each at the recorded time that it has
  seqs        TEXT NOT NULL, -- a JSON list of two numbers for each run of seqs
  part        INTEGER NOT NULL,
  PRIMARY KEY (commit_no, position)
) STRICT;

CREATE TRIGGER repeats_update BEFORE UPDATE ON repeats BEGIN SELECT RAISE(ABORT, 'asof: history is append-only'); END;
CREATE TRIGGER repeats_delete BEFORE DELETE ON repeats BEGIN SELECT RAISE(ABORT, 'asof: history is append-only'); END;
CREATE TRIGGER repeats_insert BEFORE INSERT ON repeats
  WHEN NEW.commit_no <= (SELECT max(commit_no) FROM commits)
  BEGIN SELECT RAISE(ABORT, 'asof: history is append-only'); END;

-- The ranges of a revert. The first is in commits too, where format 1 has its only one.
CREATE TABLE reverts (
  commit_no    INTEGER NOT NULL,
  position     INTEGER NOT NULL,
  reverts_from INTEGER NOT NULL,
  reverts_to   INTEGER NOT NULL,
  PRIMARY KEY (commit_no, position)
) STRICT, WITHOUT ROWID;

CREATE TRIGGER reverts_update BEFORE UPDATE ON reverts BEGIN SELECT RAISE(ABORT, 'asof: history is append-only'); END;
CREATE TRIGGER reverts_delete BEFORE DELETE ON reverts BEGIN SELECT RAISE(ABORT, 'asof: history is append-only'); END;
CREATE TRIGGER reverts_insert BEFORE INSERT ON reverts
  WHEN NEW.commit_no <= (SELECT max(commit_no) FROM commits)
  BEGIN SELECT RAISE(ABORT, 'asof: history is append-only'); END;

-- The writing lines of a job. Part 1 has position 0. What is empty here is as in the commit.
CREATE TABLE parts (
  commit_no   INTEGER NOT NULL,
  position    INTEGER NOT NULL,
  command     TEXT NOT NULL,
  author      TEXT NOT NULL,
  reason      TEXT NOT NULL,
  event_id    TEXT NOT NULL,
  event_type  TEXT NOT NULL,
  fingerprint TEXT NOT NULL,
  sources     TEXT NOT NULL,
  PRIMARY KEY (commit_no, position)
) STRICT, WITHOUT ROWID;
CREATE INDEX parts_by_event ON parts (event_id) WHERE event_id <> '';

CREATE TRIGGER parts_update BEFORE UPDATE ON parts BEGIN SELECT RAISE(ABORT, 'asof: history is append-only'); END;
CREATE TRIGGER parts_delete BEFORE DELETE ON parts BEGIN SELECT RAISE(ABORT, 'asof: history is append-only'); END;
CREATE TRIGGER parts_insert BEFORE INSERT ON parts
  WHEN NEW.commit_no <= (SELECT max(commit_no) FROM commits)
  BEGIN SELECT RAISE(ABORT, 'asof: history is append-only'); END;

DROP VIEW log;
CREATE VIEW log AS
SELECT commit_no,
       strftime('%Y-%m-%dT%H:%M:%S', projected_at / 1000000, 'unixepoch') || printf('.%06dZ', projected_at % 1000000) AS projected_at,
       command, author, reason, event_id, event_type, sources,
       (SELECT min(r.commit_no)
        FROM (SELECT commit_no, reverts_from, reverts_to FROM commits WHERE reverts_from > 0
              UNION ALL SELECT commit_no, reverts_from, reverts_to FROM reverts) r
        WHERE c.commit_no BETWEEN r.reverts_from AND r.reverts_to) AS reverted_by,
       hash
FROM commits c;
