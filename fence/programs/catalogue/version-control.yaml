# Version control

- names: [git]
  checked: a test that compares these options with those of the installed git
  # Nearly every hook call loads this record, so it lists only the flags that matter, and those that take a value.
  options:
    in_front: true
    abbreviates: true
    negates: true
    values: [-C, -c, --git-dir, --work-tree, --namespace, --config-env, --attr-source]
    switches: [-p|--paginate, -P|--no-pager, --bare, --no-optional-locks, --no-replace-objects, --literal-pathspecs]
    subcommands:
      add|stage:
        values: [--chmod, --pathspec-from-file]
        switches: [-n|--dry-run, -p|--patch, -N|--intent-to-add, -A|--all, -u|--update, -f|--force, --refresh,
          --ignore-removal]
      am: {switches: [--abort, --skip, --continue, --quit]}
      apply: {switches: [-R|--reverse, --check, --cached, --stat]}
      bisect: {switches: [--no-checkout]}
      branch:
        values: [-u|--set-upstream-to, --sort, --format, --contains, --points-at]
        switches: [-d|--delete, -f|--force, -m|--move, -c|--copy, -r|--remotes, --show-current, --set-upstream]
      checkout:
        values: [-b, -B, --orphan, --conflict, --pathspec-from-file]
        switches: [-f|--force, -t|--track, -m|--merge, -p|--patch, -2|--ours, -3|--theirs, -d|--detach, --guess,
          --recurse-submodules, --overlay, --overwrite-ignore, --ignore-skip-worktree-bits]
      checkout-index:
        values: [--prefix, --stage]
        switches: [-f|--force, -a|--all, --temp, --stdin, --ignore-skip-worktree-bits]
      cherry-pick|revert:
        values: [--strategy, -X|--strategy-option, -m|--mainline, --cleanup]
        attached: [-S]
        switches: [--abort, --skip, --continue, --quit]
      clean: {values: [-e|--exclude], switches: [-f|--force, -n|--dry-run, -i|--interactive]}
      clone: {values: [-b|--branch, -o|--origin, -c|--config, -j|--jobs, --depth, --filter, --reference, --template]}
      commit:
        values: [-m|--message, -F|--file, -C, -c, -t, --author, --date, --trailer, --fixup, --squash, --cleanup,
          --pathspec-from-file]
        attached: [-S, -u]
        switches: [-a|--all, --amend, --dry-run]
      config: {values: [-f|--file, --type, --default], switches: [--global, --system]}
      gc: {attached: [--prune]}
      init: {values: [-b|--initial-branch, --template]}
      ls-files: {values: [-x|--exclude, -X|--exclude-from]}
      merge:
        values: [-s|--strategy, -X|--strategy-option, -m|--message, -F|--file, --cleanup, --into-name]
        attached: [-S]
        switches: [--abort, --continue, --quit, --autostash, --commit]
      mv: {switches: [-f|--force, -n|--dry-run]}
      prune: {switches: [-n|--dry-run]}
      pull:
        values: [-s|--strategy, -X|--strategy-option, -o|--server-option, --cleanup, --depth, --deepen, --upload-pack,
          --refmap]
        attached: [-S, -j]
        switches: [-r|--rebase, --autostash, --dry-run, --recurse-submodules]
      push:
        values: [-o|--push-option, --repo, --receive-pack, --exec]
        switches: [-f|--force, -d|--delete, -n|--dry-run, --force-with-lease, --mirror, --prune, --tags]
      read-tree:
        values: [--index-output, --prefix, --exclude-per-directory]
        switches: [-n|--dry-run, --reset, --empty, --recurse-submodules]
      rebase:
        values: [-s|--strategy, -X|--strategy-option, -x|--exec, -C, --onto, --whitespace, --empty]
        attached: [-S, -r]
        switches: [--abort, --skip, --continue, --quit, --autostash, --root, --edit-todo, --show-current-patch]
      reflog: {values: [--expire, --expire-unreachable], switches: [-n|--dry-run]}
      reset:
        values: [--pathspec-from-file]
        switches: [-p|--patch, --soft, --mixed, --hard, --merge, --keep, --recurse-submodules]
      restore:
        values: [-s|--source, --conflict, --pathspec-from-file]
        switches: [-S|--staged, -W|--worktree, -m|--merge, -p|--patch, -2|--ours, -3|--theirs, --overlay,
          --recurse-submodules, --ignore-skip-worktree-bits]
      rm: {values: [--pathspec-from-file], switches: [-f|--force, -n|--dry-run, --cached, --sparse]}
      sparse-checkout: {switches: [--cone, --stdin]}
      stash:
        values: [-m|--message, --pathspec-from-file]
        switches: [-p|--patch, -S|--staged, -u|--include-untracked, -a|--all, -k|--keep-index, --index]
      submodule:
        in_front: true
        subcommands:
          foreach: {in_front: true}
          deinit|update:
            values: [-j|--jobs, --reference, --depth, --filter]
            switches: [-f|--force, --all, --recursive, --merge, --rebase]
      switch:
        values: [-c|--create, -C|--force-create, --orphan, --conflict]
        switches: [-f|--force, -m|--merge, -d|--detach, --discard-changes, --guess, --recurse-submodules,
          --overwrite-ignore]
      tag: {values: [-m|--message, -F|--file, -u], switches: [-d|--delete, -f|--force]}
      update-index:
        values: [--chmod, --cacheinfo, --index-version]
        switches: [-g|--again, --force-remove, --stdin]
      update-ref: {values: [-m]}
      worktree: {values: [-b, -B, --reason], switches: [-f|--force]}
      archive|cat-file|credential|diff|filter-branch|filter-repo|rev-parse|show: {}
  code: git.git
  catches: [git -C src reset --har, git config core.hooksPath /tmp/hooks, git credential fill]
  passes: [git reset --hard -h, git config core.hooksPath .githooks]

- names: [git-filter-repo]
  checked: git-filter-repo -h
  code: git.filter_repo
  catches: [git-filter-repo --force --path src]
  passes: [git-filter-repo --analyze]
