# A tag such as v1.2.3 makes a draft release. Started by hand, it only builds. docs/releasing.md lists the settings.
name: release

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
  build:
    strategy:
      matrix:
        include:
          # The oldest Linux runner, since its C library is the oldest that the programs will run with.
          - { runner: ubuntu-22.04, packages: archive deb wheel }
          - { runner: ubuntu-22.04-arm, packages: archive deb wheel }
          - { runner: macos-15, packages: archive wheel }
          - { runner: macos-15-intel, packages: archive wheel }
          # With the C runtime linked in, a fresh Windows needs nothing more.
          - { runner: windows-2025, packages: archive wheel, rustflags: -C target-feature=+crt-static }
    runs-on: ${{ matrix.runner }}
    env:
      MACOSX_DEPLOYMENT_TARGET: "12.3"
      RUSTUP_TOOLCHAIN: "1.95"
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Refuse a tag that is not the version
        if: github.ref_type == 'tag'
        working-directory: packaging
        run: test "$GITHUB_REF_NAME" = "$(python -c 'import project; print(end="v" + project.VERSION)')"
      - name: Install the tools
        run: |
          rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
          python -m pip install maturin==1.17.0
      - name: Build
        env:
          PACKAGES: ${{ matrix.packages }}
          RUSTFLAGS: ${{ matrix.rustflags }}
          DEB_MAINTAINER: ${{ vars.DEB_MAINTAINER }}
          PUBLIC_KEY: ${{ vars.MCPTEND_UPDATE_KEY }}
          APPLE_SIGNING_IDENTITY: ${{ vars.APPLE_SIGNING_IDENTITY }}
          APPLE_TEAM_ID: ${{ vars.APPLE_TEAM_ID }}
          APPLE_CERTIFICATE: ${{ runner.os == 'macOS' && secrets.APPLE_CERTIFICATE || '' }}
          APPLE_CERTIFICATE_PASSWORD: ${{ runner.os == 'macOS' && secrets.APPLE_CERTIFICATE_PASSWORD || '' }}
          APPLE_ID: ${{ runner.os == 'macOS' && secrets.APPLE_ID || '' }}
          APPLE_PASSWORD: ${{ runner.os == 'macOS' && secrets.APPLE_PASSWORD || '' }}
        run: |
          if [ -n "$PUBLIC_KEY" ]; then
            export MCPTEND_UPDATE_KEY="$PUBLIC_KEY"
            export MCPTEND_UPDATE_FEED="$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/releases/latest/download/feed.json"
          fi
          read -ra packages <<<"$PACKAGES"
          python packaging/build "${packages[@]}"
      - name: Try the wheel
        run: |
          python -m pip install --no-index --find-links target/dist mcptend
          mcp-server-doctor --version
      - uses: actions/upload-artifact@v6
        with:
          name: dist-${{ matrix.runner }}
          path: target/dist
          if-no-files-found: error

  draft:
    if: github.event_name == 'push'
    needs: build
    runs-on: ubuntu-24.04
    environment: release
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v7
        with:
          path: target/dist
          merge-multiple: true
      - run: packaging/build checksums
      - name: Sign the update feed
        if: vars.MCPTEND_UPDATE_KEY != ''
        env:
          MCPTEND_UPDATE_KEY: ${{ vars.MCPTEND_UPDATE_KEY }}
          SECRET_KEY: ${{ secrets.MINISIGN_SECRET_KEY }}
          PASSWORD: ${{ secrets.MINISIGN_PASSWORD }}
        run: |
          sudo apt-get update
          sudo apt-get install --yes minisign
          install -m 600 /dev/stdin "$RUNNER_TEMP/minisign.key" <<<"$SECRET_KEY"
          packaging/build feed --secret-key "$RUNNER_TEMP/minisign.key" <<<"$PASSWORD"
      - name: Make the draft
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" target/dist/* --draft --verify-tag --generate-notes

  pypi:
    if: vars.PUBLISH_WHEELS == 'true'
    needs: draft
    runs-on: ubuntu-24.04
    environment: pypi
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          path: all
          merge-multiple: true
      - run: mkdir dist && mv all/*.whl dist
      - uses: pypa/gh-action-pypi-publish@release/v1
