# macOS and devices

- names: [fastboot]
  checked: from memory
  verbs:
    - {with: -w, destroys: local-data, says: Wipes the device}
  catches: [fastboot -w]
  passes: [fastboot devices]
