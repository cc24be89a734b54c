"""Where each log is kept. Calls, projects and queues have tables of their own, and the rest share `logs`."""

from typing import NamedTuple

from wellkept.models.records import LogEntry, LogName


class Table(NamedTuple):
    name: str
    columns: dict[str, str]  # By the field of a LogEntry that each holds.
    log: LogName | None = None  # The only one in it.

    def column(self, field: str) -> str:
        """As SQL. A field that its entries never use is a constant."""
        return self.columns.get(field) or {"log": f"'{self.log}'", "data": "'{}'"}.get(field, "''")

    @property
    def entry(self) -> str:
        """What to select for a LogEntry."""
        return ", ".join(map(self.column, LogEntry.model_fields))


def _own(log: LogName, name: str, **columns: str) -> Table:
    return Table(name, {"workspace": "workspace", "id": "id", "at": "at"} | columns, log)


LOGS = Table("logs", {field: field for field in LogEntry.model_fields})
BATCHES = _own("batches", "batches", role="state")
QUEUE = _own("unchecked", "queue", topic="queue", cause_by="place", data="record")
CALLS = _own("calls", "calls", topic="tool", role="session_id", cause_by="project", data="details")
PROJECTS = _own("projects", "project_keys", topic="project", role="remark", text="folder", data="details")
OWN_TABLES = (BATCHES, QUEUE, CALLS, PROJECTS)
LASTING = (LOGS, QUEUE, CALLS, PROJECTS)  # A batch is nothing without its process.


def table_of(log: LogName) -> Table:
    return next((table for table in OWN_TABLES if table.log == log), LOGS)
