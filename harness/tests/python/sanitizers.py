"""The few tests that cannot hold when the harness is built with a sanitizer."""

import pytest

from cuda_katas.setup import harness


def _skip_under(flag, reason):
    if any(it.startswith(flag) for it in harness.build({}).link_flags):
        pytest.skip(reason)


def reads_raw_memory():
    _skip_under("-fsanitize", "it reads raw memory on purpose, which a sanitizer guards and moves")


def needs_distant_allocations():
    _skip_under("-fsanitize=thread", "under TSan, allocations lie too close together")


def interrupts_a_host_loop():
    _skip_under("-fsanitize=thread", "TSan holds a timer's signal back until the loop has ended")
