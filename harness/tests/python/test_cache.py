"""The cache stays bounded, and takes nothing from under a process that is using it."""

import os
import shutil

import pytest

from cuda_katas.judging import cache


@pytest.fixture(autouse=True)
def small_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("KATA_HOME", str(tmp_path))
    monkeypatch.setattr(cache, "CAPACITY", 8)


def store_long_ago(keys):
    for key in keys:
        os.utime(cache.store(str(key), {"file": b"", "other": b""}), (key, key))


def test_first_of_a_key_stays():
    cache.store("key", {"file": b"first"})
    assert (cache.store("key", {"file": b"second"}) / "file").read_bytes() == b"first"


def test_least_used_go(tmp_path):
    store_long_ago(range(20))
    assert cache.find("0") is None
    assert cache.find("19")
    assert len(list((tmp_path / "cache").iterdir())) <= 8


@pytest.mark.parametrize("use", [cache.find, lambda key: cache.store(key, {"file": b""})])
def test_entry_in_use_outlasts_a_flood(use):
    store_long_ago([0])
    entry = use("0")
    for number in range(1, 20):
        cache.store(str(number), {"file": b""})
    assert (entry / "file").exists()


def test_entry_found_while_others_are_deleted_stays(monkeypatch):
    store_long_ago(range(8))
    found, delete = [], shutil.rmtree

    def find_all_then_delete(folder, **options):
        if os.listdir(folder):
            found.extend(filter(None, (cache.find(str(key)) for key in range(8))))
        delete(folder, **options)

    monkeypatch.setattr(shutil, "rmtree", find_all_then_delete)
    cache.store("new", {"file": b""})
    assert 0 < len(found) < 8
    assert all((entry / "file").exists() for entry in found)
