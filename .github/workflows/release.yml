# Tests a tagged commit, and builds the files of its release. CONTRIBUTING.md has the steps around this.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    container:
      # Debian 12, with a Rust whose sources conda-forge has too.
      image: rust:1.95-bookworm
      # The tests of signals need a first process that collects orphans.
      options: --init
    env:
      # The checkout belongs to another user than the container's, and git would refuse to read it.
      GIT_CONFIG_COUNT: 1
      GIT_CONFIG_KEY_0: safe.directory
      GIT_CONFIG_VALUE_0: "*"
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: .ci/run
      - run: shim/scripts/release.sh "$GITHUB_REF_NAME" dist
      - uses: actions/upload-artifact@v4
        with:
          name: hipshim-${{ github.ref_name }}
          path: dist
          if-no-files-found: error
