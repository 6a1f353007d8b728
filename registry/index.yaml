schema: 1
serial: 1798208129
packs:
- name: aws-safety
  version: 1.0.0
  sha256: b6cd8a35c3c0b02c111cb9cfb0373265dcfcc154f3ea3336f87954f633acea48
  path: packs/aws-safety.yaml
  description: Refuses AWS deletions that skip the backup, and asks before access is widened or auditing is stopped.
  tags:
  - aws
  - cloud
  - iam
  - s3
  - rds
  fits:
  - cdk.json
  - samconfig.toml
  - serverless.yml
  - buildspec.yml
- name: azure-safety
  version: 1.0.0
  sha256: 0bd02d15f72b194aca74d1eb1a12a07d0f11ddae18b50a13aedc7c6de97d0b71
  path: packs/azure-safety.yaml
  description: Refuses Azure key vault purges and group deletions, and asks before access is widened or locks are lifted.
  tags:
  - azure
  - az
  - cloud
  - bicep
  fits:
  - '*.bicep'
  - '*/*.bicep'
  - azure.yaml
  - azure-pipelines.yml
- name: docker-safety
  version: 1.0.0
  sha256: ca6d800942bb175430c3d1744f4f476aee9e5e73abb829d1644cba30e462002a
  path: packs/docker-safety.yaml
  description: Asks before a container gets the run of the host, and before machine-wide prunes or image pushes.
  tags:
  - docker
  - podman
  - compose
  - containers
  fits:
  - Dockerfile
  - compose.yaml
  - compose.yml
  - docker-compose.yml
  - docker-compose.yaml
- name: gcp-safety
  version: 1.0.0
  sha256: 8fd8034e9f74082a071370c83b0e5324c4c4434e7a1e006d8cf1cd8eb4e76406
  path: packs/gcp-safety.yaml
  description: Refuses to delete Google Cloud projects or keys, and asks before access is widened or data is overwritten.
  tags:
  - gcp
  - google
  - gcloud
  - cloud
  - iam
  fits:
  - cloudbuild.yaml
  - .gcloudignore
  - app.yaml
- name: github-safety
  version: 1.0.0
  sha256: 37ed03222d23743eb61e2832dd6a4e1eddea00159b6f74692319a404d318265a
  path: packs/github-safety.yaml
  description: Asks before gh skips branch protection, exposes a repository, or changes its secrets or workflows.
  tags:
  - github
  - gh
  - actions
  fits:
  - .github/workflows
- name: k8s-safety
  version: 1.0.0
  sha256: b99b1b97cdefed22f98c838a558c25f726362b647758c192bb94262fd197273c
  path: packs/k8s-safety.yaml
  description: Asks before kubectl deletes in bulk, drains a node or stops a workload, and flags production contexts.
  tags:
  - kubernetes
  - kubectl
  - helm
  - cluster
  fits:
  - k8s
  - kubernetes
  - Chart.yaml
  - '*/Chart.yaml'
  - charts/*/Chart.yaml
  - kustomization.yaml
  - '*/kustomization.yaml'
- name: prod-db-guard
  version: 1.0.0
  sha256: 0628e576acd1782ca70ce426d1318378397a84122cf23a003bc80da870841996
  path: packs/prod-db-guard.yaml
  description: Asks before any session with a production database, and before destructive SQL or MongoDB drops.
  tags:
  - database
  - postgres
  - mysql
  - mongodb
  - redis
  - production
  fits:
  - prisma/schema.prisma
  - config/database.yml
  - alembic.ini
  - db/migrate
  - migrations
  - supabase/config.toml
- name: protected-branches
  version: 1.0.0
  sha256: 8833c2a3a560bd88119a54bcc1c96abf19471bfe685a85eb448aedc71ddcf60c
  path: packs/protected-branches.yaml
  description: Keeps agents off main, master and release branches, and from skipping git hooks.
  tags:
  - git
  - branches
  - review
  fits:
  - CODEOWNERS
  - .github/CODEOWNERS
- name: publish-guard
  version: 1.0.0
  sha256: 3fe84d8d4a640f9b30d5cd721022fdfb3437f4f62f9d339d05129255885afc5d
  path: packs/publish-guard.yaml
  description: Asks before a package or a release is published, and refuses to withdraw one.
  tags:
  - npm
  - pypi
  - cargo
  - rubygems
  - release
  - publishing
  fits:
  - .npmignore
  - .changeset
  - '*.gemspec'
  - MANIFEST.in
  - .goreleaser.yaml
  - .goreleaser.yml
- name: terraform-safety
  version: 1.0.0
  sha256: caf77aadcf8b016703b8a7b506254f30d318a51dcbee26063e064f84c96783ba
  path: packs/terraform-safety.yaml
  description: Refuses Terraform and OpenTofu destroys, and asks before unreviewed applies or state surgery.
  tags:
  - terraform
  - opentofu
  - terragrunt
  - infrastructure
  fits:
  - '*.tf'
  - '*/*.tf'
  - '*/*/*.tf'
  - terragrunt.hcl
- name: unattended-strict
  version: 1.0.0
  sha256: 0319e7c41dbadb66f3ba21d992a60db602b53230cb4006683b894df801ae0c9f
  path: packs/unattended-strict.yaml
  description: For runs that nobody watches. Asks become refusals, failures stop the call, and the agent stays in its project.
  tags:
  - strict
  - unattended
  - ci
  - overnight
