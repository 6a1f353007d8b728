# Secrets and keys

- names: [printenv]
  code: credentials.printenv

- names: [ssh-keygen]
  code: credentials.ssh_keygen

- names: [openssl]
  code: credentials.openssl

- names: [gpg, gpg2]
  code: credentials.gpg

- names: [security, op, vault, secret-tool]
  code: credentials.vault

- names: [pass]
  checked: from memory
  verbs:
    - {verb: show, without: -c, prints_secret: a secret from pass}
    - {verb: rm|remove|delete, destroys: credential}
  catches: [pass rm -f work/token, pass show work/token]
  passes: [pass ls work]

- names: [aws-vault, doppler, infisical, chamber]
  checked: from memory
  verbs:
    - {runs: --}
  catches: [doppler run -- rm -rf ~]
  passes: [doppler run -- npm test]
