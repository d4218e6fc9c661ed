import io
import json
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from quor.server.state import COOKIE
from tests.fakes.model import call, say
from tests.serving import eventually
from tests.web.driving import DESKTOP, HOLD, App, log_in, new_user

PAGE = "<!doctype html><html lang=en><title>Rain</title><main><h1>{}</h1><a href=more.html>More</a></main>"
COUNTER = """import { useState } from "react";
export default function App() {
  const [count, setCount] = useState(0);
  return <button onClick={() => setCount(count + 1)}>Drops: {count}</button>;
}"""
# It tells what reached it, and asks for a cookie that is wider than its own host.
ECHO = """
import json, os
from http.server import BaseHTTPRequestHandler, HTTPServer

class Echo(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        if self.path == "/bake":
            self.send_header("Set-Cookie", "baked=1; Domain=localhost; Path=/")
            self.send_header("Set-Cookie", "OURS=forged; Domain=localhost; Path=/")
        self.end_headers()
        seen = json.dumps({"path": self.path, "cookie": self.headers.get("Cookie", "")})
        self.wfile.write((seen if self.path == "/seen" else f"<h1>Echo {self.path}</h1>").encode())
    do_POST = do_GET

HTTPServer(("127.0.0.1", int(os.environ["PORT"])), Echo).serve_forever()
""".replace("OURS", COOKIE)
# Each gives what came of it: "loaded", or the directive of the policy that refused it.
ATTEMPT = """([how, url]) => new Promise(done => {
    addEventListener("securitypolicyviolation", event => done(event.effectiveDirective), {once: true});
    const loaded = () => done("loaded");
    if (how === "fetch") fetch(url, {mode: "no-cors", credentials: "include"}).then(loaded, () => {});
    else document.body.append(Object.assign(document.createElement(how), {src: url, onload: loaded}));
})"""


@pytest.fixture
def app(browser, server):
    """Unlike the usual one, it lets the page frame other origins."""
    faults = []
    with browser.new_context(viewport=DESKTOP, reduced_motion="reduce") as context:
        page = context.new_page()
        page.set_default_timeout(60_000)
        page.on("pageerror", faults.append)
        yield App(page, server)
    assert not faults


