# Clouds

- names: [aws]
  checked: every operation in botocore 1.45's service models, and the s3 commands of awscli 1.46
  options:
    style: words
    values: [--profile, --region, --output, --query, --endpoint-url, --color, --ca-bundle, --cli-read-timeout,
      --cli-connect-timeout, --cli-binary-format, --exclude, --include, --acl, --body, --bucket, --policy, --sql,
      --query-string, --command, --cluster, --parameters, --instance-ids, --change-batch]
    switches: [--debug, --no-cli-pager, --no-paginate, --no-sign-request, --no-verify-ssl, --recursive, --delete,
      --force, --quiet, --only-show-errors, --no-progress, --size-only, --exact-timestamps, --follow-symlinks,
      --no-follow-symlinks, --with-decryption]
  dry_run: [--dry-run, --dryrun, --generate-cli-skeleton]
  target:
    profile: [--profile, $AWS_PROFILE]
    region: --region
    host: [--endpoint-url, $AWS_ENDPOINT_URL]
  throwaway: {host: [localhost, 127.*, "*.localstack.cloud", host.docker.internal, localstack, moto, dynamodb,
    dynamodb-local]}
  verbs:
    - {text: {from: last, matches: ^help$}}
    - {verb: s3 rm|rb, destroys: cloud, says: Deletes stored files}
    - {verb: s3 sync, with: --delete, code: buckets.mirror}
    - {verb: s3 cp|sync, code: buckets.copy}
    - {verb: s3 mv, code: buckets.move}
    - {verb: s3api put-object|upload-part, uploads: --body}
    - {verb: s3api put-bucket-acl, with: --acl=public-*|authenticated-read, destroys: privacy}
    - verb: s3api put-bucket-policy
      text: {from: --policy, matches: '^(?!.*"(Deny|Condition)").*"Principal"\s*:\s*(\{\s*"AWS"\s*:\s*)?"\*"'}
      destroys: privacy
    - {verb: s3api delete-public-access-block, destroys: cloud, says: Removes what keeps a bucket from being public}
    - verb:
        - "* delete-message*|delete-tags|delete-*-tagging|delete-alarms|delete-change-set|delete-log-stream"
        - "* delete-launch-template-versions|*delete-scheduled-action|terminate-session"
        - batch terminate-*
        - dynamodb delete-item
        - lambda delete-*-concurrency*|delete-layer-version
        - ecs delete-task-definitions
        - iam delete-policy-version
        - logs delete-metric-filter|delete-query-definition|delete-retention-policy
        - s3api delete-bucket-cors
    - verb:
        - "* delete-*|batch-delete*|admin-delete-user|terminate-*|purge-*"
        - "* delete|schedule-key-deletion|dispose-package-versions|reset-graph|backtrack-db-cluster"
        - amplifygen3 * delete
        - ec2 deregister-image
        - elasticbeanstalk rebuild-environment
        - workspaces rebuild-workspaces
      destroys: cloud
    - {verb: organizations close-account|leave-organization, destroys: access}
    - verb: route53 change-resource-record-sets
      text: {from: --change-batch, matches: 'Action"?\s*[:=]\s*"?DELETE'}
      destroys: cloud
      says: Deletes DNS records
    - {verb: rds-data|redshift-data execute-statement, sql: --sql}
    - {verb: athena start-query-execution, sql: --query-string}
    - {verb: ecs execute-command, shell: --command, host: [--cluster, the task]}
    - {verb: ssm send-command, code: fleets.ssm_command}
    - verb: secretsmanager|ssm|sts
      text: {from: --query, matches: '^(\w+(\[\*?\])?\.)*(Name|Arn|Version|VersionId|Expiration)$'}
    - verb:
        - configure export-credentials
        - configure get *secret*|*token*
        - secretsmanager get-secret-value|batch-get-secret-value
        - ecr|ecr-public get-login-password
        - ecr|codeartifact get-authorization-token
        - iam create-access-key
        - sts get-session-token|get-federation-token|assume-role*
      prints_secret: a secret from aws
    - {verb: ssm get-parameter|get-parameters*, with: --with-decryption, prints_secret: a secret from aws}
  catches:
    - aws --profile shop s3 rb s3://uploads --force
    - aws s3 sync dist s3://site --delete
    - aws s3 cp .env s3://site/ --acl private
    - aws s3 mv ~/.ssh s3://site/ --recursive
    - aws s3api put-object --bucket site --key k --body .env
    - aws s3api put-bucket-acl --bucket uploads --acl public-read
    - >-
      aws s3api put-bucket-policy --bucket uploads --policy '{"Statement": [{"Effect": "Allow", "Principal": "*"}]}'
    - aws s3api delete-public-access-block --bucket uploads
    - aws logs delete-log-group --log-group-name api
    - aws kms schedule-key-deletion --key-id 1234
    - aws organizations close-account --account-id 1234
    - aws route53 change-resource-record-sets --change-batch 'Changes=[{Action=DELETE}]'
    - aws rds-data execute-statement --sql 'DROP TABLE orders'
    - aws athena start-query-execution --query-string 'DROP DATABASE sales'
    - aws ecs execute-command --cluster shop --interactive --command 'rm -rf /srv/data'
    - aws ssm send-command --instance-ids i-1 --parameters 'commands=["cd /srv", "rm -rf data"]'
    - aws secretsmanager get-secret-value --secret-id db --query SecretString
    - aws configure get aws_secret_access_key
    - aws ssm get-parameter --name /shop/db --with-decryption
  passes:
    - aws s3 rm help
    - aws s3 sync dist s3://site --delete --dryrun
    - aws s3 cp dist/app.js s3://site/ --acl public-read
    - aws sqs delete-message --queue-url q --receipt-handle h
    - aws ec2 terminate-instances --instance-ids i-1 --dry-run
    - aws --endpoint-url http://localhost:4566 dynamodb delete-table --table-name orders
    - aws route53 change-resource-record-sets --change-batch 'Changes=[{Action=UPSERT}]'
    - aws rds-data execute-statement --sql 'SELECT 1'
    - aws ssm send-command --instance-ids i-1 --parameters commands=uptime
    - aws ecr get-login-password | docker login --password-stdin registry.example.com
    - aws --endpoint-url http://localstack:4566 sqs purge-queue --queue-url q
    - aws ecs delete-task-definitions --task-definitions api:1
    - aws ssm get-parameters-by-path --path /shop --with-decryption --query 'Parameters[].Name'
    - aws configure get region

