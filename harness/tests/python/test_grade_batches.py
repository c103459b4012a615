"""Several runs into one folder, and the course file's students. A stand-in does the judging."""

import csv

import pytest
from marks import LESSON, judged, part

from cuda_katas.classroom import session, task
from cuda_katas.classroom.plan import Request
from cuda_katas.errors import KataError

CANVAS = """\
Student,ID,SIS Login ID,Katas (1)
Points Possible,,,100
"Lovelace, Ada",1,ada,
"Roy, Al",2,aroy,
"Lee, Ann",3,alee,
"""
MOODLE = """\
Identifier,Full name,Status,Group,Grade,Maximum grade
Participant 5,Ada Lovelace,Submitted for grading - 1 day 3 hours late,Team Red,,10.00
Participant 6,Al Roy,Submitted for grading - 1 day 3 hours late,Team Red,,10.00
Participant 7,Ann Lee,No submission,Team Blue,,10.00
"""
PENALTY = "[late]\npercent_per_day = 10\n"


@pytest.fixture
def run(write, tmp_path, monkeypatch):
    """Grades these files into one folder. "racy" earns 8 points, and any other answer 10."""

    def evaluate(lesson, path, *_):
        if path.read_bytes() == lesson.stub.read_bytes():
            return judged(kind="wrong-result")
        return judged(part(clean=path.read_bytes() != b"racy"))

    monkeypatch.setattr(task, "evaluate", evaluate)
    monkeypatch.setattr(session, "prepare", lambda _: None)

    def grade(batch, files, lessons="1", course=None, gradebook=None, **options):
        for name, content in files.items():
            write(f"{batch}/{name}", content)
        options |= {"course": course and write("course.toml", course)}
        options |= {"gradebook": gradebook and write("book.csv", gradebook)}
        request = Request(tmp_path / batch, tmp_path / "out", lessons, no_sandbox=True, **options)
        session.grade_class(request)
        with (tmp_path / "out" / "grades.csv").open() as file:
            return {row["student"]: row["total"] for row in csv.DictReader(file)}

    return grade


@pytest.fixture
def exported(tmp_path):
    def column(index=-1):
        rows = csv.reader((tmp_path / "out" / "gradebook.csv").read_text().splitlines())
        return [row[index] for row in rows][-3:]

    return column


def test_late_batch_joins_the_class_under_the_same_rules(run, exported, tmp_path):
    first = {"lovelaceada_1_90_a.cu": "racy", "royal_LATE_2_91_a.cu": "right"}
    run("first", first, course=f"{PENALTY}[student.1]\noverride = {{ 1 = 6 }}", gradebook=CANVAS)
    totals = run("late", {"leeann_LATE_3_92_a.cu": "racy"})
    assert totals == {"leeann_3": "7.2", "lovelaceada_1": "6", "royal_2": "9"}
    assert exported() == ["60", "90", "72"]
    assert "royal_2" in (tmp_path / "out" / "class.html").read_text()


def test_second_upload_replaces_only_the_lessons_that_it_answers(run):
    run("first", {"ada/lesson1.cu": "right", "ada/lesson2.cu": "racy"}, "1-2")
    later = {"ada/lesson1.cu": LESSON.stub.read_bytes(), "ada/lesson2.cu": "mended"}
    assert run("late", later, "1-2") == {"ada": "20"}
    assert run("later", {"ada/lesson2.cu": "racy"}, "1-2") == {"ada": "18"}


def test_changed_download_replaces_what_it_had(run):
    run("class", {"ada/a.cu": "right"})
    assert run("class", {"ada/a.cu": LESSON.stub.read_bytes()}) == {"ada": "0"}


def test_stubs_old_points_stay_until_it_is_graded_again(run, write):
    stub = LESSON.stub.read_bytes()
    write(
        "out/grades.csv", f"student,{LESSON.name},total,status\nada,7,7,graded\nal,85,85,graded\n"
    )
    write(f"out/answers/ada/{LESSON.name}/exercise.cu", stub)
    assert run("late", {"ben/a.cu": "right"}) == {"ada": "7", "al": "", "ben": "10"}
    assert run("class", {"ada/a.cu": stub})["ada"] == "0"


def test_student_can_be_forgotten(run):
    run("first", {"aad/a.cu": "racy", "ben/a.cu": "right"})
    assert run("renamed", {"ada/a.cu": "racy"}, forget=["aad"]) == {"ada": "8", "ben": "10"}


def test_run_without_the_gradebook_leaves_no_old_marks_in_it(run, exported, tmp_path):
    run("class", {"ada/a.cu": "racy", "aroy/a.cu": "racy"}, gradebook=CANVAS)
    run("class", {"ada/a.cu": "right", "aroy/b.cu": "another"})
    assert exported() == ["100", "", ""]
    run("class", {}, "2")
    assert not (tmp_path / "out" / "gradebook.csv").exists()


@pytest.mark.parametrize("name", ["3", "alee", '"Ann Lee"', '"lee, ann"', "leeann_3"])
def test_override_needs_no_upload(run, exported, name):
    course = f"[student.{name}]\noverride = {{ 1 = 7 }}"
    totals = run("class", {"lovelaceada_1_90_a.cu": "right"}, course=course, gradebook=CANVAS)
    assert (totals, exported()) == ({"Lee, Ann_3": "7", "lovelaceada_1": "10"}, ["100", "", "70"])


def test_override_needs_no_gradebook_either(run):
    course = "[student.ben]\noverride = { 1 = 7 }"
    assert run("class", {"ada/a.cu": "right"}, course=course) == {"ada": "10", "ben": "7"}


def test_course_file_may_use_the_gradebooks_name_for_a_student(run):
    course = f'{PENALTY}[student."Al Roy"]\nextension_days = 1'
    totals = run("class", {"royal_LATE_2_91_a.cu": "right"}, course=course, gradebook=CANVAS)
    assert totals == {"royal_2": "10"}


def test_moodle_team_is_as_late_as_its_worksheet_says(run, exported):
    files = {"Team Red_7_assignsubmission_file/a.cu": "right"}
    assert run("class", files, course=PENALTY, gradebook=MOODLE) == {"Team Red_7": "8"}
    assert exported(-2) == ["8", "8", ""]
    run("class", {}, course=f'{PENALTY}[student."Al Roy"]\nextension_days = 2')
    assert exported(-2) == ["8", "10", ""]
    with pytest.raises(KataError, match="could be the team 'Team Red_7', or a participant"):
        run("class", {}, course="[student.7]\noverride = { 1 = 1 }")


@pytest.mark.parametrize(
    ("text", "message"), [('{"format": 1, "sub', "is damaged"), ('{"format": 2}', "newer kata")]
)
def test_unreadable_ledger_is_named_and_costs_no_marks(run, write, text, message):
    run("first", {"ada/a.cu": "racy"})
    ledger = write("out/results/.class.json", text)
    with pytest.raises(KataError, match=message):
        run("late", {"ben/a.cu": "right"})
    ledger.unlink()
    assert run("late", {}) == {"ada": "8", "ben": "10"}
