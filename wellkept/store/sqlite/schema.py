"""The file format. Each migration's number is its position in the list; a released one never changes."""

import json
from collections.abc import Callable

import apsw

from wellkept.language.identifiers import exact_terms
from wellkept.models.errors import DamagedStoreError
from wellkept.models.format_1 import Row, upgrade_rows
from wellkept.models.format_2 import UNTOUCHED
from wellkept.store.sqlite.rows import ADD_LINK, SECURE_DELETE, encode

APPLICATION_ID = 0x574B5054  # "WKPT"

_FORMAT_1 = """
    CREATE TABLE properties (name TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT;

    -- Times are microseconds since 1970. The texts come last, so that filters never read past them.
    CREATE TABLE memories (
        key INTEGER PRIMARY KEY,
        workspace TEXT NOT NULL, id TEXT NOT NULL, kind TEXT NOT NULL, state TEXT NOT NULL,
        type TEXT NOT NULL, scope TEXT NOT NULL, fingerprint TEXT NOT NULL, superseded_by TEXT,
        at INTEGER NOT NULL, valid_until INTEGER, created_at INTEGER NOT NULL, updated_at INTEGER NOT NULL,
        expires_at INTEGER, last_accessed_at INTEGER, access_count INTEGER NOT NULL,
        confidence REAL NOT NULL, thread TEXT, position INTEGER, speaker TEXT, author TEXT,
        tags TEXT NOT NULL, cue TEXT NOT NULL, body TEXT NOT NULL,
        metadata TEXT NOT NULL, details TEXT NOT NULL
    ) STRICT;
    CREATE UNIQUE INDEX memories_by_id ON memories (workspace, id);
    CREATE INDEX memories_by_update ON memories (workspace, updated_at);
    CREATE INDEX memories_by_kind ON memories (workspace, kind, updated_at);
    CREATE INDEX memories_by_time ON memories (workspace, at);
    CREATE INDEX memories_by_fingerprint ON memories (workspace, fingerprint);
    CREATE INDEX memories_by_successor ON memories (workspace, superseded_by) WHERE superseded_by IS NOT NULL;
    CREATE INDEX memories_by_place ON memories (workspace, thread, position) WHERE thread IS NOT NULL;
    CREATE INDEX memories_by_speaker ON memories (workspace, speaker) WHERE speaker IS NOT NULL;

    -- One kind in one workspace. Both indexes are split by it, so no search pays for another's size.
    CREATE TABLE spaces (
        key INTEGER PRIMARY KEY AUTOINCREMENT, workspace TEXT NOT NULL, kind TEXT NOT NULL,
        passages INTEGER NOT NULL DEFAULT 0, terms INTEGER NOT NULL DEFAULT 0, UNIQUE (workspace, kind)
    ) STRICT;

    -- Keys are never reused: a vector may arrive for a passage that has since been replaced.
    CREATE TABLE passages (
        key INTEGER PRIMARY KEY AUTOINCREMENT,
        memory INTEGER NOT NULL REFERENCES memories ON DELETE CASCADE,
        space INTEGER NOT NULL, part INTEGER NOT NULL, length INTEGER NOT NULL, text TEXT NOT NULL
    ) STRICT;
    CREATE INDEX passages_by_memory ON passages (memory);

    CREATE TABLE unembedded (
        passage INTEGER PRIMARY KEY REFERENCES passages ON DELETE CASCADE, space INTEGER NOT NULL
    ) STRICT;
    CREATE INDEX unembedded_by_space ON unembedded (space);

    -- In order of arrival. The newest are embedded first, so passage order would leave pages half full.
    CREATE TABLE vectors (
        passage INTEGER NOT NULL UNIQUE REFERENCES passages ON DELETE CASCADE, vector BLOB NOT NULL
    ) STRICT;

    -- Each vector's signs, in order of arrival, so that a process can ask for what it has not seen.
    CREATE TABLE codes (
        arrival INTEGER PRIMARY KEY AUTOINCREMENT,
        passage INTEGER NOT NULL UNIQUE REFERENCES passages ON DELETE CASCADE,
        space INTEGER NOT NULL, code BLOB NOT NULL
    ) STRICT;
    CREATE INDEX codes_by_space ON codes (space);

    -- Terms arrive split and stemmed, each prefixed with its space's key.
    CREATE VIRTUAL TABLE keywords USING fts5(
        terms, detail=none, columnsize=0, tokenize="ascii tokenchars '_+#'"
    );
    INSERT INTO keywords (keywords, rank) VALUES ('secure-delete', 1);

    CREATE TRIGGER passage_added AFTER INSERT ON passages BEGIN
        INSERT INTO unembedded VALUES (new.key, new.space);
        UPDATE spaces SET passages = passages + 1, terms = terms + new.length WHERE key = new.space;
    END;
    CREATE TRIGGER passage_removed AFTER DELETE ON passages BEGIN
        DELETE FROM keywords WHERE rowid = old.key;
        UPDATE spaces SET passages = passages - 1, terms = terms - old.length WHERE key = old.space;
    END;

    CREATE TABLE logs (
        key INTEGER PRIMARY KEY,
        workspace TEXT NOT NULL, log TEXT NOT NULL, topic TEXT NOT NULL, id TEXT NOT NULL,
        at INTEGER NOT NULL, role TEXT NOT NULL, cause_by TEXT NOT NULL,
        text TEXT NOT NULL, data TEXT NOT NULL
    ) STRICT;
    CREATE UNIQUE INDEX logs_by_id ON logs (workspace, log, topic, id);
    CREATE INDEX logs_in_order ON logs (workspace, log, topic);

    CREATE TABLE tokens (
        digest TEXT PRIMARY KEY, name TEXT NOT NULL, workspaces TEXT NOT NULL, read_only INTEGER NOT NULL,
        created_at INTEGER NOT NULL, revoked_at INTEGER
    ) STRICT;
"""

