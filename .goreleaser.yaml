version: 2
project_name: goldset

before:
  hooks:
    - mkdir -p completions
    - sh -c 'go run ./cmd/goldset completion bash > completions/goldset.bash'
    - sh -c 'go run ./cmd/goldset completion zsh > completions/_goldset'
    - sh -c 'go run ./cmd/goldset completion fish > completions/goldset.fish'
    - sh -c 'go run ./cmd/goldset completion powershell > completions/goldset.ps1'

builds:
  - &build
    id: goldset
    main: ./cmd/goldset
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: ['-s -w -X github.com/goldset/goldset/internal/cli.release={{ .Version }}']
    mod_timestamp: '{{ .CommitTimestamp }}'
    hooks:
      post: # the same binary, in a wheel
        - cmd: python3 -m pip wheel --quiet --no-deps --wheel-dir dist .
          env:
            - GOLDSET_WHEEL_BINARY={{ .Path }}
            - GOLDSET_WHEEL_TARGET={{ .Os }}/{{ .Arch }}
            - GOLDSET_WHEEL_VERSION={{ .Version }}
  - <<: *build
    id: goldset-temporal
    main: ./cmd/goldset-temporal
    binary: goldset-temporal
    hooks: {}

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files: [README.md, LICENSE, docs, completions, examples/agent, examples/ci, examples/workers, examples/python, examples/javascript]

checksum:
  name_template: checksums.txt
  extra_files: [{glob: dist/*.whl}]

# The archives and wheels stay in dist/.
release:
  disable: true
changelog:
  disable: true
