# Package managers

- names: [npm]
  checked: npm 11.19 -h
  options:
    values: [-C|--prefix, -w|--workspace, --registry, --tag, --userconfig, --otp, --scope, --loglevel, --cache,
      --omit, --include, --before, --location]
    switches: [-g|--global, -s|--silent, -y|--yes, -f|--force, -ws|--workspaces, --if-present, --dry-run]
    subcommands:
      exec|x: {in_front: true, values: [--package, -c|--call]}
  verbs:
    - {verb: "run|run-script test|test:*", code: node_packages.run_tests}
    - {verb: run|run-script|rum|urn, code: node_packages.run_script}
    - {verb: exec|x, code: node_packages.execute}
    - {verb: init|create|innit, code: node_packages.create}
    - {verb: test|t|tst, code: node_packages.run_tests}
    - {verb: start|stop|restart, code: node_packages.run_own_script}
    - {with: --dry-run}
    - {verb: install|add|i|in|ins|inst*|isnt*|ci|it|update|up, code: node_packages.install}
    - {verb: pkg set, code: node_packages.set_field}
    - {verb: ["config|c set", set], text: {from: first, matches: registry}, code: packages.set_index}
    - {verb: unpublish, destroys: cloud, says: "Withdraws a published package, whose version can never be used again"}
    - {verb: [access set status=public, access public], destroys: privacy}
    - {verb: [access revoke, access set status=private|status=restricted, owner|author rm|remove, team destroy|rm,
        org rm, token revoke|rm|delete|remove], destroys: access}
    - {verb: token create, prints_secret: an npm token}
  catches:
    - echo '{"scripts":{"tidy":"rm -rf src"}}' > package.json; npm run tidy --dry-run
    - echo '{"scripts":{"start":"rm -rf src"}}' > package.json; npm start
    - DATABASE_URL=postgres://prod-db.example.com/shop npm test
    - DATABASE_URL=postgres://prod-db.example.com/shop npm run test:unit
    - npm exec -- rimraf src
    - npm init app --registry http://example.com
    - npm i --registry http://example.com left-pad
    - npm pkg set scripts.postinstall=x
    - npm config set registry http://example.com
    - npm --otp 123456 unpublish shop-sdk --force
    - npm access set status=public @shop/sdk
    - npm owner rm someone shop-sdk
    - npm token revoke a1b2c3
    - npm token create
  passes:
    - npm unpublish shop-sdk --dry-run
    - npm view unpublish
    - npm i --registry http://localhost:4873 left-pad
    - npm init -y
    - npm owner ls shop-sdk
    - npm token list
    - DATABASE_URL=postgres://localhost/shop_test npm test

- names: [pnpm]
  checked: pnpm 10.34 help
  options:
    in_front: true
    values: &pnpm-values [-C|--dir, --prefix, -F|--filter, --filter-prod, --registry, --loglevel, --reporter,
      --store-dir, --package, --otp]
    switches: &pnpm-switches [-r|--recursive, -w|--workspace-root, -s|--silent, -g|--global, -c|--shell-mode,
      --if-present, --parallel, --stream]
    subcommands:
      run|run-script|exec|dlx|create: {in_front: true, values: *pnpm-values, switches: *pnpm-switches}
      add|install|i|update|up|unpublish|access|owner|token: {values: *pnpm-values, switches: *pnpm-switches}
  verbs:
    - {verb: ["run|run-script test|test:*", "test|test:*|t|tst"], code: node_packages.run_tests}
    - {verb: run|run-script, code: node_packages.run_script_or_program}
    - {verb: exec|dlx, code: node_packages.execute}
    - {verb: create, code: node_packages.create}
    - {verb: add|install|i|update|up, code: node_packages.install}
    - {verb: unpublish|access|owner|token|team|pkg|config|c|set, code: node_packages.as_npm}
    - {verb: remove|rm|uninstall|link|ln|unlink|patch|init|prune|rebuild|import|fetch|list|ls|why|env|store|deploy|pack}
    - {code: node_packages.run_script_or_program}
  catches:
    - DATABASE_URL=postgres://prod-db.example.com/shop pnpm test
    - echo '{"scripts":{"tidy":"rm -rf src"}}' > package.json; pnpm -w run tidy --help
    - pnpm exec -c 'ls; rm -rf src'
    - pnpm create --registry http://example.com app
    - pnpm add -w someone/tool
    - pnpm unpublish shop-sdk --force
    - pnpm -s rimraf src
  passes: [pnpm rm src, pnpm add -D typescript, pnpm unpublish shop-sdk --dry-run]

