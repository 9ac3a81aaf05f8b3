name: test
on: [push, pull_request]
permissions:
  contents: read
jobs:
  test:
    runs-on: ubuntu-latest
    container:
      image: debian:12
      # bpftrace needs this; without it, its tests skip.
      options: --privileged
    timeout-minutes: 40
    steps:
      - run: apt-get -qq update && apt-get -qq install git
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$PWD"
      - run: ci/quickstart
      - uses: ./ci/action
        with:
          packages: rpms/sdt-on/*.rpm
          options: --strict --against heapsort/probes.d
      - run: .ci/run
