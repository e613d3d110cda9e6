#!/usr/bin/env bash
# The steps of action.yml. It keeps to bash 3.2, which macOS has.
set -eo pipefail

output() { printf '%s=%s\n' "$1" "$2" >> "$GITHUB_OUTPUT"; }
warn() { echo "::warning title=goldset::$1"; }
refuse() { echo "::error title=goldset::$1" && exit 2; }

# Cases and outputs reach the log, where the runner would obey a line such as ::error::.
goldset() {
  local code=0 token
  token=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
  echo "::stop-commands::$token"
  command goldset "$@" 2>&1 || code=$?
  echo "::$token::"
  return "$code"
}

# The binary is known by its source, since the ref that named the action may move.
step_locate() {
  local digest folder
  cd "$GITHUB_ACTION_PATH"
  digest=$(find go.mod go.sum cmd internal examples -type f -exec cksum {} + | LC_ALL=C sort | git hash-object --stdin)
  folder=$RUNNER_TEMP/goldset-$digest
  output key "goldset-$RUNNER_OS-$RUNNER_ARCH-$digest"
  output folder "$folder"
  if is_built "$folder"; then output built true; fi
  if command -v go > /dev/null; then output go true; fi
}

is_built() { [ -x "$1/goldset" ] || [ -x "$1/goldset.exe" ]; }

step_install() {
  if ! is_built "$INPUT_FOLDER"; then
    # The job's own Go settings are for its own code.
    (cd "$GITHUB_ACTION_PATH" && GOTOOLCHAIN=auto GOWORK=off GOFLAGS='' GOOS='' GOARCH='' go build -buildvcs=false -o "$INPUT_FOLDER/" ./cmd/...)
    output fresh true
  fi
  echo "$INPUT_FOLDER" >> "$GITHUB_PATH"
}

step_command() {
  # The system under test inherits this step's environment.
  github_token=$INPUT_TOKEN
  unset INPUT_TOKEN
  cd -- "${INPUT_DIRECTORY:-.}" || refuse "The input directory names no folder. Has actions/checkout run?"
  case $INPUT_COMMAND in
    install) ;;
    check) check ;;
    compare) compare ;;
    gate) gate ;;
    *) refuse "The input command must be check, compare, gate or install." ;;
  esac
}

# The base that a pull request's event names can be older than the merge that is checked out.
find_base() {
  local said
  base=$INPUT_BASE
  if ! said=$(git rev-parse --git-dir 2>&1) && [[ $said == *safe.directory* ]]; then
    echo "$said"
    refuse "Another user owns the checkout, as in a container job. Add a step that runs: git config --global --add safe.directory \"\$GITHUB_WORKSPACE\""
  fi
  if [ -z "$base" ] && [ -n "$GITHUB_BASE_REF" ]; then
    base=$(git merge-base HEAD "refs/remotes/origin/$GITHUB_BASE_REF") ||
      refuse "The pull request's base is not in this checkout. Give actions/checkout fetch-depth: 0."
  elif [ -n "$base" ] && ! git rev-parse --verify --quiet --end-of-options "$base^{commit}" > /dev/null; then
    refuse "The input base names no commit in this checkout. Give actions/checkout fetch-depth: 0, and write a branch as origin/NAME."
  fi
}

check() {
  local lint=0 leaks=0
  find_base
  goldset lint ${base:+"--since=$base"} || lint=$?
  goldset leaks || leaks=$?
  if [ "$leaks" = 3 ] && [ -z "$GOLDSET_IDENTITY" ]; then
    warn "The search for leaks is incomplete: see the log. This job has no GOLDSET_IDENTITY, and a pull request from a fork never has."
    leaks=0
  fi
  exit $((lint ? lint : leaks))
}