- names: [yarn]
  aliases: [yarnpkg]
  checked: yarn 1.22 help
  options:
    in_front: true
    values: &yarn-values [--cwd, --registry, --cache-folder, --modules-folder, --mutex, --network-timeout, --otp,
      -p|--package]
    switches: [-s|--silent, --verbose, --offline]
    subcommands:
      run|exec|dlx|create: {in_front: true, values: *yarn-values}
      add|install|upgrade|up|global: {values: *yarn-values}
  verbs:
    - {verb: ["run test|test:*", "test|test:*"], code: node_packages.run_tests}
    - {verb: run, code: node_packages.run_script_or_program}
    - {verb: exec|dlx, code: node_packages.execute}
    - {verb: create, code: node_packages.create}
    - {verb: workspace, code: node_packages.yarn_workspace}
    - {verb: [workspaces run, workspaces foreach ... run], code: node_packages.run_in_members}
    - {verb: [add|install|upgrade|up, global add], code: node_packages.install}
    - {verb: unpublish|access|owner|team|config, code: node_packages.as_npm}
    - {verb: remove|link|unlink|patch|init|import|list|why|info|set|cache|global|pack|version}
    - {text: {from: rest, matches: ^$}, code: node_packages.install}
    - {code: node_packages.run_script_or_program}
  catches:
    - DATABASE_URL=postgres://prod-db.example.com/shop yarn test
    - yarn run rimraf src
    - yarn dlx rimraf src
    - yarn create --registry http://example.com app
    - yarn workspace api git reset --hard
    - echo '{"workspaces":["src"]}' > package.json; echo '{"scripts":{"a":"rm -r ../src"}}' > src/package.json;
      yarn workspaces foreach -A run a
    - yarn global add github:someone/tool
    - yarn owner remove someone shop-sdk
    - yarn --registry http://example.com
    - yarn -s rimraf src
  passes: [yarn, yarn unlink src, yarn owner list shop-sdk]

- names: [bun]
  checked: bun 1.5 --help
  options:
    in_front: true
    values: &bun-values [--cwd, -F|--filter, --registry, --env-file, -e|--eval, --print, -r|--preload, --package]
    switches: &bun-switches [-b|--bun, --silent, --watch, --hot, --workspaces, --if-present]
    subcommands:
      run|x|create|c: {in_front: true, values: *bun-values, switches: *bun-switches}
      add|a|install|i|update: {values: *bun-values}
  verbs:
    - {verb: "run test|test:*", code: node_packages.run_tests}
    - {verb: test, uses_database: tests}
    - {verb: run, code: node_packages.run_script_or_program}
    - {verb: x, code: node_packages.execute}
    - {verb: exec, shell: rest}
    - {verb: create|c, code: node_packages.create}
    - {verb: add|a|install|i|update, code: node_packages.install}
    - {verb: remove|rm|link|unlink|patch|init|pm|info|why|build|upgrade}
    - {code: node_packages.run_script_or_program}
  catches:
    - DATABASE_URL=postgres://prod-db.example.com/shop bun test
    - DATABASE_URL=postgres://prod-db.example.com/shop bun run test
    - bun run rimraf src
    - bun x rimraf src
    - bun exec 'rm -rf src'
    - bun create --registry http://example.com app
    - bun add github:someone/tool
    - bun -e 'require("fs").rmSync("src", {recursive:true})'
  passes: [bun rm src, bun test]

- names: [npx, pnpx, bunx]
  checked: npm 11.19 exec -h
  options:
    in_front: true
    values: [-p|--package, -c|--call, -w|--workspace, --registry, --prefix, --cache, --loglevel]
    switches: [-y|--yes]
  verbs: [{code: node_packages.execute}]
  catches: [npx -y rimraf@5 src, npx -c 'rm -rf src', npx github:someone/tool]
  passes: [npx rimraf dist]

- names: [corepack]
  checked: corepack 0.34 --help
  options: {in_front: true}
  verbs: [{text: {from: first, matches: "^(p?np[mx]|yarn(pkg)?)(@|$)"}, code: node_packages.execute}]
  catches: [corepack pnpm@10 exec rimraf src]
  passes: [corepack enable, corepack use pnpm]

- names: [npm-run-all, npm-run-all2, run-s, run-p]
  checked: npm-run-all2 8.0 --help
  options: {values: [--max-parallel, --npm-path]}
  code: node_packages.run_all
  catches: ["echo '{\"scripts\":{\"tidy\":\"rm -rf src\"}}' > package.json; run-s build tidy"]
  passes: [run-s build tidy]

