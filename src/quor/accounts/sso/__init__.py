"""Single sign-on by OpenID Connect."""

from quor.accounts.sso.linking import Admission
from quor.accounts.sso.provider import Provider
from quor.accounts.sso.sign_on import ATTEMPT_LIFE, Attempt, LocalPath, Refused, SignOn, Trial

__all__ = ["ATTEMPT_LIFE", "Admission", "Attempt", "LocalPath", "Provider", "Refused", "SignOn", "Trial"]
