"""JUnit XML."""

from xml.etree import ElementTree

from cuda_katas.lessons import find_lesson
from cuda_katas.render.junit import Case, junit_xml
from cuda_katas.result import Result
from cuda_katas.wording import word


def case(*findings, output=""):
    result = Result(lesson="01_naive_matmul", output=output)
    result.add(list(findings))
    return Case.of(result)


def test_unsupported_is_an_error_and_any_text_stays_text():
    cases = [
        case(output="\x00\x1b]]><b>\uffff"),
        case(word("compile-error", "nvcc", text='<<<1, "2">>> \x07')),
        case(word("unsupported", "architecture", text="wgmma")),
    ]
    root = ElementTree.fromstring(junit_xml({"Zoë <&>": cases}))
    assert root.attrib == {"tests": "3", "failures": "1", "errors": "1", "skipped": "0"}
    (suite,) = root
    assert suite.get("name") == "Zoë <&>"
    assert [test[0].tag for test in suite] == ["system-out", "failure", "error"]
    assert "]]><b>" in suite[0][0].text
    assert suite[1][0].get("message").startswith('<<<1, "2">>>')


def test_check_writes_it(kata, tmp_path):
    done = kata("check", "1", "--file", find_lesson("1").stub, "--junit", "out.xml")
    (failure,) = ElementTree.parse(tmp_path / "out.xml").iter("failure")
    assert failure.get("message") == done.result["findings"][0]["message"]
