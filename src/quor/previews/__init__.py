"""Web apps: running live in a session's sandbox, or published in one of their own, and who may open them."""

from quor.previews.passes import Pass, Passes, Site
from quor.previews.servers import AppServer, AppServers, AppState
from quor.previews.shares import Share, Shares, ShareScope

__all__ = ["AppServer", "AppServers", "AppState", "Pass", "Passes", "Share", "ShareScope", "Shares", "Site"]