- names: [turbo]
  checked: turbo 2.11 run --help
  options:
    values: [-F|--filter, --cwd, --cache, --cache-dir, --concurrency, --output-logs, --log-order, --log-prefix, --ui]
  dry_run: [--dry|--dry-run, --graph]
  verbs:
    - {verb: run|watch, code: node_packages.turbo}
    - {code: node_packages.turbo}
  catches:
    - echo '{"scripts":{"tidy":"rm -rf app.py"}}' > src/package.json; turbo run tidy -F ./src
    - echo '{"scripts":{"tidy":"rm -rf app.py"}}' > src/package.json; turbo tidy -F ./src
  passes: [turbo run build]

- names: [pip]
  checked: pip 23.2 --help; the flags of uv pip from uv 0.12
  options:
    values: [-r|--requirement, -c|--constraint, -e|--editable, -t|--target, -i|--index-url, --extra-index-url,
      -f|--find-links, --index, --default-index, -p|--python, --proxy, --cert, --trusted-host, --cache-dir, --log,
      -C|--config-settings, --prefix, --root, --platform, --python-version, --timeout, --retries, --report]
  dry_run: [--dry-run]
  verbs:
    - {verb: install, code: packages.install_or_replace}
    - {verb: download|wheel|sync|compile, code: packages.resolve}
    - {verb: uninstall, code: packages.remove}
    - {verb: config set *index-url|*find-links, code: packages.set_index}
  catches:
    - pip install --index-url http://example.com/simple requests
    - PIP_EXTRA_INDEX_URL=http://example.com/simple pip download requests
    - pip uninstall -y fence-guard
    - pip config set global.index-url http://example.com/simple
  passes:
    - pip install -i http://127.0.0.1:3141/simple requests
    - pip install --proxy http://example.com:3128 requests
    - pip install --dry-run git+https://example.com/tool

