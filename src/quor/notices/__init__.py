"""What users are told when they are not looking: in the app, and by email or webhook."""

from quor.notices.channels import Channels, NoticeChoices
from quor.notices.inbox import Inbox, InboxNotice
from quor.notices.mail import Mail, MailServer, Undelivered
from quor.notices.outbox import Outbox
from quor.notices.posting import notify, retract

__all__ = [
    "Channels",
    "Inbox",
    "InboxNotice",
    "Mail",
    "MailServer",
    "NoticeChoices",
    "Outbox",
    "Undelivered",
    "notify",
    "retract",
]
