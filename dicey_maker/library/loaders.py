"""Copies the code that reads our files in an engine into the project folder."""

from itertools import count
from pathlib import Path

from ..files.writing import Transaction

FOLDER = "dicey"
_SHIPPED = Path(__file__).parents[1] / "engines"


def copy_to(project_dir: Path) -> list[Path]:
    """A copy that differs from ours is kept beside the new one."""
    copies = {
        project_dir / FOLDER / source.name: source.read_bytes()
        for source in sorted(_SHIPPED.glob("*/dicey*"))
    }
    with Transaction() as transaction:
        for path, data in copies.items():
            if path.is_file() and (before := path.read_bytes()) != data:
                backups = (path.with_name(f"{path.name}.{number}.bak") for number in count(1))
                transaction.draft(next(each for each in backups if not each.exists())).write_bytes(before)
            transaction.draft(path).write_bytes(data)
        transaction.commit()
    return list(copies)
