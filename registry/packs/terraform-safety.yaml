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
      - {run: terraform|tofu|terragrunt destroy, without_flags: [help|h]}
      - {run: terraform|tofu|terragrunt apply, flags: [destroy]}
      # Terragrunt hands on what follows --, where `flags` stops looking, so these use `args`.
      - {run: [terragrunt run-all|run destroy, terragrunt stack run destroy], without_args: [-h, -help, --help]}
      - {run: [terragrunt run-all|run apply, terragrunt stack run apply], args: ["{-,--}destroy", "{-,--}destroy=true"]}
    message: This destroys every resource that the configuration manages.
    instead: Run terraform plan -destroy, and let the person apply it.
    tests:
      catches:
        - terraform -chdir=infra destroy
        - tofu apply -destroy
        - terragrunt run-all destroy
        - terragrunt run --all -- apply -destroy
        - terragrunt stack run destroy
      passes:
        - terraform plan -destroy
        - terraform destroy -help
        - terragrunt run --all -- plan -destroy
        - terragrunt stack run plan
        - terragrunt run -- destroy -help
  - id: terraform-apply-auto-approve
    effect: ask
    match:
      - {run: terraform|tofu|terragrunt apply, flags: [auto-approve]}
      - {run: [terragrunt run-all|run apply, terragrunt stack run apply], args: ["{-,--}auto-approve", "{-,--}auto-approve=true"]}
      # Over many units, Terragrunt adds -auto-approve itself.
      - {run: [terragrunt apply, terragrunt run apply], args: [--all, -a], without_flags: &prompts [no-auto-approve, terragrunt-no-auto-approve, help]}
      - {run: [terragrunt run-all apply, terragrunt stack run apply], without_flags: *prompts}
    message: This changes infrastructure with nobody reading the plan.
    instead: Run terraform plan -out=tfplan, and show the plan to the person.
    tests:
      catches:
        - terraform apply -auto-approve
        - tofu apply --auto-approve
        - terragrunt run -- apply -auto-approve
        - terragrunt run --all apply
        - terragrunt run-all apply
        - terragrunt stack run apply
      passes:
        - terraform apply -auto-approve=false
        - terraform plan
        - terragrunt run -- apply
        - terragrunt run --all --no-auto-approve apply
        - terragrunt run-all plan
        - terragrunt stack run plan
  - id: terraform-state-mutation
    effect: ask
    match:
      - run: [terraform|tofu|terragrunt state rm|remove|mv|move|push|replace-provider, terraform|tofu workspace delete]
        without_flags: [dry-run, help]
      - run: [terragrunt run state rm|remove|mv|move|push|replace-provider, terragrunt run workspace delete]
        without_args: ["{-,--}dry-run", "{-,--}help"]
    message: A wrong state makes the next apply recreate or orphan real resources.
    instead: Use a moved or removed block, which shows up in the plan.
    tests:
      catches:
        - terraform state rm aws_instance.web
        - tofu state push old.tfstate
        - tofu state remove a.b
        - tofu state move a.b a.c
        - terragrunt state rm a.b
        - terragrunt run -- state rm a.b
      passes:
        - terraform state list
        - terraform state mv -dry-run a.b a.c
        - tofu state remove -dry-run a.b
        - terragrunt state list
        - terragrunt run -- state rm -dry-run a.b
  - id: terraform-force-unlock
    effect: ask
    match: {run: [terraform|tofu|terragrunt force-unlock, terragrunt run force-unlock]}
    message: Someone else's apply may still hold this lock.
    instead: Wait for it, with -lock-timeout=5m.
    tests:
      catches: [terraform force-unlock 1234, terragrunt run -- force-unlock 1234]
      passes: [terraform plan -lock-timeout=5m, terragrunt run -- plan]
  - id: terraform-state-file-write
    effect: ask
    match: {does: [write, delete], path: ["**/*.tfstate", "**/*.tfstate.backup"], without_path: "**/.terraform/**", without_stake: scratch}
    message: The state file is Terraform's only record of what it manages.
    instead: Change the state through terraform's own commands.
    tests:
      files: infra/terraform.tfstate
      catches: [{write: infra/terraform.tfstate}, rm -rf infra]
      passes: [cat infra/terraform.tfstate, {write: infra/main.tf}]
