version: 2
project_name: kubectl-placement

builds:
  - main: ./cmd/kubectl-placement
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: ["-s -w -X {{ .ModulePath }}/pkg/cmd.version=v{{ .Version }}"]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    mod_timestamp: "{{ .CommitTimestamp }}"

# krew-manifest.yaml names these archives.
archives:
  - name_template: "{{ .ProjectName }}_{{ .Os }}_{{ .Arch }}"
    formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    builds_info: {owner: root, group: root, mtime: "{{ .CommitDate }}"}
    files:
      - src: LICENSE
        info: {owner: root, group: root, mode: 0644, mtime: "{{ .CommitDate }}"}
      - src: plugins/kubectl_complete-placement
        strip_parent: true
        info: {owner: root, group: root, mode: 0755, mtime: "{{ .CommitDate }}"}

checksum:
  name_template: checksums.txt

snapshot:
  version_template: '{{ trimprefix (envOrDefault "VERSION" "v0.0.0-dev") "v" }}'

release:
  github: {owner: kubectl-placement, name: kubectl-placement}
  prerelease: auto
