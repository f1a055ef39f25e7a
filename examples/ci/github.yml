# Save as .github/workflows/assets.yml, and set the repository variable OGRETOOL_SOURCE to where pip gets ogretool:
# a wheel's path or URL, or git+URL@TAG.
name: Assets
on: [push, pull_request]

permissions:
  contents: read
  security-events: write  # only for the last step

jobs:
  validate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          lfs: true
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: pip install "$OGRETOOL_SOURCE"
        env:
          OGRETOOL_SOURCE: ${{ vars.OGRETOOL_SOURCE }}
      # Annotates the pull request, writes the step's summary, and saves SARIF.
      - run: ogretool validate assets/ --format github --output ogretool.sarif
      # Leave this out if the repository has no code scanning.
      - uses: github/codeql-action/upload-sarif@v4
        if: ${{ !cancelled() && hashFiles('ogretool.sarif') != '' }}
        with:
          sarif_file: ogretool.sarif
