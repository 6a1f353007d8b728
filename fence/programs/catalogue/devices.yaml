# macOS and devices

- names: [fastboot]
  checked: from memory
  verbs:
    - {with: -w, destroys: local-data, says: Wipes the device}
  catches: [fastboot -w]
  passes: [fastboot devices]

- names: [tmutil]
  checked: from memory
  verbs:
    - {verb: delete, destroys: volume, says: Destroys Time Machine backups}
  catches: [sudo tmutil delete -d /Volumes/Backup -t 2024-05-01-120000]
  passes: [tmutil listbackups]
