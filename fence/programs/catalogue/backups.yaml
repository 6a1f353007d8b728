# Backups

- names: [restic]
  checked: from memory
  options:
    style: cobra
    values: [-r|--repo, -p|--password-file, -o|--option, --repository-file]
  dry_run: [-n|--dry-run]
  target: {repository: [--repo, $RESTIC_REPOSITORY]}
  verbs:
    - {verb: forget, destroys: backup, says: Removes snapshots}
  catches: [restic -r /srv/repo forget --keep-last 1]
  passes: [restic forget --keep-last 1 -n, restic snapshots]
