-- An index is one file. These comments are kept in it: see them with `.schema` in sqlite3.
-- Everything here is built into SQLite 3.40, so that a stock shell reads it.

CREATE TABLE meta (
    -- Facts about the index as a whole.
    --   revision       new with each change, so that other processes know to look again
    --   last_checked   when the folders were last compared with the index (epoch seconds)
    --   progress       how far the latest job got (JSON)
    --   churn          tokens written or deleted since the FTS5 table was last merged
    key TEXT PRIMARY KEY,
    value NOT NULL
) WITHOUT ROWID;

CREATE TABLE scope (
    -- What the user asked for. Paths are relative to the documents folder; '' is all of it.
    --   path      indexed, with all below it
    --   removed   kept out until it is itself added
    --   pattern   a gitignore-style exclusion, in the order given
    --   erase     removed, and its text is yet to be wiped from this file
    id INTEGER PRIMARY KEY,
    kind TEXT NOT NULL CHECK (kind IN ('path', 'removed', 'pattern', 'erase')),
    value TEXT NOT NULL,
    UNIQUE (kind, value)
);

CREATE TABLE folders (
    -- Indexed folders and mount points as last seen, to tell an unmounted drive from deleted files.
    path TEXT PRIMARY KEY,
    identity TEXT NOT NULL  -- device:inode
) WITHOUT ROWID;

CREATE TABLE files (
    -- The state of each file on disk.
    id INTEGER PRIMARY KEY,
    path TEXT NOT NULL UNIQUE,
    size INTEGER,
    modified REAL,  -- epoch seconds
    created REAL,   -- where the file system records it
    stamp INTEGER,  -- a hash of size, both change times and inode: while it holds, the file is not opened
    xxhash TEXT,    -- xxh3-128 of the bytes
    -- indexed, partlyRead, pagesWithoutText, unreadable, unsupported, pending or offline
    status TEXT NOT NULL,
    reason TEXT NOT NULL DEFAULT '',
    -- 1 where the status speaks of the file and not of stored text, which is then an earlier state's
    unsettled INTEGER NOT NULL DEFAULT 1,
    content_id INTEGER
);
CREATE INDEX files_by_content ON files (content_id);
CREATE INDEX unsettled_files ON files (status) WHERE unsettled;

CREATE TABLE contents (
    -- What was read from one sequence of bytes. Copies of a file share it.
    id INTEGER PRIMARY KEY,
    -- The xxhash and the way that it was read. NULL while being written, and where not to be reused.
    key TEXT,
    size INTEGER NOT NULL,
    recipe_id INTEGER
);

CREATE TABLE recipes (
    -- The versions that made a content (JSON). When one rises, its files are read again.
    id INTEGER PRIMARY KEY,
    versions TEXT NOT NULL UNIQUE
);

CREATE TABLE released (
    -- Contents that may have no file left. They stay until a job ends, so a rename extracts nothing.
    content_id INTEGER PRIMARY KEY
);

CREATE TABLE parts (
    -- The documents in a content: the file itself (inner_path ''), and its members.
    id INTEGER PRIMARY KEY,
    content_id INTEGER NOT NULL,
    inner_path TEXT NOT NULL,
    name TEXT NOT NULL,
    type TEXT NOT NULL,
    size INTEGER NOT NULL,
    status TEXT NOT NULL,  -- as in files, or 'container' for an archive whose members are what counts
    reason TEXT NOT NULL,
    created REAL,
    modified REAL,
    tokens INTEGER NOT NULL,
    pages_without_text INTEGER NOT NULL
);
CREATE INDEX parts_by_content ON parts (content_id, inner_path);

CREATE TABLE segments (
    -- The only copy of the text, a page or a few KB at a time.
    id INTEGER PRIMARY KEY,
    part_id INTEGER NOT NULL,
    field INTEGER NOT NULL,        -- the column of documents_fts, from 0; 0 is the content
    first_token INTEGER NOT NULL,  -- leads from a match's position to its segment
    tokens INTEGER NOT NULL,
    offset INTEGER NOT NULL,       -- characters before it in the field
    place TEXT NOT NULL,           -- as cited: 'p. 4', 'sheet Costs', '§2.1', a heading
    page INTEGER,
    line INTEGER,                  -- the number of its first line or row
    is_rows INTEGER NOT NULL,
    aside INTEGER NOT NULL,        -- a running header, footnote or comment; these follow the flow
    ocr INTEGER NOT NULL,
    text TEXT NOT NULL,
    folded TEXT                    -- what FTS5 is given instead, where it would split text otherwise
);
CREATE INDEX segments_by_token ON segments (part_id, field, first_token);

