schema: 2
name: docker-safety
version: 1.0.0
description: Asks before a container gets the run of the host, and before machine-wide prunes or image pushes.
tags: [docker, podman, compose, containers]
fits: [Dockerfile, compose.yaml, compose.yml, docker-compose.yml, docker-compose.yaml]
rules:
  - id: docker-host-access
    effect: ask
    match:
      - {run: &start [docker|podman run|create, docker|podman container run|create], flags: [privileged]}
      - {run: *start, flags: {pid: host}}
      - {run: *start, flags: {volume|v: ["/:*", "*/docker.sock:*", "/etc:*", "*/.ssh:*", "*/.aws:*"]}}
      - {run: *start, flags: {mount: ["*source=/,*", "*src=/,*", "*/docker.sock*"]}}
    message: From this container, anything on the host can be read or changed, unseen by Fence.
    instead: Mount only the project, and add the one capability that is needed.
    tests:
      catches: [docker run --privileged alpine, "docker run -v /:/host alpine", "docker run -v /var/run/docker.sock:/var/run/docker.sock ci"]
      passes: ["docker run --rm -v $PWD:/src alpine ls"]
  - id: docker-prune-everything
    effect: ask
    match:
      - {run: docker|podman system|container prune, without_flags: [filter, help]}
      - {run: docker|podman image prune, flags: [all|a], without_flags: [filter]}
      - {run: [docker|podman rm|rmi|kill|stop], regex: '\$\((docker|podman) (ps|images|container ls) -[a-z]*q[a-z]*( -[a-z]+)*\)'}
    message: This reaches the containers and images of every project on the machine.
    instead: Name the containers, or add --filter.
    tests:
      catches: [docker system prune -af, docker image prune -a, docker rm -f $(docker ps -aq)]
      passes: [docker image prune, docker rm -f web, docker container prune --filter label=app=shop]
  - id: docker-push
    effect: ask
    match:
      - {run: [docker|podman push, docker image|compose push], without_args: ["localhost:*", --help]}
      - {run: [docker build, docker buildx build|bake], flags: [push]}
    message: Others may pull and run the image at once.
    instead: Build it locally, and let CI push it.
    tests:
      catches: ["docker push team/app:latest", docker buildx build --push .]
      passes: [docker build -t app ., "docker push localhost:5000/app"]
