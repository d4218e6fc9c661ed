"""Schemathesis sends valid and invalid requests to every route. QUOR_TEST_EXAMPLES asks for more of each."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.mark.timeout(0 if "QUOR_TEST_EXAMPLES" in os.environ else 900)
def test_no_request_makes_the_server_fail():
    # It makes up addresses, and some routes dial theirs. In this namespace there is only our own loopback.
    cut_off = ["bwrap", "--dev-bind", "/", "/", "--unshare-net", "--die-with-parent"]
    if os.geteuid() == 0:
        cut_off += ["--cap-add", "ALL"]
    command = [*cut_off, sys.executable, "-m", "tests.server.fuzzing"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    print(done.stdout)
    assert done.returncode == 0, done.stderr[-10_000:]
