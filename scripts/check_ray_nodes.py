"""Count on two Ray nodes on this machine, kill one mid-run, and compare with a local count.

python scripts/check_ray_nodes.py CORPUS
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

# Loopback only, and no usage reports. Ray reads these when it is imported.
os.environ.update(RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0", RAY_USAGE_STATS_ENABLED="0")

from measuring import KOREAN_TOK
from ray.cluster_utils import Cluster

import korean_tok as kt

NODE = {
    "num_cpus": 1,
    "num_gpus": 0,
    "object_store_memory": 200_000_000,
    "node_ip_address": "127.0.0.1",
}

if __name__ == "__main__":
    cluster = Cluster(initialize_head=True, head_node_args=NODE | {"include_dashboard": False})
    try:
        second = cluster.add_node(**NODE)
        with tempfile.TemporaryDirectory() as folder:
            output = Path(folder, "counts")
            command = [*KOREAN_TOK, "count", sys.argv[1], "-o", output, "--executor", "ray"]
            with subprocess.Popen([*command, "--ray-address", cluster.address]) as run:
                while len(list(Path(folder).glob("*.partial/*/[0-9a-f]*"))) < 3:
                    assert run.poll() is None, "the run ended first; give a larger corpus"
                    time.sleep(0.1)
                cluster.remove_node(second, allow_graceful=False)
                assert run.poll() is None
                print("Killed the second node.", flush=True)
            assert run.returncode == 0
            assert kt.count(output).to_arrow().equals(kt.count(sys.argv[1]).to_arrow())
            print("The counts equal those of a local run.")
    finally:
        cluster.shutdown()
