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