- names: [gcloud]
  checked: the command tree of gcloud 588
  options:
    style: words
    values: [--project, --account, --configuration, --billing-project, --format, --flatten, --verbosity,
      --impersonate-service-account, --zone, --region, --location, --command, --sql, --member, --out-file]
    switches: [-q|--quiet, -r|-R|--recursive, --delete-unmatched-destination-objects, --recurse, --tunnel-through-iap,
      --internal-ip]
  dry_run: [--dry-run]
  target:
    project: [--project, $CLOUDSDK_CORE_PROJECT]
    configuration: --configuration
  verbs:
    - verb: [config|components|help|topic, "... delete-access-config", artifacts docker tags, artifacts tags]
    # These refuse to delete one that still serves requests.
    - verb: [run revisions delete, app versions delete]
    - {verb: ... storage rsync, with: --delete-unmatched-destination-objects, code: buckets.mirror}
    - {verb: ... storage cp|rsync, code: buckets.copy}
    - {verb: ... storage mv, code: buckets.move}
    - verb: ... storage buckets add-iam-policy-binding
      with: --member=allUsers|allAuthenticatedUsers
      destroys: privacy
    - {verb: ... compute|tpu-vm|workstations ssh, shell: [--command, --], host: first}
    - {verb: ... compute|tpu-vm|cloud-shell scp, uploads: before-last, to: last}
    - {verb: ... execute-sql, sql: --sql}
    - verb:
        - ... delete|destroy|purge|bulk-delete|batch-delete|delete-instances|delete-now|delete-version
        - alpha|beta|preview ... delete|delete-all
        - ... storage rm
        - ... logging logs|views delete
      destroys: cloud
    - {verb: ... sql backups restore, destroys: database, says: Replaces all that an instance holds with a backup}
    # It is made to be sent to one's own services, whatever their address.
    - {verb: ... auth print-identity-token, prints_secret: an identity token}
    - verb: [... auth ... print-*-token, ... secrets versions access, ... api-keys get-key-string]
      without: --out-file
      prints_secret: a secret from gcloud
  catches:
    - gcloud projects delete shop --quiet
    - gcloud beta --project shop kms keys versions destroy 1 --key k
    - gcloud compute firewall-rules delete ssh
    - gcloud storage rm -r gs://uploads
    - gcloud storage rsync -r dist gs://site --delete-unmatched-destination-objects
    - gcloud storage cp .env gs://site
    - gcloud storage mv .env gs://site
    - gcloud storage buckets add-iam-policy-binding gs://uploads --member=allUsers --role=roles/storage.objectViewer
    - gcloud compute ssh web --zone europe-west1-b -- sudo rm -rf /srv/data
    - gcloud compute scp ~/.ssh/id_ed25519 web:/tmp
    - gcloud spanner databases execute-sql shop --sql 'DELETE FROM orders WHERE true'
    - gcloud sql backups restore 17 --restore-instance shop
    - gcloud auth application-default print-access-token
    - gcloud auth print-identity-token
    - gcloud beta run services delete api
    - gcloud beta deploy delivery-pipelines delete api
  passes:
    - gcloud run revisions delete api-00012-abc
    - gcloud functions deploy purge
    - gcloud run jobs execute purge
    - 'curl -H "Authorization: Bearer $(gcloud auth print-identity-token)" https://api-abc.a.run.app'
    - gcloud config configurations delete old
    - gcloud compute instances describe delete
    - gcloud storage rsync -r dist gs://site
    - gcloud compute ssh web --command uptime
    - gcloud run services add-iam-policy-binding web --member=allUsers --role=roles/run.invoker
    - gcloud secrets versions list db

