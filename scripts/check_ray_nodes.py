"""Two Ray nodes on this machine read and count files. One is killed, and the result is checked.

python scripts/check_ray_nodes.py CORPUS
"""

import contextlib
import os
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

# Loopback only, and no usage reports. Ray reads these when it is imported.
os.environ.update(RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0", RAY_USAGE_STATS_ENABLED="0")

import psutil
from benchmarks.measuring import KOREAN_TOK
from ray.cluster_utils import Cluster

import korean_tok as kt

NODE = {
    "num_cpus": 1,
    "num_gpus": 0,
    "object_store_memory": 200_000_000,
    "node_ip_address": "127.0.0.1",
}


def readers(corpus):
    """The nodes whose workers are seen to have a file of the corpus open."""
    nodes, deadline = set(), time.monotonic() + 5
    while len(nodes) < 2 and time.monotonic() < deadline:
        for process in psutil.Process().children(recursive=True):
            with contextlib.suppress(psutil.Error):
                opened = (Path(file.path) for file in process.open_files())
                if any(path.is_relative_to(Path(corpus).resolve()) for path in opened):
                    nodes |= {p.pid for p in process.parents() if p.name() == "raylet"}
    return nodes


def refuse_web_requests():
    """Make the proxy a port that never answers. It stays ours while the returned socket is open.

    Even with usage reports off, a cluster calls the clouds' metadata addresses and Ray's makers.
    """
    closed_port = socket.socket()
    closed_port.bind(("127.0.0.1", 0))
    proxy = f"http://127.0.0.1:{closed_port.getsockname()[1]}"
    os.environ.update(http_proxy=proxy, https_proxy=proxy, no_proxy="127.0.0.1,localhost")
    return closed_port


if __name__ == "__main__":
    closed_port = refuse_web_requests()
    cluster = Cluster(initialize_head=True, head_node_args=NODE | {"include_dashboard": False})
    try:
        second = cluster.add_node(**NODE)
        with tempfile.TemporaryDirectory() as folder:
            output = Path(folder, "counts")
            command = [*KOREAN_TOK, "count", sys.argv[1], "-o", output, "--executor", "ray"]
            log = Path(folder, "log")
            command += ["--ray-address", cluster.address]
            with log.open("w") as stream, subprocess.Popen(command, stderr=stream) as run:
                while len(list(Path(folder).glob("*.partial/*/[0-9a-f]*"))) < 3:
                    assert run.poll() is None, "the run ended first; give a larger corpus"
                    time.sleep(0.1)
                print("Nodes that have the corpus open:", len(readers(sys.argv[1])), flush=True)
                cluster.remove_node(second, allow_graceful=False)
                assert run.poll() is None
                print("Killed the second node.", flush=True)
            assert run.returncode == 0 and "sent from here" not in log.read_text()
            assert kt.count(output).to_arrow().equals(kt.count(sys.argv[1]).to_arrow())
            print("The counts equal those of a local run.")
    finally:
        cluster.shutdown()
        closed_port.close()
