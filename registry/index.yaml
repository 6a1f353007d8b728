schema: 1
serial: 1798206131
packs:
- name: aws-safety
  version: 1.0.0
  sha256: 1f90fdb152f5284e4069b3783196d022fff2834f58d71e5fb79c40d078db6af5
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
  sha256: 6176678bda7af5109c21f384afe8f3095546cc9f6cef2315e7a116b610f1b6ea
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
  sha256: 0274a18b2efc8be83b72cc657986b66b350e7dc644ff8aa92f0e74a9bf417eab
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
  sha256: ea7cc337ea751d59df48a63de03d247e73447da4c1100c7384b28662c9e345f1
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
  sha256: 2b9abaae2750f62a2eab867d46dd18c396d98bd072c533f86a3b50a3f5324df1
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
  sha256: 85f448596dade4ef3bfe0bf8ea029aeb9d366f322a88d7afa0438a426122ed72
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
  sha256: 28c1273fdb6132df2eaf2419cd60b60a00516ed49bd5fe95399b8b6833ddcaa2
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
  sha256: cde419c9c08ae18b30bdfdbfd0dde63d7be4b203a2afb4541e1c63bc32c4c69e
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
  sha256: fea39fcd0d236884b443a52eb094be40e3cc94893ede52ef776b0da76a917f9c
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
  sha256: 3dc07b36a748ce2b3c3d910c858ff7dd667cbac3989a74f50b592be483a6fc64
  path: packs/unattended-strict.yaml
  description: For runs that nobody watches. Asks become refusals, failures stop the call, and the agent stays in its project.
  tags:
  - strict
  - unattended
  - ci
  - overnight
