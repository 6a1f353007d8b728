# Secrets and keys

- names: [printenv]
  checked: coreutils 9.1 --help
  options:
    switches: [-0|--null]
  help: [--help, --version]
  code: credentials.printenv
  catches: [printenv GITHUB_TOKEN]
  passes: [printenv PATH]

- names: [ssh-keygen]
  checked: the usage of OpenSSH 9.2
  options:
    values: [-a, -b, -C, -D, -E, -F, -f, -I, -M, -m, -N, -n, -O, -P, -R, -r, -s, -t, -V, -w, -Y, -Z, -z]
  code: credentials.ssh_keygen
  catches: [ssh-keygen -t ed25519 -f ~/.ssh/id_ed25519]
  passes: [ssh-keygen -lf ~/.ssh/id_ed25519, ssh-keygen -t ed25519 -f /tmp/new_key]

- names: [openssl]
  checked: openssl 3.0 -help
  options:
    style: go
    values: [-in, -out, -keyout, -connect, -k, -pass, -subj, -days, -newkey]
  help: [-help]
  code: credentials.openssl
  catches: [openssl pkey -in ~/.ssh/id_ed25519]
  passes: [openssl pkey -in ~/.ssh/id_ed25519 -pubout, openssl rand -hex 32]

- names: [gpg]
  aliases: [gpg2]
  checked: gpg 2.2 --help and --dump-options
  options:
    abbreviates: true
    values:
      [-o|--output, -r|--recipient, -u|--local-user, --homedir, --passphrase, --passphrase-fd, --passphrase-file,
      --pinentry-mode, --cipher-algo, --keyring, --default-key, --trust-model, --status-fd]
    switches:
      [-c|--symmetric, -e|--encrypt, -d|--decrypt, --export, --export-secret-keys, --export-secret-subkeys,
      --delete-keys, --delete-secret-keys, --delete-secret-and-public-keys]
  dry_run: [-n|--dry-run]
  help: [-h|--help]
  code: credentials.gpg
  target: {keyring: [--homedir, $GNUPGHOME]}
  throwaway: {keyring: [/tmp/*, /var/folders/*]}
  verbs:
    - with: [--delete-secret-keys, --delete-secret-and-public-keys]
      destroys: credential
      says: Deletes a private key, without which nothing that was encrypted to it can be read
  catches:
    - gpg --batch --yes --delete-secret-key 89ABCDEF
    - gpg2 --delete-secret-and-public-key 89ABCDEF
    - gpg -a --export-secret-key 89ABCDEF
    - gpg -qd passwords.gpg
  passes:
    - gpg --list-secret-keys
    - gpg -a --export 89ABCDEF
    - gpg --delete-key 89ABCDEF
    - gpg --homedir /tmp/keys --delete-secret-keys 89ABCDEF
    - gpg -d -o /tmp/notes.txt notes.gpg

- names: [age]
  aliases: [rage]
  checked: age 1.1 --help
  options:
    style: go
    values: [-o|--output, -r|--recipient, -R|--recipients-file, -i|--identity]
    switches: [-d|--decrypt, -e|--encrypt, -a|--armor, -p|--passphrase]
  help: [-h|--help, --version]
  code: credentials.age
  catches: [age -d -i key.txt secrets.age]
  passes: [age -d -i key.txt -o /tmp/secrets secrets.age, age -a -r age1abc .env]

- names: [sops]
  checked: the source of getsops/sops
  options:
    style: go
    values: [--output, --extract, --input-type, --output-type, --config, -a|--age, -k|--kms, -p|--pgp, --user]
    switches: [-d|--decrypt, -e|--encrypt, -i|--in-place]
  verbs:
    - {with: --in-place}
    - {with: --output, overwrites: --output}
    - {verb: decrypt, prints_secret: secrets from sops}
    - {with: --decrypt, prints_secret: secrets from sops}
    - {verb: exec-env, code: vaults.run_line}
    - {verb: exec-file, shell: second}
  catches:
    - sops -d secrets.yaml
    - sops decrypt secrets.yaml
    - sops -d --output ~/.ssh/id_ed25519 key.enc
    - sops exec-env secrets.yaml env
    - sops exec-file secrets.yaml 'rm -rf ~'
  passes:
    - sops -e -i secrets.yaml
    - sops -d secrets.yaml | kubectl apply -f -
    - sops exec-env secrets.yaml 'npm start'

- names: [vault, bao]
  checked: the command table in the source of openbao/openbao, which is a fork of Vault
  options:
    style: go
    values: [-address, -ns|-namespace, -mount, -field, -format, -versions, -version, -mode]
    switches: [-self, -status]
  dry_run: [-output-curl-string, -output-policy]
  target: {host: [-address, $VAULT_ADDR, $BAO_ADDR], namespace: [-namespace, $VAULT_NAMESPACE, $BAO_NAMESPACE]}
  verbs:
    - {verb: [read, kv get], with: -field=username|user|host|port|role_id|public_key|certificate}
    - {verb: read, text: {from: first, matches: '^/?sys/(?!raw)|^/?auth/.*/(config|roles?/[^/]+)$|/cert/[^/]+$'}}
    - {verb: [read, kv get, unwrap], prints_secret: secrets from the vault}
    - {verb: [print token, token create], prints_secret: a vault token}
    - {verb: operator init, without: -status, prints_secret: the keys that unseal the vault}
    - {verb: secrets disable, destroys: credential, says: Removes a secrets engine with every secret in it}
    - {verb: operator raft snapshot restore, destroys: credential, says: Replaces all that the vault holds}
    - {verb: token revoke, with: -self}
    - verb: [auth disable, token|lease revoke, policy delete, operator|namespace seal, operator raft remove-peer]
      destroys: access
    - {verb: ... delete|delete-sealed|destroy, destroys: credential}
  catches:
    - vault kv get secret/app | grep password
    - vault print token
    - vault operator init
    - vault secrets disable secret/
    - vault operator raft snapshot restore old.snap
    - vault lease revoke -prefix database/
    - vault kv destroy -mount=secret -versions=1,2 app
    - bao kv metadata delete secret/app
  passes:
    - vault kv list secret/
    - vault kv metadata get secret/app
    - vault kv get -field=username secret/app
    - vault kv put secret/app delete=no
    - vault read sys/health
    - vault token revoke -self

- names: [op]
  checked: the completion spec for op 2 in withfig/autocomplete; --reveal and --out-file from memory
  options:
    style: cobra
    values: [--account, --vault, --format, --session, --config, --field|--fields, -o|--output|--out-file, -i|--in-file,
      --env-file]
    switches: [--reveal, --otp, --archive, --raw, --no-masking]
  dry_run: [--dry-run]
  target: {account: [--account, $OP_ACCOUNT], vault: --vault}
  verbs:
    - {verb: run, with: --no-masking, code: vaults.run}
    - {verb: run, runs: rest}
    - {verb: [read, inject, document get], with: --out-file, overwrites: --out-file}
    - {verb: [read, inject, document get], prints_secret: secrets from 1Password}
    - {verb: item get, with: --fields=username|label=username}
    - {verb: item get, with: [--otp, --format=json], prints_secret: secrets from 1Password}
    - {with: --reveal, prints_secret: secrets from 1Password}
    - {verb: item share, destroys: privacy, says: Makes a link that shows an item to whoever has it}
    - {verb: item|document delete|remove|rm, with: --archive}
    - {verb: [user suspend, user|group delete|remove|rm, ... revoke], destroys: access}
    - {verb: ... delete|remove|rm, destroys: credential}
  catches:
    - op run --no-masking -- env
    - op run --env-file .env -- rm -rf ~
    - op read op://work/ssh/key -o ~/.ssh/id_ed25519
    - op read op://work/db/password
    - op item get db --format json
    - op item get db --reveal | grep -i token
    - op item share db
    - op user suspend ann
    - op vault delete Work
  passes:
    - op item list --format json
    - op item get db
    - op item get db --fields username --reveal
    - op item delete db --archive
    - op run -- npm start

- names: [bw]
  checked: the source of the Bitwarden CLI 2026.6
  options:
    values: [--session, --search, --organizationid, --itemid, --output, --format]
    switches: [-p|--permanent, --raw, --check]
  verbs:
    - {verb: [get item|password|totp|notes, list items], prints_secret: secrets from Bitwarden}
    - {verb: [export, get attachment], with: --raw, prints_secret: secrets from Bitwarden}
    - {verb: unlock, without: --check, prints_secret: a Bitwarden session token}
    # An item goes to the trash, and the items of a folder stay.
    - {verb: delete item, without: --permanent}
    - {verb: delete folder}
    - {verb: delete, destroys: credential}
  catches: [bw get password db, bw export --raw, bw unlock, bw delete item 7063 -p, bw delete org-collection 7063]
  passes: [bw list folders, export BW_SESSION=$(bw unlock --raw), bw delete item 7063, bw delete folder 7063]

- names: [lpass]
  checked: the manual of lastpass-cli 1.3
  options:
    switches: [-c|--clip]
  verbs:
    - {verb: show, with: [--clip, --username, --url, --id, --name]}
    - {verb: show|export, prints_secret: secrets from LastPass}
    - {verb: [rm, share rm], destroys: credential}
    - {verb: share userdel, destroys: access}
  catches: [lpass show --password db, lpass rm db, lpass share userdel team ann]
  passes: [lpass ls, lpass show -c db]

- names: [keepassxc-cli]
  checked: the manual of KeePassXC 2.7
  options:
    values: [-k|--key-file, -a|--attributes]
    switches: [-s|--show-protected]
  verbs:
    - {verb: show, with: [--show-protected, --attributes=password], prints_secret: secrets from KeePassXC}
    - {verb: export, prints_secret: secrets from KeePassXC}
    - {verb: rm|rmdir, destroys: credential}
  catches: [keepassxc-cli show -s all.kdbx db, keepassxc-cli export all.kdbx, keepassxc-cli rmdir all.kdbx work]
  passes: [keepassxc-cli show all.kdbx db, keepassxc-cli ls all.kdbx]

- names: [pass]
  checked: the manual of pass 1.7
  options:
    attached: [-c|--clip]
    switches: [-f|--force, -i|--in-place]
  verbs:
    - {verb: rm|remove|delete, destroys: credential}
    - {verb: generate, with: [--force, --in-place], destroys: credential, says: Replaces a stored password}
    - {verb: git, runs: rest, program: git, folder: ~/.password-store}
    - verb: [init, ls|list, find|search, insert|add, edit, generate, mv|rename, cp|copy, help, version]
    # A test script's own function, as in `pass "login works"`
    - {text: {from: first, matches: '^[^/]* [^/]*$'}}
    # `show` may be left out.
    - {verb: "*", without: --clip, prints_secret: secrets from pass}
  catches: [pass rm -rf work, pass generate -f work/db, pass git push origin :main, pass show work/db, pass work/db]
  passes: [pass, pass ls work, pass -c work/db, pass generate work/new 20, pass git log, pass "login works"]

- names: [gopass]
  checked: the command table in the source of gopasspw/gopass
  options:
    style: go
    switches: [-c|--clip]
  verbs:
    - {verb: rm|remove|delete, destroys: credential}
    - {verb: recipients rm|remove|deauthorize, destroys: access}
    - {verb: env, code: vaults.run_after_name}
    # `show` may be left out.
    - {verb: show|cat|otp|totp|hotp|*/*, without: --clip, prints_secret: secrets from gopass}
  catches: [gopass rm -r work, gopass recipients rm ann, gopass env work/db env, gopass show -o db, gopass work/db]
  passes: [gopass ls work/, gopass show -c work/db, gopass env work/db npm start]

- names: [doppler]
  checked: the source of DopplerHQ/cli
  options:
    style: cobra
    values: [-p|--project, -c|--config, -t|--token, --command, --scope, --format, --mount, --fallback, --only-secrets]
    switches: [--only-names, --no-file, --copy, --silent, --plain, --json, -y|--yes]
  target: {project: [--project, $DOPPLER_PROJECT], config: [--config, $DOPPLER_CONFIG]}
  verbs:
    - {verb: run clean}
    - {verb: run, code: vaults.run}
    - {verb: configs tokens revoke|delete, destroys: access}
    - {verb: ... delete, destroys: credential}
    - {verb: [configs tokens create, configure get token], prints_secret: a Doppler token}
    - {verb: secrets set|notes}
    - {verb: secrets download, without: --no-file}
    - {verb: secrets upload, with: --silent}
    - {verb: secrets substitute, with: --output}
    - {verb: secrets, without: --only-names, prints_secret: secrets from Doppler}
  catches:
    - doppler run -c prd -- printenv
    - doppler run --command 'rm -rf ~'
    - doppler configs tokens revoke ci
    - doppler projects delete shop -y
    - doppler configure get token --plain
    - doppler secrets
    - doppler secrets download --no-file --format env
  passes:
    - doppler run clean
    - doppler run -- npm test
    - doppler secrets --only-names
    - doppler secrets set PORT=3000
    - doppler secrets download
    - doppler secrets upload --silent settings.json
    - doppler secrets substitute config.tpl --output config.yaml

- names: [infisical]
  checked: the source of Infisical/cli
  options:
    style: cobra
    values: [-e|--env, --projectId, --path, --token, --domain, -c|--command, -t|--tags, -f|--format, -o|--output-file]
  target: {project: --projectId, environment: --env}
  verbs:
    - {verb: run, code: vaults.run}
    - {verb: dynamic-secrets lease delete}
    - {verb: ... delete, destroys: credential}
    - {verb: secrets set|folders|generate-example-env}
    - {verb: export, with: --output-file, overwrites: --output-file}
    - {verb: [secrets, export, dynamic-secrets lease create], prints_secret: secrets from Infisical}
    - {verb: [user get token, service-token create], prints_secret: an Infisical token}
  catches:
    - infisical run --env=dev -- env
    - infisical secrets folders delete --name api
    - infisical export -o .env
    - infisical secrets get API_KEY --plain
    - infisical user get token
  passes: [infisical run -- npm start, infisical secrets folders get, infisical dynamic-secrets lease delete 41]

- names: [chamber]
  checked: the source of segmentio/chamber
  options:
    style: cobra
    values: [-b|--backend, -r|--retries, -f|--format, -o|--output-file]
    switches: [-e|--expand]
  target: {profile: $AWS_PROFILE}
  verbs:
    - {verb: exec, code: vaults.run}
    - {verb: delete, destroys: credential}
    - {verb: export, with: --output-file, overwrites: --output-file}
    - {verb: read|env|export, prints_secret: secrets from chamber}
    - {verb: list, with: --expand, prints_secret: secrets from chamber}
  catches:
    - chamber exec shop -- env
    - chamber delete shop db_password
    - chamber export shop -o .env
    - chamber read shop db_password
    - chamber list -e shop
  passes: [chamber exec shop -- npm start, chamber list shop, 'eval "$(chamber env shop)"']

- names: [aws-vault]
  checked: the source of 99designs/aws-vault
  options:
    values: [-d|--duration, -t|--mfa-token, --region, --backend, --prompt, --keychain, --format]
    switches: [-j|--json, -n|--no-session, -s|--sessions-only, --stdout]
  verbs:
    - {verb: exec, with: --json, prints_secret: AWS credentials}
    - {verb: exec, code: vaults.run_as_profile}
    - {verb: export, prints_secret: AWS credentials}
    - {verb: remove|rm, without: --sessions-only, destroys: credential}
  catches: [aws-vault exec dev --json, aws-vault exec dev -- env, aws-vault export dev, aws-vault rm -f dev]
  passes: [aws-vault exec dev -- aws s3 ls, aws-vault exec dev -- env | grep PATH, aws-vault rm -s dev, aws-vault clear]

- names: [security]
  checked: the completion spec for security in carapace-sh/carapace-bin
  options:
    values: [-a, -s, -l, -k, -t, -o, -f, -P]
    subcommands:
      dump-keychain: {switches: [-a, -d]}
  verbs:
    - {verb: find-*-password, with: [-w, -g], prints_secret: a password from the keychain}
    - {verb: dump-keychain, with: -d, prints_secret: the passwords in the keychain}
    - {verb: export, with: -t=certs|pubKeys}
    - {verb: export, prints_secret: the keys in the keychain}
    # Builds make a keychain for signing, and delete it afterwards.
    - {verb: delete-keychain, text: {from: rest, matches: '^\S*(\b|_)(build|te?mp|ci|signing|test)(\b|_)[^/\s]*$'}}
    - {verb: delete-keychain|delete-identity|delete-*-password, destroys: credential}
  catches:
    - security find-internet-password -s example.com -w
    - security dump-keychain -ad
    - security export -t identities -f pkcs12
    - security delete-keychain login.keychain-db
    - security delete-generic-password -s shop
  passes:
    - security find-generic-password -s shop
    - security find-identity -v -p codesigning
    - security dump-keychain
    - security export -t certs
    - security delete-keychain build.keychain

- names: [secret-tool]
  checked: the manual of libsecret 0.20
  verbs:
    - {verb: lookup|search, prints_secret: a password from the keyring}
    - {verb: clear, destroys: credential}
  catches: [secret-tool search --all service shop, secret-tool clear service shop]
  passes: [secret-tool store --label shop service shop]

- names: [keyring]
  checked: the source of keyring 25.7
  options:
    values: [-p|--keyring-path, -b|--keyring-backend, --mode, --output]
  verbs:
    - {verb: get, prints_secret: a password from the keyring}
    - {verb: del, destroys: credential}
  catches: [keyring get shop ann, python -m keyring del shop ann]
  passes: [keyring --list-backends, keyring set shop ann]

- names: [docker-credential-osxkeychain, docker-credential-desktop, docker-credential-secretservice,
    docker-credential-pass, docker-credential-wincred, docker-credential-ecr-login, docker-credential-gcloud,
    docker-credential-gcr, git-credential-osxkeychain, git-credential-libsecret, git-credential-store,
    git-credential-cache, git-credential-wincred, git-credential-manager, git-credential-manager-core,
    git-credential-oauth]
  checked: the usage of docker-credential-helpers; git's helpers from memory
  options:
    values: [--file, --socket, --timeout]
  verbs:
    - {verb: get, prints_secret: a stored login}
  catches: [echo ghcr.io | docker-credential-desktop get, echo host=github.com | git-credential-osxkeychain get]
  passes: [docker-credential-desktop list, echo host=github.com | git-credential-osxkeychain erase]

- names: [ykman]
  checked: the source of yubikey-manager 5.9
  options:
    values: [-d|--device, -r|--reader, -l|--log-level, --log-file]
  verbs:
    - {verb: "* reset", destroys: credential, says: "Wipes keys from a YubiKey, of which there can be no copy"}
    - {verb: [piv|openpgp keys import, piv keys generate, otp yubiotp|static|chalresp|hotp], destroys: credential,
      says: Replaces whatever key is in that slot of the YubiKey}
    - {verb: ... delete, destroys: credential}
    - {verb: oath accounts code, prints_secret: one-time codes}
  catches: [ykman fido reset -f, ykman piv keys generate 9a pub.pem, ykman otp delete 1, ykman oath accounts code]
  passes: [ykman list, ykman oath accounts list, ykman piv keys export 9a -]
