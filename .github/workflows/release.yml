name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  check:
    uses: ./.github/workflows/ci.yml

  publish:
    needs: check
    runs-on: ubuntu-latest
    timeout-minutes: 120
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
      - uses: actions/setup-go@v6
        with:
          go-version: "1.26"
          cache: false
      - run: make publish VERSION="$GITHUB_REF_NAME"
        env:
          GITHUB_TOKEN: ${{ secrets.GITHUB_TOKEN }}
      - name: Update the Krew index
        if: ${{ !contains(github.ref_name, '-') }}
        run: |
          cp plugins/placement.yaml "$RUNNER_TEMP"
          git fetch origin main
          git checkout --force -B main origin/main
          cp "$RUNNER_TEMP/placement.yaml" plugins
          git add plugins/placement.yaml
          git -c user.name='github-actions[bot]' -c user.email='github-actions[bot]@users.noreply.github.com' \
            commit -m "Add $GITHUB_REF_NAME to the Krew index"
          git push origin main
