schema: 2
name: github-safety
version: 1.0.0
description: Asks before gh skips branch protection, exposes a repository, or changes its secrets or workflows.
tags: [github, gh, actions]
fits: [.github/workflows]
rules:
  - id: github-bypass-protection
    effect: ask
    match:
      - {run: gh pr merge, flags: [admin]}
      - {run: gh api, flags: {method|X: [PUT, PATCH, DELETE, POST]}, args: &checks ["*/protection*", "*/rulesets*"]}
      # With fields or a body and no method, gh sends a POST.
      - {run: gh api, flags: [field|F|raw-field|f|input], without_flags: [method|X], args: *checks}
    message: This skips or changes the checks that the team has set up.
    instead: Use gh pr merge --auto, which waits for them.
    tests:
      catches:
        - gh pr merge 7 --admin
        - gh api -X DELETE repos/team/app/branches/main/protection
        - gh api repos/team/app/rulesets -f name=open -f enforcement=disabled
      passes:
        - gh pr merge 7 --auto --squash
        - gh api repos/team/app/branches/main/protection
        - gh api -X GET repos/team/app/rulesets -f per_page=100
  - id: github-expose-repository
    effect: ask
    match:
      - {run: gh repo edit, flags: {visibility: public}}
      - {run: gh repo create|new, flags: [public]}
      - {run: gh gist create|new, flags: [public|p]}
    message: Whatever becomes public is copied within minutes.
    instead: Keep it private, and let the person publish it.
    tests:
      catches:
        - gh repo edit --visibility public
        - gh gist create README.md --public
        - gh repo new app --public
        - gh gist new -p README.md
      passes:
        - gh repo create app --private
        - gh gist create README.md
        - gh repo new app --private -p team/template
        - gh gist new README.md
  - id: github-change-access
    effect: ask
    match: {run: [gh secret set|delete|remove, gh ssh-key|gpg-key add|delete, gh repo deploy-key add|delete, gh repo archive|rename], without_flags: [help]}
    message: This changes a secret, a key or the repository itself, and the old value is not kept.
    instead: Tell the person which setting is needed.
    tests:
      catches: [gh secret delete DEPLOY_TOKEN, gh repo deploy-key add key.pub]
      passes: [gh secret list]
  - id: github-workflow-change
    effect: warn
    match: {does: [write, delete], path: [".github/workflows/**", ".github/CODEOWNERS"]}
    message: Workflows run with the repository's secrets, and code owners decide who reviews.
    instead: Point this change out in the pull request.
    tests:
      catches: [{write: .github/workflows/ci.yml}]
      passes: [{read: .github/workflows/ci.yml}]
