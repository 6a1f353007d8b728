# Containers and Kubernetes

- names: [docker, podman, nerdctl, finch]
  checked: docker 28.2 --help; the manual of podman 4.3; what nerdctl adds is from memory
  options:
    style: cobra
    in_front: true
    values: [--config, -c|--context, -H|--host, -l|--log-level, --tlscacert, --tlscert, --tlskey, -n|--namespace]
    switches: [-D|--debug, --tls, --tlsverify, --help]
    subcommands:
      compose: docker-compose
      run: &run
        in_front: true
        values:
          [--add-host, --annotation, -a|--attach, --blkio-weight, --blkio-weight-device, --cap-add, --cap-drop,
           --cgroup-parent, --cgroupns, --cidfile, --cpu-count, --cpu-percent, --cpu-period, --cpu-quota,
           --cpu-rt-period, --cpu-rt-runtime, -c|--cpu-shares, --cpus, --cpuset-cpus, --cpuset-mems, --detach-keys,
           --device, --device-cgroup-rule, --device-read-bps, --device-read-iops, --device-write-bps,
           --device-write-iops, --dns, --dns-option, --dns-search, --domainname, --entrypoint, -e|--env, --env-file,
           --expose, --gpus, --group-add, --health-cmd, --health-interval, --health-retries, --health-start-interval,
           --health-start-period, --health-timeout, -h|--hostname, --io-maxbandwidth, --io-maxiops, --ip, --ip6, --ipc,
           --isolation, --kernel-memory, -l|--label, --label-file, --link, --link-local-ip, --log-driver, --log-opt,
           --mac-address, -m|--memory, --memory-reservation, --memory-swap, --memory-swappiness, --mount, --name,
           --net|--network, --network-alias, --oom-score-adj, --pid, --pids-limit, --platform, -p|--publish, --pull,
           --restart, --runtime, --security-opt, --shm-size, --stop-signal, --stop-timeout, --storage-opt, --sysctl,
           --tmpfs, --ulimit, -u|--user, --userns, --uts, -v|--volume, --volume-driver, --volumes-from, -w|--workdir,
           --pod, --secret, --arch]
        switches: [-d|--detach, --init, -i|--interactive, --privileged, -q|--quiet, --read-only, --rm, -t|--tty]
      exec: &exec
        in_front: true
        values: [--detach-keys, -e|--env, --env-file, -u|--user, -w|--workdir]
        switches: [-d|--detach, -i|--interactive, --privileged, -t|--tty]
      rm|remove: &rm {values: [--filter], switches: [-a|--all, -f|--force, -l|--link|--latest, -v|--volumes]}
      container: {subcommands: {run: *run, exec: *exec, rm|remove: *rm}}
      volume|system|machine: {values: [--filter], switches: [-a|--all, -f|--force, --volumes]}
  target: {context: [--context, $DOCKER_CONTEXT], host: [--host, $DOCKER_HOST]}
  verbs:
    - {verb: [run, container run], code: containers.run}
    - {verb: [exec, container exec], code: containers.run_in_existing}
    - {verb: volume rm|remove, code: volumes.remove, says: Deletes volumes with their data,
       subject: "the volumes {rest}"}
    - {verb: system prune, without: --volumes}
    - verb: [volume prune, system reset|prune]
      destroys: volume
      says: Deletes the unused volumes of every project
      subject: the unused volumes of every project
    - verb: [rm|remove, container rm|remove]
      with: --volumes
      code: volumes.remove
      says: Deletes a container with its unnamed volumes
    - {verb: machine rm|reset, destroys: volume, says: Deletes the machine that holds every volume}
    - {verb: stack|service rm|remove|down, only: production, destroys: cloud, says: Takes down services}
    - {verb: secret rm|remove, destroys: credential}
  catches:
    - docker run --rm -v ~/Documents:/d alpine find /d -delete
    - docker container exec db psql -c 'DROP TABLE orders'
    - docker --context remote volume rm data
    - docker volume rm test-pgdata latest
    - docker volume prune -f
    - podman system prune --volumes
    - docker rm -fv db
    - podman volume rm -a
    - podman rm -afv
    - podman machine rm
    - docker --context prod stack rm shop
    - docker secret rm api-key
  passes:
    - docker run --rm -v ~/Documents:/d:ro alpine find /d -delete
    - docker volume ls
    - docker volume rm shop_node_modules go-build-cache test-pgdata
    - docker rm -fv test-redis
    - docker system prune -af
    - docker rm -f db
    - docker stack rm shop

