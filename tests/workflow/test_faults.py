import contextlib
import os
import re
import signal
import socket
import subprocess
import time

import pytest
from checkouts import SMALL

pytestmark = pytest.mark.workflow

MARKETS = "results/forecasts/markets.csv"
CIFAR = "results/forecasts/cifar10h.csv"
REGION = "results/statistics/region.csv"


@contextlib.contextmanager
def build_until(checkout, log, *arguments):
    """A build in a process group of its own, which has got as far as the job that writes `log`."""
    process = checkout.start(*arguments, start_new_session=True, stderr=subprocess.DEVNULL)
    try:
        while not (checkout / log).exists():
            assert process.poll() is None
            time.sleep(0.05)
        yield process
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def test_a_killed_build_on_one_core_goes_on_to_the_table_of_eight_cores(reference, pristine, tmp_path):
    checkout = pristine.copy_to(tmp_path / "my papers" / "check out")
    target = (
        "results/tables/table_2.csv"  # BERTopic, the one job whose threads follow the cores, is behind it
    )
    with build_until(checkout, "logs/download/network.log", "--cores", 1, target) as first:
        os.killpg(first.pid, signal.SIGSTOP)  # alive, however long the second build takes to start
        assert "cannot be locked" in checkout.run("--cores", 1, target, succeeds=False)
    assert list((checkout / ".snakemake/locks").iterdir())

    checkout.run("--cores", 1, target)

    assert target in checkout.tables()
    assert checkout.tables().items() <= reference.tables().items()


def test_a_job_that_outlives_its_killed_build_ends_before_the_next_build_starts(reference, checkout):
    with build_until(checkout, "logs/forecasts/cifar10h.log", CIFAR) as first:
        os.killpg(first.pid, signal.SIGSTOP)
        first.kill()
        first.wait()
        second = checkout.start(CIFAR, stderr=subprocess.PIPE)
        assert any("Waiting for the jobs" in line for line in second.stderr)
        os.killpg(first.pid, signal.SIGCONT)
        second.communicate()

    assert second.returncode == 0
    assert (checkout / CIFAR).read_bytes() == (reference / CIFAR).read_bytes()


def test_set_up_works_from_a_path_with_spaces(reference, pristine, tmp_path):
    checkout = pristine.copy_to(tmp_path / "my papers" / "check out")
    (checkout / ".venv").unlink()
    del checkout.environment["SNAKEMAKE_CONDA_PREFIX"]
    folders = checkout.environment["PATH"].split(os.pathsep)
    without_conda = [folder for folder in folders if not os.access(f"{folder}/conda", os.X_OK)]
    checkout.environment.update(PATH=os.pathsep.join(without_conda), XDG_CACHE_HOME=str(tmp_path / "cache"))

    assert "Installing conda" in checkout.run(MARKETS)

    assert (checkout / MARKETS).read_bytes() == (reference / MARKETS).read_bytes()


def test_a_damaged_download_is_noticed_and_its_remedy_works(built):
    expected = (built / MARKETS).read_bytes()
    file = built / "resources/downloads/forecastbench/2025-10-26/llm_gpt-5.4.json"
    file.write_bytes(file.read_bytes().replace(b"0.05", b"0.95"))

    built.run(MARKETS, succeeds=False)
    assert "Damaged download" in built.tracebacks()
    assert file.name in built.tracebacks()

    file.unlink()
    built.run(MARKETS)
    assert (built / MARKETS).read_bytes() == expected


def test_with_no_network_the_rest_is_built_and_a_few_lines_say_what_is_missing(checkout):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))  # ours, and not listening
        nowhere = f"http://127.0.0.1:{closed.getsockname()[1]}"
        listing = checkout / "resources/sources.tsv"
        header, *rows = listing.read_text().splitlines()
        rows = ["\t".join([*row.split("\t")[:-1], f"{nowhere}/file"]) for row in rows]
        listing.write_text("\n".join([header, *rows]))
        checkout.configure(mirrors=[], **SMALL)
        checkout.environment.update(
            COMPLEMENTARITY_MIRROR="", HF_ENDPOINT=nowhere, HF_HUB_CACHE=str(checkout / "empty"), no_proxy="*"
        )
        output = checkout.run(succeeds=False)

    message = output[output.index("Some files could not be downloaded") :].partition("./run offline")[0]
    assert "logs/missing_files.log" in message and "COMPLEMENTARITY_MIRROR" in message
    assert len(message.splitlines()) <= 3
    assert nowhere not in output
    assert set(re.findall(r"Error in rule (\w+)", output)) == {"check_network", "download_embedding_model"}
    listed = (checkout / "logs/missing_files.log").read_text()
    assert all(name in listed for name in ["2024-07-21/questions.json", "tess/df_predictions.rds", "MiniLM"])
    assert (checkout / "results/figures/figure_4.pdf").exists()
    assert not (checkout / "results/tables/table_1.csv").exists()


NO_FLOCK = """
import errno, fcntl
def flock(*arguments):
    raise OSError(errno.ENOSYS, "Function not implemented")
fcntl.flock = flock
"""


def test_with_no_flock_a_killed_build_is_unlocked_by_hand_and_goes_on(checkout, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(NO_FLOCK)
    checkout.environment["PYTHONPATH"] = str(tmp_path)
    with build_until(checkout, "logs/region.log", REGION):
        pass
    assert "cannot be locked" in checkout.run("--forceall", REGION, succeeds=False)
    checkout.run("--unlock")
    checkout.run(REGION)
    assert REGION in checkout.tables()


# Snakemake starts afresh for a `run:` job, as it does for every job on a cluster.
TWO_JOBS = """
rule first:
    output: touch("first")
    shell: "sed -i 's/cost: 0.3/cost: 0.4/' config.yaml"

rule second:
    input: "first"
    output: "second"
    params: cost=config["synthetic"]["cost"]
    run: Path(output[0]).write_text(str(params.cost))
"""


def test_a_queued_job_fails_if_the_settings_were_edited_after_the_build_began(checkout):
    with (checkout / "Snakefile").open("a") as snakefile:
        snakefile.write(TWO_JOBS)
    assert "changed after this build began" in checkout.run("second", succeeds=False)
    assert not (checkout / "second").exists()
    checkout.run("second")
    assert (checkout / "second").read_text() == "0.4"
