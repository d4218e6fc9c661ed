import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus

from quor.server.routes.terminals import WINDOW
from quor.server.state import COOKIE
from tests.shells import Shell, dial


def test_a_terminal_from_its_start_to_its_end(server, api, session):
    directory = api.ok("POST", "/directories", json={"name": "Rain"})
    terminals = f"/directories/{directory['id']}/terminals"
    assert api.post(terminals, json={"rows": 0}).status_code == 422
    made = api.ok("POST", terminals, json={"rows": 30, "columns": 100})
    path = f"{terminals}/{made['id']}"
    assert (api.ok("GET", terminals), api.ok("GET", f"{session.path}/terminals")) == ([made], [])

    with dial(api, path) as socket:
        shell = Shell(socket).type("echo $PWD $TERM $PAGER$GIT_EDITOR$(stty size)\r")
        shell.until(f"{directory['location']} xterm-256color 30 100")
        shell.tell(type="resize", rows=40, columns=120)
        shell.type("kept=yes; stty size\r").until("40 120")
        shell.type("sh -c 'echo be$0; exec sleep 500' gun\r").until("begun")
        shell.type("\x1a").until(r"Stopped +sh")

        # With nothing acknowledged, a flood stops near the window, and Ctrl-C overtakes what waits.
        shell.type("yes\r")
        size = 0
        while size < WINDOW:
            size += len(socket.recv(60))
        with dial(api, path) as second:  # a stalled viewer does not hold up another
            Shell(second).until(r"(y\r\n){9}")
            Shell(second).type("\x03").until(r"\$ ")
            Shell(second).type("printf '%0999d\\n' {1..700}; echo $((6 * 7))nd\r").until("42nd")
        shell.tell(type="ack", bytes=size)
        assert shell.until("42nd").index(b"\x1bc") < WINDOW  # it starts afresh from the scrollback

        socket.send("ls")
        with pytest.raises(ConnectionClosed, match="Send keys in binary frames"):
            shell.until("never")

    token = api.ok("POST", "/tokens", json={"name": "t"})
    cookie = {"Cookie": f"{COOKIE}={token['secret']}", "Origin": server.url}
    for where, headers, status in [
        (path, {}, 401),
        (path, cookie | {"Origin": "http://127.0.0.1:1"}, 403),
        (path, {"Authorization": server.user("admin").headers["Authorization"]}, 404),
        (f"{session.path}/terminals/{made['id']}", cookie, 404),
    ]:
        with pytest.raises(InvalidStatus, match=str(status)), dial(api, where, headers):
            pass
    with dial(api, path, cookie) as socket:
        assert b"0699\r\n" in Shell(socket).type("echo $kept-still\r").until("yes-still")
        api.ok("DELETE", f"/tokens/{token['id']}")
        with pytest.raises(ConnectionClosed, match="The login has ended"):
            Shell(socket).until("never")

    with dial(api, path) as socket:
        ending = Shell(socket).type("kill -9 %1; wait; exec sh -c 'exit 3'\r").ending()
    assert ending == {"type": "exit", "status": 3, "reason": "The shell exited with status 3."}
    assert (api.ok("GET", terminals), api.delete(path).status_code) == ([], 404)
