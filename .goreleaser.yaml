# goreleaser release --snapshot --clean
version: 2
project_name: asof

before:
  hooks:
    - go run ./cmd/manual -release

builds:
  - env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath, -pgo=cmd/default.pgo]
    ldflags: ["-s -w -X asof/cmd.version={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    wrap_in_directory: true
    files:
      - README.md
      - docs/*.{md,svg}
      - schema/*.{json,sql}
      - src: .release/NOTICES.txt
        strip_parent: true
      - src: .release/completions/*
        dst: completions
      - src: .release/man/*
        dst: man

nfpms:
  - formats: [deb]
    file_name_template: "{{ .ConventionalFileName }}"
    maintainer: Asof maintainers <maintainers@users.noreply.asof.example>
    description: |-
      register on three time axes, in one SQLite file
      asof keeps an append-only register by valid, recorded and projected time.
      Any answer that it has ever given can be had again, byte for byte.
    section: database
    priority: optional
    mtime: "{{ .CommitDate }}"
    contents:
      - src: .release/completions/asof.bash
        dst: /usr/share/bash-completion/completions/asof
      - src: .release/completions/asof.zsh
        dst: /usr/share/zsh/vendor-completions/_asof
      - src: .release/completions/asof.fish
        dst: /usr/share/fish/vendor_completions.d/asof.fish
      - src: .release/man/*
        dst: /usr/share/man/man1/
      - src: .release/NOTICES.txt
        dst: /usr/share/doc/asof/copyright
      # The layout of the checkout, so that the links between pages work.
      - src: README.md
        dst: /usr/share/doc/asof/README.md
      - src: docs/*.{md,svg}
        dst: /usr/share/doc/asof/docs/
      - src: schema/*.{json,sql}
        dst: /usr/share/doc/asof/schema/

checksum:
  name_template: checksums.txt

# docs/changelog.md is written for users; a list of commits is not.
changelog:
  disable: true

# There is no forge to publish to: the release is what lands in dist/.
release:
  disable: true
