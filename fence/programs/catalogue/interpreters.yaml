# Interpreters

- names: [python, pypy]
  code: python.python

- names: [node, nodejs, deno, tsx, ruby, perl, php]
  code: scripting.interpret
