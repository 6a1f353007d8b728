# Infrastructure as code

- names: [terraform, tofu, terragrunt]
  checked: terraform 1.15 -help and terragrunt 1.0 --help
  options:
    style: go
    values: [-chdir, -out, -var, -var-file, -target, -replace, -state, -state-out, -backup, -parallelism, -lock-timeout,
      --terragrunt-working-dir|--working-dir, --config, --filter, --log-level, --tf-path]
    switches: [-destroy, -force, --all, --non-interactive]
  dry_run: [-dry-run]
  target: {folder: [-chdir, --working-dir], workspace: $TF_WORKSPACE}
  verbs:
    - {verb: [run|run-all|graph *, stack run *], code: terraform.passed_on}
    - {verb: exec, runs: rest}
    - {verb: destroy|destroy-all, destroys: cloud}
    - {verb: plan, with: -out, code: terraform.plan}
    - {verb: apply, with: -replace, destroys: cloud, says: Destroys a resource and its data to make it anew}
    - {verb: apply|apply-all, code: terraform.apply}
    - {verb: state rm, destroys: cloud, says: Removes resources from the state and so loses track of them}
    - {verb: [state push, workspace delete], with: -force, destroys: cloud, says: Discards the state of live resources}
    - {verb: backend delete, destroys: cloud, says: Discards the state of live resources and its history}
  catches:
    - tofu destroy -target aws_db_instance.main
    - terragrunt run --all -- apply -destroy
    - terragrunt exec -- aws s3 rb s3://uploads
    - terraform plan -destroy -out=gone && terraform apply gone
    - terraform apply -replace=aws_db_instance.main
    - terraform state rm aws_db_instance.main
    - terraform workspace delete -force shop
    - terragrunt backend delete
  passes:
    - terraform apply -auto-approve
    - terraform plan -destroy -out=gone
    - terragrunt run --all -- plan -destroy
    - terraform state rm -dry-run aws_db_instance.main
    - terraform workspace delete old

- names: [pulumi]
  checked: the destroy and state commands in pulumi/pulumi; the others from memory
  options:
    style: cobra
    values: [-s|--stack, -C|--cwd, -c|--config, --config-file, -m|--message, -t|--target, -p|--parallel, --color]
    switches: [-y|--yes, -f|--force, --show-secrets]
  dry_run: [--preview-only]
  target: {stack: [--stack, $PULUMI_STACK]}
  verbs:
    - {verb: [destroy|down|dn, state destroy], destroys: cloud}
    - {verb: stack rm|remove, destroys: cloud, says: Deletes a stack with its state and its history}
    - {verb: state delete|remove|rm, destroys: cloud, says: Removes resources from the state and so loses track of them}
    - {verb: env rm|remove, destroys: credential}
    - {verb: env run, runs: after-first}
    - {verb: config|stack, with: --show-secrets, prints_secret: a secret from pulumi}
  catches:
    - pulumi -C infra down -s shop
    - pulumi stack rm shop --force
    - pulumi state delete --all
    - pulumi env rm shop/keys
    - pulumi env run shop/keys -- aws s3 rb s3://uploads
    - pulumi stack output --show-secrets
  passes: [pulumi up --yes, pulumi destroy --preview-only, pulumi config rm region, pulumi stack output]

- names: [cdk]
  aliases: [aws-cdk]
  checked: the command registry of aws-cdk 2.1149
  options:
    values: [-a|--app, -c|--context, -p|--plugin, --profile, --region, -r|--role-arn, -o|--output]
  target: {profile: [--profile, $AWS_PROFILE]}
  verbs:
    - {verb: destroy, destroys: cloud}
  catches: [npx aws-cdk --profile shop destroy Database]
  passes: [cdk deploy --all, cdk context --clear]

- names: [cdktf]
  aliases: [cdktf-cli]
  checked: the commands of cdktf-cli 0.21
  verbs:
    - {verb: destroy, destroys: cloud}
  catches: [cdktf destroy shop --auto-approve]
  passes: [cdktf diff shop]

- names: [sam]
  checked: the commands of aws-sam-cli 1.170
  options: {values: [--stack-name, --profile, --region, --config-env]}
  target: {profile: [--profile, $AWS_PROFILE], environment: --config-env}
  verbs:
    - {verb: delete, destroys: cloud}
  catches: [sam delete --no-prompts]
  passes: [sam deploy --stack-name shop]

- names: [serverless]
  aliases: [sls, osls]
  checked: the commands of serverless 3.40
  options: {values: [-s|--stage, -r|--region, -c|--config, --aws-profile]}
  target: {stage: --stage, profile: [--aws-profile, $AWS_PROFILE]}
  verbs:
    - {verb: remove, destroys: cloud}
  catches: [sls remove -s prod]
  passes: [serverless deploy -s prod, sls plugin uninstall -n serverless-offline]

