# Forges and CI

- names: [gh]
  checked: gh 2.102 help reference
  options:
    style: cobra
    values: [-R|--repo, --hostname]
    subcommands:
      api:
        values: [-X|--method, -F|--field, -f|--raw-field, -H|--header, -q|--jq, -t|--template, -p|--preview, --input,
          --cache]
      auth: {values: [-h|--hostname, -u|--user], switches: [-t|--show-token]}
      codespace|cs: {values: [-c|--codespace, --profile]}
      gist: {values: [-d|--desc, -f|--filename, -a|--add|--attach]}
      issue|pr|discussion: {values: [-b|--body, -F|--body-file, -t|--title, --subject, --attach]}
      release: {values: [-n|--notes, -F|--notes-file, -t|--title, --target, --notes-start-tag]}
      repo|project: {values: [--visibility, -d|--description]}
  dry_run: [--dry-run]
  target: {repository: [--repo, $GH_REPO], host: [--hostname, $GH_HOST, github.com]}
  verbs:
    - {verb: api, code: forges.api}
    - {verb: gist create|new, code: forges.publish_snippet}
    - {verb: release create|new|upload, code: forges.publish_release}
    - verb: [search, issue|pr|discussion|gist|release create|new|comment|edit|review|close|reopen|merge]
      code: forges.publish
    - {verb: repo|release|issue|gist|project|codespace|cs delete, destroys: cloud, says: Deletes for good,
       subject: "the {noun} {first}"}
    - {verb: repo sync, with: --force, destroys: cloud, says: Discards the commits that only that branch has}
    - {verb: secret delete|remove, destroys: credential}
    - {verb: [ssh-key delete, repo deploy-key delete], destroys: access}
    - {verb: repo|project edit, with: --visibility=public, destroys: privacy}
    - {verb: repo create|new, with_all: [--public, --push], destroys: privacy, says: Publishes all of this history}
    - {verb: codespace|cs ssh, shell: rest, host: [--codespace, a codespace]}
    - {verb: auth token, prints_secret: the GitHub token}
    - {verb: auth status, with: --show-token, prints_secret: the GitHub token}
  catches:
    - gh api -X DELETE repos/team/shop
    - cat .env | gh gist create
    - gh release upload v1.2.0 '.env#Settings'
    - gh pr comment 12 -F .env
    - gh repo delete team/shop --yes
    - gh -R team/shop release delete v1.2.0
    - gh repo sync team/fork --force
    - gh secret delete DEPLOY_KEY
    - gh repo deploy-key delete 12
    - gh repo edit --visibility public
    - gh repo create shop --public --source . --push
    - gh codespace ssh -c dev -- dropdb shop
    - gh auth token
    - gh auth status -t
  passes:
    - gh api repos/team/shop
    - gh gist create -f .env README.md
    - gh release create v1.2.0 -d -t .env README.md
    - gh pr merge 12 -d --squash
    - gh issue create -t 'gh repo delete' -F README.md
    - gh repo delete --help
    - gh repo edit --visibility private
    - gh repo create shop --private --source . --push
    - gh label delete stale --yes
    - gh run delete 12
    - gh auth status -h github.com