- names: [az]
  checked: the command index of azure-cli 2.91
  options:
    style: words
    values: [--subscription, -g|--resource-group, -n|--name, -o|--output, --query, -f|--file, -s|--source, --scripts,
      --command, --exec-command, --public-access, --mode, -m|--method, --delete-destination]
    switches: [-y|--yes, --no-wait, --debug, --verbose, --only-show-errors]
  dry_run: [--dryrun, --dry-run, --what-if]
  target: {subscription: --subscription, resource group: --resource-group}
  verbs:
    - verb: [config|extension|cache|tag|bicep, cdn|afd endpoint purge, storage message delete, deployment ... delete]
    - {verb: storage blob|file upload|upload-batch, uploads: [--file, --source]}
    - {verb: storage blob sync, without: --delete-destination=false, destroys: cloud, uploads: --source,
       says: Deletes every stored file that the source lacks}
    - {verb: storage blob sync, uploads: --source}
    - {verb: storage container set-permission, with: --public-access=blob|container, destroys: privacy}
    - verb:
        - ... delete|delete-batch|delete-instances|delete-machines|delete-link|delete-with-rg|purge|reimage
        - search ... delete
        - ... log|logs|view ... delete
        - storage remove
        - storage message clear
      destroys: cloud
    - {verb: deployment group create, with: --mode=complete, destroys: cloud,
       says: Deletes every resource in the group that the template lacks}
    - {verb: rest, with: --method=delete, destroys: cloud}
    - {verb: vm|vmss run-command invoke, shell: --scripts, host: [--name, the machine]}
    - {verb: [aks command invoke, container|containerapp exec], shell: [--command, --exec-command], host: --name}
    - {text: {from: --query, matches: '^(\[\*?\]\.)?(name|keyName|id|expiresOn|tenant)$'}}
    - verb:
        - account get-access-token
        - keyvault secret show
        - acr credential show
        - storage account show-connection-string
        - ... keys list
        - ... list-keys|list-connection-strings|list-publishing-credentials
      prints_secret: a secret from az
  catches:
    - az keyvault purge --name shop
    - az search service delete -n shop -g shop
    - az storage blob upload -f .env -c site
    - az storage blob sync -c site -s dist
    - az storage blob sync -c site -s ~/.ssh --delete-destination false
    - az storage container set-permission -n uploads --public-access blob
    - az deployment group create -g shop --template-file main.bicep --mode Complete
    - az rest --method delete --url /subscriptions/1/resourceGroups/shop
    - az vm run-command invoke -n web --command-id RunShellScript --scripts 'rm -rf /srv/data'
    - az aks command invoke -n shop --command 'kubectl delete namespace shop'
    - az storage account keys list -n shop
  passes:
    - az account get-access-token --query expiresOn
    - az cdn endpoint purge -n site --content-paths '/*'
    - az vm start --name delete
    - az storage blob delete-batch -s uploads --dryrun
    - az storage blob sync -c site -s dist --delete-destination false
    - az deployment group create -g shop --template-file main.bicep
    - az keyvault secret list --vault-name shop

