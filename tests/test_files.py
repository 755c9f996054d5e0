import pytest

from eqverify import files
from eqverify.errors import InputError

TEXT = "Géron: x² − 1\nsecond line\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends(tmp_path, encoding, ending):
    (tmp_path / "f").write_bytes(TEXT.replace("\n", ending).encode(encoding))
    assert files.read_text(tmp_path / "f") == TEXT


def test_western_bytes(tmp_path):
    (tmp_path / "f").write_bytes("Géron’s x²".encode("cp1252"))
    assert files.read_text(tmp_path / "f") == "Géron’s x²"


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"a line of ordinary text\nand \0 more", "f:2: .*zero byte"), (b"\xff\xfea\0\0\xd8", "starts as UTF-16")],
)
def test_what_is_not_text_is_named(tmp_path, content, cause):
    (tmp_path / "f").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        files.read_text(tmp_path / "f")


def test_the_size_limit(tmp_path):
    with open(tmp_path / "f", "wb") as stream:
        stream.truncate(files.MAX_FILE_BYTES + 1)
    with pytest.raises(InputError, match="50 MB"):
        files.read_text(tmp_path / "f")


def test_a_failed_write_leaves_the_old_file(tmp_path):
    (tmp_path / "f").write_text("old")
    with pytest.raises(InputError, match="no space"), files.replacing(tmp_path / "f") as stream:
        stream.write("half")
        raise OSError(28, "No space left on device")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("f", "old")]


def test_a_write_goes_through_a_link_and_keeps_the_mode(tmp_path):
    (tmp_path / "f").touch(0o600)
    (tmp_path / "link").symlink_to("f")
    with files.replacing(tmp_path / "link") as stream:
        stream.write("new")
    assert (tmp_path / "f").read_text() == "new"
    assert (tmp_path / "f").stat().st_mode & 0o777 == 0o600
