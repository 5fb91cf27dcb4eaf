# Copy this to .github/workflows/, and CMakePresets.json to the top of your project, which must call
# gpu_sharding_install(DESTINATION tests). Make the job `merge` a required check.
#
# It builds once without a GPU, runs four shards on each of two kinds of GPU runner, and fails unless
# every case passed on both. The GPU runners need only ctest. docs/machines.md explains the rest.
name: GPU tests
"on":
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      # They are fetched only here, because all shards must reuse the same results.
      - name: Fetch the last results of main
        if: github.event_name == 'pull_request'
        uses: actions/cache/restore@v4
        with:
          path: main-results
          key: main-results-${{ github.run_id }}
          restore-keys: main-results-
      - name: Build
        run: |
          cmake --preset release
          cmake --build --preset release --parallel "$(nproc)"
          cmake --install build --prefix installed
          mkdir -p main-results  # If it is empty, every case runs.
          # An artifact would lose the files' modes.
          tar -cf tests.tar CMakePresets.json main-results -C installed tests
      - uses: actions/upload-artifact@v4
        with:
          name: tests
          path: tests.tar
          overwrite: true

  test:
    needs: build
    strategy:
      fail-fast: false
      matrix:
        gpu: [a100, h100]  # Your runners' labels. Name the same kinds in --expect below.
        shard: [1, 2, 3, 4]
    runs-on: [self-hosted, "${{ matrix.gpu }}"]
    env:
      GPU_SHARDING_SHARD: ${{ matrix.shard }}/4
      GPU_SHARDING_RESULTS: results
      GPU_SHARDING_REUSE: main-results
      GPU_SHARDING_RESUME: "ON"
    steps:
      - name: Remove what an earlier job left on this runner
        run: rm -rf build tests tests.tar main-results results
      - uses: actions/download-artifact@v4
        with:
          name: tests
      - name: Fetch this shard's earlier results, to resume from them
        if: github.run_attempt != '1'
        uses: actions/download-artifact@v4
        with:
          pattern: results-${{ matrix.gpu }}-${{ matrix.shard }}  # Unlike a name, it may match none.
          merge-multiple: true
          path: results
      - name: Test
        timeout-minutes: 60
        run: |
          tar -xf tests.tar
          mv tests build  # The preset looks for the tests there.
          ctest --preset quick -j "$(nproc)"
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: results-${{ matrix.gpu }}-${{ matrix.shard }}
          path: results
          overwrite: true

  merge:
    needs: test
    if: always()  # A required check that was skipped would count as green.
    runs-on: ubuntu-latest
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: tests
      - uses: actions/download-artifact@v4
        with:
          pattern: results-*
          path: results
      - name: Merge
        run: |
          tar -xf tests.tar
          tests/gpu-sharding/bin/gpu-sharding merge results --run "github-$GITHUB_RUN_ID" \
            --expect a100,h100 --baseline main-results \
            --markdown summary.md --junit junit.xml --html report.html
      # If a job was run again and could not upload, the merge has seen only its earlier results.
      - name: Fail unless every shard's job succeeded
        if: needs.test.result != 'success'
        run: |
          echo "**FAILED:** a shard's job did not succeed." | tee -a "$GITHUB_STEP_SUMMARY"
          exit 1
      - name: Show the summary
        if: always()
        run: |
          [ -f summary.md ] || echo "**FAILED:** nothing could be merged." > summary.md
          cat summary.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: report
          path: |
            junit.xml
            report.html
          overwrite: true
      # A run that failed is kept too, so that a pull request can tell its own failures from main's.
      - name: Take these as the results of main
        id: keep
        if: ${{ !cancelled() && github.event_name == 'push' }}
        run: |
          rm -rf main-results
          mv results main-results
      - uses: actions/cache/save@v4
        if: ${{ !cancelled() && steps.keep.outcome == 'success' }}
        with:
          path: main-results
          key: main-results-${{ github.run_id }}-${{ github.run_attempt }}
