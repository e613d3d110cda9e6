# The gate on eight machines, for one look. Copy to .github/workflows/, and change
# OWNER/goldset@REF, the two systems and, if the set is not in goldset/, its folder.
name: goldset-sharded

on:
  push:
    tags: ['v*']

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}

env:
  BASELINE: bot@v1.0.0
  CANDIDATE: bot
  GOLDSET_USER: ${{ github.actor }}

jobs:
  reserve:
    runs-on: ubuntu-latest
    permissions:
      contents: write # to push the look to the branch goldset-ledger
    outputs:
      look: ${{ steps.reserve.outputs.look }}
    steps:
      - uses: actions/checkout@v6
      - uses: OWNER/goldset@REF
        with:
          command: check
        env:
          GOLDSET_IDENTITY: ${{ secrets.GOLDSET_IDENTITY }}
      - id: reserve
        run: |
          look=$(goldset ledger reserve --verdict-only)
          echo "look=$look" >> "$GITHUB_OUTPUT"

  shard:
    needs: reserve
    runs-on: ubuntu-latest
    permissions:
      contents: write # each shard records that it has run
    strategy:
      fail-fast: false
      matrix:
        side: [BASELINE, CANDIDATE]
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
      - uses: OWNER/goldset@REF
        with:
          command: install
      # Install what the system needs here.
      - name: Run dev, for its critical and smoke cases, and then heldout
        run: |
          # Errors get a second try. The gate weighs those that remain.
          run() {
            name=$SIDE-$1-$SHARD
            goldset run "${!SIDE}" --name "$name" --shard "$SHARD/4" --repeats 3 --drawer "$@" && code=0 || code=$?
            if [ "$code" = 3 ]; then goldset run --resume "$name" || [ $? = 3 ]; else return "$code"; fi
          }
          run dev
          run heldout --look "$LOOK"
        env:
          SIDE: ${{ matrix.side }}
          SHARD: ${{ matrix.shard }}
          LOOK: ${{ needs.reserve.outputs.look }}
          GOLDSET_IDENTITY: ${{ secrets.GOLDSET_IDENTITY }}
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
      - uses: actions/upload-artifact@v7
        with:
          name: shard-${{ matrix.side }}-${{ matrix.shard }}
          # Only an unlocked set has rows/. It tells which held-out cases failed, so lock
          # the set if people who should not know that can download artifacts.
          path: |
            goldset/results
            goldset/.goldset/rows
          include-hidden-files: true

  gate:
    needs: shard
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: OWNER/goldset@REF
        with:
          command: install
      - uses: actions/download-artifact@v8
        with:
          pattern: shard-*
          merge-multiple: true
          path: goldset
      - run: |
          for name in {BASELINE,CANDIDATE}-{dev,heldout}; do
            goldset merge "$name"-{1..4} --name "$name" || [ $? = 3 ]
          done
          goldset gate --runs {BASELINE,CANDIDATE}-heldout {BASELINE,CANDIDATE}-dev --report markdown="$GITHUB_STEP_SUMMARY"
        env:
          GOLDSET_IDENTITY: ${{ secrets.GOLDSET_IDENTITY }}
