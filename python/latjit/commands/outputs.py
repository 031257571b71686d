"""Files that are written whole or not at all."""

import os
from pathlib import Path

from .inputs import CommandError


def write_whole(path: str, contents: bytes) -> None:
    is_stream = os.path.exists(path) and not os.path.isfile(path)
    target = Path(path) if is_stream else Path(path).resolve()
    draft = target if is_stream else target.with_name(f".latjit-{os.getpid()}.part")
    try:
        draft.write_bytes(contents)
        if not is_stream:
            draft.replace(target)
    except OSError as error:
        if not is_stream:
            draft.unlink(missing_ok=True)
        raise CommandError(f"{path}: cannot write the file: {error.strerror}") from error
