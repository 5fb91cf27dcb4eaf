# Copy this to .gitlab-ci.yml, and CMakePresets.json to the top of your project, which must call
# gpu_sharding_install(DESTINATION tests). The runners must share their cache.
#
# It builds once without a GPU, runs four shards on each of two kinds of GPU runner, and fails unless
# every case passed on both. The GPU runners need only ctest. docs/machines.md explains the rest.
workflow:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH

stages: [build, test, merge]

variables:
  GIT_STRATEGY: empty  # Each job starts without the files that an earlier job left on its runner.

build:
  stage: build
  variables:
    GIT_STRATEGY: fetch
  script:
    - cmake --preset release
    - cmake --build --preset release --parallel "$(nproc)"
    - cmake --install build --prefix installed
  artifacts:
    paths: [CMakePresets.json, installed/tests]

# They are fetched only here, because all shards must reuse the same results.
fetch-main-results:
  stage: build
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  cache:
    key: main-results
    paths: [main-results]
    unprotect: true  # Otherwise a protected branch shares no cache with the others.
    policy: pull
  script:
    - mkdir -p main-results
  artifacts:
    paths: [main-results]

test:
  stage: test
  parallel:
    matrix:
      - GPU: [a100, h100]  # Your runners' tags. Name the same kinds in --expect below.
        GPU_SHARDING_SHARD: ["1/4", "2/4", "3/4", "4/4"]
  tags: [$GPU]
  timeout: 70m
  retry:
    max: 2
    when: [runner_system_failure, job_execution_timeout]
  variables:
    RUNNER_SCRIPT_TIMEOUT: 60m  # This leaves time to save the results of a shard that is too slow.
    GPU_SHARDING_RESULTS: results
    GPU_SHARDING_REUSE: main-results
    GPU_SHARDING_RESUME: "ON"
  cache:  # A job that is retried resumes from this.
    key: results-$CI_PIPELINE_ID-$CI_JOB_NAME_SLUG
    paths: [results]
    when: always
  script:
    - mkdir -p main-results  # If it is empty, every case runs.
    - mv installed/tests build  # The preset looks for the tests there.
    - ctest --preset quick -j "$(nproc)"
  artifacts:
    when: always
    paths: [results]

merge:
  stage: merge
  when: always
  script:
    - mkdir -p main-results
    - installed/tests/gpu-sharding/bin/gpu-sharding merge results --run "gitlab-$CI_PIPELINE_ID"
      --expect a100,h100 --baseline main-results
      --markdown summary.md --junit junit.xml --html report.html
  artifacts:
    when: always
    paths: [summary.md, report.html]
    reports:
      junit: junit.xml

# A run that failed is kept too, so that a merge request can tell its own failures from main's.
keep-main-results:
  stage: merge
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
      when: always
  dependencies: [test]
  cache:
    key: main-results
    paths: [main-results]
    unprotect: true
    policy: push
  script:
    - mv results main-results
