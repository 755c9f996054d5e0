- id: eqverify-doc
  name: check the mathematics in documents
  description: Finds false steps in the staged .tex, .md and .ipynb files.
  entry: verify doc
  language: python
  files: (?i)\.(tex|md|markdown|qmd|ipynb)$
  require_serial: true
- id: eqverify-catalogue
  name: check the equation catalogue
  description: Checks every entry of ./equations when one of its files is staged.
  entry: verify all
  language: python
  files: (?i)^equations/.*\.toml$
  pass_filenames: false
