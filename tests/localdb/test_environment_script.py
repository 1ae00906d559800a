import pytest

from scripts import environment


@pytest.fixture
def pip(tmp_path, monkeypatch):
    """Records what would be installed into a checkout in `tmp_path`."""

    class Pip:
        def __init__(self):
            self.installed, self.exit_code, self.has_java = [], 0, True

        def run(self, *arguments):
            self.installed.append(arguments[-1])
            return self.exit_code

    pip = Pip()
    (tmp_path / "pyproject.toml").write_text("first")
    monkeypatch.setattr(environment, "ROOT", tmp_path)
    monkeypatch.setattr(environment, "PYTHON", tmp_path)
    monkeypatch.setattr(environment, "STAMP", tmp_path / "stamp")
    monkeypatch.setattr(environment, "run", pip.run)
    monkeypatch.setattr(environment, "_succeeds", lambda *run: pip.has_java or environment.FIND_JAVA not in run)
    return pip


def test_only_new_extras_and_a_changed_project_are_installed(pip, tmp_path):
    for extras in ((), (), ("test",), (), ("test",)):
        environment.prepare(*extras)
    assert pip.installed == [".", ".[test]"]
    (tmp_path / "pyproject.toml").write_text("second")
    pip.has_java = False
    environment.prepare("test")
    assert pip.installed[2:] == [".[test]", ".[java]"]


def test_a_failed_install_is_tried_again(pip):
    pip.exit_code = 1
    with pytest.raises(SystemExit, match="pip failed"):
        environment.prepare()
    pip.exit_code = 0
    environment.prepare()
    assert pip.installed == [".", "."]
