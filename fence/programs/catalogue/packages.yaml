# Package managers

- names: [npm, pnpm, yarn, bun]
  code: packages.npm

- names: [npm-run-all, run-s, run-p]
  code: packages.run_all

- names: [pip, pipx]
  code: packages.pip

- names: [uv]
  code: packages.uv

- names: [cargo]
  code: packages.cargo
