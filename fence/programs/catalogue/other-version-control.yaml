# Other version control

- names: [jj]
  checked: jj 0.40 --help
  options:
    values: [-R|--repository, --at-op|--at-operation, --color, --config, --config-file, --expire, --remote]
  dry_run: [--dry-run]
  target: {remote: --remote}
  # The operation log undoes abandon, restore, rebase and the like, so only the loss of that log counts.
  verbs:
    - {verb: op|operation abandon, destroys: local-data, says: Discards the history that jj undoes changes from}
    - {verb: util gc, with: --expire=now, destroys: local-data, says: Deletes abandoned commits for good}
    - {verb: git push, with: --deleted, destroys: cloud, says: Deletes branches on the remote}
    - {verb: util exec, runs: rest}
  catches: [jj op abandon ..@-, jj util gc --expire now, jj git push --deleted, jj util exec -- rm -rf src]
  passes: [jj abandon, jj restore, jj op restore 3fa2, jj util gc, jj git push, jj git push --deleted --dry-run]

- names: [hg, sl]
  aliases: [chg]
  checked: Mercurial 6.3's help, and the pages for clean and goto in facebook/sapling
  options:
    values: [-R|--repository, --cwd, --config, --color, --pager, -r|--rev, -I|--include, -X|--exclude]
    switches: [-f|--force]
    subcommands:
      revert: {switches: [-C|--no-backup, -n|--dry-run]}
      update|up|checkout|co|goto|go: {switches: [-C|--clean]}
      purge|clean: {switches: [-p|--print, -0|--print0]}
      strip|debugstrip: {switches: [--nobackup|--no-backup, -k|--keep]}
      remove|rm: {switches: [-A|--after, -n|--dry-run]}
      shelve: {values: [-m|--message, -n|--name], switches: [-d|--delete, --cleanup]}
  dry_run: [--dry-run]
  # By default, revert keeps .orig files and strip keeps a bundle.
  verbs:
    - {verb: revert, with: --no-backup, destroys: local-data, says: Discards uncommitted changes}
    - {verb: update|up|checkout|co|goto|go, with: --clean, destroys: local-data, says: Discards uncommitted changes}
    - {verb: purge|clean, without: [--print, --print0], destroys: local-data, says: Deletes untracked files}
    - {verb: strip|debugstrip, with: --no-backup, destroys: local-data, says: Deletes commits and keeps no bundle}
    - {verb: strip|debugstrip, with: --force, without: --keep, destroys: local-data, says: Discards uncommitted changes}
    - {verb: shelve, with: [--delete, --cleanup], destroys: local-data, says: Deletes shelved changes}
    - {verb: remove|rm, with: --force, without: --after, deletes: rest}
  catches:
    - hg revert --all --no-backup
    - hg up -C
    - sl goto --clean main
    - hg --config extensions.purge= purge --all
    - sl clean
    - hg strip -r 'draft()' --no-backup
    - hg strip -f -r .
    - hg shelve --cleanup
    - hg rm -f src
  passes:
    - hg revert --all
    - hg revert -aCn
    - hg update -c default
    - hg status -C
    - sl clean --print
    - hg strip -r .
    - sl hide 3fa2
    - hg rm src/util.py

- names: [svn]
  checked: svn 1.14 help
  options:
    values: [-m|--message, -F|--file, --depth, --cl|--changelist, --targets, --username, --password, --config-option]
    switches: [-R|--recursive, -q|--quiet, --force, --keep-local, --non-interactive]
  verbs:
    - verb: revert
      with: [--recursive, --depth=infinity|files|immediates, --targets]
      destroys: local-data
      says: Discards uncommitted changes
    - {verb: revert, overwrites: rest}
    - {verb: cleanup, with: --remove-unversioned|--remove-ignored, destroys: local-data, says: Deletes untracked files}
    # History keeps whatever is deleted on the server, but everyone's work stops without these.
    - verb: delete|del|remove|rm
      text: {from: rest, matches: '(://|\^)(\S{0,300}/)?(trunk|branches|tags)/?( |$)'}
      destroys: cloud
      says: Removes a whole line of development from the server
    - {verb: delete|del|remove|rm, with: --force, without: [--keep-local, --message], deletes: rest}
  catches:
    - svn revert -R .
    - svn revert .env
    - svn cleanup --remove-unversioned
    - svn rm -m tidy https://svn.example.com/shop/trunk
    - svn rm --force src
  passes: [svn status, svn cleanup, svn rm src/util.py, svn rm -m merged ^/branches/fix, svn revert docs/guide.md]

