- id: goldset-lint
  name: goldset lint
  description: Check the golden set's files, and that no protected case of a locked set is in plain text
  language: golang
  entry: goldset lint
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
  minimum_pre_commit_version: 3.2.0

- id: goldset-leaks
  name: goldset leaks
  description: Find cases that were copied into prompts, code or docs
  language: golang
  # Exit code 3 is no leak in what could be searched: most people who commit have no key.
  entry: sh -c 'goldset leaks "$@" || [ $? = 3 ]' --
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
  minimum_pre_commit_version: 3.2.0
