"""`annotate` and `features` on a real Ray cluster, on this machine."""

import os
import signal
import threading
from contextlib import suppress

import psutil
import pytest

from pipeline.core.settings import Runtime
from pipeline.core.tables import folder_digest
from pipeline.language.text.annotate import AnnotateSettings, annotate
from pipeline.learning.features.computing import extract_features
from pipeline.reading.backbones.settings import FeatureSettings


@pytest.fixture(scope="module")
def address():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")  # on any system, this keeps Ray to loopback
        patch.setenv("RAY_USAGE_STATS_ENABLED", "0")
        from ray.cluster_utils import Cluster

        head = {"num_cpus": 1, "include_dashboard": False, "node_ip_address": "127.0.0.1", "object_store_memory": 2**27}
        cluster = Cluster(initialize_head=True, head_node_args=head, shutdown_at_exit=False)
        yield cluster.address
        cluster.shutdown()


def kill_a_busy_worker(killed, finished):
    while not killed and not finished.wait(0.05):
        for process in psutil.Process().children(recursive=True):
            with suppress(psutil.Error):
                if process.cmdline()[:1] == ["ray::_call"]:
                    os.kill(process.pid, signal.SIGKILL)
                    killed.append(process.pid)


def test_annotations_are_the_same_though_a_worker_is_killed(yang, address, tmp_path):
    killed, finished = [], threading.Event()
    threading.Thread(target=kill_a_busy_worker, args=(killed, finished), daemon=True).start()
    try:
        annotate(yang.data / "corpus", tmp_path, AnnotateSettings(), None, Runtime(ray_address=address).cluster())
    finally:
        finished.set()
    assert killed and folder_digest(tmp_path) == folder_digest(yang.data / "annotate")


def test_features_are_the_same(yang, address, tmp_path):
    settings = FeatureSettings(**yang.params["features"]["grid"])
    extract_features(yang.data / "corpus" / "images", tmp_path, settings, Runtime(ray_address=address, device="cpu"))
    assert folder_digest(tmp_path) == folder_digest(yang.data / "features" / "grid")


def test_a_cluster_without_gpus_is_not_waited_for(yang, address, tmp_path):
    settings = FeatureSettings(**yang.params["features"]["grid"])
    with pytest.raises(ValueError, match="the Ray cluster has no GPU"):
        extract_features(
            yang.data / "corpus" / "images", tmp_path, settings, Runtime(ray_address=address, device="cuda")
        )


def test_a_vision_towers_features_are_the_same(vision, address, tmp_path):
    settings = FeatureSettings(**vision.params["features"]["smolvlm"])
    extract_features(vision.data / "corpus" / "images", tmp_path, settings, Runtime(ray_address=address, device="cpu"))
    assert folder_digest(tmp_path) == folder_digest(vision.data / "features" / "smolvlm")
