"""The tables, in a schema of their own. A migration's number is its position. A released one never changes.

The workspace leads every key of what a workspace holds, and no join crosses it, so the tables can be sharded.
"""

import json
from collections.abc import Callable

from wellkept.language.identifiers import exact_terms
from wellkept.models.format_1 import Row, upgrade_rows
from wellkept.models.format_2 import UNTOUCHED
from wellkept.store.postgres.database import Connection
from wellkept.store.postgres.rows import ADD_LINKS, decode, encode, lexeme_prefix, link_columns, tsvector

MIGRATION_LOCK, EMBEDDER_LOCK = 0x574B5054_0001, 0x574B5054_0002

_FORMAT_1 = """
    CREATE SEQUENCE arrivals;

    -- JSON is kept as text: jsonb would reorder its keys, and refuses some characters.
    CREATE TABLE memories (
        workspace text COLLATE "C", id text COLLATE "C", arrival bigint NOT NULL DEFAULT nextval('arrivals'),
        kind text NOT NULL, state text NOT NULL, type text NOT NULL, scope text NOT NULL,
        fingerprint text COLLATE "C" NOT NULL, superseded_by text COLLATE "C",
        at timestamptz NOT NULL, valid_until timestamptz, created_at timestamptz NOT NULL,
        updated_at timestamptz NOT NULL, expires_at timestamptz, last_accessed_at timestamptz,
        access_count bigint NOT NULL, confidence float8 NOT NULL,
        thread text COLLATE "C", position bigint, speaker text COLLATE "C", author text,
        tags text[] NOT NULL, cue text NOT NULL, body text NOT NULL,
        metadata text NOT NULL, details text NOT NULL,
        PRIMARY KEY (workspace, id)
    );
    CREATE INDEX ON memories (workspace, updated_at);
    CREATE INDEX ON memories (workspace, kind, updated_at);
    CREATE INDEX ON memories (workspace, at);
    CREATE INDEX ON memories (workspace, fingerprint);
    CREATE INDEX ON memories (workspace, superseded_by) WHERE superseded_by IS NOT NULL;
    CREATE INDEX ON memories (workspace, thread, position) WHERE thread IS NOT NULL;
    CREATE INDEX ON memories (workspace, speaker) WHERE speaker IS NOT NULL;

    CREATE TABLE spaces (
        workspace text COLLATE "C", kind text, passages bigint NOT NULL, terms bigint NOT NULL,
        PRIMARY KEY (workspace, kind)
    );

    -- Terms arrive split and stemmed, each prefixed with a hash of its workspace and kind.
    CREATE TABLE passages (
        workspace text COLLATE "C", key bigint DEFAULT nextval('arrivals'), memory text COLLATE "C" NOT NULL,
        kind text NOT NULL, part integer NOT NULL, length integer NOT NULL, text text NOT NULL,
        terms tsvector NOT NULL,
        PRIMARY KEY (workspace, key), FOREIGN KEY (workspace, memory) REFERENCES memories ON DELETE CASCADE
    );
    CREATE INDEX ON passages (workspace, memory);
    CREATE INDEX ON passages USING gin (terms) WITH (fastupdate = off);

    CREATE TABLE unembedded (
        workspace text COLLATE "C", key bigint, kind text NOT NULL,
        PRIMARY KEY (workspace, key), FOREIGN KEY (workspace, key) REFERENCES passages ON DELETE CASCADE
    );

    -- The HNSW index is made once the embedder, and so the number of dimensions, is known.
    CREATE TABLE vectors (
        workspace text COLLATE "C", key bigint, kind text NOT NULL, vector vector NOT NULL,
        PRIMARY KEY (workspace, key), FOREIGN KEY (workspace, key) REFERENCES passages ON DELETE CASCADE
    );

    CREATE TABLE logs (
        workspace text COLLATE "C", log text, topic text COLLATE "C", id text COLLATE "C",
        arrival bigint NOT NULL DEFAULT nextval('arrivals'), at timestamptz NOT NULL,
        role text NOT NULL, cause_by text NOT NULL, text text NOT NULL, data text NOT NULL,
        sent_from text, send_to text[],
        PRIMARY KEY (workspace, log, topic, id)
    );
    CREATE INDEX ON logs (workspace, log, topic, arrival);

    CREATE TABLE tokens (
        digest text PRIMARY KEY, name text NOT NULL, workspaces text[] NOT NULL, read_only boolean NOT NULL,
        created_at timestamptz NOT NULL, revoked_at timestamptz
    );
"""

