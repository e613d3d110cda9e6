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
  - <<: *build
    id: goldset-temporal
    main: ./cmd/goldset-temporal
    binary: goldset-temporal

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files: [README.md, LICENSE, docs, completions, examples/ci, examples/workers]

checksum:
  name_template: checksums.txt

# The archives stay in dist/.
release:
  disable: true
changelog:
  disable: true
