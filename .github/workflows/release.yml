name: Release

# A tag publishes. A run by hand builds and tests the same files, and publishes nothing.
on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions: {}

concurrency:
  group: release-${{ github.ref }}

jobs:
  test:
    name: Test
    uses: ./.github/workflows/test.yml # zizmor: ignore[self-repository] actionlint refuses "$/"
    permissions:
      contents: read

  source:
    name: Build the sdist
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pages: read # to ask for the manual's address
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
        with:
          python-version: "3.14"
      - name: Fill in the addresses of this repository, its manual and the package
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          if manual=$(gh api "repos/$GITHUB_REPOSITORY/pages" --jq .html_url); then
            python tools/fill_addresses.py --manual "$manual" \
              --repository "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
          else
            echo "::warning::A release needs GitHub Pages, with GitHub Actions as its source."
            test "$GITHUB_EVENT_NAME" = workflow_dispatch
          fi
      # No pure wheel is published: pip would take it where it could have built the kernel.
      - name: Build and check
        run: |
          python -m pip install build twine
          python -m build --sdist
          python -m twine check --strict dist/*
      - name: Check that the tag is the version
        if: github.event_name == 'push'
        run: test -f "dist/draughts_core-${GITHUB_REF_NAME#v}.tar.gz"
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: dist-source
          path: dist/*

  # They are built from the sdist, so they have its addresses and show that it is whole.
  wheels:
    name: Build wheels (${{ matrix.platform }}, ${{ matrix.os }})
    needs: source
    strategy:
      fail-fast: false
      matrix:
        include:
          - { platform: linux, os: ubuntu-latest }
          - { platform: linux, os: ubuntu-24.04-arm }
          - { platform: macos, os: macos-latest }
          - { platform: windows, os: windows-latest }
          - { platform: windows, os: windows-11-arm }
          - { platform: pyodide, os: ubuntu-latest }
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
        with:
          python-version: "3.14"
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: dist-source
          path: source
      - name: Build and test
        shell: bash
        env:
          CIBW_PLATFORM: ${{ matrix.platform }}
        run: |
          python -m pip install cibuildwheel==4.4.0
          python -m cibuildwheel --output-dir dist source/*.tar.gz
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: dist-${{ matrix.platform }}-${{ matrix.os }}
          path: dist/*

  manual:
    name: Build the manual
    runs-on: ubuntu-latest
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
        with:
          python-version: "3.11"
      - run: python tools/fill_addresses.py # the install lines alone
      - run: make docs
      - uses: actions/upload-pages-artifact@fc324d3547104276b827a68afc52ff2a11cc49c9 # v5.0.0
        with:
          path: build/docs/html
          retention-days: 30 # as long as a job can be run again

  publish-manual:
    name: Publish the manual
    if: github.event_name == 'push'
    needs: [test, wheels, manual]
    runs-on: ubuntu-latest
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    permissions:
      pages: write # to deploy
      id-token: write # to prove where the pages come from
    steps:
      - id: deploy
        uses: actions/deploy-pages@cd2ce8fcbc39b97be8ca5fce6e763baed58fa128 # v5.0.0

  # This comes last, as an upload to PyPI cannot be done again.
  publish:
    name: Publish to PyPI
    if: github.event_name == 'push'
    needs: publish-manual
    runs-on: ubuntu-latest
    environment: pypi
    permissions:
      id-token: write # for trusted publishing
    steps:
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          pattern: dist-*
          path: dist
          merge-multiple: true
      - uses: pypa/gh-action-pypi-publish@dc37677b2e1c63e2034f94d8a5b11f265b73ba33 # v1.14.2