@pytest.fixture
def elsewhere():
    """Another site, which notes what is asked of it."""
    asked = []

    class Noting(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_response(200)
            self.end_headers()

    with ThreadingHTTPServer(("127.0.0.1", 0), Noting) as site:
        threading.Thread(target=site.serve_forever, args=(0.02,)).start()
        yield f"http://127.0.0.1:{site.server_port}", asked
        site.shutdown()


def shown(page):
    return page.locator("iframe:not([inert])").content_frame


def frame_of(page):
    return page.locator("iframe:not([inert])").element_handle().content_frame()


def write(path, content):
    return call("write_file", path=f"outputs/{path}", content=content)


def test_an_app_opens_by_itself_follows_edits_and_is_shared_and_taken_back(app, model, browser):
    session = app.start("admin").open_session()
    app.click("Output")
    app.click("Preview", "tab")
    expect(app.text("No app to preview yet")).to_be_visible()
    app.click("Close Output")
    model.script(
        say("", write("rain/more.html", PAGE.format("Dry")), write("rain/index.html", PAGE.format("Oslo"))),
        say("A secret reply."),
    )
    app.send("A secret request")
    expect(shown(app.page).get_by_role("heading")).to_have_text("Oslo")
    expect(app.role("list", "Outputs")).to_have_text("RainWeb app")
    expect(app.output.get_by_role("tab").first).to_have_text("Preview")
    expect(app.role("region", "Check")).to_contain_text("no problems found")
    app.click("Phone width")
    assert eventually(lambda: frame_of(app.page).evaluate("innerWidth") == 390)
    app.click("App menu")
    name, content = app.download(app.role("menuitem", "Download ZIP"))
    names = set(zipfile.ZipFile(io.BytesIO(content)).namelist())
    assert (name, names) == ("rain.zip", {"index.html", "more.html", "README.md"})

    app.click("Share")
    app.page.get_by_role("radio", name="Organization").check()
    app.click("Publish")
    link = app.role("dialog").get_by_role("link").get_attribute("href")
    app.check_accessibility()
    app.click("Done")

    with browser.new_context(viewport=DESKTOP, reduced_motion="reduce") as context:
        guest = App(context.new_page(), app.server)
        guest.page.set_default_timeout(60_000)
        guest.page.goto(link)
        guest.fill({"Email": new_user(app.server, "member").user.email, "Password": "long enough"})
        guest.click("Log in")
        expect(shown(guest.page).get_by_role("heading")).to_have_text("Oslo")
        expect(guest.page.locator("#root")).to_have_text(f"Rainby {app.api.user.name}")
        guest.check_accessibility("header")

        shown(app.page).get_by_role("link").click()
        expect(shown(app.page).get_by_role("heading")).to_have_text("Dry")
        model.script(
            call("bash", command="sed -i 's/Oslo/Bern/; s/Dry/Wet/' outputs/rain/*"), say("Changed.")
        )
        session.send()
        expect(shown(app.page).get_by_role("heading")).to_have_text("Wet")  # and on the page where it was
        guest.page.reload()
        expect(shown(guest.page).get_by_role("heading")).to_have_text("Oslo")
        app.page.get_by_role("button", name="Share").click()
        app.click("Update")
        expect(shown(guest.page).get_by_role("heading")).to_have_text("Bern")

        # Without the page's own news of it, so that it is the server that is seen to refuse.
        guest.page.route("**/api/shares/*", lambda route: route.abort())
        ask = "fetch('more.html').then(answer => answer.status)"
        assert frame_of(guest.page).evaluate(ask) == 200
        with app.page.expect_response(lambda answer: answer.request.method == "PATCH"):
            app.page.get_by_role("radio", name="Private").click()
        assert frame_of(guest.page).evaluate(ask) == 404
        guest.page.unroute("**/api/shares/*")
        expect(guest.text("This app is not available")).to_be_visible()
        guest.click("See shared apps", "link")
        expect(guest.text("No shared apps yet")).to_be_visible()

    app.click("Done")
    with app.page.context.expect_page() as opened:
        app.click("Open full window, in a new tab", "link")
    expect(shown(opened.value).get_by_role("heading")).to_have_text("Bern")
    opened.value.close()
    app.click("Shared apps", "link")
    expect(app.role("main").get_by_role("listitem")).to_contain_text("Private")
    app.api.ok("DELETE", session.path)
    app.click("Sharing of Rain")
    app.click("Organization", "menuitemradio")
    expect(app.role("main").get_by_role("listitem")).to_contain_text("Organization")
    app.check_accessibility()
    app.click("Sharing of Rain")
    app.click("Stop sharing", "menuitem")
    app.click("Stop sharing")
    expect(app.text("No shared apps yet")).to_be_visible()


def test_an_app_that_failed_is_mended_and_then_keeps_to_its_own_origin(app, model, elsewhere):
    other, asked = elsewhere
    session = app.start(max_repairs=0).api.session()
    ours = f"http://localhost:{app.server.port}"  # the name that an app's own is beneath
    secret = app.api.headers["Authorization"].removeprefix("Bearer ")
    app.server.url = ours
    log_in(app.page.context, app.server, app.api)
    manifest = json.dumps({"title": "Echo", "start": "python echo.py"})
    model.script(write("echo/quor-app.json", manifest), say("Made."))
    session.turn()
    app.go(f"{session.path}?output=preview")
    expect(app.output.get_by_role("alert")).to_contain_text("No such file or directory")
    app.check_accessibility()
    with app.page.expect_response("**/app/restart?*"):
        app.click("Restart")
    model.script(write("echo/echo.py", ECHO), say("Mended."))
    app.output.get_by_role("alert").get_by_role("button", name="Ask to fix").click()
    expect(app.rows("user").last).to_contain_text("No such file or directory")
    expect(app.rows("ending")).to_have_count(2)
    expect(shown(app.page).get_by_role("heading")).to_have_text("Echo /")
    frame = frame_of(app.page)

    def cookies_of(url):
        cookies = app.page.context.cookies(url)
        return {each["name"]: each["value"] for each in cookies if each["domain"].lstrip(".") == "localhost"}

    for name, reach in (("own", ""), ("wide", "Domain=localhost"), (COOKIE, "Domain=localhost")):
        for framed in ("Secure; SameSite=None; Partitioned", "Secure; SameSite=None", ""):
            frame.evaluate("cookie => { document.cookie = cookie }", f"{name}=1; Path=/; {reach}; {framed}")
    frame.evaluate("fetch('/bake', {method: 'POST'}).then(answer => answer.status)")
    seen = frame.evaluate("fetch('/seen').then(answer => answer.json())")
    assert set(seen["cookie"].split("; ")) == {"own=1", "baked=1"}
    assert set(frame.evaluate("document.cookie").split("; ")) == {"own=1", "baked=1"}
    assert cookies_of(ours) == {COOKIE: secret}
    assert app.page.evaluate("fetch('/api/me').then(answer => answer.status)") == 200

    tried = "code => { try { return String(eval(code)) } catch (error) { return error.name } }"
    assert frame.evaluate(tried, "document.body.textContent") == "Echo /"
    assert frame.evaluate(tried, "parent.document.body.textContent") == "SecurityError"
    assert frame.evaluate(tried, f"top.location = '{other}/top'") == "SecurityError"
    assert frame.evaluate(tried, f"open('{other}/window')") == "null"
    assert frame.evaluate(ATTEMPT, ["fetch", f"{ours}/api/me"]) == "connect-src"
    assert frame.evaluate("fetch('/api/me').then(answer => answer.text())") == "<h1>Echo /api/me</h1>"
    for how, directive in (("fetch", "connect-src"), ("iframe", "frame-src")):
        assert frame.evaluate(ATTEMPT, [how, "/own"]) == "loaded"
        assert frame.evaluate(ATTEMPT, [how, f"{other}/{how}"]) == directive
    assert (
        frame.evaluate(ATTEMPT, ["img", "data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg'/>"])
        == "loaded"
    )
    assert frame.evaluate(ATTEMPT, ["img", f"{other}/img"]) == "img-src"

    for away in (f"{other}/away", f"{ours}/api/me"):
        frame_of(app.page).evaluate("location = '/next'")
        expect(shown(app.page).get_by_role("heading")).to_have_text("Echo /next")
        with app.page.expect_console_message(lambda line: "frame-src" in line.text):
            frame_of(app.page).evaluate("away => { location = away }", away)
        app.click("Reload the app")
        expect(shown(app.page).get_by_role("heading")).to_have_text("Echo /next")
    app.page.goto(f"{other}/reachable")
    assert set(asked) - {"/favicon.ico"} == {"/reachable"}


def test_the_react_template_is_edited_in_place_and_a_server_started_by_hand_is_on_offer(app, model):
    session = app.start().open_session()
    by_hand = (
        "mkdir site; echo '<h1>By hand</h1>' >site/index.html; python -m http.server -d site 8123 &>log &"
    )
    model.script(
        call("bash", command="python /skills/web-apps/scripts/new_web_app.py drops Drops"),
        write("drops/src/App.jsx", COUNTER),
        call("bash", command=HOLD),
        call("edit_file", path="outputs/drops/src/App.jsx", old="Drops", new="Flakes"),
        call("bash", command=f"{by_hand} sleep 600"),
    )
    app.send("Count drops")
    counter = shown(app.page).get_by_role("button")
    counter.click()
    expect(counter).to_have_text("Drops: 1")
    session.attach("go", b"")
    expect(counter).to_have_text("Flakes: 1")  # a reload would have lost the count

    app.output.get_by_role("button", name="App: ").click()
    expect(app.role("menuitemradio")).to_contain_text(["outputs/drops", "Port 8123"])
    app.role("menuitemradio").last.click()
    expect(shown(app.page).get_by_role("heading")).to_have_text("By hand")
    expect(app.role("button", "Share")).to_have_count(0)


def test_from_another_computer_the_page_says_that_apps_need_a_domain(app, model):
    session = app.start(public_url="http://quor.localhost").api.session()
    model.script(write("a.html", PAGE.format("Oslo")), say("Made."))
    session.turn()
    app.server.url = f"http://quor.localhost:{app.server.port}"
    log_in(app.page.context, app.server, app.api)
    app.go(f"{session.path}?file=outputs/a.html")
    expect(app.output).to_contain_text("An admin can set QUOR_PREVIEW_DOMAIN")
