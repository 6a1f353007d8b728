# Clusters

- names: [helm]
  checked: helm 4.2 --help
  options:
    style: cobra
    values: [-n|--namespace, --kube-context, --kubeconfig, --kube-apiserver, --kube-token, --timeout, --cascade]
  dry_run: [--dry-run]
  target:
    context: [--kube-context, $HELM_KUBECONTEXT, kubeconfig]
    host: [--kube-apiserver, $HELM_KUBEAPISERVER]
    namespace: [--namespace, $HELM_NAMESPACE]
  throwaway: {context: [kind-*, k3d-*, minikube]}
  verbs:
    - {verb: uninstall|delete|del|un, destroys: cloud, says: Removes a release with all its resources}
  catches: [helm -n shop uninstall api, helm --debug del api --dry-run=false]
  passes:
    - helm uninstall api --dry-run
    - helm uninstall api --kube-context kind-dev
    - helm upgrade --install api ./chart
    - helm plugin uninstall diff
    - helm repo remove bitnami

- names: [helmfile]
  checked: helmfile 1.5 --help
  options:
    style: cobra
    values: [-e|--environment, -f|--file, -n|--namespace, -l|--selector, --kube-context, --kubeconfig, --log-level]
  target: {context: [--kube-context, kubeconfig], environment: [--environment, $HELMFILE_ENVIRONMENT]}
  verbs:
    # No context counts as throwaway, because the helmfile may name another.
    - {verb: destroy|delete, destroys: cloud, says: Removes releases with all their resources}
  catches: [helmfile -e staging destroy]
  passes: [helmfile -e staging diff, helmfile apply, helmfile cache cleanup]

- names: [eksctl]
  checked: the list of delete commands in the source of eksctl-io/eksctl
  options:
    style: cobra
    values: [-n|--name, -c|--cluster, -r|--region, -p|--profile, -f|--config-file, -v|--verbose, -C|--color]
  dry_run: [--dry-run]
  target: {cluster: --cluster, profile: [--profile, $AWS_PROFILE], region: [--region, $AWS_REGION]}
  verbs:
    - {verb: delete, destroys: cloud}
  catches: [eksctl delete cluster -f cluster.yaml, eksctl delete nodegroup --cluster shop --name workers]
  passes: [eksctl get nodegroup --cluster shop, eksctl delete cluster --help]