_FORMAT_2 = """
    ALTER TABLE memories RENAME TO records;
    ALTER TABLE records ADD COLUMN project text COLLATE "C", ADD COLUMN pinned boolean NOT NULL DEFAULT false;
    ALTER TABLE records ADD COLUMN batch text COLLATE "C";
    CREATE INDEX ON logs (workspace) WHERE log = 'unchecked';
    CREATE INDEX ON records (workspace, project) WHERE project IS NOT NULL;
    CREATE INDEX ON records (workspace, fingerprint, updated_at);
    CREATE INDEX ON records (workspace, fingerprint) WHERE state = 'active';
    DROP INDEX memories_workspace_fingerprint_idx;
    CREATE INDEX ON records (workspace) WHERE pinned;

    CREATE TABLE links (
        workspace text COLLATE "C", source text COLLATE "C", ordinal integer, relation text NOT NULL,
        target text COLLATE "C" NOT NULL, note text NOT NULL,
        PRIMARY KEY (workspace, source, ordinal),
        FOREIGN KEY (workspace, source) REFERENCES records ON DELETE CASCADE
    );
    CREATE INDEX ON links (workspace, target, relation);
    CREATE UNIQUE INDEX one_successor ON links (workspace, source) WHERE relation = 'replaced_by';
    CREATE FUNCTION refuse_cycle() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        IF new.source IN (
            WITH RECURSIVE later (id) AS (
                SELECT new.target UNION SELECT target FROM later JOIN wellkept.links
                ON (workspace, source, relation) = (new.workspace, id, 'replaced_by')
            ) SELECT id FROM later
        ) THEN RAISE 'two memories cannot replace each other';
        END IF;
        RETURN new;
    END $$;
    CREATE TRIGGER no_cycle BEFORE INSERT ON links
        FOR EACH ROW WHEN (new.relation = 'replaced_by') EXECUTE FUNCTION refuse_cycle();
"""

# A 0.1 server that is still running would miss the links. This gives it an error that says what to do.
_SHUT_OUT_FORMAT_1 = """
    ALTER TABLE records DROP COLUMN superseded_by;
    CREATE FUNCTION refuse_format_1() RETURNS boolean LANGUAGE plpgsql IMMUTABLE AS $$ BEGIN
        RAISE 'a newer Wellkept has upgraded this store, so restart this server';
    END $$;
    CREATE VIEW memories AS SELECT *, NULL::text AS superseded_by FROM records WHERE refuse_format_1()
        WITH CHECK OPTION;
"""

# GIN gives a word's passages in no order, so all of them had to be read to find the newest.
_FORMAT_3 = """
    DROP INDEX passages_terms_idx;
    CREATE TABLE postings AS
        SELECT unnest(tsvector_to_array(terms)) COLLATE "C" AS lexeme, key FROM passages ORDER BY 1, 2;
    ALTER TABLE postings ADD PRIMARY KEY (lexeme, key);
    CREATE FUNCTION keep_postings() RETURNS trigger LANGUAGE plpgsql SET enable_seqscan = off AS $$ BEGIN
        IF tg_op = 'INSERT' THEN
            INSERT INTO wellkept.postings SELECT unnest(tsvector_to_array(new.terms)), new.key;
        ELSE
            DELETE FROM wellkept.postings WHERE lexeme = ANY(tsvector_to_array(old.terms)) AND key = old.key;
        END IF;
        RETURN NULL;
    END $$;
    CREATE TRIGGER postings AFTER INSERT OR DELETE ON passages FOR EACH ROW EXECUTE FUNCTION keep_postings();
"""

# An older server that is still running gives no title, and would drop the details that it does not know.
_FORMAT_4 = """
    ALTER TABLE records ADD COLUMN title text DEFAULT '';
    ALTER TABLE records ALTER COLUMN title DROP DEFAULT;
    CREATE FUNCTION refuse_format_3() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        RAISE 'a newer Wellkept has upgraded this store, so restart this server';
    END $$;
    CREATE TRIGGER refuse_format_3 BEFORE INSERT ON records
        FOR EACH ROW WHEN (new.title IS NULL) EXECUTE FUNCTION refuse_format_3();

    CREATE TABLE calls (
        workspace text COLLATE "C", tool text COLLATE "C", id text COLLATE "C",
        arrival bigint NOT NULL DEFAULT nextval('arrivals'), at timestamptz NOT NULL,
        session_id text NOT NULL, project text NOT NULL, details text NOT NULL,
        PRIMARY KEY (workspace, tool, id)
    );
    CREATE INDEX ON calls (workspace, tool, arrival);
    INSERT INTO calls SELECT workspace, topic, id, arrival, at, role, cause_by, data FROM logs
        WHERE log = 'calls';

    -- One row for each remote, folder or name by which a project is known, and for each exclusion of it.
    CREATE TABLE project_keys (
        workspace text COLLATE "C", project text COLLATE "C", id text COLLATE "C",
        arrival bigint NOT NULL DEFAULT nextval('arrivals'), at timestamptz NOT NULL,
        remark text NOT NULL, folder text NOT NULL, details text NOT NULL,
        PRIMARY KEY (workspace, id, project)
    );
    INSERT INTO project_keys SELECT workspace, topic, id, arrival, at, role, text, data FROM logs
        WHERE log = 'projects';

    CREATE TABLE queue (
        workspace text COLLATE "C", queue text COLLATE "C", id text COLLATE "C",
        arrival bigint NOT NULL DEFAULT nextval('arrivals'), at timestamptz NOT NULL,
        place text NOT NULL, record text NOT NULL,
        PRIMARY KEY (workspace, id, queue)
    );
    CREATE INDEX ON queue (workspace, queue, arrival);
    INSERT INTO queue SELECT workspace, topic, id, arrival, at, cause_by, data FROM logs
        WHERE log = 'unchecked';

    CREATE TABLE batches (
        workspace text COLLATE "C", id text COLLATE "C", arrival bigint NOT NULL DEFAULT nextval('arrivals'),
        at timestamptz NOT NULL, state text NOT NULL,
        PRIMARY KEY (workspace, id)
    );
    INSERT INTO batches SELECT workspace, id, arrival, at, role FROM logs WHERE log = 'batches';

    DELETE FROM logs WHERE log IN ('calls', 'projects', 'unchecked', 'batches');
    DROP INDEX logs_workspace_idx;
    CREATE TRIGGER refuse_moved_logs BEFORE INSERT ON logs FOR EACH ROW
        WHEN (new.log IN ('calls', 'projects', 'unchecked', 'batches')) EXECUTE FUNCTION refuse_format_3();
"""


