name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy,rustfmt
      - run: .ci/run
      - run: cargo install --locked cargo-deny cargo-semver-checks
      - run: cargo xtask release-check deny semver

  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # The oldest runners, so that the programs start on older systems.
          - { os: ubuntu-22.04, platform: linux-x64, program: terret }
          - { os: ubuntu-22.04-arm, platform: linux-arm64, program: terret }
          - { os: macos-14, platform: darwin-arm64, program: terret }
          - { os: windows-2022, platform: win32-x64, program: terret.exe }
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - name: Test (the test home needs a Unix)
        if: runner.os != 'Windows'
        run: cargo test --locked --workspace
      - run: cargo build --locked --release
      - name: Import, search, wire, back up and unwire
        env:
          TERRET: target/release/${{ matrix.program }}
        run: |
          echo '{"harness":"codex","nativeId":"s","turns":[{"user":"Feed the walrus","assistant":"Fed"}]}' | "$TERRET" history import -
          "$TERRET" search walrus | grep "Feed the walrus"
          "$TERRET" install codex
          "$TERRET" doctor
          "$TERRET" base backup "$RUNNER_TEMP/backup"
          "$TERRET" base restore "$RUNNER_TEMP/backup" --approved
          "$TERRET" uninstall --all
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          path: target/release/${{ matrix.program }}

  # It makes a release's files, and publishes nothing.
  dist:
    if: startsWith(github.ref, 'refs/tags/')
    needs: [check, build]
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - uses: actions/download-artifact@v4
        with:
          path: target/programs
      - run: chmod +x target/programs/linux-x64/terret
      - run: cargo xtask dist --program target/programs/linux-x64/terret --others target/programs
      - uses: actions/upload-artifact@v4
        with:
          name: release
          path: target/dist