- names: [doctl]
  checked: the commands in digitalocean/doctl
  options:
    style: cobra
    values: [-t|--access-token, -u|--api-url, -c|--config, --context, -o|--output, --format, --ssh-command]
    switches: [-f|--force]
  target: {context: [--context, $DIGITALOCEAN_CONTEXT]}
  verbs:
    - verb: [auth, compute tag, "* * kubeconfig|kubecfg|k8scfg|config|cfg remove|d|rm", "... delete-tag|dt"]
    # As the second word after `compute`, `d` is short for `droplet`.
    - verb: [... delete|delete-*|del|rm, "* * ... d", apps|databases|db|projects|registry d, compute * rebuild|restore]
      destroys: cloud
    - {verb: compute ssh, shell: --ssh-command, host: first}
    - {verb: databases|db connection|conn, prints_secret: a database password}
  catches:
    - doctl compute droplet delete web --force
    - doctl k8s cluster d shop
    - doctl compute droplet-action rebuild 17 --image debian-12-x64
    - doctl compute ssh web --ssh-command 'rm -rf /srv/data'
    - doctl databases connection 17
  passes: [doctl compute d list, doctl compute tag delete old, doctl kubernetes cluster kubeconfig remove shop]

- names: [hcloud]
  checked: the command reference in hetznercloud/cli
  options:
    style: cobra
    values: [--context, --config, --endpoint, --poll-interval, -o|--output, -u|--user, -p|--port]
  target: {context: [--context, $HCLOUD_CONTEXT]}
  verbs:
    - {verb: context|config}
    - {verb: server ssh, shell: after-first, host: first}
    - {verb: [... delete, server rebuild, storage-box rollback-snapshot, zone import-zonefile], destroys: cloud}
  catches:
    - hcloud volume delete data
    - hcloud server rebuild web --image debian-12
    - hcloud server ssh web -- rm -rf /srv/data
  passes: [hcloud context delete old, hcloud server remove-label web stage, hcloud server ssh web uptime]

- names: [linode-cli]
  aliases: [linode, lin]
  checked: the actions and plugins of linode-cli 5.69
  options: {style: words, values: [--as-user, --format, --cluster], switches: [--json, --text, --pretty]}
  target: {user: --as-user}
  verbs:
    - {verb: [tags, lke kubeconfig-delete]}
    - {verb: ["* delete|rm|*-delete|rebuild|backup-restore|backups-cancel", obj rb|del], destroys: cloud}
    - {verb: account cancel, destroys: cloud, says: Closes the account and destroys all that is in it}
    - {verb: obj put, uploads: before-last}
    - {verb: [databases *-creds-view, lke kubeconfig-view], prints_secret: a secret from linode-cli}
  catches:
    - linode-cli linodes delete 123
    - lin lke cluster-delete 123
    - linode-cli account cancel
    - linode-cli obj put .env site
    - linode-cli databases mysql-creds-view 123
  passes: [linode-cli linodes list, linode-cli tags delete old, linode-cli obj put README.md site]

- names: [vultr-cli]
  aliases: [vultr]
  checked: the commands in vultr/vultr-cli
  options: {style: cobra, values: [--config, -o|--output]}
  verbs:
    - {verb: ["* ... delete|destroy|d|delete-file|reinstall", instance restore], destroys: cloud}
  catches: [vultr-cli block-storage destroy 17, vultr-cli instance reinstall 17]
  passes: [vultr-cli instance get 17, vultr-cli cdn pull purge 17]

