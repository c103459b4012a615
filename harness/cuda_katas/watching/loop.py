"""The loop: wait for a save, a verdict or a key, act on it, and draw."""

import select
import sys
from collections.abc import Callable
from pathlib import Path

from cuda_katas.errors import KataError
from cuda_katas.evaluate import prepare
from cuda_katas.lessons import Lesson, all_lessons, by_track
from cuda_katas.render.console import console, plain, short_path
from cuda_katas.render.standing import render_hint
from cuda_katas.student import progress
from cuda_katas.student.hints import take_hint
from cuda_katas.student.workspace import Workspace
from cuda_katas.watching import terminal
from cuda_katas.watching.checker import Check
from cuda_katas.watching.saves import Saves
from cuda_katas.watching.screens import View, page

POLL_SECONDS = 0.05
REPORT = Path("kata-report.html")


class Watcher:
    def __init__(self, workspace: Workspace, lesson: Lesson) -> None:
        self._workspace, self._screen = workspace, console()
        self._view = View(workspace, all_lessons(), lesson, progress.load(workspace))
        self._saves = Saves(workspace, lesson)
        self._check: Check | None = None
        self._is_asking = False

    def run(self) -> None:
        """Until `q` or Ctrl-C."""
        with terminal.single_keys():
            try:
                self._open(self._view.lesson)
                self._loop()
            except KeyboardInterrupt:
                pass
            finally:
                self._cancel()

    def _loop(self) -> None:
        drawn_at = None
        while True:
            if drawn_at != self._screen.size:
                drawn_at = self._screen.size
                self._draw()
            awaited = [sys.stdin, *([self._check.connection] if self._check else [])]
            ready, _, _ = select.select(awaited, [], [], POLL_SECONDS)
            if self._check and self._check.connection in ready:
                self._act(self._receive, self._check)
            if self._saves.poll():
                self._act(self._rerun)
            for key in terminal.read_keys() if sys.stdin in ready else ():
                if key == "q":
                    return
                self._act(self._press, key)

    def _act(self, action: Callable[..., None], *arguments: object) -> None:
        """What goes wrong is shown, and the watch goes on."""
        try:
            action(*arguments)
            self._view.progress = progress.load(self._workspace)
        except (KataError, OSError) as error:
            self._view.message = plain(f"error: {error}", "red")
        self._draw()

    def _draw(self) -> None:
        self._view.is_checking = self._check is not None
        terminal.draw(self._screen, page(self._view, self._screen))

    def _press(self, key: str) -> None:
        if self._view.cursor is not None:
            self._press_in_list(key, self._view.cursor)
            return
        actions = {
            "h": self._hint,
            "n": self._next,
            "l": self._list,
            "r": self._rerun,
            "d": self._details,
            "p": self._report,
        }
        if key in actions:
            actions[key]()

    def _press_in_list(self, key: str, cursor: int) -> None:
        view, was_asking = self._view, self._is_asking
        chosen = view.lessons[cursor]
        view.message, self._is_asking = None, key == "x"
        if key in ("j", "down", "k", "up"):
            listed = [it for track in by_track(view.lessons).values() for it in track]
            place = listed.index(chosen) + (1 if key in ("j", "down") else -1)
            view.cursor = view.lessons.index(listed[place % len(listed)])
        elif key == "enter":
            self._open(chosen)
        elif key in ("l", "escape"):
            view.cursor = None
        elif key == "x":
            view.message = plain(f"Press y to reset {chosen.name}. A backup is kept.", "yellow")
        elif key == "y" and was_asking:
            backup = progress.start_again(self._workspace, chosen)
            kept = f" Your answer is now {short_path(str(backup))}." if backup else ""
            view.message = plain(f"Reset.{kept}", "green")

    def _open(self, lesson: Lesson) -> None:
        self._cancel()
        # Here, and not in the check: a save should not interrupt a build.
        prepare([lesson])
        self._view = View(self._workspace, self._view.lessons, lesson, self._view.progress)
        self._saves = Saves(self._workspace, lesson)
        self._rerun()

    def _rerun(self) -> None:
        self._cancel()
        self._check = Check(self._workspace, self._view.lesson)

    def _cancel(self) -> None:
        if self._check:
            self._check.cancel()
        self._check = None

    def _receive(self, check: Check) -> None:
        view, self._check = self._view, None
        earlier, view.result = view.result, None
        view.result = result = check.result()
        progress.record(self._workspace, view.lesson, result)
        # A hint stays in sight for as long as the student is working on the same fault.
        faults = [found.errors[0].kind for found in (earlier, result) if found and found.errors]
        if view.cursor is None and (len(faults) < 2 or faults[0] != faults[1]):
            view.message = None

    def _hint(self) -> None:
        lesson = self._view.lesson
        self._view.message = render_hint(lesson, take_hint(self._workspace, lesson), recap=False)

    def _next(self) -> None:
        view = self._view
        if not view.progress.of(view.lesson).passed:
            view.message = plain("Pass this lesson first, or press l to choose another.", "yellow")
        elif following := view.progress.next_to_pass(view.lessons, view.lesson):
            self._open(following)
        else:
            self._list()

    def _list(self) -> None:
        names = [lesson.name for lesson in self._view.lessons]
        self._view.cursor, self._view.message = names.index(self._view.lesson.name), None

    def _details(self) -> None:
        self._view.is_detailed = not self._view.is_detailed

    def _report(self) -> None:
        from cuda_katas.pictures.page import render_page  # Slow to import, and seldom needed.

        view, target = self._view, self._workspace.root / REPORT
        if view.result:
            title = f"{view.lesson.number}. {view.lesson.title}"
            html = render_page(view.result, title, view.progress.of(view.lesson).bests)
            target.write_text(html, "utf-8", errors="replace")
            view.message = plain(f"Open {target.as_uri()}")
