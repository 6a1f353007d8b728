schema: 2
name: azure-safety
version: 1.0.0
description: Refuses Azure key vault purges and group deletions, and asks before access is widened or locks are lifted.
tags: [azure, az, cloud, bicep]
fits: ["*.bicep", "*/*.bicep", azure.yaml, azure-pipelines.yml]
rules:
  - id: azure-delete-group
    effect: deny
    match: {run: [az group delete, az keyvault purge, az keyvault key|secret|certificate purge], without_flags: [help|h]}
    message: Everything in the group or the vault goes for good.
    instead: Delete the one resource that should go, and leave soft-deleted items to expire.
    tests:
      catches: [az group delete --name shop --yes, az keyvault secret purge --vault-name v --name s]
      passes: [az group show --name shop, az group delete --help]
  - id: azure-complete-deployment
    effect: ask
    match: {run: [az deployment group create, az group deployment create], flags: {mode: [Complete, complete]}, without_flags: [what-if|w]}
    message: Complete mode deletes every resource that the template does not list.
    instead: Run az deployment group what-if first, or use the default Incremental mode.
    tests:
      catches:
        - az deployment group create -g shop -f main.bicep --mode Complete
        - az group deployment create -g shop --template-file main.json --mode Complete
      passes:
        - az deployment group create -g shop -f main.bicep
        - az deployment group what-if -g shop -f main.bicep --mode Complete
        - az group deployment create -g shop --template-file main.json
        - az deployment group create -g shop -f main.bicep --mode Complete -w
  - id: azure-grant-access
    effect: ask
    match:
      - {run: az role assignment create, flags: {role: [Owner, Contributor, User Access Administrator]}}
      - {run: [az ad sp create-for-rbac, az ad app|sp credential reset, az lock delete, az account|group|resource lock delete]}
    message: This widens access, replaces a credential or lifts a lock.
    instead: Assign one narrow role, in the infrastructure code.
    tests:
      catches:
        - az role assignment create --assignee app --role Owner --scope /subscriptions/1
        - az ad sp credential reset --id app
        - az group lock delete -g shop -n keep
      passes:
        - az role assignment create --assignee app --role Reader --scope /subscriptions/1
        - az group lock list -g shop
  - id: azure-public-access
    effect: ask
    match:
      - {run: az storage container create|set-permission, flags: {public-access: [blob, container]}}
      - {run: az vm open-port}
    message: This opens a resource to the whole internet.
    instead: Share with a short-lived SAS token, or allow one address range.
    tests:
      catches: [az storage container set-permission -n files --public-access blob, az vm open-port -g shop -n web --port 22]
      passes: [az storage container set-permission -n files --public-access off]
