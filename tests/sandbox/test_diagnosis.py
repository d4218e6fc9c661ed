import pytest

from quor.sandbox.backends import diagnosis

REFUSED = "bwrap: Creating new namespace failed: Operation not permitted"


@pytest.mark.parametrize(
    ("mark", "value", "complaint", "fix"),
    [
        ("proc/sys/kernel/apparmor_restrict_unprivileged_userns", "1", REFUSED, "apparmor_parser"),
        ("proc/sys/kernel/apparmor_restrict_unprivileged_userns", "0", REFUSED, "allow namespaces there"),
        ("proc/sys/kernel/unprivileged_userns_clone", "0", REFUSED, "kernel.unprivileged_userns_clone=1"),
        ("proc/sys/user/max_user_namespaces", "0", REFUSED, "user.max_user_namespaces=15000"),
        (".dockerenv", "", REFUSED, "--security-opt"),
        (".dockerenv", "", "bwrap: Unknown option --size", "version 0.8"),
        (".dockerenv", "", "python: not found", "quor doctor"),
    ],
)
def test_the_cause_comes_with_its_fix(tmp_path, monkeypatch, mark, value, complaint, fix):
    monkeypatch.setattr(diagnosis, "is_host_root", lambda: False)
    (tmp_path / mark).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / mark).write_text(value)
    message = diagnosis.explain(complaint, tmp_path)
    assert complaint in message
    assert fix in message
