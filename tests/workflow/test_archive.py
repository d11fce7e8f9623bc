import io
import json
import os
import secrets
import subprocess
import tarfile

import numpy as np
import pandas as pd
import pytest
import yaml
from checkouts import NO_PUBLIC_STUDY, SMALL
from mirror import find_mirror

from replication.publication.archive import write_archive
from replication.studies.sources import read_sources

pytestmark = pytest.mark.workflow

DEPOSIT = "results/archive/complementarity.tar.gz"
ANOTHER_PROCESSOR = {  # an x86-64 with no AVX and no fused multiply-add
    "ATEN_CPU_CAPABILITY": "default",
    "NUMBA_CPU_NAME": "generic",
    "OPENBLAS_CORETYPE": "Nehalem",
    "NPY_DISABLE_CPU_FEATURES": "X86_V3 X86_V4 AVX512_ICL AVX512_SPR",
    "GLIBC_TUNABLES": "glibc.cpu.hwcaps=-AVX2,-FMA,-AVX512F",
}


def members(checkout):
    with tarfile.open(checkout / DEPOSIT) as tar:
        return {entry.name.removeprefix("complementarity/"): tar.extractfile(entry).read() for entry in tar}


@pytest.fixture(scope="module")
def archived(reference, tmp_path_factory):
    checkout = reference.copy_to(tmp_path_factory.mktemp("archived") / "checkout")
    checkout.environment["OPENAI_API_KEY"] = key = f"sk-{secrets.token_hex(16)}"
    (checkout / ".env").write_text(f"OPENAI_API_KEY={key}")
    (checkout / "results/tables/left_over.csv").write_text("a\n1\n")
    checkout.run("archive")
    return checkout


def test_the_deposit_holds_the_sources_results_and_their_provenance(archived, tmp_path):
    subprocess.run(["tar", "xzf", archived / DEPOSIT], cwd=tmp_path, check=True)
    (top,) = tmp_path.iterdir()
    subprocess.run(["sha256sum", "--check", "--quiet", "SHA256SUMS"], cwd=top, check=True)
    held = members(archived)

    assert set(archived.git("ls-files").splitlines()) <= set(held)
    assert os.access(top / "run", os.X_OK)
    for file in [*archived.root.glob("results/figures/*"), *archived.root.glob("results/tables/[!l]*")]:
        assert held[str(file.relative_to(archived.root))] == file.read_bytes()
    assert {"results/report.pdf", "CITATION.cff", "mirror/tess/df_experiments.rds"} <= set(held)
    assert "results/tables/left_over.csv" not in held

    provenance = json.loads(held["provenance.json"])
    assert provenance["commit"] == archived.git("rev-parse", "HEAD")
    assert provenance["tree_was_clean"] is False  # .env
    assert (
        provenance["embedding_model"]["revision"] == yaml.safe_load(held["config.yaml"])["topics"]["revision"]
    )
    assert b"\nbertopic==" in held["environments/topics.txt"]
    assert b"\nnumpy=" in held["environments/analysis.txt"]
    assert b"\nsnakemake==" in held["environments/driver.txt"]


def test_the_deposit_holds_nothing_private_or_unlicensed(archived):
    held = members(archived)
    everything = b"\n".join(held.values())
    assert archived.environment["OPENAI_API_KEY"].encode() not in everything
    assert bytes(archived.root) not in everything
    assert bytes(find_mirror()) not in everything

    unlicensed = [
        source for source in read_sources(archived / "resources/sources.tsv") if not source.may_be_shared
    ]
    assert {"support", "chexpert", "cifar10h"} < {source.dataset for source in unlicensed}
    for source in unlicensed:
        assert f"mirror/{source.path}" not in held
        assert f"| no | {source.address} | {source.sha256} |".encode() in held["LICENSES.md"]
    for name in ["forecasts/{}.csv", "audits/{}.html"]:
        studies = ["support", "chexpert", "cifar10h", "forecastbench", "imf", "tess"]
        assert [study for study in studies if f"results/{name.format(study)}" in held] == ["imf", "tess"]
    assert "results/statistics/atlas/cifar10h.csv" in held
    assert b",debate_agent,baseline,0.0," not in b"".join(
        held[name] for name in held if name.endswith(".csv")
    )

    stimuli = pd.read_csv(find_mirror() / "tess/conditions.csv")["condition.text"].dropna()
    ours = b"\n".join(content for name, content in held.items() if not name.startswith("mirror/"))
    assert not [text for text in stimuli if len(text) > 100 and text[20:80].encode() in ours]


