# Interpreters

- names: [python, pypy]
  checked: Python 3.11 --help
  options:
    in_front: true
    values: [-W, -X, --check-hash-based-pycs]
    # What follows -c or -m is the first operand, because it ends the options too.
    switches: [-c, -m, -b, -B, -d, -E, -i, -I, -O, -P, -q, -s, -S, -u, -v, -x]
  help: [-h|--help, -V|--version]
  code: python.python
  catches: ["python3 -X utf8 -c 'import shutil; shutil.rmtree(\"src\")'"]
  passes: ["python3 -X utf8 -c 'import shutil; shutil.rmtree(\"build\")'"]

- names: [node, tsx]
  aliases: [nodejs]
  checked: node 20.20 --help, tsx 4.23 --help
  options:
    in_front: true
    values:
      - -e|--eval
      - -r|--require
      - -C|--conditions
      - --loader|--experimental-loader
      - --import
      - --input-type
      - --env-file
      - --env-file-if-exists
      - --disable-warning
      - --experimental-default-type
      - --unhandled-rejections
      - --inspect-port
      - --watch-path
      - --title
      - --test-concurrency
      - --test-name-pattern
      - --test-reporter
      - --test-reporter-destination
      - --test-shard
      - --test-timeout
      - --tsconfig
    switches: [-p|--print, -i|--interactive, --test, --watch]
  dry_run: [-c|--check]
  help: [-h|--help, -v|--version]
  code: node.node
  verbs:
    - {with: [--test], uses_database: tests}
  catches:
    - node -pe 'fs.rmSync("src/app.py")'
    - tsx -e 'const file:string = ".env"; fs.rmSync(file)'
    - DATABASE_URL=postgres://prod-db.example.com/shop node --test
  passes:
    - node -pe 'fs.statSync("src/app.py")'
    - DATABASE_URL=postgres://localhost/shop_test node --test

- names: [ts-node]
  aliases: [ts-node-esm, ts-node-script, ts-node-transpile-only]
  checked: ts-node 10.9 --help
  options:
    in_front: true
    values:
      - -e|--eval
      - -r|--require
      - -I|--ignore
      - -P|--project
      - -C|--compiler
      - -D|--ignoreDiagnostics
      - -O|--compiler-options|--compilerOptions
      - --transpiler
      - --cwd
      - --scopeDir
      - --experimentalSpecifierResolution
    switches: [-p|--print, -T|--transpileOnly]
  help: [-h|--help, -v|--version, --showConfig]
  code: node.node
  catches: [ts-node -P tsconfig.json -e 'fs.rmSync(".env")']
  passes: [ts-node -P tsconfig.json -e 'fs.rmSync("build/main.o")']

- names: [zx]
  checked: zx 8.8 --help
  options:
    in_front: true
    values: [-e|--eval, --shell, --prefix, --postfix, --cwd, --ext, --registry, --env|--env-file]
  help: [-h|--help, -v|--version]
  code: node.node
  catches: [zx -e 'await $`git reset --hard`']
  passes: [zx -e 'await $`git status`']

- names: [deno]
  checked: deno 2.9 --help
  options:
    in_front: true
    subcommands:
      run: &deno-run
        in_front: true
        values: [-c|--config, --ext, --import-map, --cert, --location, --seed, --preload, --require, --conditions]
        attached: [--env|--env-file]
      watch: *deno-run
      eval: *deno-run
      task: {in_front: true, values: [-c|--config, --cwd, -f|--filter]}
  help: [-h|--help, -V|--version]
  code: node.deno
  verbs:
    - {verb: test, uses_database: tests}
  catches:
    - deno eval 'Deno.removeSync(".env")'
    - DATABASE_URL=postgres://prod-db.example.com/shop deno test
  passes: [deno eval 'Deno.statSync(".env")', deno test]

- names: [perl]
  checked: perl 5.36 -h
  options:
    in_front: true
    values: [-E|-e, -I]
    attached: [-i, -M, -m, -F, -C, -D, -V, -x]
  code: scripting.interpret
  catches: [perl -MFile::Path -e 'rmtree("src")']
  passes: [perl -MFile::Path -e 'rmtree("build")']

- names: [ruby]
  checked: the manual of ruby 3.1
  options:
    in_front: true
    values: [-e, -r, -I, -C, -X, -E|--encoding]
    attached: [-i, -F, -W, -x]
  code: scripting.interpret
  catches: [ruby -r fileutils -e 'FileUtils.rm_rf("src")']
  passes: [ruby -r fileutils -e 'FileUtils.rm_rf("build")']

- names: [php]
  checked: the manual of php 8.2
  options:
    in_front: true
    values: [-r|--run, -d|--define, -c|--php-ini, -t|--docroot, -z|--zend-extension]
  code: scripting.interpret
  catches: [php -r 'unlink(".env");']
  passes: [php -r 'unlink("build/main.o");']
