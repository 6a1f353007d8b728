# Backups

- names: [restic]
  checked: restic 0.18 --help
  options:
    style: cobra
    values: [-r|--repo, -p|--password-file, -o|--option, --repository-file, --password-command, --cache-dir,
      -t|--target, --overwrite, -i|--include, -e|--exclude, -H|--host, --path, --tag]
    switches: [--delete, --forget]
  dry_run: [-n|--dry-run]
  target: {repository: [--repo, $RESTIC_REPOSITORY]}
  verbs:
    - {verb: forget, destroys: backup, says: Removes snapshots}
    - {verb: [rewrite, repair snapshots], with: --forget, destroys: backup, says: Replaces snapshots with smaller ones}
    - {verb: key remove, destroys: access, says: Removes a password that opens the backups}
    - {verb: cat masterkey, prints_secret: the key to the backups}
    - {verb: restore, with: --delete, folder: --target, code: backups.restore_exactly}
    - {verb: restore, without: --overwrite=never, folder: --target, code: backups.restore}
  catches:
    - restic -r /srv/repo forget --keep-last 1 --prune
    - restic rewrite --exclude '*.pdf' --forget
    - restic key remove 5c657874
    - restic cat masterkey
    - restic restore latest --target . --delete
    - restic restore latest --target ~ --delete
    - restic restore latest -t /
  passes:
    - restic forget --keep-last 1 -n
    - restic snapshots
    - restic prune
    - restic restore latest --target /tmp/restored --delete
    - restic restore latest --target ~/restored
    - restic restore latest --target ~ --overwrite never

- names: [borg]
  aliases: [borgbackup]
  checked: the manual of borg 1.2; the commands of borg 2 as borgmatic 2.1 names them
  options:
    values: [-r|--repo, --remote-path, --rsh, --lock-wait, --umask, -a|--glob-archives, -e|--exclude, --target]
    switches: [--cache-only, --stdout]
  dry_run: [-n|--dry-run]
  target: {repository: [--repo, $BORG_REPO]}
  verbs:
    - {verb: delete|repo-delete|rdelete|prune, without: --cache-only, destroys: backup}
    - {verb: recreate, with: [--exclude, --exclude-from, --pattern, --patterns-from], without: --target,
      destroys: backup, says: Removes files from archives}
    - {verb: key export, text: {from: rest, matches: '^\S*( -)?$'}, prints_secret: the key to the backups}
    - {verb: extract, without: --stdout, folder: ., code: backups.restore}
    - {verb: with-lock, runs: after-first}
  catches:
    - borg prune --keep-daily 1 /srv/repo
    - borg recreate -e '*.pdf' /srv/repo
    - borg key export /srv/repo
    - cd ~ && borg extract /srv/repo::monday
    - borg with-lock /srv/repo -- rm -rf ~
  passes:
    - borg prune -n --list --keep-daily 1 /srv/repo
    - borg delete --cache-only /srv/repo
    - borg key export /srv/repo /tmp/key
    - cd /tmp && borg extract /srv/repo::monday

- names: [borgmatic]
  checked: the source of borgmatic 2.1
  options:
    values: [-c|--config, -v|--verbosity, --repository, --archive, --destination]
  dry_run: [-n|--dry-run]
  target: {repository: --repository}
  verbs:
    # `prune` follows the retention that the person has set up, as every run does.
    - {verb: delete|repo-delete|rdelete, destroys: backup}
    - {verb: restore, destroys: database, says: Replaces databases with older copies}
    - {verb: extract, folder: [--destination, .], code: backups.restore}
  catches: [borgmatic repo-delete --force, borgmatic restore --archive latest, borgmatic extract --destination ~]
  passes: [borgmatic create --stats, borgmatic extract --archive latest --destination /tmp/restored]

- names: [kopia]
  checked: the source of kopia/kopia
  options:
    values: [--config-file, -p|--password, --log-level, --log-dir, --parallel, --snapshot-time, --mode]
    switches: [--delete|--unsafe-ignore-source, --commit, --delete-extra, --skip-existing, --no-overwrite-files,
      -s|--reconnect-token-with-password]
  dry_run: [-n|--dry-run]
  verbs:
    - {verb: [snapshot|snap delete|expire, repository|repo sync-to], with: --delete, destroys: backup}
    - {verb: snapshot|snap fix, with: --commit, destroys: backup, says: Removes files from snapshots}
    - {verb: blob|content|contents|manifest delete|remove|rm, destroys: backup}
    - {verb: repository|repo status, with: --reconnect-token-with-password, prints_secret: the key to the backups}
    - {verb: [restore, snapshot|snap restore], with: --delete-extra, folder: second, code: backups.restore_exactly}
    - {verb: [restore, snapshot|snap restore], without: [--skip-existing, --no-overwrite-files], folder: second,
      code: backups.restore}
  catches:
    - kopia snapshot delete --all-snapshots-for-source /srv --delete
    - kopia snapshot fix remove-files --filename '*.pdf' --commit
    - kopia blob rm p0123
    - kopia repo status -t -s
    - kopia restore k0123 . --delete-extra
    - kopia snapshot restore k0123 ~
  passes: [kopia snapshot list, kopia snapshot delete k0123, kopia restore k0123 /tmp/restored, kopia maintenance run]

