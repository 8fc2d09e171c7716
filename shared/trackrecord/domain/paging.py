"""The one way to page: a list reply, and a cursor that fits only the list that gave it."""

from typing import NamedTuple

from trackrecord.domain.errors import Invalid
from trackrecord.domain.fields import Model
from trackrecord.domain.ids import digest, from_base64url, to_base64url

DEFAULT_LIMIT = 100
MAX_LIMIT = 1000
# Lambda's reply holds 6 MB, and carries the body as a string, escaped once more.
MAX_PAGE_BYTES = 2 * 1024 * 1024

_CHECK_LENGTH = 10
_MAX_POSITION_LENGTH = 512


class PageRequest(NamedTuple):
    cursor: str | None = None
    limit: int = DEFAULT_LIMIT


class Paged(Model):
    """Subclasses add the list itself, under the name of the things listed."""

    count: int
    next_cursor: str | None
    has_more: bool


def write_cursor(list_name: str, position: str) -> str:
    return to_base64url((digest(list_name, position, length=_CHECK_LENGTH) + position).encode())


def read_cursor(list_name: str, cursor: str | None) -> str | None:
    """The check needs no secret: a position only says where to resume a list that the caller may read."""
    if not cursor:
        return None
    try:
        position = from_base64url(cursor).decode("ascii")[_CHECK_LENGTH:]
        if 0 < len(position) <= _MAX_POSITION_LENGTH and write_cursor(list_name, position) == cursor:
            return position
    except ValueError:
        pass
    raise Invalid.field(
        "cursor", "not a cursor of this list; send its next_cursor unchanged, or none", "invalid_cursor"
    )
