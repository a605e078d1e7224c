name: check
on: [push, pull_request]
permissions:
  contents: read
jobs:
  own-text:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: ./
        with:
          args: check . --exclude examples
