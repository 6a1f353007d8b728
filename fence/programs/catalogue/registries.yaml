# Registries of packages, images and models

- names: [gem]
  checked: the commands of RubyGems 3.3
  options: {values: [-v|--version, --host, -k|--key, --otp]}
  target: {registry: --host}
  verbs:
    - {verb: yank, destroys: cloud, says: Withdraws a published release for good}
    - {verb: owner, with: -r|--remove, destroys: access}
  catches: [gem yank shop -v 1.2.0, gem owner shop --remove ann@example.com]
  passes: [gem list yank, gem owner shop, gem uninstall shop]

- names: [nuget]
  checked: the NuGet CLI reference
  options: {style: windows, values: [-src|-Source, -ApiKey, -ConfigFile]}
  help: ["-?|-h|-help"]
  target: {source: -Source}
  verbs:
    - {verb: delete, destroys: cloud, says: Deletes or unlists a published release}
  catches: [nuget delete Shop 1.2.0 -Source https://nuget.example.com -NonInteractive]
  passes: [nuget list Shop, nuget locals all -clear, nuget delete -Help]

- names: [pod]
  checked: the commands in CocoaPods/cocoapods-trunk
  verbs:
    - {verb: trunk delete, destroys: cloud, says: Deletes a published release for good}
    - {verb: trunk remove-owner, destroys: access}
  catches: [pod trunk delete Shop 1.2.0, pod trunk remove-owner Shop ann@example.com]
  passes: [pod trunk info Shop, pod cache clean --all, pod repo remove trunk]

- names: [vsce]
  checked: the commands of @vscode/vsce 3.9
  options: {values: [-p|--pat]}
  verbs:
    - {verb: unpublish|delete-publisher, destroys: cloud, says: Deletes published extensions with all their versions}
  catches: [npx @vscode/vsce unpublish team.shop --force]
  passes: [vsce package, vsce show team.shop]

- names: [anaconda]
  checked: the commands of anaconda-client 1.17
  options: {values: [-t|--token, -s|--site]}
  verbs:
    - {verb: remove, destroys: cloud, says: Deletes published packages}
  catches: [anaconda remove team/shop/1.2.0 -f]
  passes: [anaconda show team/shop]

- names: [crane, gcrane]
  checked: the command reference in google/go-containerregistry
  options: {style: cobra, values: [--platform]}
  verbs:
    - {verb: delete, destroys: cloud, says: Deletes an image from a registry}
    - {verb: auth get|token, prints_secret: a registry's password}
  catches: [crane delete registry.example.com/shop:1.2, crane auth token registry.example.com/shop]
  passes: [crane ls registry.example.com/shop, crane digest registry.example.com/shop:1.2]

- names: [skopeo]
  checked: the manual of skopeo 1.9
  options: {style: cobra, values: [--authfile, --creds, --cert-dir, --registry-token]}
  verbs:
    # Its other transports are stores on this machine.
    - {verb: delete containers-storage:*|dir:*|oci:*}
    - {verb: delete, destroys: cloud, says: Deletes an image from a registry}
  catches: ["skopeo delete docker://registry.example.com/shop:1.2"]
  passes: ["skopeo inspect docker://registry.example.com/shop:1.2", "skopeo delete containers-storage:shop"]

- names: [regctl, oras]
  checked: the commands in regclient/regclient and oras-project/oras
  options: {style: cobra, switches: [--oci-layout]}
  verbs:
    - verb: image|manifest|blob delete|del|rm|remove
      without: --oci-layout
      destroys: cloud
      says: Deletes an image from a registry
    - {verb: push|attach, without: --oci-layout, uploads: after-first}
  catches:
    - regctl image delete registry.example.com/shop@sha256:1234
    - oras manifest delete registry.example.com/shop:1.2 --force
    - oras push registry.example.com/settings:1 .env
  passes: [regctl tag ls registry.example.com/shop, oras manifest delete --oci-layout build:1.2]

- names: [jf]
  aliases: [jfrog]
  checked: the commands in jfrog/jfrog-cli, with some short names from memory
  options: {style: go, values: [--server-id, --url, --spec, --sync-deletes, -X|--request]}
  dry_run: [--dry-run]
  target: {server: [--server-id, --url]}
  verbs:
    - verb: [rt delete|del|repo-delete|rdel, release-bundle-delete-*|rbdel*, ds release-bundle-delete|rbdel]
      destroys: cloud
      says: Deletes published artifacts
    - {verb: rt build-discard|bdi, with: --delete-artifacts, destroys: cloud, says: Deletes published artifacts}
    - {verb: rt upload|u, with: --sync-deletes, uploads: first, destroys: cloud, says: Deletes published artifacts}
    - {verb: rt upload|u, uploads: first}
    - {verb: rt users-delete|udel|group-delete|gdel|permission-target-delete|ptdel, destroys: access}
    - {verb: [... access-token-create|atc, config|c export|ex], prints_secret: a JFrog token}
  catches:
    - jf rt del 'libs-release/*' --quiet
    - jfrog rt repo-delete libs-release
    - jf rt build-discard shop --max-builds 1 --delete-artifacts
    - jf rt upload 'dist/*' libs/shop/ --sync-deletes libs/shop/
    - jf rt upload .env libs/
    - jf rt users-delete ann
    - jf config export
  passes: [jf rt del 'libs-release/*' --dry-run, jf rt search 'libs-release/*', jf config remove old]

- names: [hf]
  aliases: [huggingface-cli]
  checked: hf 2.8 --help
  options:
    values: [--type|--repo-type, --token, --revision, --include, --exclude, --commit-message, --commit-description]
    subcommands:
      upload: {values: [--delete]}
  dry_run: [--dry-run]
  verbs:
    - verb: [repo|repos delete|delete-files, repo-files * delete, repo-files delete, buckets delete|remove|rm]
      destroys: cloud
      says: Deletes models or data from the Hub
    - {verb: [sync * hf://*, buckets sync * hf://*], with: --delete, without: --plan, destroys: cloud}
    - {verb: repo|repos|buckets settings, with: [--public, --no-private], destroys: privacy}
    - {verb: spaces secrets delete, destroys: credential}
    - {verb: upload|upload-large-folder, uploads: second}
    - {verb: [cp|sync, buckets|repos cp|sync], uploads: first, to: second}
    - {verb: auth token, prints_secret: the Hugging Face token}
  catches:
    - hf repo delete team/ranker
    - huggingface-cli repo-files team/ranker delete '*'
    - hf sync out hf://buckets/team/runs --delete
    - hf repos settings team/ranker --public
    - hf spaces secrets delete team/demo OPENAI_KEY
    - hf upload team/ranker .env
    - hf cp .env hf://buckets/team/runs/
    - hf auth token
  passes:
    - hf download team/ranker
    - hf upload team/ranker README.md
    - hf cache rm model/team/ranker
    - hf repos tag delete team/ranker v1
    - hf buckets rm team/runs/old -R --dry-run

- names: [kaggle]
  checked: the commands of kaggle 2.2
  verbs:
    - {verb: ... delete, destroys: cloud, says: Deletes published data or models}
  catches: [kaggle datasets delete team/orders -y]
  passes: [kaggle datasets download team/orders]