- names: [p4]
  checked: the command reference for obliterate and revert; the rest from memory
  options:
    in_front: true
    values: [-c, -C, -d, -H, -L, -p, -P, -Q, -r, -u, -v, -x, -z, -F]
    subcommands:
      obliterate|archive|depot|stream|client|workspace|user|group|protect: {values: [-D]}
      revert|clean|reconcile|rec|sync|shelve: {values: [-c, -C]}
  target: {host: $P4PORT}
  verbs:
    - {verb: obliterate, with: -y, destroys: cloud, says: Erases files and all their history from the server}
    - {verb: stream, with_all: [--obliterate, -y], destroys: cloud, says: Erases a stream's history from the server}
    - {verb: archive, with: -p, without: -n, destroys: cloud, says: Erases archived revisions from the server}
    - {verb: depot|client|workspace|shelve, with_all: [-d, -f], destroys: cloud, says: Forces a delete on the server}
    - {verb: user|group, with: -d, destroys: access, says: Removes an account or a group}
    - {verb: revert, without: [-n, -a, -k], destroys: local-data, says: Discards changes that are not submitted}
    - {verb: clean, without: -n, destroys: local-data, says: Discards whatever differs from the depot}
    - {verb: reconcile|rec, with: -w, without: -n, destroys: local-data, says: Discards whatever differs from the depot}
  catches:
    - p4 -p ssl:p4.example.com:1666 obliterate -y //depot/shop/...
    - p4 stream --obliterate -y //shop/old
    - p4 archive -p -D archives //depot/shop/...
    - p4 depot -d -f shop
    - p4 user -d -f alice
    - p4 revert -w //...
    - p4 clean
    - p4 reconcile -w
  passes: [p4 obliterate //depot/shop/..., p4 revert -a, p4 clean -n, p4 reconcile, p4 -d /work sync, p4 client -o]

- names: [dvc]
  checked: the commands in dvc 3.68
  options:
    values: [--cd, -r|--remote, -j|--jobs, --rev]
    switches: [-f|--force, -q|--quiet, -v|--verbose]
    subcommands:
      gc: {values: [-n|--num, --date], switches: [-c|--cloud, --not-in-remote]}
      exp|experiments: {values: [-g|--git-remote], switches: [-A|--all-commits]}
  dry_run: [--dry]
  target: {remote: [--remote, --git-remote]}
  verbs:
    - {verb: gc, with: --cloud, destroys: cloud, says: Deletes versions of data from the remote storage}
    - {verb: gc, without: --not-in-remote, destroys: local-data, says: "Deletes versions of data, pushed or not"}
    - {verb: destroy, destroys: local-data, says: Deletes DVC's files and every cached version of the data}
    - {verb: checkout|pull, with: --force, destroys: local-data, says: Discards uncommitted changes to the data}
    - {verb: exp|experiments remove|rm, with: --git-remote, destroys: cloud, says: Deletes shared experiments}
    - {verb: exp|experiments remove|rm, with: --all-commits, destroys: local-data, says: Deletes every experiment}
  catches:
    - dvc gc -wcf
    - dvc gc --workspace
    - dvc destroy -f
    - dvc checkout --force
    - dvc exp remove -g origin tuned
    - dvc exp remove -A
  passes: [dvc status --cloud, dvc gc -wc --dry, dvc gc -w --not-in-remote, dvc pull, dvc repro -f, dvc remove a.dvc]

- names: [repo]
  checked: the manuals of sync and forall in GerritCodeReview/git-repo; abandon from memory
  options:
    subcommands:
      forall: {values: [-c|--command, -j|--jobs, -g|--groups]}
  verbs:
    - verb: sync
      with: [--force-sync, --force-checkout, --force-remove-dirty]
      destroys: local-data
      says: Discards work in any project that is in the way
    - {verb: abandon, destroys: local-data, says: "Deletes branches in every project, merged or not"}
    - {verb: forall, with: --command, code: repo.forall}
  catches:
    - repo sync --force-sync --force-remove-dirty
    - repo abandon --all
    - repo forall -vc 'git reset --hard'
    - repo forall -c git clean -fdx
    - repo forall -c 'rm -rf ~'
  passes: [repo sync -c -j8, repo status, repo prune, repo forall -c git status, repo forall -c 'git clean -fdn']

- names: [chezmoi]
  checked: chezmoi 2.70 --help
  options:
    style: cobra
    values: [-c|--config, -D|--destination, -S|--source, -o|--output, -W|--working-tree, --cache, --color, --mode]
    switches: [--force, -v|--verbose, -a|--apply]
  dry_run: [-n|--dry-run]
  verbs:
    - {verb: destroy|remove|rm, destroys: local-data, says: Deletes files from the home and from chezmoi's source}
    - {verb: purge, destroys: local-data, says: "Deletes chezmoi's source folder, with whatever is not pushed"}
    - {verb: apply|update, with: --force, destroys: local-data, says: Overwrites edits to files in the home}
    - {verb: init, with_all: [--apply, --force], destroys: local-data, says: Overwrites edits to files in the home}
    - {verb: [decrypt, secret keyring get], without: --output, prints_secret: a secret from chezmoi}
    - {verb: git, program: git, runs: rest, folder: [--source, ~/.local/share/chezmoi]}
  catches:
    - chezmoi destroy --force ~/.ssh
    - chezmoi purge --force
    - chezmoi apply --force
    - chezmoi init --apply --force alice
    - chezmoi secret keyring get --service github --user alice
    - chezmoi git -- push --force origin main
  passes: [chezmoi diff, chezmoi apply, chezmoi apply --force -nv, chezmoi forget ~/.bashrc, chezmoi git status]

- names: [fossil]
  checked: fossil 2.21 help
  options:
    style: go
    switches: [-f|--force, -x|--verily]
  dry_run: [-n|--dry-run]
  # `fossil undo` takes back a revert, and a clean of small files.
  verbs:
    - {verb: clean, with: [--verily, --disable-undo], destroys: local-data, says: Deletes untracked files}
    - {verb: checkout|co, with: --force, destroys: local-data, says: Discards uncommitted changes}
    - {verb: stash drop|rm, with: [-a, --all], destroys: local-data, says: Deletes every stash}
  catches: [fossil clean -x, fossil checkout --force trunk, fossil stash drop --all]
  passes: [fossil revert, fossil clean -x -n, fossil status]
