"""Each detector, on a faulty kernel and on its correct twin. See scenarios/scenario.cuh."""

import re
from pathlib import Path

import pytest
import sanitizers
from labels import describe

from cuda_katas.program import Program, Simulation, run_program

SCENARIOS = Path(__file__).parents[1] / "scenarios"


def read_scenarios(path):
    scenarios = []
    for number, line in enumerate(path.read_text().splitlines(), 1):
        if line.startswith("// expect: "):
            scenarios.append({"path": path, "expected": line.split()[-1], "lines": set()})
        if name := re.match(r"(?:HOST_)?SCENARIO\((\w+)", line):
            scenarios[-1]["name"] = name[1]
        if line.endswith("// <- here"):
            scenarios[-1]["lines"].add(number)
    return scenarios


ALL = [each for path in sorted(SCENARIOS.glob("*.cu")) for each in read_scenarios(path)]
FAULTY = [each for each in ALL if each["expected"] != "clean"]


def run(scenario, form, **settings):
    program = Program([scenario["path"]], arguments=[scenario["name"], form])
    return run_program(program, Simulation(instruction_budget=5_000_000, **settings))


@pytest.mark.parametrize("scenario", FAULTY, ids=lambda each: each["name"])
def test_faulty_form_gets_its_finding(scenario):
    if scenario["expected"].endswith(".far"):
        sanitizers.needs_distant_allocations()
    result = run(scenario, "faulty")
    assert result.findings, describe(result)
    assert "internal" not in {finding.kind for finding in result.findings}, describe(result)
    first = result.findings[0]
    assert f"{first.kind}.{first.variant}" == scenario["expected"], describe(result)
    assert scenario["lines"] & {place.line for place in first.locations}, describe(result)


@pytest.mark.parametrize("scenario", ALL, ids=lambda each: each["name"])
def test_correct_form_passes_in_a_shuffled_order_in_both_builds(scenario):
    result = run(scenario, "correct", count_traffic=True, schedule=7)
    assert result.passed, describe(result)
    assert not result.findings, describe(result)
