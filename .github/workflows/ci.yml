# The same scripts as anywhere else, in the Debian that they are written for.
name: CI
on:
  push:
  pull_request:
permissions:
  contents: read
jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with: {fetch-depth: 0} # for the examples of older releases
      - run: docker build -f ci/Containerfile --target source -t quern-ci .
      - run: docker run --rm quern-ci .ci/run
  release:
    if: startsWith(github.ref, 'refs/tags/')
    runs-on: ubuntu-latest
    timeout-minutes: 240
    steps:
      - uses: actions/checkout@v4
        with: {fetch-depth: 0} # for the examples of older releases
      - run: docker build -f ci/Containerfile --target source -t quern-ci .
      - run: docker run --name release quern-ci ci/release
      - run: docker cp release:/quern/build-release/packages .
      - uses: actions/upload-artifact@v4
        with:
          name: packages
          path: packages/quern*.*
