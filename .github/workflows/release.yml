# A version's tag makes a draft release. Started by hand on a branch, this only builds the files.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    uses: ./.github/workflows/ci.yml

  build:
    strategy:
      fail-fast: false
      matrix:
        # Each target is built on its own kind of machine, so that its wheel can be tried there.
        include:
          - target: x86_64-unknown-linux-gnu
            os: ubuntu-24.04
            arguments: --zig --compatibility manylinux2014
          - target: aarch64-unknown-linux-gnu
            os: ubuntu-24.04-arm
            arguments: --zig --compatibility manylinux2014
          - target: x86_64-apple-darwin
            os: macos-15-intel
          - target: aarch64-apple-darwin
            os: macos-15
          - target: x86_64-pc-windows-msvc
            os: windows-2025
          - target: aarch64-pc-windows-msvc
            os: windows-11-arm
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - uses: dtolnay/rust-toolchain@stable
        with:
          targets: ${{ matrix.target }}
      - run: pip install --requirement packaging/requirements.txt
      - run: npm install --global --ignore-scripts @anthropic-ai/mcpb@2.1.2
      - run: packaging/release ${{ matrix.target }} dist ${{ matrix.arguments }}
      - run: pip install --no-index dist/*.whl && broker demo
      - name: The programs need no C runtime that a new Windows lacks
        if: runner.os == 'Windows'
        run: |
          python -m zipfile --extract dist/*.whl wheel
          ls wheel/*.data/scripts/*.exe
          if grep -il vcruntime140 wheel/*.data/scripts/*.exe; then exit 1; fi
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist
          if-no-files-found: error

  draft:
    if: github.ref_type == 'tag'
    needs: [test, build]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - run: packaging/checksums "$GITHUB_REF_NAME" dist
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes -- dist/*
        env:
          GH_TOKEN: ${{ github.token }}