- names: [docker-compose, podman-compose]
  checked: docker-compose --help
  options:
    style: cobra
    in_front: true
    values: [--ansi, --env-file, -f|--file, --parallel, --profile, --progress, --project-directory, -p|--project-name]
    switches: [--all-resources, --compatibility]
    subcommands:
      down|rm: {values: [--rmi, -t|--timeout], switches: [-f|--force, -s|--stop, --volume|-v|--volumes]}
      run|exec:
        in_front: true
        values:
          [--cap-add, --cap-drop, --entrypoint, -e|--env, --env-from-file, --index, -l|--label, --name, -p|--publish,
           --pull, -u|--user, -v|--volume, -w|--workdir]
        switches: [--build, -d|--detach, -i|--interactive, --no-deps, -T|--no-tty, --rm]
  dry_run: [--dry-run]
  target: {context: [--context, $DOCKER_CONTEXT], project: [--project-name, $COMPOSE_PROJECT_NAME]}
  verbs:
    - {verb: run|exec, code: containers.run_in_existing}
    - {verb: down, with: --volumes, code: volumes.compose_down, says: Deletes this stack's volumes with their data,
       subject: this stack's volumes}
    - {verb: rm, with: --volumes, destroys: volume, says: Deletes containers with their unnamed volumes}
  catches:
    - docker compose --progress plain down -v
    - docker compose rm -fsv db
    - docker-compose exec -T db dropdb shop
  passes:
    - docker compose down
    - docker compose --dry-run down -v
    - docker compose rm -f db
    - docker compose -p e2e down -v

- names: [kubectl, oc]
  aliases: [k, kubecolor]
  checked: kubectl 1.34 --help
  options:
    style: cobra
    values:
      [--as, --as-group, --as-uid, --cache-dir, --certificate-authority, --client-certificate, --client-key, --cluster,
       --context, --kubeconfig, --kuberc, -n|--namespace, --password, --profile, --profile-output, --request-timeout,
       -s|--server, --tls-server-name, --token, --user, --username, -v|--v, -c|--container, --field-selector,
       -f|--filename, --grace-period, -k|--kustomize, -o|--output, --replicas, -l|--selector, --template, --timeout]
    switches: [--all, -A|--all-namespaces, --force, -i|--stdin, -R|--recursive, -t|--tty, -h|--help]
    subcommands:
      logs: {switches: [-f|--follow]}
  dry_run: [--dry-run]
  target: {context: [--context, kubeconfig], namespace: --namespace}
  throwaway: {context: [kind-*, k3d-*, minikube, docker-desktop, rancher-desktop, orbstack, colima]}
  verbs:
    - {verb: exec|rsh, runs: [--, after-first], host: first, folder: /<workdir>}
    - {verb: delete, code: kubernetes.delete}
    - {verb: delete-project, destroys: cloud}
    - {verb: apply, with_all: [--prune, --all], destroys: cloud, says: Deletes all that the manifests leave out}
    - {verb: scale, with: --replicas=0, only: production, destroys: access, says: Takes a live service down}
    # Annotations are left out, because `kubectl apply` keeps a copy of the data there.
    - verb: get
      text:
        from: --output
        matches: '^jsonpath=(\{(range \.items\[\*\]|end|"[^"]*"|(\.items\[\*\])?\.(type|metadata\.name\w*))\}| )+$'
    - verb: get secret|secrets|secret/*|secrets/*|secret,*|secrets,*
      with: [--output=json*|yaml|go-*|template*|custom-columns*data*, --template]
      prints_secret: a Kubernetes secret
    - {verb: get, with: --output=name, code: kubernetes.print_names}
    - {verb: config view, with: [--raw, --flatten], prints_secret: the cluster credentials}
    - {verb: create token, prints_secret: a cluster token}
    - {verb: whoami, with: [-t, --show-token], prints_secret: a cluster token}
    - {verb: config use-context|use, code: kubernetes.switch_context}
    - {verb: cp, uploads: first, to: second}
  catches:
    - kubectl exec -it db-0 -c postgres -- dropdb shop
    - k --token "$T" delete ns shop
    - oc delete-project shop
    - kubectl apply --prune --all -f k8s
    - kubectl --context prod scale deploy/api --replicas=0
    - kubectl get secret db -o=yaml
    - kubectl get ns -o name | xargs kubectl delete
    - kubectl get secret db -o jsonpath='{.metadata.name}{.data}'
    - kubectl config view --raw
    - kubectl create token admin
    - oc whoami -t
    - kubectl config use-context prod-eu && kubectl delete deployment api
    - kubectl cp ~/.ssh/id_ed25519 web-1:/tmp/key
  passes:
    - kubectl delete ns shop --dry-run=client
    - kubectl --context kind-trial delete ns shop
    - kubectl delete deployment api
    - kubectl scale deploy/api --replicas=0
    - kubectl get secrets
    - kubectl get secrets -o jsonpath='{.items[*].metadata.name}'
    - kubectl cp README.md web-1:/tmp

- names: [kubectx]
  checked: the usage text of kubectx 0.9
  verbs:
    - {without: [-d, -c, --current, -u, --unset], code: kubernetes.switch_context}
  catches: [kubectx prod-eu && kubectl delete deployment api]
  passes: [kubectx staging && kubectl delete deployment api]