_FORMAT_2 = """
    ALTER TABLE memories RENAME TO records;
    ALTER TABLE records ADD COLUMN project TEXT;
    ALTER TABLE records ADD COLUMN pinned INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE records ADD COLUMN batch TEXT;
    CREATE INDEX logs_waiting ON logs (workspace) WHERE log = 'unchecked';
    CREATE INDEX memories_by_project ON records (workspace, project) WHERE project IS NOT NULL;
    -- So that a question's current answer, and its latest versions, are found without reading the rest.
    DROP INDEX memories_by_fingerprint;
    CREATE INDEX memories_by_fingerprint ON records (workspace, fingerprint, updated_at);
    CREATE INDEX memories_by_current ON records (workspace, fingerprint) WHERE state = 'active';
    CREATE INDEX memories_by_pin ON records (workspace) WHERE pinned = 1;
    INSERT INTO keywords (keywords, rank) VALUES ('usermerge', 2);

    CREATE TABLE links (
        key INTEGER PRIMARY KEY,
        workspace TEXT NOT NULL, source TEXT NOT NULL, relation TEXT NOT NULL, target TEXT NOT NULL,
        note TEXT NOT NULL,
        FOREIGN KEY (workspace, source) REFERENCES records (workspace, id) ON DELETE CASCADE
    ) STRICT;
    CREATE INDEX links_by_source ON links (workspace, source);
    CREATE INDEX links_by_target ON links (workspace, target, relation);
    CREATE UNIQUE INDEX one_successor ON links (workspace, source) WHERE relation = 'replaced_by';
    CREATE TRIGGER no_cycle BEFORE INSERT ON links WHEN new.relation = 'replaced_by' BEGIN
        SELECT raise(ABORT, 'two memories cannot replace each other') WHERE new.source IN (
            WITH RECURSIVE later (id) AS (
                SELECT new.target UNION SELECT target FROM later CROSS JOIN links
                ON (workspace, source, relation) = (new.workspace, id, 'replaced_by')
            ) SELECT id FROM later
        );
    END;
"""

# A 0.1 server that is still running would miss the links. This gives it an error that says what to do.
_SHUT_OUT_FORMAT_1 = """
    DROP INDEX memories_by_successor;
    ALTER TABLE records DROP COLUMN superseded_by;
    CREATE VIEW memories AS SELECT * FROM "a newer Wellkept has upgraded this store, so restart this server";
"""