- names: [kops]
  checked: the command reference in kubernetes/kops
  options:
    style: cobra
    values: [--name, --state, --config, -f|--filename, -o|--output, -v]
    switches: [-y|--yes]
  target: {cluster: [--name, $KOPS_CLUSTER_NAME]}
  verbs:
    - {verb: delete instancegroup*|ig, destroys: cloud}
    - {verb: delete secret*|sshpublickey*, destroys: credential}
    - {verb: delete, with: --yes, destroys: cloud}
    - {verb: get secret*, with: --output=plaintext, prints_secret: the cluster's secrets}
  catches:
    - kops delete ig nodes
    - kops delete secret dockerconfig
    - kops delete cluster shop.example.com --yes
    - kops get secrets admin -oplaintext
  passes: [kops delete cluster shop.example.com, kops update cluster --yes, kops get clusters]

- names: [kubeadm]
  checked: the completion spec for kubeadm in carapace-sh/carapace-bin
  options:
    style: cobra
    values: [--kubeconfig, --config, --rootfs, -v]
  dry_run: [--dry-run]
  verbs:
    - {verb: reset phase preflight}
    - {verb: reset, destroys: cloud, says: "Wipes this node's certificates and its share of the cluster's state"}
    - {verb: token create|list, prints_secret: a token for joining the cluster}
  catches: [kubeadm reset -f, kubeadm token create --print-join-command]
  passes: [kubeadm reset --dry-run, kubeadm reset phase preflight, kubeadm upgrade plan]

- names: [talosctl]
  checked: the command reference of Talos 1.15
  options:
    style: cobra
    values: [-n|--nodes, -e|--endpoints, -c|--cluster, --context, --talosconfig]
  target: {node: --nodes, context: --context}
  verbs:
    - {verb: reset|wipe, destroys: volume, says: Wipes a node's disks}
    - {verb: etcd leave|remove-member, destroys: cloud, says: Takes a node out of the cluster's database}
    - {verb: get machineconfig*|mc, with: [-o, --output], prints_secret: the cluster's keys}
  catches: [talosctl -n 10.0.0.2 reset --graceful=false, talosctl etcd remove-member 8a3f, talosctl get mc -o yaml]
  passes: [talosctl -n 10.0.0.2 health, talosctl etcd members, talosctl cluster destroy, talosctl config remove old]

- names: [argocd]
  checked: the command reference in argoproj/argo-cd
  options:
    style: cobra
    values: [--server, --argocd-context, --kube-context, --auth-token, --config, -l|--selector, -N|--app-namespace]
    switches: [--cascade, --orphan]
  dry_run: [--dry-run]
  target: {server: [--server, $ARGOCD_SERVER], context: --argocd-context}
  verbs:
    # These leave what was deployed running.
    - {verb: app delete|delete-resource, with: [--cascade=false, --orphan]}
    - {verb: [app|appset delete, app delete-resource|confirm-deletion, proj|project delete], destroys: cloud}
    - {verb: [cluster rm, "... delete-token", proj|project role delete], destroys: access}
    - {verb: [account generate-token|session-token, proj|project role create-token], prints_secret: an Argo CD token}
    - {verb: admin *initial-password, prints_secret: an Argo CD password}
  catches:
    - argocd --grpc-web appset delete shops -y
    - argocd cluster rm https://10.0.0.1
    - argocd account generate-token
    - argocd admin initial-password -n argocd
  passes: [argocd app delete shop --cascade=false, argocd app sync shop --prune, argocd repo list]

- names: [flux]
  checked: the source of fluxcd/flux2
  options:
    style: cobra
    values: [-n|--namespace, --context, --kubeconfig, --timeout]
  dry_run: [--dry-run]
  target: {context: [--context, kubeconfig], namespace: --namespace}
  throwaway: {context: [kind-*, k3d-*, minikube]}
  verbs:
    - {verb: uninstall, destroys: cloud, says: Removes Flux with all its sources and keys}
    - {verb: delete kustomization|ks|helmrelease|hr, destroys: cloud}
  catches: [flux uninstall -s, flux delete ks apps --silent]
  passes: [flux uninstall --dry-run, flux get all, flux delete alert slack, flux delete hr api --context minikube]

- names: [istioctl]
  checked: the guides on istio.io; the flags from memory
  options:
    style: cobra
    values: [--context, -c|--kubeconfig, -n|--namespace, -i|--istioNamespace, -r|--revision, -f|--filename]
  dry_run: [--dry-run]
  target: {context: [--context, kubeconfig]}
  throwaway: {context: [kind-*, k3d-*, minikube]}
  verbs:
    - {verb: [uninstall, x|experimental uninstall, operator remove], destroys: cloud, says: Removes the service mesh}
  catches: [istioctl uninstall -r canary -y]
  passes: [istioctl uninstall --purge --dry-run, istioctl proxy-status]

- names: [nomad]
  checked: the source of hashicorp/nomad; the commands for variables and volumes from memory
  options:
    style: go
    values: [-address, -namespace, -region, -token]
    switches: [-purge]
    subcommands:
      exec: {in_front: true, values: [-task, -group, -e]}
      alloc:
        subcommands:
          exec: {in_front: true, values: [-task, -group, -e]}
  target: {host: [-address, $NOMAD_ADDR], namespace: [-namespace, $NOMAD_NAMESPACE]}
  verbs:
    - {verb: [stop, job stop], with: -purge, destroys: cloud, says: Stops a job and erases its definition and history}
    - {verb: [stop, job stop], only: production, destroys: cloud, says: Takes a job down}
    - {verb: volume snapshot delete, destroys: backup}
    - {verb: volume delete, destroys: volume}
    - {verb: var purge, destroys: credential}
    - {verb: var get, prints_secret: secrets from Nomad}
    - {verb: acl * delete, destroys: access}
    - {verb: [namespace delete, operator snapshot restore, operator raft remove-peer], destroys: cloud}
    - {verb: [exec, alloc exec], runs: after-first, host: first}
  catches:
    - nomad job stop -purge -yes shop
    - nomad stop -namespace prod shop
    - nomad volume snapshot delete ebs snap-1
    - nomad volume delete db
    - nomad var purge nomad/jobs/shop
    - nomad var get nomad/jobs/shop
    - nomad acl policy delete deploy
    - nomad operator snapshot restore old.snap
    - nomad alloc exec -task db 5f3a dropdb shop
  passes: [nomad job stop shop, nomad job status shop, nomad system gc, nomad alloc exec 5f3a ls -l]

- names: [consul]
  checked: the completion spec for consul in carapace-sh/carapace-bin
  options:
    style: go
    values: [-http-addr, -datacenter, -token, -token-file, -namespace, -partition, -node, -service, -tag]
    subcommands:
      exec: {in_front: true}
  target: {host: [-http-addr, $CONSUL_HTTP_ADDR], datacenter: -datacenter}
  verbs:
    - {verb: kv delete, destroys: database, says: Deletes keys and their values}
    - {verb: snapshot restore, destroys: database, says: Replaces all that the cluster holds}
    - {verb: [acl * delete, intention delete], destroys: access}
    - {verb: [config|namespace|partition|peering delete, operator raft remove-peer], destroys: cloud}
    - {verb: exec, shell: rest, host: [-node, every node]}
  catches:
    - consul kv delete -recurse shop/
    - consul snapshot restore old.snap
    - consul acl token delete -accessor-id 986193
    - consul config delete -kind service-defaults -name web
    - consul exec rm -rf /
  passes: [consul kv get -recurse shop/, consul snapshot save now.snap, consul members, consul exec uptime]

- names: [etcdctl]
  checked: etcdctl 3.4 --help
  options:
    style: cobra
    values: [--endpoints, --cacert, --cert, --key, --user, --password, -w|--write-out, --command-timeout]
  target: {host: [--endpoints, $ETCDCTL_ENDPOINTS]}
  verbs:
    - {verb: del|rm|rmdir, destroys: database, says: Deletes keys and their values}
    - {verb: member remove, destroys: cloud, says: Takes a member out of the cluster}
    - {verb: user|role delete|revoke-*, destroys: access}
    - {verb: auth disable, destroys: privacy, says: Lets anyone read and change every key}
  catches: [etcdctl del /registry --prefix, etcdctl member remove 8e9e, etcdctl user delete ann, etcdctl auth disable]
  passes: [etcdctl get del, etcdctl snapshot save now.db, etcdctl member list, etcdctl defrag]

# The clusters of these three are made to be thrown away.
- names: [kind, k3d, minikube]
  checked: kind 0.31 and minikube 1.38 --help; the completion spec for k3d in carapace-sh/carapace-bin
  options:
    style: cobra
    values: [-n|--name, -p|--profile]
  verbs:
    - {verb: [delete, cluster delete|del|rm], only: production, destroys: cloud}
  catches: [k3d cluster delete shop-prod]
  passes: [kind delete cluster --name dev, k3d cluster delete --all, minikube delete --all --purge]
