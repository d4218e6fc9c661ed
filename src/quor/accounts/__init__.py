"""Who may use a deployment, and how they prove it."""

from quor.accounts.groups import Group, GroupName, Groups, groups_of
from quor.accounts.holdings import Holding
from quor.accounts.switches import may_use
from quor.accounts.throttle import Throttle, Throttled
from quor.accounts.tokens import LOGIN_LIFE, Token, Tokens
from quor.accounts.users import Email, MachineUser, Password, Role, User, Users, WrongPassword

__all__ = [
    "LOGIN_LIFE",
    "Email",
    "Group",
    "GroupName",
    "Groups",
    "Holding",
    "MachineUser",
    "Password",
    "Role",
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
