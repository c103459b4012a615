"""Each effect that the speed model knows, in a profile. Ratios are as its microbenchmarks found."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from cuda_katas.paths import COURSE

SOURCE = Path(__file__).with_name("estimated.cu")


def line_of(mark):
    lines = SOURCE.read_text().splitlines()
    return next(n for n, line in enumerate(lines, 1) if line.endswith(f"<- {mark}"))


class Profile:
    def __init__(self, folder, *arguments):
        result = folder / "result.json"
        command = [sys.executable, COURSE / "kata", "profile", SOURCE, "--json", result, *arguments]
        done = subprocess.run(command, capture_output=True, text=True)
        self.result, self.shown = json.loads(result.read_text()), " ".join(done.stderr.split())
        self.timers = {name: float(ms) for name, ms in map(str.split, done.stdout.splitlines())}
        self.kernels = {kernel["name"]: kernel for kernel in self.result["kernels"]}

    def __getitem__(self, name):
        return self.kernels[name]["cards"]["h100"]


@pytest.fixture(scope="module")
def profile(tmp_path_factory):
    made = Profile(tmp_path_factory.mktemp("profile"))
    assert made.result["outcome"] == "passed", made.shown
    return made


def test_atomics_queue_by_sector_unless_the_compiler_joins_them(profile):
    queue = {name: profile[name]["limits"]["atomics on one address"] for name in profile.kernels}
    assert queue["one_bin"] == pytest.approx(32 * queue["one_total"])
    assert queue["one_bin"] > queue["few_bins"] > 30 * queue["many_bins"]
    assert profile["few_bins"]["limiter"] == "atomics on one address"
    assert profile["few_bins"]["line"] == line_of("few_bins")


def test_rivals_make_a_swap_try_again_and_look_before_each_other_has_acted(profile):
    assert profile["add_by_swaps"]["ms"] == pytest.approx(2.44, rel=0.3)
    assert profile["add_by_swaps"]["line"] == line_of("add_by_swaps")
    assert profile["claim_slots"]["ms"] < 0.005
    assert profile["look_first"]["ms"] == pytest.approx(0.051, rel=0.35)
    assert profile.kernels["look_first"]["global_atomics"] < 500


def test_local_memory_is_blamed_with_its_line(profile):
    card = profile["local_array"]
    assert (card["limiter"], card["line"]) == ("L2 bandwidth", line_of("local_array"))
    assert f"estimated.cu:{card['line']}: its data is in local memory" in profile.shown


def test_gather_is_served_by_the_level_that_holds_its_table(profile):
    large, middling, small = (
        card for name in profile.kernels if "gather" in name for card in [profile[name]]
    )
    assert (large["limiter"], large["causes"]) == ("DRAM bandwidth", ["scattered-accesses"])
    assert (middling["limiter"], middling["line"]) == ("L2 bandwidth", line_of("gather"))
    assert large["ms"] > 2 * middling["ms"] > 3 * small["ms"]


def test_dependent_loads_wait_for_dram_or_for_what_a_fill_left_in_l2(profile):
    assert (profile["chase"]["limiter"], profile["chase"]["line"]) == (
        "memory latency",
        line_of("chase"),
    )
    assert profile.timers["cold"] == pytest.approx(100 * 705 / 1.98e6, rel=0.2)
    assert profile.timers["warm"] == pytest.approx(100 * 296 / 1.98e6, rel=0.35)


def test_idle_lanes_and_idle_blocks_save_nothing(profile):
    for name, cause in (("one_lane", "divergence"), ("one_block", "uneven-blocks")):
        assert profile[name]["ms"] == pytest.approx(profile["even"]["ms"], rel=0.15)
        assert cause in profile[name]["causes"]
        assert profile[name]["line"] == line_of("iterate")


def test_one_block_more_doubles_the_work_of_a_multiprocessor(profile):
    limits = (profile[name]["limits"]["arithmetic"] for name in ("one_more_block", "even"))
    assert next(limits) == pytest.approx(2 * next(limits), rel=0.02)
    assert "partial-wave" in profile["one_more_block"]["causes"]


def test_tensor_cores_have_their_own_peak_and_nothing_passes_one(profile):
    assert profile["products"]["peak_kind"] == "tensor"
    assert profile["products"]["peak_gflops"] == pytest.approx(16 * profile["even"]["peak_gflops"])
    for kernel in profile.kernels.values():
        for card in kernel["cards"].values():
            assert card["gflops"] <= card["peak_gflops"]
            assert card["gbs"] <= card["peak_gbs"]


def test_timers_read_the_estimate_and_streams_overlap(profile):
    assert profile.timers["few_bins"] == pytest.approx(profile["few_bins"]["ms"], rel=1e-4)
    assert profile.timers["two_streams"] < 0.6 * profile.timers["one_stream"]
    assert "are estimates for the H100, not measurements" in profile.shown
    assert "for one launch of 132 blocks of 256 threads" in profile.shown


def test_sampled_launch_is_estimated_whole(profile, tmp_path):
    sampled = Profile(tmp_path, "--time-limit", "4", "--", "large")
    assert sampled.kernels["even"]["sampled_blocks"] < 132 * 960
    busy = (it["even"]["limits"]["arithmetic"] for it in (sampled, profile))
    assert next(busy) == pytest.approx(960 * 5 * next(busy), rel=0.03)
