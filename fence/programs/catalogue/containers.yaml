# Containers

- names: [docker, podman, nerdctl]
  code: containers.docker

- names: [docker-compose, podman-compose]
  code: containers.compose

- names: [kubectl, oc]
  aliases: [k]
  code: kubernetes.kubectl
