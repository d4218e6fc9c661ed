"""What users are told when they are not looking: in the app, and by email or webhook."""

from quor.notices.mail import Mail, MailServer, Undelivered
from quor.notices.posting import notify

__all__ = ["Mail", "MailServer", "Undelivered", "notify"]
