schema: 2
name: protected-branches
version: 1.0.0
description: Keeps agents off main, master and release branches, and from skipping git hooks.
tags: [git, branches, review]
fits: [CODEOWNERS, .github/CODEOWNERS]
rules:
  - id: protected-branch-rewrite
    effect: deny
    match: {does: discard-work, how: [force-push, remote-branch], branch: &protected [main, master, trunk, develop, production, "release/*"]}
    message: Everyone's work builds on this branch.
    instead: Undo a commit with git revert, in a pull request.
    tests:
      catches: [git push -f origin main, git push origin --delete main, git switch unmerged && git push -f origin HEAD:main]
      passes: [git push -f origin unmerged]
  - id: protected-branch-push
    effect: ask
    match: {does: push, branch: *protected}
    message: This skips review.
    instead: Push a branch of your own, and open a pull request.
    tests:
      catches: [git push, git push origin HEAD:release/2]
      passes: [git push -u origin unmerged, git switch -c fix && git push -u origin HEAD, git push --dry-run, git push --tags]
  - id: protected-branch-commit
    effect: warn
    match: {run: git commit, branch: *protected}
    message: This commits straight to a protected branch.
    instead: Start a branch first, with git switch -c.
    tests:
      catches: [git commit -m fix]
      passes: [git checkout -b fix && git commit -m fix]
  - id: git-skip-hooks
    effect: ask
    match:
      - {run: git commit|push|merge, flags: [no-verify]}
      - {run: git commit, args: [-n, -an, -na, -nm, -anm, -nam]}
      - {run: git commit|push|merge, args: "core.hooks[Pp]ath=*"}
    message: This skips the project's own checks.
    instead: Fix what the hook reports.
    tests:
      catches: [git commit --no-verify -m fix, git -c core.hooksPath=/dev/null commit -m fix, git commit -an -m fix]
      passes: [git commit -m 'drop the --no-verify flag', git commit -a -m fix, git push -n]
