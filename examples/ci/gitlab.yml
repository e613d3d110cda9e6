# Copy into .gitlab-ci.yml, or include it, and change the variables and the image.
variables:
  GOLDSET_REPOSITORY: https://git.example.com/OWNER/goldset.git # your copy of goldset
  GOLDSET_REF: main # better, a tag or commit
  GOLDSET_SYSTEM: bot
  GOLDSET_BASE: v1.0.0 # the release that the gate holds it against

# One pipeline for a merge request, with your own jobs in it too: without this they would run in a
# second one, which does not block the merge. If you have workflow rules, keep yours. A job of yours
# that has rules must let merge requests in.
workflow:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_PIPELINE_SOURCE == "push" && $CI_COMMIT_BRANCH && $CI_OPEN_MERGE_REQUESTS
      when: never
    - when: always

goldset:build:
  stage: build
  image: golang:1.26
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event" || $CI_COMMIT_TAG
  variables:
    CGO_ENABLED: '0' # so that it runs in any image
  script:
    - source=$(mktemp -d)
    - git clone --quiet -- "$GOLDSET_REPOSITORY" "$source"
    - cd "$source"
    - git checkout --quiet "$GOLDSET_REF" --
    - GOBIN=$CI_PROJECT_DIR/.goldset/bin go install -ldflags=-s ./cmd/goldset # ./cmd/... adds what --temporal needs
  artifacts:
    paths: [.goldset/bin]
    expire_in: 1 week

.goldset:
  stage: test
  image: python:3.13 # any with git and what the system needs
  needs: ['goldset:build']
  variables:
    GIT_DEPTH: '0'
    GOLDSET_USER: $GITLAB_USER_LOGIN
  before_script:
    - export PATH="$CI_PROJECT_DIR/.goldset/bin:$PATH"
    # The first is set only for merged results, which hold the target's latest commit.
    - base=${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}

goldset:check:
  extends: .goldset
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  script:
    - goldset lint --since "$base"
    - goldset leaks
  allow_failure:
    exit_codes: [3] # no leak, but not all was searched, as without GOLDSET_IDENTITY

goldset:compare:
  extends: .goldset
  rules:
    # A fork has none of this project's keys.
    - if: $CI_PIPELINE_SOURCE == "merge_request_event" && $CI_MERGE_REQUEST_SOURCE_PROJECT_ID == $CI_MERGE_REQUEST_PROJECT_ID
  interruptible: true
  script:
    - name=ci-$CI_JOB_ID
    - code=0
    - goldset run "$GOLDSET_SYSTEM" --name "$name" --repeats 3 --report goldset-reports/compare.xml || code=$?
    - if [ "$code" != 0 ] && [ "$code" != 3 ]; then exit "$code"; fi
    - code=0
    - goldset run "$GOLDSET_SYSTEM@$base" --name "$name-base" --repeats 3 || code=$?
    - if [ "$code" != 0 ] && [ "$code" != 3 ]; then exit 3; fi
    - goldset compare "$name-base" "$name" --report goldset-reports/compare.xml --report goldset-reports/compare.html
  allow_failure:
    exit_codes: [3] # some trials have no verdict, or the baseline could not run
  artifacts:
    when: always
    expose_as: goldset comparison
    paths: [goldset-reports/]
    reports:
      junit: goldset-reports/compare.xml

# Give the job that releases `needs: ['goldset:gate']`, and it has $GOLDSET_DECISION.
goldset:gate:
  extends: .goldset
  rules:
    - if: $CI_COMMIT_TAG
  resource_group: goldset-gate
  interruptible: false # a gate that is cancelled has still spent its look
  script:
    - goldset lint
    - goldset leaks
    - code=0
    - >-
      goldset gate "$GOLDSET_SYSTEM@$GOLDSET_BASE" "$GOLDSET_SYSTEM" --repeats 3 --stop-early --verdict-only
      --report goldset-reports/gate.xml --report goldset-reports/gate.html || code=$?
    - case $code in 0) decision=pass ;; 1) decision=fail ;; 3) decision=inconclusive ;; 4) decision=refused ;; *) decision=error ;; esac
    - mkdir -p goldset-reports
    - echo "GOLDSET_DECISION=$decision" > goldset-reports/gate.env
    - exit "$code"
  artifacts:
    when: always
    paths: [goldset-reports/, goldset/results/]
    reports:
      junit: goldset-reports/gate.xml
      dotenv: goldset-reports/gate.env
