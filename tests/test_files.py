import os
import stat

import pytest

from folkgraph.atomic_files import replacing

posix = pytest.mark.skipif(os.name == "nt", reason="Windows has no permission bits, and links need a privilege")


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def test_the_old_content_stays_until_the_block_ends(tmp_path):
    target = tmp_path / "file"
    target.write_bytes(b"old")
    with replacing(target) as file:
        file.write(b"new")
        file.flush()
        assert target.read_bytes() == b"old"
    assert target.read_bytes() == b"new"
    assert list(tmp_path.iterdir()) == [target]


def test_an_interruption_keeps_the_old_file_and_leaves_no_draft(tmp_path):
    target = tmp_path / "file"
    target.write_bytes(b"old")
    with pytest.raises(KeyboardInterrupt), replacing(target) as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert target.read_bytes() == b"old"
    assert list(tmp_path.iterdir()) == [target]


@posix
@pytest.mark.parametrize(("private", "expected"), [(False, 0o640), (True, 0o600)])
def test_permissions_are_kept_or_private_from_the_start(tmp_path, private, expected):
    target = tmp_path / "file"
    target.touch()
    target.chmod(0o640)
    with replacing(target, private=private) as file:
        assert stat.S_IMODE(os.fstat(file.fileno()).st_mode) == expected
    assert mode(target) == expected


@posix
def test_a_link_stays_a_link(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    link.symlink_to(real)
    with replacing(link) as file:
        file.write(b"new")
    assert link.is_symlink() and real.read_bytes() == b"new"
