version: "2"

run:
  build-tags: [duckdb, mariadb, readers]

linters:
  default: standard
  enable:
    - copyloopvar
    - errorlint
    - gocognit
    - gocritic
    - intrange
    - misspell
    - modernize
    - nilerr
    - nolintlint
    - revive
    - rowserrcheck
    - unconvert
    - unparam
    - usetesting
  settings:
    gocognit:
      min-complexity: 30
    errcheck:
      exclude-functions:
        # Messages on stderr have nowhere to report their own failure.
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
    nolintlint:
      require-explanation: true
      require-specific: true

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [asof]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
