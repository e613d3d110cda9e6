version: "2"
linters:
  default: standard
  enable: [bodyclose, depguard, errorlint, gocritic, lll, misspell, nilerr, revive, unconvert, unparam, usestdlibvars]
  settings:
    depguard:
      rules:
        one-json-library:
          # The public Request.State is a json.RawMessage. Tests read goldset's output with a second library.
          files: ["!$test", "!${base-path}/system.go"]
          deny:
            - pkg: encoding/json
              desc: use github.com/go-json-experiment/json, with the options of package doc
    lll:
      line-length: 120
    misspell:
      mode: restricted
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
run:
  allow-serial-runners: true
  timeout: 20m
