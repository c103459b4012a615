"""From results and a course file to points, grades.csv, gradebooks and pages. No nvcc runs."""

import csv
import io
import signal
from dataclasses import replace
from datetime import datetime

import pytest

from cuda_katas.classroom.answers import Answer
from cuda_katas.classroom.gradebook import Gradebook
from cuda_katas.classroom.grades import ClassGrades, Grade, mark_answer
from cuda_katas.classroom.intake import Submission
from cuda_katas.classroom.lms import Student
from cuda_katas.classroom.pages import write_pages
from cuda_katas.classroom.policy import Arrangement, LateRule, Policy, choose_lessons, load_policy
from cuda_katas.classroom.scoring import Rubric, Timing, score
from cuda_katas.errors import KataError
from cuda_katas.result import Finding, Location, Result

POINTS = {"correct": 5, "clean": 2, "budget": 3}
(LESSON,) = choose_lessons("1")
POLICY = Policy(lessons=[LESSON], general=Rubric(POINTS))
HANDED_IN = Answer(b"x")


def part(name="", correct=True, clean=True, budget=True):
    return {"name": name, "correct": correct, "clean": clean, "budget": budget}


def judged(*parts, kind=None, **facts):
    result = Result(parts=list(parts), sources={"exercise.cu": "x"})
    result.add([Finding(kind, "", "error", f"a {kind}", facts=facts)] if kind else [])
    return result


def timed(*parts, **times):
    """Each benchmark belongs to the part of its name, or to the only part."""
    result = judged(*parts or [part()])
    result.device = {"name": "T4"}
    result.benchmarks = [{"name": it, "part": it if parts else "", "ms": times[it]} for it in times]
    return result


def grade(key, result, policy=POLICY, lms_id="", answer=HANDED_IN, timing=None, **given):
    submission = Submission(Student(key, key, lms_id), {LESSON.name: answer}, Arrangement(**given))
    return Grade(submission, [mark_answer(policy, submission, LESSON, result, timing)])


def of_class(*grades, policy=POLICY):
    return ClassGrades(policy, list(grades), ["bubblewrap"], [])


@pytest.mark.parametrize(
    ("result", "points"),
    [
        (judged(part()), 10),
        (judged(part(clean=False), kind="race"), 8),
        (judged(part(budget=False), kind="over-budget", part=""), 7),
        (judged(part(correct=False), kind="wrong-result"), 0),
        (judged(part(correct=None, clean=None, budget=None), kind="hang"), 0),
        (judged(kind="compile-error"), 0),
        (judged(part(), kind="api-misuse", part=""), 8),
        (judged(part("a"), part("b", correct=False), kind="wrong-result"), 5),
    ],
)
def test_points(result, points):
    scored = score(result, Rubric(POINTS))
    assert (scored.earned, scored.review) == (points, "")
    assert sum(item.possible for item in scored.items) == 10


@pytest.mark.parametrize(
    ("ms", "speed"), [(0.5, 2), (1.0, 2), (2.0, 2 * 0.3 / 0.6), (5.0, 0), (None, 0)]
)
def test_speed_rises_in_a_line_between_two_shares_of_the_reference(ms, speed):
    rubric = Rubric(POINTS | {"speed": 2}, no_speed_at=0.2, full_speed_at=0.8)
    timing = Timing(timed(a=ms) if ms else timed(), timed(a=1.0))
    assert score(judged(part()), rubric, timing).earned == 10 + speed


def test_only_parts_that_pass_on_both_backends_earn_speed():
    rubric, reference = Rubric({"speed": 3}), timed(*map(part, "abc"), a=1, b=1, c=1)
    simulated = judged(part("a"), part("b"), part("c", budget=False))
    on_gpu = timed(part("a"), part("b", correct=False), part("c"), a=1, b=1, c=1)
    assert score(simulated, rubric, Timing(on_gpu, reference)).earned == 1
    assert score(simulated, rubric).awaits_timing
    assert not score(judged(kind="compile-error"), rubric).awaits_timing


def test_what_says_nothing_of_the_answer_is_blank_until_overridden():
    grades = of_class(
        grade("a", judged(kind="unsupported")),
        grade("b", judged(kind="internal")),
        grade("c", judged(kind="crash", status=-signal.SIGKILL)),
        grade("d", None, answer=Answer(problem="two files")),
        grade("e", None),
        grade("f", judged(kind="crash", status=-signal.SIGSEGV)),
        grade("g", None, answer=Answer()),
        grade("=h()", judged(kind="unsupported"), overrides={LESSON.name: 7.5}),
    )
    assert grades.to_csv().replace(LESSON.name, "L").splitlines() == [
        "student,L,total,status",
        *(f"{key},,,review: L" for key in "abcd"),
        "e,,,pending: L",
        "f,0,0,graded",
        "g,0,0,missing: L",
        "'=h(),7.5,7.5,overridden: L",
    ]


