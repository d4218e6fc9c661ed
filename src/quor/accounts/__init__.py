"""Who may use a deployment, and how they prove it."""

from quor.accounts.groups import Group, GroupName, Groups, groups_of
from quor.accounts.holdings import Holding
from quor.accounts.invitations import INVITATION_LIFE, Invitation, Invitations, Issued
from quor.accounts.members import Held, Member, MemberPage, Members, MemberSearch, Rollout
from quor.accounts.resets import MADE_LIFE, REQUESTED_LIFE, Resets
from quor.accounts.switches import SANDBOX_OFF, may_use
from quor.accounts.throttle import Throttle, Throttled
from quor.accounts.tokens import LOGIN_LIFE, LinkSecret, Token, Tokens
from quor.accounts.users import Account, Email, MachineUser, Password, Role, User, Users, WrongPassword

__all__ = [
    "INVITATION_LIFE",
    "LOGIN_LIFE",
    "MADE_LIFE",
    "REQUESTED_LIFE",
    "SANDBOX_OFF",
    "Account",
    "Email",
    "Group",
    "GroupName",
    "Groups",
    "Held",
    "Holding",
    "Invitation",
    "Invitations",
    "Issued",
    "LinkSecret",
    "MachineUser",
    "Member",
    "MemberPage",
    "MemberSearch",
    "Members",
    "Password",
    "Resets",
    "Role",
    "Rollout",
    "Throttle",
    "Throttled",
    "Token",
    "Tokens",
    "User",
    "Users",
    "WrongPassword",
    "groups_of",
    "may_use",
]
