name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    # Formatting and ABI baselines are those of Debian 12's tools. perf needs the privileges.
    container:
      image: debian:12
      options: --privileged
    steps:
      - name: Install git, so that the checkout is a repository
        run: apt-get update && apt-get install -y --no-install-recommends bzip2 ca-certificates git
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - name: Run every stage
        run: |
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
          .ci/run