@pytest.mark.parametrize(
    ("answer", "given", "points"),
    [
        ({"time": datetime(2026, 3, 14, 12, 15)}, {}, 10),
        ({"time": datetime(2026, 3, 14, 12, 16)}, {}, 9),
        ({"time": datetime(2026, 3, 16, 13, 0)}, {}, 7),
        ({"time": datetime(2026, 3, 16, 13, 0)}, {"extension_days": 2}, 9),
        ({"time": datetime(2026, 4, 1)}, {}, 5),
        ({"time": datetime(2026, 4, 1)}, {"days_late": 0}, 10),
        ({"time": datetime(2026, 4, 1)}, {"overrides": {LESSON.name: 8}}, 8),
        ({"marked_late": True}, {}, 9),
        ({"marked_late": True}, {"extension_days": 1}, 10),
        ({"marked_late": True}, {"submitted": datetime(2026, 3, 16)}, 8),
    ],
)
def test_lateness(answer, given, points):
    policy = replace(POLICY, late=LateRule(datetime(2026, 3, 14, 12), 15, 10, 50))
    assert (
        grade("a", judged(part()), policy, answer=Answer(b"x", **answer), **given).total == points
    )


COURSE_FILE = """lessons = [1, "10-11"]
[points]
speed = 4
[lesson.gemv_max]
correct = 9
parts = { library = 1, fused = 2 }
[late]
due = 2026-03-14
[student."Zoë Ng"]
override = { 1 = 8 }
"""


def test_course_file_as_notepad_saves_it(write):
    policy = load_policy(write("a.toml", COURSE_FILE))
    assert policy == load_policy(write("b.toml", "\ufeff" + COURSE_FILE.replace("\n", "\r\n\r\n")))
    first, _, gemv = policy.lessons
    assert policy.rubric(first).points == first.points | {"speed": 4}
    assert policy.rubric(gemv).points == gemv.points | {"speed": 4, "correct": 9}
    assert policy.rubric(gemv).parts == {"library": 1, "fused": 2}
    assert policy.late.days_late(datetime(2026, 3, 14, 23, 59, 59), False, Arrangement()) == 0
    assert policy.students["Zoë Ng"].overrides == {LESSON.name: 8}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[points]\ncorect = 1", "`points.corect` is unknown. Write `correct`"),
        ("[points]\ncorrect = -1", "must be 0 or more"),
        ("[points]\ncorrect = nan", "must be 0 or more"),
        ("[points]\ncorrect = '5'", "must be a number"),
        ("[points]\ncorrect = 2,5", "not valid TOML.*line 2"),
        ("[late]\npercent_per_day = 150", "from 0 to 100"),
        ("[late]\ndue = '2026-03-14'", "without quotes"),
        ("[late]\ndue = 2026-03-14T10:00:00Z", "no time zone"),
        ("[lesson.1]\nparts = { a = 1 }", "has no parts"),
        ("[student.a]\noverride = { 99 = 1 }", "`student.a.override.99` must name a lesson"),
        ("[student.a]\nsubmitted = 2026-03-14", "needs `due`"),
        ("[speed]\nfull_points_at = 0", "must be above"),
        ("lessons = '3-1'", "runs backwards"),
        ("seed = 1".encode("utf-16"), "not UTF-8"),
    ],
)
def test_slip_in_a_course_file_is_named(write, text, message):
    with pytest.raises(KataError, match=message):
        load_policy(write("course.toml", text))


CANVAS = [
    ["Student", "ID", "SIS Login ID", "Quiz (7)", "Kata 3 (12345)", "Final Score"],
    ["", "", "", "", "Manual Posting", ""],
    ["    Points Possible", "", "", "5", "10", "(read only)"],
    ["Muñoz, José", "77", "jm", "4", "", "=1+1"],
    [],
    ["Lee, Ann", "78", "alee", "3", "", ""],
    ["Ng, Zoë", "79", "zng", "", "EX", ""],
    ["Roy, Al", "80", "aroy", "", "6", ""],
    ["Away, Ed", "81", "ed", "", "", ""],
]
SEVEN_AND_A_HALF = {"overrides": {LESSON.name: 7.5}}


