schema: 2
name: publish-guard
version: 1.0.0
description: Asks before a package or a release is published, and refuses to withdraw one.
tags: [npm, pypi, cargo, rubygems, release, publishing]
fits: [.npmignore, .changeset, "*.gemspec", MANIFEST.in, .goreleaser.yaml, .goreleaser.yml]
rules:
  - id: package-publish
    effect: ask
    match:
      - run:
          - npm|pnpm|bun|uv|poetry|pdm|hatch|flit|lerna|changeset|vsce publish
          - yarn npm publish
          - twine upload
          - gem|helm push
          - dotnet nuget push
          - mvn|mvnw deploy
        without_flags: [dry-run, help]
      - {run: cargo publish, without_flags: [dry-run|n, help]}
      # Yarn 1 documents no dry run.
      - {run: yarn publish, without_flags: [help]}
      - {run: goreleaser release, without_flags: [snapshot, help]}
      - {run: gh release create|new, without_flags: [draft|d, help]}
    message: A published version cannot be replaced, and others install it at once.
    instead: Use --dry-run or build the archive, and let the person or CI publish it.
    tests:
      catches:
        - npm publish
        - python -m twine upload dist/a.whl
        - cargo publish
        - gh release create v1.0.0
        - gh release new v1.0.0
        - yarn publish --dry-run
        - goreleaser release
      passes:
        - npm publish --dry-run
        - npm pack
        - twine check dist/a.whl
        - gh release create v1.0.0 --draft
        - gh release new v1.0.0 -d
        - cargo publish -n
        - yarn pack
        - goreleaser release --snapshot
  - id: package-withdraw
    effect: deny
    match: {run: [npm|pnpm unpublish, cargo|gem yank, dotnet nuget delete], without_flags: [dry-run, undo, help|h]}
    message: Builds that depend on this version would break.
    instead: Publish a corrected version.
    tests:
      catches: [npm unpublish app@1.0.0, cargo yank --version 1.0.0, dotnet nuget delete App 1.0.0]
      passes: [cargo yank --undo --version 1.0.0, dotnet nuget delete -h]
  - id: package-change-owner
    effect: ask
    match:
      - {run: [npm owner|author add|rm|remove, npm dist-tag|dist-tags add|set|rm|del|remove, npm token create]}
      - {run: npm deprecate, without_flags: [dry-run]}
      - {run: cargo|gem owner, flags: [add|remove|a|r]}
    message: This changes who may publish the package, or what its users get.
    instead: Tell the person which change is needed.
    tests:
      catches:
        - npm dist-tag add app@2.0.0 latest
        - cargo owner --add someone
        - npm author remove someone app
        - npm dist-tags set app@2.0.0 latest
        - npm deprecate app@1.0.0 old
      passes:
        - npm owner ls app
        - cargo owner --list
        - npm author ls app
        - npm dist-tags ls app
        - npm deprecate app@1.0.0 old --dry-run
