# Forges and CI

- names: [gh]
  code: github.gh
  checked: from memory
  verbs:
    - {verb: repo edit, with: --visibility=public, destroys: privacy}
  options: {values: [--visibility]}
  catches: [gh repo edit --visibility public]
  passes: [gh repo edit --visibility private]
