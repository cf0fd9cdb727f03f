# Builds every artefact for a tag such as v0.1.0, and keeps them with the run. It publishes only the Swift package.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  RUSTUP_TOOLCHAIN: "1.95"
  TOWLINE_DOWNLOAD_URL: ${{ github.server_url }}/${{ github.repository }}/releases/download/${{ github.ref_name }}

jobs:
  test:
    uses: ./.github/workflows/test.yml

  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # The containers have an old glibc, so that the wheel and the addon load on old systems.
          - platform: linux-x64
            runner: ubuntu-24.04
            container: quay.io/pypa/manylinux_2_28_x86_64
            artefacts: crates sdist wheel npm
          - platform: linux-arm64
            runner: ubuntu-24.04-arm
            container: quay.io/pypa/manylinux_2_28_aarch64
            artefacts: wheel npm
          - platform: darwin-arm64
            runner: macos-15
            artefacts: wheel npm swift
          - platform: darwin-x64
            runner: macos-15-intel
            artefacts: wheel npm
          - platform: win32-x64
            runner: windows-2025
            artefacts: wheel npm
    name: ${{ matrix.platform }}
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    timeout-minutes: 90
    env:
      PYTHON: ${{ matrix.container && 'python3.11' || 'python' }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - if: ${{ !matrix.container }}
        uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - if: matrix.container
        name: Install rustup, and trust the checkout
        run: |
          curl --proto '=https' -fsS https://sh.rustup.rs | sh -s -- -y --default-toolchain none
          echo "$HOME/.cargo/bin" >>"$GITHUB_PATH"
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - name: Check that the tag is the version
        run: test "$GITHUB_REF_NAME" = "v$(tools/version)"
      - run: tools/release ${{ matrix.artefacts }}
      - uses: actions/upload-artifact@v5
        with:
          name: towline-${{ matrix.platform }}
          path: dist/
          if-no-files-found: error

  # Actions written in JavaScript do not run in Alpine on Arm, so only the build is in the container.
  build-musl:
    strategy:
      fail-fast: false
      matrix:
        include:
          - platform: linux-x64-musl
            runner: ubuntu-24.04
          - platform: linux-arm64-musl
            runner: ubuntu-24.04-arm
    name: ${{ matrix.platform }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
      - name: Build the wheel and the addon, then install and run them
        run: |
          docker run --rm --init --volume "$PWD:/work" --workdir /work "rust:$RUSTUP_TOOLCHAIN-alpine" sh -ec '
            apk add bash coreutils git libgcc libstdc++ musl-dev nodejs npm patchelf python3
            git config --global --add safe.directory /work
            tools/release wheel npm
            tests/packages/run node python'
      - uses: actions/upload-artifact@v5
        with:
          name: towline-${{ matrix.platform }}
          path: dist/
          if-no-files-found: error

  # Xcode takes a package from a repository's version tags, and this repository's tags hold the source package.
  swift:
    needs: [test, build]
    runs-on: macos-15
    timeout-minutes: 30
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v5
        with:
          name: towline-darwin-arm64
          path: dist
      - name: Publish the xcframework
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" --verify-tag --notes "See CHANGELOG.md." dist/*.xcframework.zip
      - name: Publish the package
        env:
          TOKEN: ${{ secrets.SWIFT_PACKAGE_TOKEN }}
        run: >-
          bindings-swift/release/publish dist/TowlineSwift-*.tgz
          "https://x-access-token:$TOKEN@github.com/$GITHUB_REPOSITORY-swift.git"

  swift-example:
    needs: swift
    runs-on: macos-15
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - name: Build the example app against the published package
        run: |
          bindings-swift/release/example "https://github.com/$GITHUB_REPOSITORY-swift.git" \
            "${GITHUB_REF_NAME#v}" "$RUNNER_TEMP/example"
          cd "$RUNNER_TEMP/example"
          swift build
          xcodebuild -scheme ChatApp -destination platform=macOS build
