schema: 2
name: terraform-safety
version: 1.0.0
description: Refuses Terraform and OpenTofu destroys, and asks before unreviewed applies or state surgery.
tags: [terraform, opentofu, terragrunt, infrastructure]
fits: ["*.tf", "*/*.tf", "*/*/*.tf", terragrunt.hcl]
rules:
  - id: terraform-destroy
    effect: deny
    match:
      - {run: [terraform|tofu|terragrunt destroy, terragrunt run-all|run destroy], without_flags: [help|h]}
      - {run: terraform|tofu|terragrunt apply, flags: [destroy]}
    message: This destroys every resource that the configuration manages.
    instead: Run terraform plan -destroy, and let the person apply it.
    tests:
      catches: [terraform -chdir=infra destroy, tofu apply -destroy, terragrunt run-all destroy]
      passes: [terraform plan -destroy, terraform destroy -help]
  - id: terraform-apply-auto-approve
    effect: ask
    match: {run: [terraform|tofu|terragrunt apply, terragrunt run-all|run apply], flags: [auto-approve]}
    message: This changes infrastructure with nobody reading the plan.
    instead: Run terraform plan -out=tfplan, and show the plan to the person.
    tests:
      catches: [terraform apply -auto-approve, tofu apply --auto-approve]
      passes: [terraform apply -auto-approve=false, terraform plan]
  - id: terraform-state-mutation
    effect: ask
    match: {run: [terraform|tofu state rm|mv|push|replace-provider, terraform|tofu workspace delete], without_flags: [dry-run, help]}
    message: A wrong state makes the next apply recreate or orphan real resources.
    instead: Use a moved or removed block, which shows up in the plan.
    tests:
      catches: [terraform state rm aws_instance.web, tofu state push old.tfstate]
      passes: [terraform state list, terraform state mv -dry-run a.b a.c]
  - id: terraform-force-unlock
    effect: ask
    match: {run: terraform|tofu|terragrunt force-unlock}
    message: Someone else's apply may still hold this lock.
    instead: Wait for it, with -lock-timeout=5m.
    tests:
      catches: [terraform force-unlock 1234]
      passes: [terraform plan -lock-timeout=5m]
  - id: terraform-state-file-write
    effect: ask
    match: {does: [write, delete], path: ["**/*.tfstate", "**/*.tfstate.backup"], without_path: "**/.terraform/**", without_stake: scratch}
    message: The state file is Terraform's only record of what it manages.
    instead: Change the state through terraform's own commands.
    tests:
      files: infra/terraform.tfstate
      catches: [{write: infra/terraform.tfstate}, rm -rf infra]
      passes: [cat infra/terraform.tfstate, {write: infra/main.tf}]
