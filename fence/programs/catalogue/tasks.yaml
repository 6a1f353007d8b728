# Task runners

- names: [make]
  aliases: [gmake]
  checked: GNU Make 4.3 --help
  options:
    values: [-C|--directory, -f|--makefile|--file, -E|--eval, -I|--include-dir, -o|--assume-old|--old-file,
      -W|--new-file|--assume-new|--what-if]
    attached: [-j|--jobs, -l|--load-average, -O|--output-sync]
  dry_run: [-n|--just-print|--recon|--dry-run, -q|--question, -t|--touch]
  help: [-h|--help, -v|--version]
  code: tasks.make
  catches: ["printf 'tidy:\\n\\trm -rf app.py' > src/Makefile; make -j4 -C src tidy"]
  passes: ["printf 'tidy:\\n\\trm -rf src' > Makefile; make --recon tidy"]

- names: [just]
  checked: just 1.48 --help
  options:
    in_front: true
    values: [-f|--justfile, -d|--working-directory, -E|--dotenv-path, --dotenv-filename, --color, --shell, --shell-arg,
      --tempdir]
  dry_run: [-n|--dry-run]
  help: [-h|--help, -V|--version, -l|--list, -s|--show, -e|--edit, --summary, --dump, --json, --evaluate, --fmt, --init,
    --usage, --groups, --variables]
  code: tasks.just
  catches: ["printf 'tidy:\\n  rm -rf src' > justfile; just --color never tidy -n"]
  passes: ["printf 'tidy:\\n  rm -rf src' > justfile; just --show tidy"]

- names: [mise]
  checked: mise 2026.4 --help
  options:
    in_front: true
    values: [-C|--cd, -E|--env, -j|--jobs, --output]
    switches: [-q|--quiet, -v|--verbose, -y|--yes, --raw, --silent]
    subcommands:
      run|r: {in_front: true, values: [-C|--cd, -E|--env, -j|--jobs, -o|--output, -s|--shell, -t|--tool, --timeout]}
      exec|x: {values: [-c|--command, -C|--cd, -E|--env, -j|--jobs]}
  dry_run: [-n|--dry-run]
  verbs:
    - {verb: exec|x, with: --command, shell: --command, folder: --cd}
    - {verb: exec|x, runs: --, folder: --cd}
    - {code: tasks.mise}
  catches:
    - mise x node@20 -c 'rm -rf src'
    - mise exec node@20 -- sh -c 'rm -rf src' -n
    - echo 'tasks.tidy = "rm -rf src"' > mise.toml; mise run -j 2 tidy
  passes:
    - echo 'tasks.tidy = "rm -rf src"' > mise.toml; mise run -n tidy

- names: [task, go-task]
  checked: the flags in go-task/task
  code: taskfile.task
  options:
    style: cobra
    values: [-d|--dir, -t|--taskfile, -o|--output, -C|--concurrency, -I|--interval, --sort,
      --timeout, --output-group-begin, --output-group-end]
  help: [-h|--help, --version]
  dry_run: [-i|--init, --experiments, -n|--dry, -l|--list, -a|--list-all, --summary, --status]
  catches: ["echo 'tasks: {default: rm -rf src}' > Taskfile.yml; task"]
  passes: ["echo 'tasks: {default: rm -rf src}' > Taskfile.yml; task --dry"]
