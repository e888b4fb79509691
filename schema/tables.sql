-- Times are microseconds since 1970-01-01T00:00:00Z. A stream is a type or a
-- projection. All the rows that a commit adds carry its number, and its hash
-- covers them.

CREATE TABLE commits (
  commit_no    INTEGER PRIMARY KEY,
  projected_at INTEGER NOT NULL,
  last_seq     INTEGER NOT NULL, -- the seqs after the previous commit's, up to this, are its own
  command      TEXT NOT NULL,
  author       TEXT NOT NULL,
  reason       TEXT NOT NULL,
  event_id     TEXT NOT NULL,    -- empty unless one was given
  event_type   TEXT NOT NULL,
  fingerprint  TEXT NOT NULL,    -- of the content, where a retry must be told from a new event
  sources      TEXT NOT NULL,    -- a JSON list of file names
  reverts_from INTEGER NOT NULL, -- 0 unless this is a revert
  reverts_to   INTEGER NOT NULL,
  hash         TEXT NOT NULL
) STRICT;
CREATE INDEX commits_by_time ON commits (projected_at);
CREATE INDEX commits_by_event ON commits (event_id) WHERE event_id <> '';
CREATE INDEX commits_that_revert ON commits (commit_no) WHERE reverts_from > 0;

-- The changes and the snapshots, about a page to a row.
CREATE TABLE packs (
  seq       INTEGER PRIMARY KEY,
  commit_no INTEGER NOT NULL,
  stream    TEXT NOT NULL,
  shapes    TEXT NOT NULL,
  body      TEXT NOT NULL
) STRICT;

-- The streams that a commit wrote to.
CREATE TABLE writes (
  commit_no INTEGER NOT NULL,
  position  INTEGER NOT NULL,
  stream    TEXT NOT NULL,
  entities  INTEGER NOT NULL,
  snapshots INTEGER NOT NULL,
  PRIMARY KEY (commit_no, position)
) STRICT, WITHOUT ROWID;

-- kind is type, projection, schema, index or drop index.
CREATE TABLE definitions (
  commit_no INTEGER NOT NULL,
  position  INTEGER NOT NULL,
  kind      TEXT NOT NULL,
  stream    TEXT NOT NULL,
  type      TEXT NOT NULL,
  body      TEXT NOT NULL,
  PRIMARY KEY (commit_no, position)
) STRICT, WITHOUT ROWID;

-- A row for each field that is new to a stream, or whose values take a new form.
CREATE TABLE fields (
  commit_no INTEGER NOT NULL,
  position  INTEGER NOT NULL,
  stream    TEXT NOT NULL,
  name      TEXT NOT NULL,
  forms     INTEGER NOT NULL,
  PRIMARY KEY (commit_no, position)
) STRICT, WITHOUT ROWID;

-- Files that gave a whole type: at one valid time, or (NULL) as a vintage.
CREATE TABLE dumps (
  commit_no   INTEGER NOT NULL,
  position    INTEGER NOT NULL,
  type        TEXT NOT NULL,
  valid_at    INTEGER,
  recorded_at INTEGER NOT NULL,
  PRIMARY KEY (commit_no, position)
) STRICT, WITHOUT ROWID;

-- Derived from the packs, and outside the hash: the trees that find entries.
CREATE TABLE leaves (
  tree  TEXT NOT NULL,
  first BLOB NOT NULL,
  body  BLOB NOT NULL
) STRICT;
CREATE UNIQUE INDEX leaves_in_order ON leaves (tree, first);

-- One row, outside the hash, so that a copy can have its own.
CREATE TABLE secrets (
  cursor_key BLOB NOT NULL
) STRICT;
