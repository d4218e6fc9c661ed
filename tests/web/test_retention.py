from playwright.sync_api import expect

from tests.databases import sql
from tests.serving import eventually


def test_an_admin_is_told_what_a_shorter_retention_deletes(app):
    api = app.start("admin").api
    old, recent = api.session(), api.session()
    sql("UPDATE sessions SET updated_at = '2001-01-01 00:00:00' WHERE id = :id", id=old.id)
    app.go("/settings/retention")
    app.role("combobox", "Idle sessions").select_option(label="Keep for 90 days")
    app.check_accessibility()
    app.click("Save")
    expect(app.role("dialog")).to_contain_text("This deletes 1 session now")
    app.click("Save and delete")
    expect(app.text("Retention is saved.")).to_be_visible()
    assert api.ok("GET", "/admin/retention") == {"sessions": 90, "checkpoints": None, "audit": None}
    eventually(lambda: api.get(old.path).status_code == 404)
    assert recent.detail()
