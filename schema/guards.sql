-- These stop accidents; asof verify finds what is done on purpose. INSERT OR REPLACE
-- fires no delete trigger, so each insert guard also covers the table's unique key.
-- A commit's own row comes last, and closes it.

CREATE TRIGGER commits_update BEFORE UPDATE ON commits BEGIN SELECT RAISE(ABORT, 'asof: history is append-only'); END;
CREATE TRIGGER commits_delete BEFORE DELETE ON commits BEGIN SELECT RAISE(ABORT, 'asof: history is append-only'); END;
CREATE TRIGGER commits_insert BEFORE INSERT ON commits
  WHEN NEW.commit_no <= (SELECT max(commit_no) FROM commits)
  BEGIN SELECT RAISE(ABORT, 'asof: history is append-only'); END;

CREATE TRIGGER packs_update BEFORE UPDATE ON packs BEGIN SELECT RAISE(ABORT, 'asof: history is append-only'); END;
CREATE TRIGGER packs_delete BEFORE DELETE ON packs BEGIN SELECT RAISE(ABORT, 'asof: history is append-only'); END;
CREATE TRIGGER packs_insert BEFORE INSERT ON packs
  WHEN NEW.commit_no <= (SELECT max(commit_no) FROM commits) OR NEW.seq <= (SELECT max(seq) FROM packs)
  BEGIN SELECT RAISE(ABORT, 'asof: history is append-only'); END;

CREATE TRIGGER writes_update BEFORE UPDATE ON writes BEGIN SELECT RAISE(ABORT, 'asof: history is append-only'); END;
CREATE TRIGGER writes_delete BEFORE DELETE ON writes BEGIN SELECT RAISE(ABORT, 'asof: history is append-only'); END;
CREATE TRIGGER writes_insert BEFORE INSERT ON writes
  WHEN NEW.commit_no <= (SELECT max(commit_no) FROM commits)
  BEGIN SELECT RAISE(ABORT, 'asof: history is append-only'); END;

CREATE TRIGGER definitions_update BEFORE UPDATE ON definitions BEGIN SELECT RAISE(ABORT, 'asof: history is append-only'); END;
CREATE TRIGGER definitions_delete BEFORE DELETE ON definitions BEGIN SELECT RAISE(ABORT, 'asof: history is append-only'); END;
CREATE TRIGGER definitions_insert BEFORE INSERT ON definitions
  WHEN NEW.commit_no <= (SELECT max(commit_no) FROM commits)
  BEGIN SELECT RAISE(ABORT, 'asof: history is append-only'); END;

CREATE TRIGGER fields_update BEFORE UPDATE ON fields BEGIN SELECT RAISE(ABORT, 'asof: history is append-only'); END;
CREATE TRIGGER fields_delete BEFORE DELETE ON fields BEGIN SELECT RAISE(ABORT, 'asof: history is append-only'); END;
CREATE TRIGGER fields_insert BEFORE INSERT ON fields
  WHEN NEW.commit_no <= (SELECT max(commit_no) FROM commits)
  BEGIN SELECT RAISE(ABORT, 'asof: history is append-only'); END;

CREATE TRIGGER dumps_update BEFORE UPDATE ON dumps BEGIN SELECT RAISE(ABORT, 'asof: history is append-only'); END;
CREATE TRIGGER dumps_delete BEFORE DELETE ON dumps BEGIN SELECT RAISE(ABORT, 'asof: history is append-only'); END;
CREATE TRIGGER dumps_insert BEFORE INSERT ON dumps
  WHEN NEW.commit_no <= (SELECT max(commit_no) FROM commits)
  BEGIN SELECT RAISE(ABORT, 'asof: history is append-only'); END;
