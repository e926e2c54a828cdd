# The one source of the Krew manifest. `make release` and `make krew-install` fill in
# ${VERSION}, and give each platform the sha256 of the archive that they built.
apiVersion: krew.googlecontainertools.github.com/v1alpha2
kind: Plugin
metadata:
  name: placement
spec:
  version: ${VERSION}
  homepage: https://github.com/kubectl-placement/kubectl-placement
  shortDescription: Explain pod scheduling, ownership and spread
  description: |
    Explains why a pod is Pending or why it is on its node, which controllers
    and selectors claim it, and what losing a node or a zone would do.

    The scheduler's own code runs on an in-memory copy of the cluster, so every
    reason on every node is shown, and each suggested fix has been simulated.
    The cluster is only read.
  caveats: |
    For tab completion, kubectl needs one more file on your PATH:
      cp "${KREW_ROOT:-$HOME/.krew}"/store/placement/${VERSION}/kubectl_complete-placement \
        "${KREW_ROOT:-$HOME/.krew}/bin"
  platforms:
    - selector:
        matchLabels: {os: linux, arch: amd64}
      uri: https://github.com/kubectl-placement/kubectl-placement/releases/download/${VERSION}/kubectl-placement_linux_amd64.tar.gz
      bin: kubectl-placement
    - selector:
        matchLabels: {os: linux, arch: arm64}
      uri: https://github.com/kubectl-placement/kubectl-placement/releases/download/${VERSION}/kubectl-placement_linux_arm64.tar.gz
      bin: kubectl-placement
    - selector:
        matchLabels: {os: darwin, arch: amd64}
      uri: https://github.com/kubectl-placement/kubectl-placement/releases/download/${VERSION}/kubectl-placement_darwin_amd64.tar.gz
      bin: kubectl-placement
    - selector:
        matchLabels: {os: darwin, arch: arm64}
      uri: https://github.com/kubectl-placement/kubectl-placement/releases/download/${VERSION}/kubectl-placement_darwin_arm64.tar.gz
      bin: kubectl-placement
    - selector:
        matchLabels: {os: windows, arch: amd64}
      uri: https://github.com/kubectl-placement/kubectl-placement/releases/download/${VERSION}/kubectl-placement_windows_amd64.zip
      bin: kubectl-placement.exe
    - selector:
        matchLabels: {os: windows, arch: arm64}
      uri: https://github.com/kubectl-placement/kubectl-placement/releases/download/${VERSION}/kubectl-placement_windows_arm64.zip
      bin: kubectl-placement.exe