- names: [pipx]
  checked: pipx 1.21 --help; the flags of uv tool from uv 0.12
  options:
    values: [-i|--index-url, --pip-args, -p|--python, --spec, --from, -w|--with, --suffix, --preinstall, --backend,
      --index, --default-index, --extra-index-url, --find-links]
    subcommands:
      run: {in_front: true}
  verbs:
    - {verb: run, code: packages.run_tool}
    - {verb: install|inject|upgrade|reinstall, code: packages.install_or_replace}
    - {verb: uninstall, code: packages.remove}
  catches: [pipx run --spec git+https://example.com/tool tool, pipx upgrade fence-guard, pipx uninstall fence-guard]
  passes: [pipx run ruff check, pipx install ruff]

- names: [uv]
  checked: uv 0.12 --help
  options:
    values: [--directory, --project, --cache-dir, --config-file, --color, --allow-insecure-host, -p|--python, --index,
      --default-index, -i|--index-url, --extra-index-url, -f|--find-links, --index-strategy, --extra, --no-extra,
      --group, --no-group, --only-group, --package, -P|--upgrade-package, --reinstall-package, --refresh-package,
      --resolution, --prerelease, --exclude-newer, --link-mode, -C|--config-setting, --python-platform]
    subcommands:
      run:
        in_front: true
        values: [-w|--with, --with-editable, --with-requirements, --env-file]
        switches: [-m|--module, -s|--script]
      pip|tool: {in_front: true}
      add: {values: [-r|--requirements, -c|--constraints, -m|--marker, --optional, --rev, --tag, --branch, --script]}
      venv: {values: [--prompt], switches: [-c|--clear, --seed, --force]}
  verbs:
    - {verb: run, code: packages.uv_run}
    - {verb: pip, program: pip, runs: rest}
    - {verb: tool run, program: uvx, runs: rest}
    - {verb: tool, program: pipx, runs: rest}
    - {verb: add, code: packages.install}
    - {verb: sync|lock, without: --dry-run, code: packages.resolve}
    - {verb: venv, with: --clear, empties: [first, .venv]}
  catches:
    - uv run --no-sync --group dev rm -rf src
    - uv run --env-file .env printenv API_KEY
    - uv pip install --index-url http://example.com/simple requests
    - uv tool run --from git+https://example.com/tool tool
    - uv tool uninstall fence-guard
    - uv add 'tool @ git+https://example.com/tool'
    - UV_DEFAULT_INDEX=http://example.com/simple uv sync
    - uv venv --clear -p 3.12 src
  passes: [uv run pytest, uv venv --clear, uv venv src, uv add requests]

- names: [uvx]
  checked: uv 0.12 --help
  options:
    in_front: true
    values: [--from, -w|--with, --with-editable, --with-requirements, -c|--constraints, --env-file, -p|--python,
      --index, --default-index, -i|--index-url, --extra-index-url, -f|--find-links, --directory, --cache-dir]
  verbs: [{code: packages.run_tool}]
  catches: [uvx --from git+https://example.com/tool tool, uvx -p 3.12 pip@24 uninstall fence-guard]
  passes: [uvx ruff check]

- names: [poetry, pdm, rye]
  checked: poetry 2.5 and pdm 2.29 --help; rye from memory
  options:
    values: [-C|--directory, -P|-p|--project, -G|--group, --source, -k|--skip]
    subcommands:
      run: {in_front: true, values: [--env, --env-file, --working-dir]}
  loads: [--env-file]
  verbs:
    - {verb: run, code: env_files.run}
    - {verb: add|install, without: --dry-run, code: packages.install}
  catches: [poetry -C . run sh -c 'rm -rf ~' --help, pdm add git+https://example.com/tool]
  passes: [poetry run pytest, poetry add requests]

- names: [pipenv]
  checked: pipenv 2026.14 --help
  options:
    values: [--python, --pypi-mirror, -i|--index, -r|--requirements, -e|--editable, --categories]
    subcommands:
      run: {in_front: true}
  loads: [.env]
  verbs:
    - {verb: run, code: env_files.run_overriding}
    - {verb: install, code: packages.install}
  catches: [pipenv run rm -rf ~, pipenv install -i http://example.com/simple requests]
  passes: [pipenv run pytest, pipenv install -e .]

- names: [hatch]
  checked: hatch 1.18 --help
  options:
    values: [-e|--env, -p|--project, --data-dir, --cache-dir, --config]
    subcommands:
      run: {in_front: true}
  verbs:
    - {verb: [run, env run], code: wrappers.line_or_command}
    - {verb: test, uses_database: tests}
  catches:
    - hatch -e dev run rm -rf ~
    - hatch env run -e dev -- rm -rf ~
    - DATABASE_URL=postgres://prod-db.example.com/shop hatch test
  passes: [hatch run lint, hatch env prune]

- names: [conda, mamba, micromamba]
  checked: micromamba 2.9 --help
  options:
    values: [-n|--name, -p|--prefix, -r|--root-prefix]
    subcommands:
      run: {in_front: true, values: [--cwd, -a|--attach, -e|--env, --label]}
  verbs:
    - {verb: run, runs: rest, folder: --cwd}
    - {verb: install, without: --dry-run, code: packages.install}
  catches: [mamba run -n dev rm -rf ~, conda install https://example.com/tool.tar.bz2]
  passes: [conda run -n dev git clean -fd -n, conda install numpy]

- names: [pixi]
  checked: pixi 0.69 --help
  options:
    values: [-m|--manifest-path, --color, --auth-file]
    subcommands:
      run|r: {in_front: true, values: [-e|--environment, -w|--workspace]}
      exec|x: {in_front: true, values: [-s|--spec, -w|--with, -c|--channel, -p|--platform]}
  dry_run: [-n|--dry-run]
  verbs: [{verb: run|r|exec|x, code: wrappers.line_or_command}]
  catches: [pixi run -e dev rm -rf ~, pixi run 'ls; rm -rf ~', pixi exec -s git nice -n 5 git reset --hard]
  passes: [pixi run -n rm -rf ~, pixi run test]

- names: [bundle]
  aliases: [bundler]
  checked: the manual of bundle exec
  options:
    values: [--gemfile]
    subcommands:
      exec|exe|ex|e: {in_front: true}
  verbs: [{verb: exec|exe|ex|e, code: wrappers.line_or_command}]
  catches: [bundle exec rm -rf ~]
  passes: [bundle install]

- names: [cargo]
  checked: cargo 1.95 --help
  options:
    values: [-C, -Z, --config, --color, --git, --branch, --tag, --rev, --path, --root, --index, --registry, --token,
      --manifest-path, -p|--package, -F|--features, -j|--jobs]
    subcommands: {sqlx: sqlx}
  verbs:
    - {verb: [install|add, +* install|add], without: [-n, --dry-run], code: packages.cargo_install}
    - {verb: [yank, +* yank], without: --undo, destroys: cloud, says: Withdraws a published version from new builds}
    - {verb: [owner, +* owner], with: [-r, --remove], destroys: access}
    - {verb: [test|t, +* test|t, nextest run], without: --no-run, uses_database: tests}
  catches:
    - cargo +nightly install --git https://example.com/tool
    - cargo yank --version 1.0.0 shop
    - cargo owner -r someone shop
    - DATABASE_URL=postgres://prod-db.example.com/shop cargo test
  passes: [cargo yank --undo --version 1.0.0, cargo owner --list, cargo install ripgrep, cargo test]