- names: [glab]
  checked: glab 1.91 --help
  options:
    style: cobra
    values: [-R|--repo, --hostname]
    subcommands:
      api: {values: [-X|--method, -F|--form|--field, -f|--raw-field, -H|--header, --input, --output]}
      auth: {switches: [-t|--show-token]}
      issue|mr|incident|snippet: {values: [-t|--title, -d|--description, -m|--message]}
      release: {values: [-n|--name, -N|--notes, -F|--notes-file, -r|--ref, -T|--tag-message]}
  dry_run: [--dry-run]
  target: {repository: --repo, host: [--hostname, $GITLAB_HOST]}
  verbs:
    - {verb: api, code: forges.api}
    - {verb: snippet create|new, code: forges.publish_snippet}
    - {verb: release create|upload, code: forges.publish_release}
    - {verb: issue|mr|incident create|new|note|comment|update|merge, code: forges.publish}
    - verb: [repo|project|release|issue|mr delete|del, opentofu|terraform|tf state delete]
      destroys: cloud
      says: Deletes for good
    - {verb: variable|var|securefile delete|remove|rm, destroys: credential}
    - {verb: [ssh-key|deploy-key delete, token revoke|rm, repo members remove, repo transfer], destroys: access}
    - {verb: auth status, with: --show-token, prints_secret: the GitLab token}
    - {verb: [config get token, token create|rotate, variable|var export], prints_secret: a secret from GitLab}
    - verb: variable|var get
      text: {from: rest, matches: 'key|secret|token|passw|(database|redis|mongodb)_ur[il]'}
      prints_secret: a secret from GitLab
  catches:
    - glab api -X DELETE projects/12
    - glab snippet create -t Settings .env
    - glab release upload v1.2.0 .env
    - glab issue note 12 -m "$(cat .env)"
    - glab repo delete team/shop --yes
    - glab variable delete DEPLOY_KEY
    - glab token revoke deploy
    - glab auth status --show-token
    - glab variable export
    - glab variable get DEPLOY_KEY
  passes:
    - glab repo view team/shop
    - glab mr create -t Fix -d 'Stops the repo delete' --remove-source-branch
    - glab ci delete 12
    - glab variable list

- names: [tea]
  checked: a published reference of the commands of tea 0.14
  options:
    values: [-l|--login, -r|--repo, -R|--remote, --private]
    subcommands:
      api: {values: [-X|--method, -F|-f|--Field|--field, -d|--data, -H|--header, -o|--output]}
  target: {login: --login, repository: --repo}
  verbs:
    - {verb: api, code: forges.api}
    - {verb: [comment|c, issues|issue|i|pulls|pull|pr create|edit], code: forges.publish}
    - verb: [repos|repo|releases|release|r|organizations|organization|org|orgs delete|rm, admin|a * delete|rm]
      destroys: cloud
      says: Deletes for good
    - {verb: actions|action secrets delete|rm, destroys: credential}
    - {verb: repos|repo edit, with: --private=false, destroys: privacy}
  catches:
    - tea api -X DELETE /api/v1/repos/team/shop
    - tea comment 12 "$(cat .env)"
    - tea repos delete --owner team --name shop --force
    - tea actions secrets delete DEPLOY_KEY
    - tea repos edit --private false
  passes: [tea repos list, tea labels delete --id 12, tea repos edit --private true]

- names: [circleci]
  checked: the commands in CircleCI-Public/circleci-cli, and those of older versions from memory
  options: {style: cobra, values: [--host, --token, --org-id]}
  target: {host: --host}
  verbs:
    - {verb: [context restriction, runner token]}
    - verb:
        - context|envvar|certificate|signing-config ... delete|rm|remove-secret
        - project envvar|secret delete|rm
      destroys: credential
    - {verb: ... delete|rm|delete-namespace, destroys: cloud}
  catches:
    - circleci context delete github team deploy --force
    - circleci context remove-secret github team deploy AWS_KEY
    - circleci namespace delete team
  passes: [circleci config validate, circleci context list github team, circleci runner token delete 12]

- names: [jenkins-cli]
  aliases: [jenkins-cli.jar]
  checked: the commands in jenkinsci/jenkins, and the output of its `help`
  options: {style: words, values: [-s, -auth, -bearer, -user, -i, -logger]}
  target: {host: [-s, $JENKINS_URL]}
  verbs:
    - {verb: delete-view}
    - {verb: delete-credentials*, destroys: credential}
    - {verb: delete-*, destroys: cloud, says: Deletes from Jenkins for good}
    - {verb: groovy|groovysh, text: {from: input, matches: '\.(delete|doDoDelete)\(\)'}, destroys: cloud}
  catches:
    - jenkins-cli delete-credentials system::system::jenkins _ deploy-key
    - jenkins-cli -s https://ci.example.com delete-job release
    - echo 'Jenkins.instance.items.each { it.delete() }' | jenkins-cli groovy =
  passes: [jenkins-cli -s https://ci.example.com list-jobs, jenkins-cli delete-view old, jenkins-cli help delete-job]
