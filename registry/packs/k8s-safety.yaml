schema: 2
name: k8s-safety
version: 1.0.0
description: Asks before kubectl deletes in bulk, drains a node or stops a workload, and flags production contexts.
tags: [kubernetes, kubectl, helm, cluster]
fits: [k8s, kubernetes, Chart.yaml, "*/Chart.yaml", "charts/*/Chart.yaml", kustomization.yaml, "*/kustomization.yaml"]
rules:
  - id: k8s-delete-namespace
    effect: ask
    match: {run: "kubectl delete ns|namespace|namespaces|ns/*|namespace/*|namespaces/*", without_flags: [dry-run, help]}
    message: Everything in the namespace goes with it, volume claims too.
    instead: Delete the one resource that should go.
    tests:
      catches: [kubectl delete ns shop, kubectl --context dev delete namespace/shop]
      passes: [kubectl delete ns shop --dry-run=client, kubectl get ns]
  - id: k8s-delete-all
    effect: ask
    match: {run: kubectl delete, args: [--all, --all=true, --all-namespaces, --all-namespaces=true, -A], without_flags: [dry-run]}
    message: This deletes every resource of the kind.
    instead: Name the resources, or select them with -l.
    tests:
      catches: [kubectl delete pods --all, kubectl delete jobs -A -l app=old]
      passes: [kubectl delete pod web-1, kubectl get pods -A]
  - id: k8s-node-drain
    effect: ask
    match: {run: kubectl drain|cordon, without_flags: [dry-run, help]}
    message: This takes a node out of service.
    instead: Add --dry-run=server to see which pods would be evicted.
    tests:
      catches: [kubectl drain node-1 --ignore-daemonsets, kubectl cordon node-1]
      passes: [kubectl uncordon node-1, kubectl drain node-1 --dry-run=server]
  - id: k8s-stop-workload
    effect: ask
    match:
      - {run: kubectl scale, flags: {replicas: "0"}, without_flags: [dry-run]}
      - {run: "kubectl delete {deploy,deployment,deployments,svc,service,services,ds,daemonset,daemonsets}{,/*}", without_flags: [dry-run]}
      - {run: kubectl replace, flags: [force], without_flags: [dry-run]}
    message: The service goes down until someone brings it back.
    instead: Use kubectl rollout restart, which keeps it running.
    tests:
      catches:
        - kubectl scale deploy/api --replicas=0
        - kubectl delete deployment api
        - kubectl delete svc/api
        - kubectl delete services api
        - kubectl delete daemonsets/agent
      passes:
        - kubectl scale deploy/api --replicas=3
        - kubectl rollout restart deploy/api
        - kubectl delete svc/api --dry-run=client
        - kubectl delete serviceaccount ci
        - kubectl get daemonsets
  - id: k8s-context-production
    effect: warn
    match:
      - {run: kubectl|helm, flags: {context|kube-context: ["prod*", "*[-_./:]prod*"]}}
      - {run: [kubectl config use-context|use, kubectx], args: ["prod*", "*[-_./:]prod*"]}
    message: This talks to a production cluster.
    instead: Use a staging context where that will do.
    tests:
      catches:
        - kubectl --context prod-eu get pods
        - kubectl config use-context acme-production
        - kubectl config use prod
      passes: [kubectl --context dev get pods, kubectl --context nonprod get pods, kubectl config use dev]
