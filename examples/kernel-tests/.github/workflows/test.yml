name: test

on: [push, pull_request]

permissions:
  contents: read

jobs:
  kernels:
    # An ordinary runner: no GPU and no CUDA.
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: npm install
      - run: npx uvu tests '.test.js$'
      - run: npx ptxkit test tests --checks all --schedules 4 --reporter github
