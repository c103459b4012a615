"""The zip that a student hands in."""

import io
import json
import zipfile
from collections.abc import Sequence
from pathlib import Path

from cuda_katas.files import write_whole
from cuda_katas.lessons import Lesson
from cuda_katas.student.workspace import Workspace

MANIFEST = "kata-submission.json"


def pack(workspace: Workspace, lessons: Sequence[Lesson], target: Path) -> None:
    """Each answer as NN_name/exercise.cu, byte for byte, with the student's headers."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        files = {
            _name(workspace, lesson, path): path
            for lesson in lessons
            for path in workspace.own_files(lesson)
        }
        for name, path in files.items():
            archive.write(path, name)
        names = [lesson.name for lesson in lessons]
        archive.writestr(MANIFEST, json.dumps({"format": 1, "lessons": names}))
    write_whole(target, packed.getvalue())


def _name(workspace: Workspace, lesson: Lesson, path: Path) -> Path:
    lessons = workspace.folder(lesson).parent
    return path.relative_to(lessons if path.is_relative_to(lessons) else workspace.root)