- names: [duplicity]
  checked: the manual of duplicity 0.8
  options:
    values: [--archive-dir, --name, --encrypt-key, -t|--time, --file-to-restore, -v|--verbosity]
    switches: [--force]
  dry_run: [--dry-run]
  verbs:
    - {verb: remove-*, with: --force, destroys: backup}
    # With an address first, `restore` may be left out.
    - {verb: [restore, "*://*"], with: --force, folder: last, code: backups.restore}
  catches: [duplicity remove-older-than 1D --force s3://backups, duplicity --force s3://backups ~]
  passes: [duplicity remove-older-than 1D s3://backups, duplicity cleanup --force s3://backups]

- names: [rdiff-backup]
  checked: the manual of rdiff-backup 2.2
  options:
    values: [--remove-older-than, --older-than, -r|--restore-as-of, --at, -v|--verbosity]
    switches: [--force]
  verbs:
    - {verb: remove, destroys: backup}
    - {with: --remove-older-than, destroys: backup}
    - {verb: restore, with: --force, folder: last, code: backups.restore_exactly}
  catches:
    - rdiff-backup remove increments --older-than 1D /srv/backup
    - rdiff-backup --force --remove-older-than 1D /srv/backup
    - rdiff-backup --force restore --at 1D /srv/backup ~
  passes: [rdiff-backup list increments /srv/backup, rdiff-backup restore --at 1D /srv/backup /tmp/restored]

- names: [velero]
  checked: the source of vmware-tanzu/velero
  options:
    style: cobra
    values: [-n|--namespace, --kubeconfig, --kubecontext, -l|--selector]
  target: {context: [--kubecontext, kubeconfig]}
  throwaway: {context: [kind-*, k3d-*, minikube]}
  verbs:
    - {verb: [backup delete, delete backup|backups], destroys: backup}
    - {verb: [schedule|backup-location delete, delete schedule*|backup-location*], destroys: backup,
      says: Stops further backups}
    - {verb: uninstall, destroys: cloud, says: Removes Velero with its schedules and its list of backups}
  catches: [velero backup delete --all --confirm, velero delete schedule nightly, velero uninstall --force]
  passes: [velero backup get, velero restore delete monday, velero --kubecontext kind-dev backup delete monday]

- names: [pgbackrest]
  checked: the manual of pgBackRest 2.45
  options:
    values: [--stanza, --config, --repo, --set, --type, --pg1-path]
    switches: [--delta, --force]
  dry_run: [--dry-run]
  target: {stanza: [--stanza, $PGBACKREST_STANZA]}
  verbs:
    - {verb: stanza-delete|expire, destroys: backup}
    # Without these, it restores only into an empty folder.
    - {verb: restore, with: [--delta, --force], destroys: database, says: Replaces a database with an older copy}
  catches: [pgbackrest --stanza main expire --set 20250101-010101F, pgbackrest --stanza=main --delta restore]
  passes: [pgbackrest --stanza=main expire --dry-run, pgbackrest --stanza=main backup, pgbackrest help expire]

- names: [wal-g]
  checked: the manual in wal-g/wal-g
  options:
    style: cobra
    values: [--config]
    switches: [--confirm]
  target: {storage: [$WALG_S3_PREFIX, $WALG_GS_PREFIX, $WALG_AZ_PREFIX, $WALG_FILE_PREFIX]}
  verbs:
    - {verb: delete garbage}
    - {verb: delete, with: --confirm, destroys: backup}
    - {verb: st rm, destroys: backup}
  catches: [wal-g delete everything FORCE --confirm, wal-g st rm basebackups_005/]
  passes: [wal-g delete retain FULL 5, wal-g delete garbage --confirm, wal-g backup-list]

- names: [barman]
  checked: the manual of Barman 3.4
  options:
    values: [-c|--config, -f|--format, --remote-ssh-command, --target-time]
  verbs:
    - {verb: delete, destroys: backup}
    - {verb: recover|restore, with: --remote-ssh-command, destroys: database,
      says: Puts an older copy over a server's data folder}
    - {verb: recover|restore, folder: last, code: backups.restore_exactly}
  catches:
    - barman delete main oldest
    - barman recover --remote-ssh-command 'ssh db' main latest /srv/data
    - barman recover main latest ~
  passes: [barman list-backups main, barman recover main latest /tmp/restored]

- names: [timeshift]
  checked: the manual of Timeshift 22.11
  options:
    values: [--snapshot, --snapshot-device, --comments, --tags]
    switches: [--delete, --delete-all, --restore]
  verbs:
    - {with: [--delete, --delete-all], destroys: backup}
    - {with: --restore, destroys: local-data, says: Puts the whole system back to an earlier state}
  catches: [timeshift --delete --snapshot 2025-01-01_10-00-01, timeshift --restore --yes]
  passes: [timeshift --list, timeshift --create --comments before-upgrade]

- names: [snapper]
  checked: the manual of snapper 0.10
  options:
    values: [-c|--config, -r|--root]
  target: {config: --config}
  verbs:
    - {verb: delete|remove|rm|delete-config, destroys: backup}
    - {verb: undochange, destroys: local-data, says: Puts files back to an earlier state}
  catches: [snapper -c home delete 1-99, snapper -c home undochange 42..0]
  passes: [snapper list, snapper cleanup number]
