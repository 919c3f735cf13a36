-- What the analyse pass works out from stored text. All of it can be made again without the files.
-- A position is a field's number times 2^32, plus the number of a token in that field.

CREATE TABLE analyses (
    -- One row for each part that has been analysed.
    part_id INTEGER PRIMARY KEY,
    first_block INTEGER NOT NULL,  -- the blocks of text_values that may hold its values
    last_block INTEGER NOT NULL,
    -- hex(capitals) has a digit for each token of the content, with trailing zeros left off:
    -- 0 no capital, 1 only the first letter, 2 no small letter, 3 see `spellings`.
    capitals BLOB NOT NULL,
    spellings TEXT  -- JSON, by position: tokens such as McDonald, and those with capitals outside the content
);
CREATE INDEX analyses_of_many_values ON analyses (first_block, last_block) WHERE last_block > first_block + 1;

CREATE TABLE row_starts (
    -- For parts with tables: the tokens that begin a row or follow a table. No phrase runs on into them.
    part_id INTEGER PRIMARY KEY,
    tokens BLOB NOT NULL  -- 32-bit integers, little-endian, in order
);
CREATE INDEX segments_of_rows ON segments (part_id) WHERE is_rows;

CREATE TABLE text_values (
    -- Each number and date in the text. One that can be read in several ways has a row for each.
    -- Rows are ordered by value within blocks of some 30,000, so that a range is one seek in each
    -- block, while adding or dropping a part touches only its own blocks.
    block INTEGER NOT NULL,
    kind INTEGER NOT NULL,   -- 0 a number, 1 a date, 2 digits that only name (a date's year, the 4471 of PO-4471),
                             -- 3 the figure before a scale word (the 1.5 of 1.5 million)
    value NUMERIC NOT NULL,  -- a date is Gregorian, as in 20260304
    part_id INTEGER NOT NULL,
    position INTEGER NOT NULL,
    tokens INTEGER NOT NULL DEFAULT 1,  -- with its currency, unit and scale word
    unit TEXT,  -- '%', a currency's ISO code, a sign that several share ('$'), or a measure ('kg')
    mark TEXT,  -- the mark in a figure such as 1,250 or 1.250, which a query may type in either sense
    readings INTEGER NOT NULL DEFAULT 1,  -- how many ways to read it the document leaves open
    repeats TEXT,  -- JSON: how many tokens further on it stands again, where a table repeats the cell
    PRIMARY KEY (block, kind, value, part_id, position)
) WITHOUT ROWID;

CREATE VIEW document_values AS
    -- For people: the numbers and dates of each document. Join id to document_text.
    SELECT
        d.id,
        f.path,
        p.inner_path,
        iif(v.kind = 0, v.value, NULL) AS number,
        v.unit,
        iif(v.kind = 1, printf('%04d-%02d-%02d', v.value / 10000, v.value / 100 % 100, v.value % 100), NULL) AS date,
        v.readings > 1 AS is_doubtful,
        v.position >> 32 AS field,
        (v.position + again.value) & 0xffffffff AS token
    FROM text_values v
    JOIN documents d ON d.part_id = v.part_id JOIN files f ON f.id = d.file_id JOIN parts p ON p.id = d.part_id
    CROSS JOIN json_each(json_insert(coalesce(v.repeats, '[]'), '$[#]', 0)) again
    WHERE v.kind < 2;
