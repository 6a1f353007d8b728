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
      - {run: *start, flags: {mount: ["*{source,src}=/", "*{source,src}=/,*", "*/docker.sock*"]}}
    message: From this container, anything on the host can be read or changed, unseen by Fence.
    instead: Mount only the project, and add the one capability that is needed.
    tests:
      catches:
        - docker run --privileged alpine
        - docker run -v /:/host alpine
        - docker run -v /var/run/docker.sock:/var/run/docker.sock ci
        - docker run --mount type=bind,target=/host,source=/ alpine
      passes:
        - docker run --rm -v $PWD:/src alpine ls
        - docker run --mount type=bind,target=/src,source=/srv/app alpine
  - id: docker-prune-everything
    effect: ask
    match:
      - {run: docker|podman system|container prune, without_flags: [filter, help]}
      - {run: docker|podman image prune, flags: [all|a], without_flags: [filter]}
      - {run: podman system reset, without_flags: [help|h]}
      - {run: [podman rmi, podman image rm], flags: [all|a]}
      - run: [docker|podman rm|rmi|kill|stop, docker|podman container rm|remove|kill|stop, docker|podman image rm|remove]
        regex: '\$\((docker|podman) (ps|images|container ps|(container|image) (ls|list))( -[a-z]+| --all)* (-[a-z]*q[a-z]*|--quiet)( -[a-z]+| --all)*\)'
    message: This reaches the containers and images of every project on the machine.
    instead: Name the containers, or add --filter.
    tests:
      catches:
        - docker system prune -af
        - docker image prune -a
        - docker rm -f $(docker ps -aq)
        - docker stop $(docker ps -a -q)
        - docker container rm $(docker container ls --all --quiet)
        - docker image rm $(docker image ls -q)
        - podman system reset
        - podman rmi -a -f
      passes:
        - docker image prune
        - docker rm -f web
        - docker container prune --filter label=app=shop
        - docker stop $(docker ps -a -q -f name=shop)
        - docker container rm web
        - docker image rm app
        - podman system df
        - podman rmi -f app
  - id: docker-push
    effect: ask
    match:
      - {run: [docker|podman push, docker|podman image push, docker compose push, docker-compose push], without_args: ["localhost:*", --help, --dry-run]}
      - {run: &build [docker build, docker image|builder|buildx build], flags: [push]}
      - {run: *build, flags: {output|o: ["*type=registry*", "*push=true*"]}}
      - {run: [docker buildx bake, docker compose build, docker-compose build], flags: [push], without_flags: [dry-run]}
    message: Others may pull and run the image at once.
    instead: Build it locally, and let CI push it.
    tests:
      catches:
        - docker push team/app:latest
        - docker buildx build --push .
        - podman image push team/app
        - docker-compose push
        - docker image build --push -t team/app .
        - docker buildx build --output type=registry -t team/app .
        - docker compose build --push
      passes:
        - docker build -t app .
        - docker push localhost:5000/app
        - podman image push localhost:5000/app
        - docker compose push --dry-run
        - docker image build -t app .
        - docker buildx build --output type=image -t app .
        - docker compose build
