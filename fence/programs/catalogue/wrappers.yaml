# Programs that run another

- names: [sudo, doas, pkexec, exec, nohup, nice, ionice, timeout, gtimeout, time, stdbuf, setsid, caffeinate, busybox, toybox, chronic, unbuffer, strace, taskset, xvfb-run, noglob, nocorrect, shx, cross-env, dotenv, xcrun, sshpass]
  code: wrappers.plain

- names: [env]
  code: wrappers.env

- names: [rtk]
  code: wrappers.rtk

- names: [watch]
  code: wrappers.watch

- names: [su, runuser, flock, script, nix-shell]
  code: wrappers.su

- names: [xargs, gxargs]
  code: wrappers.xargs

- names: [parallel]
  code: wrappers.parallel

- names: [poetry, pipenv, pdm, bundle, conda, direnv, rye]
  code: wrappers.runner

- names: [npx, bunx, pnpx, uvx]
  code: wrappers.npx

- names: [tmux]
  code: wrappers.tmux

- names: [nix]
  code: wrappers.after_marker

- names: [concurrently]
  code: wrappers.concurrently
