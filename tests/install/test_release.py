"""The archive, and the rest of what a release holds."""

import hashlib
import shutil
import subprocess
import tarfile
import zipfile
from pathlib import Path

import pytest

from computer import ROOT, Computer

PACKAGING = ROOT / "packaging"


def test_the_archive_works_and_the_next_unpacks_over_it(computer: Computer, archive: Path) -> None:
    broker = computer.home / "thinking-partner" / "broker"
    computer.run("tar", "-xzf", archive, "-C", computer.home)
    computer.start_using(broker)
    computer.run("tar", "-xzf", archive, "-C", computer.home)
    computer.check_connection(broker)


def test_the_archive_for_windows_is_a_zip(tmp_path: Path) -> None:
    names = ["broker.exe", "thinking-partner.exe"]
    for name in names:
        (tmp_path / name).write_text(name)
    subprocess.run([PACKAGING / "archive", tmp_path, tmp_path / "out.zip"], check=True)
    with zipfile.ZipFile(tmp_path / "out.zip") as contents:
        assert [contents.read(f"thinking-partner/{name}").decode() for name in names] == names


@pytest.mark.parametrize("name", ["broker", "thinking-partner"])
def test_every_file_holds_the_same_program(
    release: Path, wheel: Path, archive: Path, name: str
) -> None:
    with tarfile.open(archive) as tar:
        member = tar.extractfile(f"thinking-partner/{name}")
        assert member
        expected = hashlib.sha256(member.read()).digest()
    [bundle] = release.glob("*.mcpb")
    for file in wheel, bundle:
        with zipfile.ZipFile(file) as contents:
            [path] = [path for path in contents.namelist() if path.endswith(f"/{name}")]
            assert hashlib.sha256(contents.read(path)).digest() == expected


def test_checksums_cover_every_file_of_the_right_tag(
    release: Path, wheel: Path, tmp_path: Path
) -> None:
    files = shutil.copytree(release, tmp_path / "files")
    expected = {
        f"{hashlib.sha256(file.read_bytes()).hexdigest()}  {file.name}" for file in files.iterdir()
    }
    wrong = subprocess.run(
        [PACKAGING / "checksums", "v999.0.0", files], capture_output=True, text=True, check=False
    )
    assert wrong.returncode == 2
    assert "is not of v999.0.0" in wrong.stderr

    subprocess.run([PACKAGING / "checksums", f"v{wheel.name.split('-')[1]}", files], check=True)
    assert set((files / "SHA256SUMS").read_text().splitlines()) == expected
