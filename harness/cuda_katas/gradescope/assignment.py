"""What the autograder knows of the course file. No student's name or arrangement is in it."""

import json
import secrets
from dataclasses import asdict, dataclass, replace
from typing import Self

from cuda_katas.classroom.policy import LateRule, Policy
from cuda_katas.classroom.scoring import Rubric

FILE_NAME = "assignment.json"


@dataclass(frozen=True)
class Assignment:
    rubrics: dict[str, Rubric]  #: By lesson. Gradescope has no GPU, so there are no speed points.
    seed: int  #: For the stubs alone. Each submission draws its own.
    time_limit: int | None
    instruction_limit: int | None
    late: LateRule  #: Without a date: Gradescope's own holds.

    @classmethod
    def of(cls, policy: Policy) -> Self:
        rubrics = {lesson.name: policy.rubric(lesson) for lesson in policy.lessons}
        return cls(
            {name: replace(it, points={**it.points, "speed": 0}) for name, it in rubrics.items()},
            secrets.randbits(62),
            policy.time_limit,
            policy.instruction_limit,
            replace(policy.late, due=None),
        )

    @property
    def possible(self) -> float:
        return sum(rubric.possible for rubric in self.rubrics.values())

    def to_json(self) -> str:
        return json.dumps(asdict(self), indent=1)

    @classmethod
    def from_json(cls, text: str) -> Self:
        record = json.loads(text)
        rubrics = {name: Rubric(**fields) for name, fields in record["rubrics"].items()}
        return cls(**record | {"rubrics": rubrics, "late": LateRule(**record["late"])})
