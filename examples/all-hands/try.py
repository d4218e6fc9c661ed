"""Starts a throwaway Quor for Moonbase Cheese, with stand-ins for Slack and HubSpot and your own model."""

import os
import secrets
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from pydantic import SecretStr

from quor.trust import host_bundle

sys.path.insert(0, str(Path(__file__).parents[2]))
from tests.fakes.moonbase import GOAL, furnish, stand_ins
from tests.fakes.web import Web
from tests.serving import Server

# The stand-ins are reached as a company proxy would be. These go round it.
DIRECT = ("127.0.0.1", "localhost", "anthropic.com", "openai.com", "googleapis.com", "openrouter.ai")


def main() -> None:
    with tempfile.TemporaryDirectory() as home, Web(Path(home)) as web, Server() as server:
        with open(web.env["SSL_CERT_FILE"], "ab") as bundle:
            bundle.write(host_bundle().read_bytes())
        own = os.environ.get("QUOR_BASE_URL", "//").split("/")[2].partition(":")[0]
        os.environ.update(web.env, QUOR_HOME=f"{home}/quor", no_proxy=",".join(filter(None, (*DIRECT, own))))
        password = secrets.token_hex(6)
        admin = server.start(embedding_model="none").user("admin", SecretStr(password))
        furnish(admin, stand_ins(web))
        print(f"Open {server.url}, and log in as {admin.user.email} with the password {password}. Then ask:")
        print(f"\n{GOAL}\n\nCtrl-C stops it, and removes all that it made.", flush=True)
        with suppress(KeyboardInterrupt):
            server.process.wait()


if __name__ == "__main__":
    main()
