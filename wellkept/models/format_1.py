"""Reading records of format 1, which kept their links in a column and among their details."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from wellkept.models.links import Link, Relation, current_in_cycles

_LISTS = {
    "conflicts": Relation.CONFLICTS_WITH,
    "followed_by": Relation.FOLLOWED_BY,
    "coexists_with": Relation.COEXISTS_WITH,
}


class Row(NamedTuple):
    workspace: str
    id: str
    superseded_by: str | None
    details: dict[str, Any]


class Upgraded(NamedTuple):
    workspace: str
    id: str
    details: dict[str, Any]
    links: list[Link]
    revived: bool  # It closed a ring of versions, and is the one that holds.


def upgrade_fields(fields: Any) -> Any:
    """A record of an export or a dump, whichever format wrote it."""
    if not isinstance(fields, Mapping) or "links" in fields:
        return fields
    try:
        details, links = _take_links(fields.get("superseded_by"), fields.get("details", {}))
    except (TypeError, AttributeError, ValueError):
        raise ValueError("details: are not as Wellkept writes them") from None
    return {**fields, "details": details, "links": links}


def upgrade_rows(latest_first: Iterable[Row]) -> list[Upgraded]:
    """Those of a store's rows that the migration must change."""
    rows = list(latest_first)
    successors: dict[str, dict[str, str]] = {}
    for row in rows:
        if row.superseded_by:
            successors.setdefault(row.workspace, {})[row.id] = row.superseded_by
    current = {
        (workspace, version)
        for workspace, replaced in successors.items()
        for version in current_in_cycles(replaced, list(replaced))
    }
    changed = []
    for row in rows:
        revived = (row.workspace, row.id) in current
        details, links = _take_links(None if revived else row.superseded_by, row.details)
        if revived:
            details.pop("superseded_because", None)
        if links or revived or details != row.details:
            changed.append(Upgraded(row.workspace, row.id, details, links, revived))
    return changed


def _take_links(superseded_by: str | None, old: Mapping[str, Any]) -> tuple[dict[str, Any], list[Link]]:
    details = dict(old)
    links = [Link(Relation.REPLACED_BY, superseded_by)] if superseded_by else []
    links += [Link(Relation.DRAWN_FROM, *source) for source in details.pop("sources", {}).items()]
    if doubt := details.pop("maybe_outdated_by", None):
        links.append(Link(Relation.MAYBE_OUTDATED_BY, doubt))
    for key, relation in _LISTS.items():
        links += [Link(relation, target) for target in dict.fromkeys(details.pop(key, ()))]
    details.pop("repeats", None)  # The facts' own links say the same.
    if "courses" in details:
        details["outlines"] = details.pop("courses")
    return details, links
