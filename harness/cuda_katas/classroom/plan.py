"""What a run of `kata grade` is to do, from its arguments and what its folder remembers."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from cuda_katas.classroom.arrangements import find_student
from cuda_katas.classroom.enrolment import Intake, read_class
from cuda_katas.classroom.layout import GRADES, RESULTS
from cuda_katas.classroom.ledger import Ledger
from cuda_katas.classroom.lms import Student
from cuda_katas.classroom.policy import Policy, chosen_policy
from cuda_katas.classroom.roster import Roster
from cuda_katas.errors import KataError
from cuda_katas.files import write_whole

#: The copies of what the last run was given.
COURSE, GRADEBOOK = Path(RESULTS, ".course.toml"), Path(RESULTS, ".gradebook.csv")


@dataclass(frozen=True)
class Request:
    """The command's arguments."""

    submissions: Path
    out: Path
    lessons: str | None = None
    course: Path | None = None
    gradebook: Path | None = None
    column: str | None = None
    regrade: Sequence[str] = ()
    forget: Sequence[str] = ()
    speed: bool | None = None
    similarity: bool = False
    jobs: int | None = None
    no_sandbox: bool = False
    slurm: bool = False
    sbatch: Sequence[str] = ()
    junit: Path | None = None


@dataclass(frozen=True)
class Plan:
    request: Request
    policy: Policy
    roster: Roster | None
    intake: Intake
    regrade: list[Student]
    ledger: Ledger  #: As it is to be after this run.

    @classmethod
    def of(cls, request: Request) -> Self:
        """It writes nothing."""
        if request.column and not request.gradebook:
            raise KataError("--column goes with --gradebook.")
        out, policy = request.out, chosen_policy(request.course, request.lessons)
        ledger, names = Ledger.read(out), [lesson.name for lesson in policy.lessons]
        known = [submission.student for submission in ledger.submissions.values()]
        forgotten = [_student(name, known) for name in request.forget]
        earlier = {key: it for key, it in ledger.submissions.items() if it.student not in forgotten}

        roster, filled_for = None, None
        if request.gradebook:
            roster = Roster.read(request.gradebook, request.column)
            filled_for = {"column": request.column, "lessons": names}
        elif ledger.gradebook and ledger.gradebook["lessons"] == names:
            roster = Roster.read(out / GRADEBOOK, ledger.gradebook["column"])
            # It is older than this download, and so cannot say how late that is.
            roster, filled_for = replace(roster, tells_lateness=False), ledger.gradebook

        intake = read_class(request.submissions, policy.lessons, policy.students, earlier, roster)
        if intake.carried and not request.course and (out / COURSE).exists():
            # Without it, the rest of the class would lose their extensions and overrides.
            plan = cls.of(replace(request, course=out / COURSE))
            plan.intake.notes.append("The course file is that of the last run into this folder.")
            return plan
        students = [submission.student for submission in intake.submissions]
        regrade = [_student(name, students) for name in request.regrade]
        return cls(request, policy, roster, intake, regrade, Ledger(intake.handed_in, filled_for))

    def remember(self) -> None:
        out = self.request.out
        for copy, given in [(COURSE, self.request.course), (GRADEBOOK, self.request.gradebook)]:
            if given:
                write_whole(out / copy, given.read_bytes())
        if not self.request.course:
            (out / COURSE).unlink(missing_ok=True)
        self.ledger.write(out)


def _student(name: str, students: Iterable[Student]) -> Student:
    if student := find_student(name, students):
        return student
    raise KataError(f"no submission is from {name!r}. Use a name from {GRADES}.")
