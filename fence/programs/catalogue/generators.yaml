# Tools that empty a folder

- names: [create-vite]
  checked: create-vite 9.4 --help, and its source
  options: {values: [-t|--template], switches: [--overwrite, -i|--immediate, --interactive, --no-interactive]}
  verbs:
    - {with: --overwrite, empties: first}
  catches: [npx create-vite . --template vue --overwrite]
  passes: [npx create-vite admin --overwrite, npx create-vite .]

- names: [create-vue]
  checked: create-vue 3.22 --help
  options: {switches: [--force, --default, --bare, --ts|--typescript]}
  verbs:
    - {with: --force, empties: first}
  catches: [npx create-vue --force .]
  passes: [npx create-vue --force admin]

- names: [giget]
  checked: giget 3.3 --help
  options: {values: [--auth, --cwd, --registry], switches: [--force, --force-clean|--forceClean]}
  verbs:
    - {with: --forceClean, deletes: second}
  catches: [npx giget nuxt src --force-clean]
  passes: [npx giget nuxt admin --force-clean]

- names: [vite]
  checked: vite 8.4 build --help
  options:
    values: [--outDir, -c|--config, -m|--mode, --base, -l|--logLevel, --target, --assetsDir]
    switches: [--emptyOutDir]
  verbs:
    - {verb: build, with: --emptyOutDir, empties: --outDir}
    # Inside the project, the folder is emptied without being asked.
    - verb: build
      without: [--no-emptyOutDir, --emptyOutDir=false]
      text: {from: --outDir, matches: '^(?:\./)?\w'}
      empties: --outDir
  catches: [npx vite build --outDir ~/Documents --emptyOutDir, npx vite build --outDir src]
  passes: [npx vite build --outDir ~/Documents, npx vite build --outDir dist --emptyOutDir]

- names: [tsup]
  checked: tsup 8.5 --help
  options: {values: [-d|--outDir|--out-dir], switches: [--clean]}
  verbs:
    - {with: --clean, empties: --out-dir}
  catches: [npx tsup index.ts --clean -d src]
  passes: [npx tsup index.ts --clean -d dist]

- names: [babel]
  checked: babel 7.29 --help
  options: {values: [-d|--out-dir], switches: [--delete-dir-on-start]}
  verbs:
    - {with: --delete-dir-on-start, deletes: --out-dir}
  catches: [npx babel lib -d src --delete-dir-on-start]
  passes: [npx babel lib -d src]

- names: [webpack, webpack-cli]
  checked: from memory
  options: {values: [-o|--output-path], switches: [--output-clean]}
  verbs:
    - {with: --output-clean, empties: --output-path}
  catches: [npx webpack --output-clean -o ~/Documents]
  passes: [npx webpack -o ~/Documents]

- names: [venv, virtualenv]
  checked: the --help of venv 3.11 and virtualenv 21
  options: {values: [--prompt, -p|--python], switches: [--clear, --system-site-packages, --without-pip, --upgrade-deps]}
  verbs:
    - {with: --clear, deletes: rest}
  catches: [python3 -m venv --clear .]
  passes: [python3 -m venv --clear .venv, python3 -m venv .]

- names: [mkdocs]
  checked: mkdocs 1.6 build --help
  options: {values: [-d|--site-dir, -f|--config-file, -t|--theme], switches: [--dirty]}
  verbs:
    - {verb: build, without: --dirty, empties: --site-dir}
  catches: [mkdocs build -d ~/Documents]
  passes: [mkdocs build -d ~/Documents --dirty, mkdocs build]

- names: [jekyll]
  checked: the manual of Jekyll 4
  options: {values: [-d|--destination, -s|--source]}
  verbs:
    - {verb: build|b|serve|s|clean, empties: --destination}
  catches: [jekyll build -d ~/Documents]
  passes: [jekyll build -d /tmp/site]

- names: [hugo]
  checked: the manual of hugo 0.111
  options: {style: cobra, values: [-d|--destination, -s|--source], switches: [--cleanDestinationDir]}
  verbs:
    - {with: --cleanDestinationDir, empties: --destination}
  catches: [hugo --cleanDestinationDir -d ~/Documents]
  passes: [hugo -d ~/Documents]

- names: [sphinx-build]
  checked: the manual of sphinx-build 5.3
  options: {switches: [-M]}
  verbs:
    - {verb: clean, with: -M, empties: second}
  catches: [sphinx-build -M clean docs ~/Documents]
  passes: [sphinx-build -M clean docs build, sphinx-build -M html docs ~/Documents]