# prepare sets baseline, flags and reports for compare and gate.
prepare() {
  local flag folder=$RUNNER_TEMP/goldset-reports
  [ -n "$INPUT_SYSTEM" ] || refuse "Name the candidate in the input system."
  baseline=$INPUT_BASELINE
  if [ -n "$INPUT_AGAINST" ]; then
    if [ "$INPUT_COMMAND" != gate ] || [ -n "$baseline$INPUT_BASE" ]; then
      refuse "The input against is for gate, in place of base or baseline."
    fi
  elif [ -z "$baseline" ]; then
    find_base
    [ -n "$base" ] || refuse "Outside a pull request, name a tag or commit in the input base, or a system in baseline."
    baseline=$INPUT_SYSTEM@$base
  fi
  flags=()
  while read -r flag; do
    if [ -n "$flag" ]; then flags+=("$flag"); fi
  done <<< "$INPUT_ARGS"
  reports=("--report=markdown=$GITHUB_STEP_SUMMARY" "--report=html=$folder/$INPUT_COMMAND.html" "--report=junit=$folder/$INPUT_COMMAND.xml")
  output reports "$folder"
}

compare() {
  # Names of their own keep an earlier run from standing in for one that broke off.
  local name=ci-$GITHUB_RUN_ID-$GITHUB_RUN_ATTEMPT-$$ code=0 strict=
  case $INPUT_FAIL_IF_WORSE in
    true) strict=--fail-if-worse ;;
    false) ;;
    *) refuse "The input fail-if-worse must be true or false." ;;
  esac
  prepare
  case $INPUT_COMMENT in
    true) trap comment EXIT ;;
    false | '') ;;
    *) refuse "The input comment must be true or false." ;;
  esac
  goldset run --name="$name-base" "${flags[@]}" -- "$baseline" || code=$?
  if [ "$code" = 2 ] && [ -z "$strict" ]; then
    warn "The baseline could not run, as when a pull request adds the system. The summary shows the candidate alone."
    goldset run "${flags[@]}" "${reports[@]}" -- "$INPUT_SYSTEM" || excuse_incomplete $?
    return
  fi
  go_on_if_incomplete "$code"
  goldset run --name="$name" "${flags[@]}" -- "$INPUT_SYSTEM" || go_on_if_incomplete $?
  goldset compare ${strict:+"$strict"} "${reports[@]}" "$name-base" "$name" || excuse_incomplete $?
}

# comment runs however compare ends, so that an earlier push's comparison never stands for this one.
comment() {
  local file=$RUNNER_TEMP/goldset-comment.md
  [ -n "$GITHUB_BASE_REF" ] && [ -n "$github_token" ] || return 0
  cat "$GITHUB_STEP_SUMMARY" > "$file"
  [ -s "$file" ] || echo "goldset could not compare the latest push: see the job's log." > "$file"
  GITHUB_TOKEN=$github_token goldset comment --key="$INPUT_DIRECTORY $INPUT_SYSTEM $INPUT_BASELINE" -- "$file" ||
    warn "The comment could not be written. The comparison is in the job's summary."
}

go_on_if_incomplete() { [ "$1" = 0 ] || [ "$1" = 3 ] || exit "$1"; }

excuse_incomplete() {
  [ "$1" = 3 ] && [ "$INPUT_FAIL_IF_WORSE" = false ] || exit "$1"
  [ -s "$GITHUB_STEP_SUMMARY" ] || { echo "::error title=goldset::A run was stopped, so nothing was compared: see the log." && exit 3; }
  warn "Some trials ended in an error or wait for a label, and the summary leaves them out."
}

gate() {
  local code=0
  prepare
  # A dry run exits with 0 too.
  case " ${flags[*]} " in *--dry-run* | *--help* | *" -h"*) refuse "A gate that decides nothing must not pass: take --dry-run or --help out of args." ;; esac
  goldset gate ${INPUT_AGAINST:+"--against=$INPUT_AGAINST"} "${flags[@]}" "${reports[@]}" -- ${baseline:+"$baseline"} "$INPUT_SYSTEM" || code=$?
  case $code in
    0) output decision pass ;;
    1) output decision fail ;;
    3) output decision inconclusive ;;
    4) output decision refused ;;
    *) output decision error ;;
  esac
  exit "$code"
}

"step_$1"