# What it does to notes is set out in models/format_2.py.
_FORMAT_3 = f"""
    UPDATE records SET state = 'suggested'
    WHERE kind IN ('personal', 'project') AND state = 'active' AND NOT pinned
        AND updated_at - created_at <= {UNTOUCHED.microseconds}
        AND iif(json_valid(details), details ->> 'session_id' NOT NULL AND details ->> 'utility' IS NULL, 0);
    CREATE TEMP TABLE revived AS SELECT old.workspace, old.id FROM records AS old
        JOIN links ON (links.workspace, source, relation) = (old.workspace, old.id, 'replaced_by')
        JOIN records AS new ON (new.workspace, new.id, new.state) = (old.workspace, target, 'suggested')
        WHERE iif(json_valid(old.details), old.details ->> 'superseded_because' = 'inferred'
            AND (old.pinned OR old.details ->> 'session_id' IS NULL), 0);
    UPDATE records SET state = 'active', valid_until = NULL,
        details = json_patch(details, '{{"superseded_because":null,"requires_verification":true}}')
    WHERE (workspace, id) IN revived;
    DELETE FROM links WHERE relation = 'replaced_by' AND (workspace, source) IN revived;
    DROP TABLE revived;

    ALTER TABLE records ADD COLUMN title TEXT;
    UPDATE records SET title = '';
    -- An older server that is still running gives no title, and would drop the details that it does not know.
    CREATE TRIGGER refuse_format_2 BEFORE INSERT ON records WHEN new.title IS NULL BEGIN
        SELECT raise(ABORT, 'a newer Wellkept has upgraded this store, so restart this server');
    END;

    CREATE TABLE calls (
        key INTEGER PRIMARY KEY, workspace TEXT NOT NULL, tool TEXT NOT NULL, id TEXT NOT NULL,
        at INTEGER NOT NULL, session_id TEXT NOT NULL, project TEXT NOT NULL, details TEXT NOT NULL
    ) STRICT;
    CREATE UNIQUE INDEX calls_by_id ON calls (workspace, tool, id);
    CREATE INDEX calls_in_order ON calls (workspace, tool);
    INSERT INTO calls SELECT key, workspace, topic, id, at, role, cause_by, data FROM logs
        WHERE log = 'calls';

    -- One row for each remote, folder or name by which a project is known, and for each exclusion of it.
    CREATE TABLE project_keys (
        key INTEGER PRIMARY KEY, workspace TEXT NOT NULL, project TEXT NOT NULL, id TEXT NOT NULL,
        at INTEGER NOT NULL, remark TEXT NOT NULL, folder TEXT NOT NULL, details TEXT NOT NULL
    ) STRICT;
    CREATE UNIQUE INDEX project_keys_by_id ON project_keys (workspace, id, project);
    INSERT INTO project_keys SELECT key, workspace, topic, id, at, role, text, data FROM logs
        WHERE log = 'projects';

    CREATE TABLE queue (
        key INTEGER PRIMARY KEY, workspace TEXT NOT NULL, queue TEXT NOT NULL, id TEXT NOT NULL,
        at INTEGER NOT NULL, place TEXT NOT NULL, record TEXT NOT NULL
    ) STRICT;
    CREATE UNIQUE INDEX queue_by_id ON queue (workspace, id, queue);
    CREATE INDEX queue_in_order ON queue (workspace, queue);
    INSERT INTO queue SELECT key, workspace, topic, id, at, cause_by, data FROM logs WHERE log = 'unchecked';

    CREATE TABLE batches (
        key INTEGER PRIMARY KEY, workspace TEXT NOT NULL, id TEXT NOT NULL, at INTEGER NOT NULL,
        state TEXT NOT NULL
    ) STRICT;
    CREATE UNIQUE INDEX batches_by_id ON batches (workspace, id);
    INSERT INTO batches SELECT key, workspace, id, at, role FROM logs WHERE log = 'batches';

    DELETE FROM logs WHERE log IN ('calls', 'projects', 'unchecked', 'batches');
    DROP INDEX logs_waiting;
    CREATE TRIGGER refuse_moved_logs BEFORE INSERT ON logs
    WHEN new.log IN ('calls', 'projects', 'unchecked', 'batches') BEGIN
        SELECT raise(ABORT, 'a newer Wellkept has upgraded this store, so restart this server');
    END;
"""


def _to_format_2(connection: apsw.Connection) -> None:
    connection.execute(_FORMAT_2)
    _move_links_to_their_table(connection)
    _index_identifiers(connection)
    connection.execute(_SHUT_OUT_FORMAT_1)


def _move_links_to_their_table(connection: apsw.Connection) -> None:
    found = connection.execute(
        """SELECT workspace, id, superseded_by, details FROM records
        WHERE superseded_by IS NOT NULL OR details <> '{}' ORDER BY updated_at DESC"""
    )
    try:
        changed = upgrade_rows(
            Row(space, key, successor, json.loads(text)) for space, key, successor, text in found
        )
    except (ValueError, TypeError, AttributeError):
        raise DamagedStoreError("A memory's row is damaged; run `wellkept doctor`.") from None
    for workspace, memory_id, details, links, revived in changed:
        connection.execute(
            """UPDATE records SET details = :details, state = iif(:revived, 'active', state),
            valid_until = iif(:revived, NULL, valid_until) WHERE (workspace, id) = (:workspace, :id)""",
            {"details": encode(details), "revived": revived, "workspace": workspace, "id": memory_id},
        )
        connection.executemany(ADD_LINK, [(workspace, memory_id, *link) for link in links])


def _index_identifiers(connection: apsw.Connection) -> None:
    further = [
        ("".join(f" {space}_{term}" for term in terms), key)
        for key, space, text in connection.execute("SELECT key, space, text FROM passages")
        if (terms := exact_terms(text))
    ]
    connection.execute(SECURE_DELETE, (0,))  # No term goes, so none needs wiping.
    connection.executemany("UPDATE keywords SET terms = terms || ? WHERE rowid = ?", further)
    connection.execute("INSERT INTO keywords (keywords) VALUES ('optimize')")
    connection.execute(SECURE_DELETE, (1,))


Migration = str | Callable[[apsw.Connection], None]
MIGRATIONS: list[Migration] = [_FORMAT_1, _to_format_2, _FORMAT_3]
