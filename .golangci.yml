version: "2"
run:
  build-tags: [engines, corpus]
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - errorlint
    - gochecksumtype
    - gocognit
    - gocritic
    - intrange
    - misspell
    - nilerr
    - nolintlint
    - revive
    - testifylint
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    gocognit:
      min-complexity: 30
    revive:
      enable-default-rules: true
      rules:
        - {name: empty-block, disabled: true} # A search loop needs no body.
    testifylint:
      disable: [float-compare] # Many figures must be exactly equal.
  exclusions:
    presets: [comments, std-error-handling]
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/skewscope]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
