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

-- What an import leaves for the next one into its type. The last two columns carry over from the row before.
CREATE TABLE loads (
  commit_no     INTEGER NOT NULL,
  position      INTEGER NOT NULL,
  type          TEXT NOT NULL,
  shape         INTEGER NOT NULL, -- 0 log or periods, 1 dumps, 2 vintages, 3 partial vintages, 4 versions
  edits         INTEGER NOT NULL, -- rows of an edited export, stored as amendments
  decimal_marks TEXT NOT NULL,    -- those that files or --decimal have settled
  dump_ending   TEXT NOT NULL,    -- 'open' if the latest dump had no line break at its end
  PRIMARY KEY (commit_no, position)
) STRICT, WITHOUT ROWID;

CREATE TRIGGER loads_update BEFORE UPDATE ON loads BEGIN SELECT RAISE(ABORT, 'asof: history is append-only'); END;
CREATE TRIGGER loads_delete BEFORE DELETE ON loads BEGIN SELECT RAISE(ABORT, 'asof: history is append-only'); END;
CREATE TRIGGER loads_insert BEFORE INSERT ON loads
  WHEN NEW.commit_no <= (SELECT max(commit_no) FROM commits)
  BEGIN SELECT RAISE(ABORT, 'asof: history is append-only'); END;
