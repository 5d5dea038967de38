# Copy to .github/workflows/claims.yml, and set the repository variable TRILEMMA_GIT_URL.
name: claims
on: [push, pull_request]

jobs:
  check:
    runs-on: ubuntu-latest
    container: debian:12
    steps:
      - run: apt-get update && apt-get install -y git
      - uses: actions/checkout@v4
      - name: Install trilemma
        env:
          URL: ${{ vars.TRILEMMA_GIT_URL }}
        run: |
          git clone --depth 1 "$URL" /opt/trilemma && cd /opt/trilemma
          scripts/setup build
          cmake -S . -B build -G Ninja && cmake --build build && cmake --install build
      - run: trilemma check paper.claims --trials 100000 --junit trilemma-out/junit.xml
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: certificates
          path: trilemma-out
