"""A new proposal in each channel's form. Evidence stays in the inbox: it may hold a customer's code."""

import base64
import hmac
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from trackrecord.domain.markdown import one_line
from trackrecord.domain.proposals.exact import write_exact
from trackrecord.domain.proposals.models import Proposal

SIGNATURE_HEADER = "X-Trackrecord-Signature"

# Telegram takes 4,096 characters. Even if each of these counts twice, as in UTF-16, the message fits.
_MAX_QUOTED_LENGTH = 1500


class Letter(NamedTuple):
    subject: str
    body: str


def letter(proposal: Proposal) -> Letter:
    """SNS wants a subject under 100 characters and without control characters, so it holds no user's text."""
    heading = _heading(proposal)
    return Letter(heading, f"{heading}\n\n{_quoted(proposal)}\n\n{_next_step(proposal)}")


def telegram_message(proposal: Proposal, chat_id: str) -> dict[str, object]:
    """No parse mode reads markup in users' text, and `pre` keeps its links and commands from working."""
    start = _utf16_length(f"{_heading(proposal)}\n\n")
    return {
        "chat_id": chat_id,
        "text": letter(proposal).body,
        "entities": [{"type": "pre", "offset": start, "length": _utf16_length(_quoted(proposal))}],
        "link_preview_options": {"is_disabled": True},
    }


def webhook_body(proposal: Proposal, sent_at: datetime) -> bytes:
    fields = proposal.model_dump(exclude={"evidence", "decision", "topic"})
    return write_exact({"event": "proposal_raised", "sent_at": sent_at, **fields}).encode()


def webhook_headers(proposal: Proposal, body: bytes, sent_at: datetime, secret: str | None) -> dict[str, str]:
    """Those of Standard Webhooks, and our own older signature. A repeat has the same `webhook-id`."""
    message_id, timestamp = f"msg_{proposal.proposal_id}", str(int(sent_at.timestamp()))
    headers = {"webhook-id": message_id, "webhook-timestamp": timestamp}
    if secret:
        signed = hmac.digest(_standard_key(secret), f"{message_id}.{timestamp}.".encode() + body, "sha256")
        headers["webhook-signature"] = f"v1,{base64.b64encode(signed).decode()}"
        headers[SIGNATURE_HEADER] = "sha256=" + hmac.digest(secret.encode(), body, "sha256").hex()
    return headers


def _standard_key(secret: str) -> bytes:
    """The standard writes a key as `whsec_` and base64. Any other secret is the key as it stands."""
    if secret.startswith("whsec_"):
        with suppress(ValueError):
            return base64.b64decode(secret.removeprefix("whsec_") + "==")
    return secret.encode()


def _heading(proposal: Proposal) -> str:
    return f"Trackrecord: new {proposal.kind} proposal {proposal.proposal_id}"


def _quoted(proposal: Proposal) -> str:
    return f"{one_line(proposal.subject)[:256]}\n{one_line(proposal.summary)}"[:_MAX_QUOTED_LENGTH]


def _next_step(proposal: Proposal) -> str:
    state = "To review it" if proposal.is_open else f"It has since been {proposal.status}. To see it"
    return f"{state}: trackrecord proposals show {proposal.proposal_id}"


def _utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2
