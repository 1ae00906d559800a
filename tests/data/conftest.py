import pytest

from tests.data.files import as_bytes


@pytest.fixture
def save(tmp_path):
    def save(content, name="input"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(as_bytes(content))
        return tmp_path / name

    return save