def _to_format_2(connection: Connection) -> None:
    connection.execute(_FORMAT_2)
    _move_links_to_their_table(connection)
    _index_identifiers(connection)
    connection.execute(_SHUT_OUT_FORMAT_1)


def _move_links_to_their_table(connection: Connection) -> None:
    found = connection.execute(
        """SELECT workspace, id, superseded_by, details FROM records
        WHERE superseded_by IS NOT NULL OR details <> '{}' ORDER BY updated_at DESC"""
    )
    old = (
        Row(decode(space), decode(key), decode(later), json.loads(text)) for space, key, later, text in found
    )
    for workspace, memory_id, details, links, revived in upgrade_rows(old):
        row = {"workspace": encode(workspace), "id": encode(memory_id), "revived": revived}
        connection.execute(
            """UPDATE records SET details = %(details)s,
                state = CASE WHEN %(revived)s THEN 'active' ELSE state END,
                valid_until = CASE WHEN NOT %(revived)s THEN valid_until END
            WHERE (workspace, id) = (%(workspace)s, %(id)s)""",
            row | {"details": encode(details)},
        )
        connection.execute(ADD_LINKS, row | link_columns(links))


def _index_identifiers(connection: Connection) -> None:
    with connection.cursor("passages") as passages:
        further = [
            (tsvector(lexeme_prefix(decode(workspace), kind), terms), workspace, key)
            for workspace, key, kind, text in passages.execute(
                "SELECT workspace, key, kind, text FROM passages"
            )
            if (terms := exact_terms(decode(text)))
        ]
    connection.cursor().executemany(
        "UPDATE passages SET terms = terms || %s::tsvector WHERE (workspace, key) = (%s, %s)", further
    )


def _to_format_4(connection: Connection) -> None:
    """What it does to notes is set out in models/format_2.py."""
    connection.execute(_FORMAT_4)
    # The details are matched as text, since PostgreSQL's JSON refuses the NUL that they may hold.
    connection.execute(
        """UPDATE records SET state = 'suggested'
        WHERE kind IN ('personal', 'project') AND state = 'active' AND NOT pinned
            AND updated_at - created_at <= %s
            AND strpos(details, '"session_id":') > 0 AND strpos(details, '"utility":') = 0""",
        [UNTOUCHED],
    )
    retired = connection.execute(
        """SELECT old.workspace, old.id, old.details FROM records AS old
        JOIN links ON (links.workspace, source, relation) = (old.workspace, old.id, 'replaced_by')
        JOIN records AS new ON (new.workspace, new.id, new.state) = (old.workspace, target, 'suggested')
        WHERE old.pinned OR strpos(old.details, '"session_id":') = 0"""
    ).fetchall()
    for workspace, memory_id, text in retired:
        if (details := json.loads(text)).pop("superseded_because", None) == "inferred":
            connection.execute(
                """WITH unlinked AS (DELETE FROM links
                    WHERE (workspace, source, relation) = (%(workspace)s, %(id)s, 'replaced_by'))
                UPDATE records SET state = 'active', valid_until = NULL, details = %(details)s
                WHERE (workspace, id) = (%(workspace)s, %(id)s)""",
                {"workspace": workspace, "id": memory_id}
                | {"details": encode(details | {"requires_verification": True})},
            )


Migration = str | Callable[[Connection], None]
MIGRATIONS: list[Migration] = [_FORMAT_1, _to_format_2, _FORMAT_3, _to_format_4]