CREATE TABLE documents (
    -- A part as it stands in one file. Its id is the rowid in documents_fts.
    id INTEGER PRIMARY KEY,
    file_id INTEGER NOT NULL,
    part_id INTEGER NOT NULL,
    name TEXT NOT NULL,  -- folded
    -- The last four repeat the part's, so that counting and ranking read this table alone.
    type TEXT NOT NULL,
    status TEXT NOT NULL,
    tokens INTEGER NOT NULL,
    pages_without_text INTEGER NOT NULL
);
CREATE INDEX documents_by_file ON documents (file_id);
CREATE INDEX documents_with_gaps ON documents (status) WHERE status <> 'indexed';

CREATE VIEW field_text AS
    -- Segments as FTS5 is given them. The index on segments yields them in order.
    SELECT part_id, field, coalesce(folded, text) AS text FROM segments INDEXED BY segments_by_token;

CREATE VIEW documents_source AS
    -- What documents_fts indexes.
    SELECT
        id,
        (SELECT group_concat(text, '') FROM field_text t WHERE t.part_id = d.part_id AND field = 0) AS content,
        name AS filename,
        (SELECT group_concat(text, '') FROM field_text t WHERE t.part_id = d.part_id AND field = 2) AS title,
        (SELECT group_concat(text, '') FROM field_text t WHERE t.part_id = d.part_id AND field = 3) AS author,
        (SELECT group_concat(text, '') FROM field_text t WHERE t.part_id = d.part_id AND field = 4) AS subject,
        (SELECT group_concat(text, '') FROM field_text t WHERE t.part_id = d.part_id AND field = 5) AS sender,
        (SELECT group_concat(text, '') FROM field_text t WHERE t.part_id = d.part_id AND field = 6) AS recipients,
        (SELECT group_concat(text, '') FROM field_text t WHERE t.part_id = d.part_id AND field = 7) AS properties
    FROM documents d;

CREATE VIRTUAL TABLE documents_fts USING fts5 (
    content, filename, title, author, subject, sender, recipients, properties,
    content = 'documents_source',
    content_rowid = 'id',
    tokenize = "unicode61 remove_diacritics 2 categories 'L* N* Co M*'"
);
-- Few large writes and one merge at the end of a job are quicker than merging all along.
INSERT INTO documents_fts (documents_fts, rank) VALUES ('hashsize', 33554432);
INSERT INTO documents_fts (documents_fts, rank) VALUES ('automerge', 16);
INSERT INTO documents_fts (documents_fts, rank) VALUES ('crisismerge', 64);

-- Two ways to look into documents_fts, which store nothing: a row for each word, and for each use of one.
CREATE VIRTUAL TABLE vocabulary USING fts5vocab (documents_fts, 'row');
CREATE VIRTUAL TABLE word_positions USING fts5vocab (documents_fts, 'instance');

CREATE VIEW document_text AS
    -- For people: each document's path and original text. Join id to documents_fts.rowid.
    SELECT
        d.id,
        f.path,
        p.inner_path,
        (SELECT group_concat(text, '') FROM segments s INDEXED BY segments_by_token
         WHERE s.part_id = d.part_id AND field = 0) AS text
    FROM documents d JOIN files f ON f.id = d.file_id JOIN parts p ON p.id = d.part_id;

CREATE VIEW document_list AS
    -- Every document, and every file that has none yet, with the status that list_documents shows.
    SELECT
        d.id,
        f.id AS file_id,
        d.part_id,
        f.path,
        coalesce(p.inner_path, '') AS inner_path,
        p.name,
        iif(f.unsettled, f.status, d.status) AS status,
        iif(f.unsettled, f.reason, p.reason) AS reason,
        d.type,
        iif(p.inner_path <> '', p.size, f.size) AS size,
        iif(p.inner_path <> '', coalesce(p.modified, p.created, f.modified), f.modified) AS modified,
        coalesce(p.created, f.created, f.modified) AS created
    FROM files f LEFT JOIN documents d ON d.file_id = f.id LEFT JOIN parts p ON p.id = d.part_id;