def saved(rows, encoding="utf-8", **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue().encode(encoding)


@pytest.mark.parametrize(
    "form",
    [
        {"lineterminator": "\n"},
        {"encoding": "utf-8-sig", "delimiter": ";"},
        {"encoding": "cp1252"},
        {"delimiter": "\t", "quoting": csv.QUOTE_ALL},
    ],
)
def test_canvas_gradebook_changes_in_the_totals_alone(write, form):
    grades = of_class(
        grade("muñozjosé_77", None, lms_id="77", **SEVEN_AND_A_HALF),
        grade("alee", judged(part())),
        grade("ngzoë_79", judged(part()), lms_id="79"),
        grade("royal_80", judged(kind="unsupported"), lms_id="80"),
        grade("visitor", judged(part())),
    )
    content, notes = Gradebook.read(write("a.csv", saved(CANVAS, **form)), "kata 3").filled(grades)
    expected = [list(row) for row in CANVAS]
    expected[3][4], expected[5][4] = "7.5", "10"
    assert content == saved(expected, **form)
    assert [note.split()[-1] for note in notes] == ["so.", "gradebook.", "Ed."]


@pytest.mark.parametrize(
    ("text", "lms_id", "column", "cell"),
    [
        (
            "Identifier,Full name,Grade,Maximum Grade\nParticipant 7,Zoë,{},20.00\n",
            "7",
            None,
            "7.5",
        ),
        ("ID;Name;Bewertung;Bestwertung\nTeilnehmer/in7;Zoë;{};10,00\n", "7", "Bewertung", "7,5"),
        (
            '"Last Name","Username","K [Total Pts: 10 Score] |12"\n"Ng","zng","{}"\n',
            "zng",
            None,
            "7.5",
        ),
    ],
    ids=["Moodle", "Moodle in German", "Blackboard"],
)
def test_other_gradebooks(write, text, lms_id, column, cell):
    book = Gradebook.read(write("a.csv", text.format("")), column)
    content, notes = book.filled(of_class(grade("z", None, lms_id=lms_id, **SEVEN_AND_A_HALF)))
    assert content.decode() == text.format(cell)
    assert ["out of 20" in note for note in notes] == [True] * ("20.00" in text)


@pytest.mark.parametrize(
    ("content", "column", "message"),
    [
        (saved(CANVAS), None, r"--column one of 'Quiz \(7\)', 'Kata 3 \(12345\)'"),
        (saved(CANVAS), "Kata 4", "no single column 'Kata 4'"),
        (saved(CANVAS, "utf-16"), None, "UTF-16"),
        (b"Name,Grade\nAda,\n", None, "no students' ids"),
        (b'Student,ID\n"Ada,1\n', None, "not valid CSV"),
        (b"\r\n,,\r\n", None, "is empty"),
    ],
    ids=range(6),
)
def test_unusable_gradebook_is_refused_with_the_cause(write, content, column, message):
    with pytest.raises(KataError, match=message):
        Gradebook.read(write("a.csv", content), column)


def test_pages_keep_text_as_text_and_secrets_secret(tmp_path):
    policy = replace(POLICY, general=Rubric(POINTS | {"speed": 2}))
    result = judged(part(correct=False))
    result.seed, result.sources = 987654321, {"../solution.cu": "the secret"}
    places = [Location("../solution.cu", 1, "/private/solution.cu")]
    result.add([Finding("race", "", "error", "<script>1", places)])
    hostile = grade("../<script>2", result, policy, answer=Answer(b"<script>3"), note="<script>4")
    quick, slow = (
        grade(key, judged(part()), policy, timing=Timing(timed(big=ms), timed(big=2.0)))
        for key, ms in [("zed", 1.0), ("amy", 4.0)]
    )
    write_pages(of_class(hostile, slow, quick, policy=policy), tmp_path)

    feedback = (tmp_path / "feedback" / f"{hostile.submission.slug}.html").read_text()
    overview = (tmp_path / "class.html").read_text()
    assert all(f"&lt;script&gt;{n}" in feedback for n in range(1, 5))
    assert not any(
        it in feedback for it in ("<script", "987654321", "the secret", "/private", "zed")
    )
    assert "<script" not in overview
    board = overview.partition("big on T4")[2]
    assert board.index("zed") < board.index("amy")
    assert "0.50× the speed" in (tmp_path / "feedback" / "amy.html").read_text()


def test_class_page_sets_the_keys_in_a_note_as_code(tmp_path):
    grades = of_class(grade("amy", judged(part())))
    write_pages(replace(grades, notes=["Set `days_late` for <b>."]), tmp_path)
    assert "Set <code>days_late</code> for &lt;b&gt;." in (tmp_path / "class.html").read_text()