def test_archiving_again_elsewhere_gives_the_same_bytes(archived, tmp_path):
    again = archived.copy_to(tmp_path / "again")
    (again / DEPOSIT).unlink()
    again.run("archive")
    assert (again / DEPOSIT).read_bytes() == (archived / DEPOSIT).read_bytes()


def test_the_deposit_passes_verification_on_another_processor(archived, tmp_path):
    elsewhere = archived.copy_to(tmp_path / "elsewhere")
    elsewhere.environment.update(ANOTHER_PROCESSOR)
    assert "Differences: none" in elsewhere.run("verify")


def test_stale_results_are_rebuilt_before_they_are_packed(archived, tmp_path):
    changed = archived.copy_to(tmp_path / "changed")
    changed.configure(headline_forecasters={"tess": "gpt-3.5-turbo"})
    assert changed.pending("archive") == {"draw_errors", "report", "archive"}


def test_a_download_damaged_without_a_trace_is_not_packed(built):
    file = built / "resources/downloads/tess/studies.csv"
    before = file.stat()
    file.write_bytes(file.read_bytes().replace(b"TRUE", b"true"))
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    built.run("archive", succeeds=False)
    assert "Damaged download" in built.tracebacks()
    assert not (built / DEPOSIT).exists()


@pytest.fixture
def with_own_study(checkout, tmp_path):
    rng = np.random.default_rng(0)
    truth = rng.normal(size=60)
    columns = {"truth": truth, "human": truth + rng.normal(size=60), "ai": truth + rng.normal(size=60)}
    table = tmp_path / "ledger.csv"
    pd.DataFrame({"item": [f"takeover-{i}" for i in range(60)], **columns}).to_csv(table, index=False)
    checkout.configure(studies=NO_PUBLIC_STUDY | {"confidential": {"table": str(table)}}, **SMALL)
    return checkout


def test_a_study_on_an_own_table_leaves_no_trace_and_the_rest_passes_verification(with_own_study):
    with_own_study.configure(studies={"escape_room": True})
    assert "Differences: none" in with_own_study.run("archive", "verify")
    held = members(with_own_study)
    traces = [name for name, content in held.items() if b"confidential" in content or b"takeover-" in content]
    assert [name for name in traces if not name.startswith("tests/")] == []
    assert set(pd.read_csv(io.BytesIO(held["results/tables/atlas.csv"])).study) == {"escape_room"}


def test_an_own_table_is_packed_if_the_settings_say_so_and_an_altered_number_fails(with_own_study, tmp_path):
    with_own_study.configure(archive={"include_own_tables": True})
    with_own_study.run("archive")
    held = members(with_own_study)
    assert "resources/topics/confidential.clusterings.json" in held
    assert held["own_tables/confidential.csv"] == (tmp_path / "ledger.csv").read_bytes()

    table = pd.read_csv(io.BytesIO(held["results/tables/table_1.csv"]))
    table.loc[0, "ai_mse"] *= 1.001
    held["results/tables/table_1.csv"] = table.to_csv(index=False).encode()
    del held["SHA256SUMS"]
    write_archive(held, tmp_path / "altered.tar.gz")  # with sums that match

    output = with_own_study.run("verify", tmp_path / "altered.tar.gz", succeeds=False)
    assert "Differences: 1." in output
    assert "results/tables/table_1.csv, row 2, ai_mse" in output
