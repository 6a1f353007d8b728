# Version control

- names: [git]
  code: git.git