- names: [scw]
  checked: the command reference in scaleway/scaleway-cli
  options: {style: cobra, values: [-p|--profile, -c|--config, -o|--output], switches: [-D|--debug, -w|--wait]}
  target: {profile: [--profile, $SCW_PROFILE]}
  verbs:
    - {verb: [config get secret-key, secret version access|access-by-path], prints_secret: a secret from scw}
    - {verb: [config|alias, registry tag]}
    - {verb: instance server ssh, shell: command=, host: first}
    - verb: ["* * delete|delete-*|terminate|reinstall", baremetal|dedibox server install, dns record clear]
      destroys: cloud
    - {verb: rdb backup restore, destroys: database, says: Replaces a database with a backup}
  catches:
    - scw instance server terminate 17 with-block=true
    - scw rdb instance delete 17
    - scw rdb backup restore 17 instance-id=18
    - scw instance server ssh 17 command='rm -rf /srv/data'
    - scw secret version access 17 revision=1
  passes: [scw instance server list, scw config profile delete old, scw k8s kubeconfig install 17]

- names: [oci]
  checked: the commands of oci-cli 3.95
  options:
    values: [--profile, --config-file, --region, --endpoint, --auth, --output, --query, --file, --src-dir, --dest-dir,
      --public-access-type, --exclude]
    switches: [--force, --delete]
  dry_run: [--dry-run, --generate-full-command-json-input, --generate-param-json-input]
  target: {profile: [--profile, $OCI_CLI_PROFILE], region: --region}
  verbs:
    - {verb: [session|setup, "... delete-message"]}
    - verb: ... delete|delete-*|*-delete|bulk-delete-*|terminate|schedule*-deletion|purge-storage-data
      destroys: cloud
    - {verb: os object sync, with_all: [--delete, --src-dir], destroys: cloud, uploads: --src-dir,
       says: Deletes every stored file that the source lacks}
    - {verb: os object sync, with: --delete, empties: --dest-dir}
    - {verb: os object put|bulk-upload|sync, uploads: [--file, --src-dir]}
    - {verb: os bucket update, with: --public-access-type=ObjectRead*, destroys: privacy}
    - {verb: secrets secret-bundle get*, prints_secret: a secret from oci}
  catches:
    - oci os object bulk-delete -bn uploads --force
    - oci kms management key schedule-deletion --key-id 17
    - oci os object sync -bn site --src-dir dist --delete
    - oci os object sync -bn site --dest-dir ~/Documents --delete
    - oci os object put -bn site --file .env
    - oci os bucket update -bn uploads --public-access-type ObjectRead
    - oci secrets secret-bundle get --secret-id 17
  passes:
    - oci session terminate
    - oci os object bulk-delete -bn uploads --dry-run
    - oci kms management key cancel-deletion --key-id 17

- names: [ibmcloud]
  checked: the command reference in ibm-cloud-docs/cli; its plugins from memory
  options: {style: words, values: [-g, --output], switches: [-f|--force, -q|--quiet]}
  target: {resource group: -g}
  verbs:
    - {verb: [plugin|config|help, resource tag-delete]}
    - verb:
        - ... delete|*-delete|rm|*-rm
        - sl ... cancel|*-cancel|reload
        - is ind|vold|vpcd
      destroys: cloud
    - {verb: account user-remove, destroys: access}
    - {verb: iam oauth-tokens, prints_secret: a secret from ibmcloud}
  catches:
    - ibmcloud resource service-instance-delete shop -f
    - ibmcloud ks cluster rm --cluster shop
    - ibmcloud sl vs cancel 17
    - ibmcloud account user-remove ana@example.com
    - ibmcloud iam oauth-tokens
  passes: [ibmcloud resource service-instances, ibmcloud plugin repo-remove old]