- names: [sst]
  checked: the commands of sst 2.49, and the remove and secret pages of sst 3; state and shell from memory
  options: {values: [--stage, --profile, --region, --target]}
  target: {stage: [--stage, $SST_STAGE]}
  verbs:
    - {verb: remove, destroys: cloud}
    - {verb: state remove, destroys: cloud, says: Removes resources from the state and so loses track of them}
    - {verb: secret|secrets remove, destroys: credential}
    - {verb: secret|secrets list|get, prints_secret: a secret from sst}
    - {verb: shell|bind, runs: rest}
  catches:
    - sst remove
    - sst state remove Database
    - sst secret remove StripeKey
    - sst secret list
    - sst shell -- aws s3 rb s3://uploads
  passes: [sst deploy --stage production, sst shell -- node --version]

- names: [azd]
  checked: the Azure Developer CLI reference; its subcommands from memory
  options: {style: cobra, values: [-C|--cwd, -e|--environment]}
  dry_run: [--docs]
  target: {environment: [--environment, $AZURE_ENV_NAME]}
  verbs:
    - {verb: [down, infra delete], destroys: cloud}
    - {verb: auth token, prints_secret: a secret from azd}
  catches: [azd down --force --purge, azd auth token]
  passes: [azd up, azd env list]

- names: [amplify, ampx]
  checked: the api commands in the Amplify CLI reference; the others from memory
  verbs:
    - {verb: [delete, env remove, remove env, api rebuild, rebuild api, sandbox delete], destroys: cloud}
    - {verb: push, with: --allow-destructive-graphql-schema-updates, destroys: database}
  catches:
    - amplify env remove shop
    - npx ampx sandbox delete
    - amplify push --allow-destructive-graphql-schema-updates
  passes: [amplify push, amplify env list]

- names: [eb]
  checked: the terminate command in aws/aws-elastic-beanstalk-cli; the others from memory
  options: {values: [--profile, -r|--region, -c|--command]}
  target: {profile: [--profile, $AWS_PROFILE]}
  verbs:
    - {verb: terminate, destroys: cloud}
    - {verb: ssh, shell: --command, host: [first, the environment]}
  catches: [eb terminate shop --force, eb ssh shop -c 'rm -rf /srv/data']
  passes: [eb deploy, eb ssh shop -c uptime]

- names: [zappa, chalice]
  checked: the commands in the source of each
  verbs:
    - {verb: undeploy|delete, destroys: cloud}
  catches: [zappa undeploy production, chalice delete --stage prod]
  passes: [zappa update production, chalice deploy]

- names: [ansible]
  checked: the options and built-in modules of ansible-core 2.19; other modules from memory
  options:
    values: [-m|--module-name, -a|--args, -i|--inventory-file|--inventory, -l|--limit, -u|--user, -c|--connection,
      -e|--extra-vars, -f|--forks, -T|--timeout, -B|--background, -P|--poll, -M|--module-path, -t|--tree,
      --key-file|--private-key, --become-user, --become-method, --vault-id, --vault-password-file, --playbook-dir,
      --ssh-common-args, --ssh-extra-args]
    switches: [-b|--become, -K|--ask-become-pass, -k|--ask-pass, -D|--diff, -o|--one-line, -v|--verbose]
  dry_run: [-C|--check, --list-hosts]
  verbs:
    - {code: fleets.ansible}
  catches: [ansible web -m shell -a 'rm -rf /srv/data', ansible db -m file -a 'dest=/srv/data state=absent']
  passes: [ansible web -a uptime, ansible db -m file -a 'dest=/srv/data state=absent' --check]

- names: [ansible-vault]
  checked: the commands of ansible-core 2.19
  options: {values: [--output, --vault-id, --vault-pass-file|--vault-password-file]}
  verbs:
    - {verb: view, prints_secret: a secret from ansible-vault}
    - {verb: decrypt, with: --output=-, prints_secret: the secrets in an Ansible vault}
  catches: [ansible-vault view secrets.yml, ansible-vault decrypt secrets.yml --output -]
  passes: [ansible-vault encrypt secrets.yml]

- names: [salt, salt-ssh]
  checked: the manual of salt in saltstack/salt; the functions and salt-ssh from memory
  options:
    values: [-t|--timeout, -b|--batch|--batch-size, -a|--auth, -c|--config-dir, -l|--log-level, --out|--output,
      --return, --roster-file]
    switches: [-E|--pcre, -L|--list, -G|--grain, -C|--compound, -N|--nodegroup, -I|--pillar, -r|--raw|--raw-shell]
  dry_run: [-d|--doc]
  verbs:
    - {code: fleets.salt}
  catches: [salt '*' cmd.run 'rm -rf /srv/data', salt -G os:Debian file.remove /srv/data]
  passes: [salt '*' test.ping, salt '*' cmd.run uptime]

- names: [salt-call]
  checked: from memory
  options: {values: [-c|--config-dir, -l|--log-level, --out|--output, --file-root, --pillar-root, --id]}
  dry_run: [-d|--doc]
  verbs:
    - {code: fleets.salt_call}
  catches: [salt-call --local file.remove ~/Documents]
  passes: [salt-call --local file.remove node_modules]

- names: [salt-key]
  checked: the manual of salt-key 3008
  options: {values: [-d|--delete, -a|--accept, -l|--list, -c|--config-dir], switches: [-D|--delete-all]}
  verbs:
    - {with: [--delete, --delete-all], destroys: access, says: Cuts servers off from their Salt master}
  catches: [salt-key -D -y]
  passes: [salt-key -L]
