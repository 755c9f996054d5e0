- id: eqverify-doc
  name: check the mathematics in documents
  description: Finds false steps in the staged documents, and in those that use a staged file of macros.
  entry: verify doc
  language: python
  files: (?i)\.(tex|sty|cls|md|markdown|qmd|rmd|ipynb)$
  require_serial: true
  verbose: true
- id: eqverify-since
  name: check that no edit breaks a step
  description: As eqverify-doc, and also fails a step that held at the last commit and is false now.
  entry: verify doc --since HEAD
  language: python
  files: (?i)\.(tex|sty|cls|md|markdown|qmd|rmd|ipynb)$
  require_serial: true
  verbose: true
- id: eqverify-catalogue
  name: check the equation catalogue
  description: Checks every entry of ./equations when one of its files is staged.
  entry: verify all
  language: python
  files: (?i)^equations/.*\.toml$
  pass_filenames: false