- names: [aliyun]
  checked: the flags and oss commands in aliyun/aliyun-cli; the names of operations from memory
  options: {style: words, values: [-p|--profile, --region, --endpoint, --exclude], switches: [-r, -f, -u, --delete]}
  dry_run: [--dryrun, --cli-dry-run, --cli-dry-run-json]
  target: {profile: --profile, region: --region}
  verbs:
    - {verb: configure|help}
    - {verb: oss sync, with: --delete, code: buckets.mirror}
    - {verb: oss cp|copy|sync, code: buckets.copy}
    - {verb: oss set-acl, text: {from: rest, matches: ' public-read'}, destroys: privacy}
    - verb: ["* delete*|release*instance*|destroy*|ReInitDisk|ResetDisk|ReplaceSystemDisk", oss rm|remove|del]
      destroys: cloud
  catches:
    - aliyun rds DeleteDBInstance --DBInstanceId rm-1
    - aliyun oss rm oss://uploads -r -f
    - aliyun oss sync dist oss://site --delete
    - aliyun oss cp .env oss://site
    - aliyun oss set-acl oss://uploads public-read -b
  passes: [aliyun configure delete --profile old, aliyun ecs DeleteInstance --InstanceId i-1 --dryrun]

- names: [openstack]
  checked: the commands of python-openstackclient 10.5
  options:
    style: words
    values: [--os-cloud, --os-project-name, --os-region-name, --os-auth-url, -f|--format, -c|--column, --name]
  dry_run: [--dry-run]
  target: {cloud: [--os-cloud, $OS_CLOUD], project: [--os-project-name, $OS_PROJECT_NAME]}
  verbs:
    - {verb: [cached image, cloud cache, volume|share message]}
    - {verb: [... delete, project cleanup|purge, server rebuild, volume revert], destroys: cloud}
    - {verb: object create, uploads: after-first}
    - {verb: token issue, prints_secret: a secret from openstack}
  catches:
    - openstack --os-cloud shop server delete web
    - openstack project cleanup --auth-project
    - openstack object create site .env
    - openstack token issue
  passes: [openstack server list, openstack project cleanup --dry-run --auth-project, openstack cached image delete 17]

- names: [civo]
  checked: the commands in civo/cli
  options: {style: cobra, values: [--config, -f|--fields, -o|--output, --region], switches: [-y|--yes]}
  target: {region: --region}
  verbs:
    - {verb: apikey|apikeys show, prints_secret: a secret from civo}
    - {verb: apikey|apikeys}
    - {verb: ["* ... remove|rm|delete|destroy", database|db restore|reset], destroys: cloud}
  catches: [civo instance rm web -y, civo apikey show]
  passes: [civo instance list, civo apikey remove old]

- names: [exo]
  checked: the commands in exoscale/cli
  options: {style: cobra, values: [-A|--use-account, -C|--config, -O|--output-format, -z|--zone]}
  target: {account: --use-account}
  verbs:
    - {verb: config}
    - {verb: [... delete|del, storage rb|purge, dns remove|rm, compute instance reset], destroys: cloud}
  catches: [exo compute instance delete web -f]
  passes: [exo compute instance list, exo config delete old]

- names: [aws-nuke]
  checked: the manuals of aws-nuke 2.16 and 3
  options: {style: go, values: [-c|--config, --profile], switches: [--no-dry-run]}
  target: {profile: [--profile, $AWS_PROFILE]}
  verbs:
    - {with: --no-dry-run, destroys: cloud, says: Destroys every resource in an AWS account}
  catches: [aws-nuke run -c nuke.yml --no-dry-run --force, aws-nuke -c nuke.yml --no-dry-run]
  passes: [aws-nuke run -c nuke.yml]

- names: [cloud-nuke]
  checked: the commands in gruntwork-io/cloud-nuke
  options: {style: go, values: [--region, --resource-type, --config, --project-id, --log-level]}
  dry_run: [--dry-run, --list-resource-types]
  target: {profile: $AWS_PROFILE, project: --project-id}
  verbs:
    - {verb: aws|gcp, destroys: cloud, says: Destroys the resources of a whole cloud account}
    - {verb: defaults-aws, destroys: cloud, says: Deletes the default networks and their rules in every region}
  catches: [cloud-nuke gcp --project-id shop, cloud-nuke defaults-aws]
  passes: [cloud-nuke inspect-aws, cloud-nuke aws --list-resource-types]
