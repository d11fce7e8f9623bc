name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Checks, tests and the full build
        run: .ci/run
      - name: The build through a one-node Slurm
        run: |
          sudo apt-get update
          sudo apt-get install --yes --no-install-recommends slurmctld slurmd slurm-client munge iproute2
          sudo --preserve-env env "PATH=$PATH:/usr/sbin" ./run test -m slurm
      - uses: actions/upload-artifact@v7
        with:
          name: report
          path: results/report.pdf
      - uses: actions/upload-artifact@v7
        if: failure()
        with:
          name: logs
          path: logs
