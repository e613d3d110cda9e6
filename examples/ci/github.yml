# Copy to .github/workflows/goldset.yml. Change OWNER/goldset@REF to your copy of
# goldset, bot to your system and v1.0.0 to the release that it must match.
name: goldset

on:
  pull_request:
  push:
    tags: ['v*']

permissions:
  contents: read

# A gate that is cancelled has still spent its look.
concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: OWNER/goldset@REF
        with:
          command: check
        env:
          GOLDSET_IDENTITY: ${{ secrets.GOLDSET_IDENTITY }}

  compare:
    # A pull request from a fork, or from Dependabot, gets none of these secrets.
    if: github.event.pull_request.head.repo.full_name == github.repository && github.actor != 'dependabot[bot]'
    needs: check
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pull-requests: write # for the comment
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
          persist-credentials: false
      # Install what the system needs here.
      - id: compare
        uses: OWNER/goldset@REF
        with:
          command: compare
          system: bot
          args: --repeats=3
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
      - if: ${{ !cancelled() && steps.compare.outputs.reports }}
        uses: actions/upload-artifact@v7
        with:
          name: goldset-compare
          path: ${{ steps.compare.outputs.reports }}

  # Give the job that releases `needs: gate`.
  gate:
    if: github.ref_type == 'tag'
    needs: check
    runs-on: ubuntu-latest
    permissions:
      contents: write # to push the look to the branch goldset-ledger
    outputs:
      decision: ${{ steps.gate.outputs.decision }}
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
      # Install what the system needs here.
      - id: gate
        uses: OWNER/goldset@REF
        with:
          command: gate
          system: bot
          base: v1.0.0
          args: |
            --repeats=3
            --stop-early
            --verdict-only
        env:
          GOLDSET_IDENTITY: ${{ secrets.GOLDSET_IDENTITY }}
          GOLDSET_USER: ${{ github.actor }}
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
      - if: ${{ !cancelled() && steps.gate.outputs.reports }}
        uses: actions/upload-artifact@v7
        with:
          name: goldset-gate
          path: ${{ steps.gate.outputs.reports }}
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with:
          name: goldset-results
          path: goldset/results
