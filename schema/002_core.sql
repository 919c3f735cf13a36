-- Format 2: what lets each pass of indexing go on from where it stopped, and several folders share an index.

ALTER TABLE contents ADD checkpoint /* where reading can go on, in a mailbox or log that has grown (JSON) */ TEXT;

ALTER TABLE parts ADD parent_path /* the inner_path of the part that holds this one */ TEXT;
ALTER TABLE parts ADD member /* a hash of the file's member that is, or holds, this part */ INTEGER;
ALTER TABLE parts ADD has_own_date /* 0 where `modified` is what its container says */ INTEGER NOT NULL DEFAULT 0;
ALTER TABLE parts ADD folding /* the version that folded its text */ INTEGER NOT NULL DEFAULT 1;
ALTER TABLE parts ADD analysis /* the version that analysed its text; 0 for none yet */ INTEGER NOT NULL DEFAULT 0;
CREATE INDEX parts_by_version ON parts (folding, analysis);
CREATE INDEX documents_by_part ON documents (part_id);

ALTER TABLE segments ADD header /* for rows, the names of their columns, parted by tabs */ TEXT NOT NULL DEFAULT '';

-- More keys in meta:
--   ocr_languages      as add_to_index was given them
--   screened           the version of the check for secrets that all stored text has passed
--   secrets_are_kept   set once withheld files have been read, by the user's leave
--   holes              set when text is deleted, until it is seen whether the rest needs packing

CREATE TABLE ocr_pages (
    -- Pages and pictures whose text only OCR can read. That text is in the segments whose ocr is this number.
    part_id INTEGER NOT NULL,
    number INTEGER NOT NULL,    -- from 1, in the order in which the part's reader gives them
    place TEXT NOT NULL,
    page INTEGER,
    position INTEGER NOT NULL,  -- characters of typed text before it
    engines TEXT NOT NULL,      -- what read it; '' until something has
    gap TEXT NOT NULL,          -- why it counts in pages_without_text, if it does
    reading TEXT,               -- what OCR found (JSON), until that is put among the part's segments
    PRIMARY KEY (part_id, number)
) WITHOUT ROWID;
CREATE INDEX ocr_pages_by_engines ON ocr_pages (engines, gap);

CREATE TABLE more_folders (
    -- Documents folders beside the first. The paths of their files start with @ and the name.
    name TEXT PRIMARY KEY,
    location TEXT NOT NULL
) WITHOUT ROWID;

CREATE TABLE removed_files (
    -- The files that a removal took out, so that they are known again if their folder is renamed.
    removal TEXT NOT NULL,  -- its value in scope
    identity TEXT NOT NULL, -- device:inode of what that named
    size INTEGER NOT NULL,
    xxhash TEXT NOT NULL
);

CREATE TABLE removed_from (
    -- The folders above each removal, for the same purpose.
    path TEXT PRIMARY KEY,
    identity TEXT NOT NULL  -- device:inode
) WITHOUT ROWID;

CREATE TABLE departed (
    -- Hashes of the paths of deleted files and their folders, to tell removing one of them from a typing slip.
    hash INTEGER PRIMARY KEY
);

-- A member's parent is the nearest part above it that can hold others.
UPDATE parts SET parent_path = (
    WITH RECURSIVE above (path) AS (
        SELECT parts.inner_path
        UNION ALL
        SELECT rtrim(rtrim(path, replace(path, '/', '')), '/') FROM above WHERE path <> ''
    )
    SELECT path FROM above
    WHERE path <> parts.inner_path
    AND EXISTS (SELECT 1 FROM parts p WHERE p.content_id = parts.content_id AND p.inner_path = above.path)
    ORDER BY length(path) DESC LIMIT 1
) WHERE inner_path <> '';

-- FTS5 cannot add a column, so the table is made anew from the stored text, with one for a mail's copies.
DROP TABLE documents_fts;
DROP VIEW documents_source;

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
        (SELECT group_concat(text, '') FROM field_text t WHERE t.part_id = d.part_id AND field = 7) AS properties,
        (SELECT group_concat(text, '') FROM field_text t WHERE t.part_id = d.part_id AND field = 8) AS cc
    FROM documents d;

CREATE VIRTUAL TABLE documents_fts USING fts5 (
    content, filename, title, author, subject, sender, recipients, properties, cc,
    content = 'documents_source',
    content_rowid = 'id',
    tokenize = "unicode61 remove_diacritics 2 categories 'L* N* Co M*'"
);
-- Few large writes and one merge at the end of a job are quicker than merging all along.
INSERT INTO documents_fts (documents_fts, rank) VALUES ('hashsize', 33554432);
INSERT INTO documents_fts (documents_fts, rank) VALUES ('automerge', 16);
INSERT INTO documents_fts (documents_fts, rank) VALUES ('crisismerge', 64);
INSERT INTO documents_fts (documents_fts) VALUES ('rebuild');
