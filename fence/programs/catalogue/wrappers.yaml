# Programs that run another

- names: [sudo]
  checked: sudo 1.9.13 --help
  options:
    in_front: true
    values: [-C|--close-from, -D|--chdir, -g|--group, -h|--host, -p|--prompt, -R|--chroot, -r|--role, -t|--type,
      -T|--command-timeout, -U|--other-user, -u|--user]
    switches: [-e|--edit, -i|--login, -l|--list, -s|--shell, -v|--validate]
  verbs:
    - {with: [--list, --validate, --edit]}
    - {with: [--shell, --login], text: {from: rest, matches: .}, folder: --chdir,
      code: wrappers.line_or_command}
    - {with: [--shell, --login], runs: sh}
    - {runs: rest, folder: --chdir}
  catches:
    - sudo -u root rm -rf -- ~ --help
    - sudo -i 'rm -rf ~'
    - echo 'rm -rf ~' | sudo -s
    - sudo -D src rm -rf app.py
  passes: [sudo -l rm -rf /, sudo -D build rm -rf app.py]

- names: [doas, pkexec]
  checked: the manuals of OpenDoas 6.8 and polkit 122
  options: {in_front: true, values: [-u|--user, -C]}
  verbs:
    - {with: -C}
    - {runs: rest}
  catches: [doas -u root rm -rf ~]
  passes: [doas -C /etc/doas.conf rm -rf ~, pkexec ls]

- names: [su, runuser]
  checked: util-linux 2.38 --help
  options:
    values: [-c|--command, --session-command, -g|--group, -G|--supp-group, -s|--shell, -u|--user,
      -w|--whitelist-environment]
  verbs:
    - {with: [--command, --session-command], shell: [--command, --session-command]}
    - {with: --user, runs: rest}
    - {runs: sh}
  catches: [su - root -c 'rm -rf ~', runuser -u dev -- rm -rf ~, echo 'rm -rf ~' | su]
  passes: [su root -c ls]

- names: [gosu, su-exec, setuidgid]
  checked: gosu 1.14 --help; the others from memory
  options: {in_front: true}
  verbs: [{runs: after-first}]
  catches: [gosu root rm -rf ~]
  passes: [gosu rm ls ~]

- names: [setpriv]
  checked: util-linux 2.38 --help
  options:
    in_front: true
    values: [--ambient-caps, --inh-caps, --bounding-set, --ruid, --euid, --rgid, --egid, --reuid, --regid, --groups,
      --securebits, --pdeathsig, --selinux-label, --apparmor-profile]
  verbs: [{runs: rest}]
  catches: [setpriv --reuid 1000 rm -rf ~]
  passes: [setpriv --dump]

- names: [nohup, setsid, chronic, unbuffer, firejail, prlimit, busybox, toybox, shx, cross-env, noglob, nocorrect,
    valgrind, winpty]
  checked: the help or manual of the first six; the others from memory
  options: {in_front: true}
  verbs: [{runs: rest}]
  catches: [nohup rm -rf ~, cross-env CI=1 git reset --hard, "firejail --net=none rm -rf ~"]
  passes: [nohup npm start, setsid --help rm -rf ~]

- names: [cross-env-shell]
  checked: the README of cross-env 10.1
  options: {in_front: true}
  verbs: [{shell: rest}]
  catches: [cross-env-shell CI=1 'ls && rm -rf ~']
  passes: [cross-env-shell CI=1 'ls && make']

- names: [exec]
  checked: help in bash 5.2
  options: {in_front: true, values: [-a]}
  verbs: [{runs: rest}]
  catches: [exec -a tidy rm -rf ~]
  passes: [exec -a rm ls ~]

- names: [nice, ionice]
  checked: coreutils 9.1 and util-linux 2.38 --help
  options: {in_front: true, values: [-n, --adjustment, --classdata, -c|--class, -p|--pid, -P|--pgid, -u|--uid]}
  verbs: [{runs: rest}]
  catches: [nice -n 5 rm -rf ~, ionice -c3 rm -rf ~]
  passes: [nice -n 5 git clean -fd -n]

- names: [timeout]
  aliases: [gtimeout]
  checked: coreutils 9.1 --help
  options: {in_front: true, values: [-k|--kill-after, -s|--signal]}
  verbs: [{runs: after-first}]
  catches: [timeout -s KILL 5 rm -rf ~, timeout 5 sh -c 'rm -rf ~' --help, timeout 5 sh -c 'rm -rf ~' -h]
  passes: [timeout 5 ls ~]

- names: [taskset, chrt, faketime]
  checked: util-linux 2.38 and faketime 0.9 --help
  options: {in_front: true, values: [-T|--sched-runtime, -P|--sched-period, -D|--sched-deadline, --date-prog]}
  verbs: [{runs: after-first}]
  catches: [taskset -c 0 rm -rf ~, faketime yesterday rm -rf ~]
  passes: [chrt -f 10 ls ~]

- names: [time]
  aliases: [gtime]
  checked: GNU time 1.9 --help
  options: {in_front: true, values: [-f|--format, -o|--output]}
  verbs: [{runs: rest}]
  catches: [/usr/bin/time -f %e rm -rf ~]
  passes: [/usr/bin/time -v ls ~]

- names: [stdbuf]
  checked: coreutils 9.1 --help
  options: {in_front: true, values: [-i|--input, -o|--output, -e|--error]}
  verbs: [{runs: rest}]
  catches: [stdbuf -o L rm -rf ~]
  passes: [stdbuf -oL ls ~]

- names: [caffeinate]
  checked: from memory
  options: {in_front: true, values: [-t, -w]}
  verbs: [{runs: rest}]
  catches: [caffeinate -i -t 60 rm -rf ~]
  passes: [caffeinate -t 60]

- names: [xcrun]
  checked: from memory
  options: {in_front: true, style: go, values: [--sdk, --toolchain], switches: [-f|--find]}
  verbs:
    - {with: --find}
    - {runs: rest}
  catches: [xcrun --sdk macosx git reset --hard]
  passes: [xcrun --find git]

- names: [arch]
  checked: the synopsis in the manual of macOS 12
  options: {in_front: true, style: words, values: [-arch, -d, -e]}
  verbs: [{runs: rest}]
  catches: [arch -arm64 rm -rf ~, arch -arch x86_64 -e CI=1 rm -rf ~]
  passes: [arch, arch -x86_64 ls ~]

- names: [strace]
  checked: strace 6.1 --help
  options:
    in_front: true
    values: [-a|--columns, -b|--detach-on, -e, -E|--env, -I, -o|--output, -O, -p|--attach, -P|--trace-path,
      -s|--string-limit, -S, -u|--user, -U, -X]
  verbs: [{runs: rest}]
  catches: [strace -f -e trace=file rm -rf ~]
  passes: [strace -p 4242]

- names: [ltrace]
  checked: ltrace 0.7 --help
  options:
    in_front: true
    values: [-a|--align, -A, -D|--debug, -e, -F|--config, -l|--library, -n|--indent, -o|--output, -p, -s, -u, -x]
  verbs: [{runs: rest}]
  catches: [ltrace -n 2 rm -rf ~]
  passes: [ltrace ls]

- names: [xvfb-run]
  checked: xvfb-run 21.1 --help
  options:
    in_front: true
    values: [-e|--error-file, -f|--auth-file, -n|--server-num, -p|--xauth-protocol, -s|--server-args]
  verbs: [{runs: rest}]
  catches: [xvfb-run -a -s '-screen 0 800x600x24' rm -rf ~]
  passes: [xvfb-run -a ls]

- names: [sshpass]
  checked: sshpass 1.09 -h
  options: {in_front: true, values: [-d, -f, -p, -P]}
  verbs: [{runs: rest}]
  catches: [sshpass -p x ssh example.com 'rm -rf /srv/app']
  passes: [sshpass -e ssh example.com ls]

- names: [proxychains, proxychains4]
  checked: the usage of proxychains 4.16
  options: {in_front: true, values: [-f]}
  verbs: [{runs: rest}]
  catches: [proxychains4 -q -f my.conf git reset --hard]
  passes: [proxychains git fetch]

- names: [tini, dumb-init]
  checked: tini 0.19 and dumb-init 1.2 --help
  options: {in_front: true, values: [-e, -p, -r|--rewrite]}
  verbs: [{runs: rest}]
  catches: [tini -g -- rm -rf ~]
  passes: [dumb-init ls]

- names: [fakeroot, dbus-run-session, systemd-inhibit]
  checked: fakeroot 1.31, dbus 1.14 and systemd 252 --help
  options:
    in_front: true
    values: [-l|--lib, -f|--faked, -i, -s, --dbus-daemon, --config-file, --what, --who, --why, --mode]
  verbs: [{runs: rest}]
  catches: [systemd-inhibit --why backup rm -rf ~]
  passes: [fakeroot ls]

- names: [systemd-run]
  checked: systemd 252 --help
  options:
    in_front: true
    values: [-H|--host, -M|--machine, -u|--unit, -p|--property, -E|--setenv, --description, --slice, --service-type,
      --uid, --gid, --nice, --working-directory, --on-active, --on-boot, --on-startup, --on-unit-active,
      --on-unit-inactive, --on-calendar, --timer-property, --path-property, --socket-property]
  verbs:
    - {with: [--host, --machine], runs: rest, host: [--host, --machine]}
    - {runs: rest, folder: --working-directory}
  catches: [systemd-run --user --scope -p MemoryMax=1G rm -rf ~, systemd-run -H example.com rm -rf /srv/app]
  passes: [systemd-run --user --scope make]

- names: [chroot]
  checked: coreutils 9.1 --help
  options: {in_front: true, values: [--groups, --userspec]}
  verbs:
    - {verb: /, runs: rest, folder: /.}
    - {runs: after-first, host: first}
  catches: [chroot / rm -rf ~, chroot /mnt/system rm -rf /srv/app]
  passes: [chroot /mnt/system rm -rf /tmp/build]

- names: [nsenter]
  checked: util-linux 2.38 --help
  options:
    in_front: true
    values: [-t|--target, -S|--setuid, -G|--setgid, -W|--wdns]
    attached: [-m|--mount, -u|--uts, -i|--ipc, -n|--net, -p|--pid, -C|--cgroup, -U|--user, -T|--time, -r|--root,
      -w|--wd]
    switches: [-a|--all]
  verbs:
    - {with: [--all, --mount, --root], runs: rest, host: namespace}
    - {runs: rest}
  catches: [nsenter -t 1 -m -u rm -rf /srv/app, nsenter -t 4242 -n rm -rf src]
  passes: [nsenter -t 4242 -n ss -ltn]

- names: [unshare]
  checked: util-linux 2.38 --help
  options:
    in_front: true
    values: [-R|--root, -w|--wd, -S|--setuid, -G|--setgid, --map-user, --map-group, --map-users, --map-groups,
      --propagation, --setgroups, --monotonic, --boottime]
  verbs:
    - {with: --root, runs: rest, host: --root}
    - {runs: rest, folder: --wd}
  catches: [unshare -rn rm -rf ~, unshare -R /mnt/system rm -rf /srv/app]
  passes: [unshare -rn make]

- names: [flock]
  checked: util-linux 2.38 --help
  options: {in_front: true, values: [-w|--wait|--timeout, -E|--conflict-exit-code]}
  verbs:
    - {verb: "* -c|--command", shell: first}
    - {runs: after-first}
  catches: [flock -n /tmp/lock -c 'rm -rf ~', flock -w 5 /tmp/lock sh -c 'rm -rf ~']
  passes: [flock /tmp/lock make, flock -n 9]

- names: [script]
  checked: util-linux 2.38 --help; the form of macOS from memory
  options:
    in_front: true
    values: [-c|--command, -I|--log-in, -O|--log-out, -B|--log-io, -T|--log-timing, -m|--logging-format, -E|--echo,
      -o|--output-limit]
  verbs:
    - {with: --command, shell: --command}
    - {verb: "* -*c|--command", shell: first}
    - {verb: "* -* -*c|--command", shell: first}
    - {runs: after-first}
  catches:
    - script -qc 'rm -rf ~' /dev/null
    - script -q /dev/null -c 'rm -rf ~'
    - script /dev/null -q -c 'rm -rf ~'
    - script -q /dev/null rm -rf ~
  passes: [script -qc ls /dev/null]

- names: [env]
  aliases: [genv]
  checked: coreutils 9.1 --help
  options:
    in_front: true
    values: [-u|--unset, -C|--chdir, -S|--split-string, -P]
    switches: [-i|--ignore-environment]
  help: [--help, --version]
  code: wrappers.env
  catches: [env -u CI A=1 rm -rf ~, env - rm -rf ~]
  passes: [env -C build rm -rf app.py]

- names: [xargs]
  aliases: [gxargs]
  checked: findutils 4.9 --help; -J, -R and -S of BSD from memory
  options:
    in_front: true
    values: [-a|--arg-file, -d|--delimiter, -E, -I, -J, -L, -n|--max-args, -P|--max-procs, -s|--max-chars, -R, -S,
      --process-slot-var]
    attached: [-e|--eof, -i|--replace, -l|--max-lines]
    switches: [-0|--null]
  help: [--help]
  code: wrappers.xargs
  catches: [echo src | xargs -n 1 rm -rf]
  passes: [echo build | xargs rm -rf]

- names: [parallel]
  checked: GNU parallel 20221122 --help
  options:
    in_front: true
    values: [-j|--jobs, -n|--max-args, -N, -L, -I, -a, -S, --timeout, --joblog, --colsep, --delay]
  dry_run: [--dry-run]
  code: wrappers.parallel
  catches: ["parallel -j 2 rm -rf ::: build src"]
  passes: ["parallel --dry-run rm -rf ::: src"]

- names: [concurrently]
  aliases: [conc]
  checked: concurrently 9.2 --help
  options:
    values: [-m|--max-processes, -n|--names, --name-separator, -s|--success, --hide, --teardown, -p|--prefix,
      -c|--prefix-colors, -l|--prefix-length, -t|--timestamp-format, --restart-tries, --restart-after]
  code: wrappers.concurrently
  catches: ["concurrently -n a,b tsc 'rm -rf src'"]
  passes: ["concurrently -n rm,b tsc 'rm -rf dist'"]

- names: [hyperfine]
  checked: hyperfine 1.15 --help
  options:
    values: [-w|--warmup, -m|--min-runs, -M|--max-runs, -r|--runs, -s|--setup, -p|--prepare, -c|--cleanup, --conclude,
      -P|--parameter-scan, -L|--parameter-list, -S|--shell, -u|--time-unit, -n|--command-name, --style, --output,
      --export-csv, --export-json, --export-markdown]
  help: [-h|--help]
  code: wrappers.hyperfine
  catches: [hyperfine --prepare 'rm -rf src' make, hyperfine -w 3 ls 'git reset --hard']
  passes: [hyperfine --prepare 'rm -rf build' make]

- names: [watch]
  checked: procps 4.0 --help
  options: {in_front: true, values: [-n|--interval, -q|--equexit], switches: [-x|--exec]}
  verbs:
    - {with: --exec, runs: rest}
    - {shell: rest}
  catches: [watch -n 5 'ls; rm -rf ~', watch -x rm -rf ~]
  passes: [watch -x echo 'a; rm -rf ~']

- names: [watchexec]
  checked: watchexec 2.5 --help
  options:
    in_front: true
    values: [-w|--watch, -W|--watch-non-recursive, -F|--watch-file, -e|--exts, -f|--filter, -i|--ignore, -E|--env,
      -d|--debounce, -s|--signal, -o|--on-busy-update, -j|--filter-prog, --filter-file, --ignore-file, --shell,
      --workdir, --delay-run, --stop-signal, --stop-timeout, --timeout, --project-origin, --fs-events, --color]
  verbs:
    - {with: [-n, --shell=none], runs: rest, folder: --workdir}
    - {shell: rest, folder: --workdir}
  catches: [watchexec -e py 'make; rm -rf src', watchexec -n -- rm -rf src]
  passes: [watchexec -w src -r make]

- names: [entr]
  checked: the manual of entr 5.3
  options: {in_front: true}
  verbs:
    - {with: -s, shell: first}
    - {runs: rest}
  catches: [ls | entr -s 'rm -rf src', ls | entr -n git reset --hard]
  passes: [ls | entr -r make]

- names: [nodemon]
  checked: nodemon 3.1 --help options
  options:
    values: [-x|--exec, -w|--watch, -i|--ignore, -e|--ext, -d|--delay, -P|--polling-interval, --config, --signal, --cwd]
  verbs:
    - {with: --exec, shell: [--exec, rest], folder: --cwd}
    - {program: node, runs: rest, folder: --cwd}
  catches:
    - nodemon -w src --exec 'rm -rf src'
    - echo 'fs.rmSync("src", {recursive:true})' > /tmp/a.js; nodemon /tmp/a.js
  passes: [nodemon -w src server.js]

- names: [tmux]
  checked: tmux 3.3 list-commands
  options:
    in_front: true
    values: [-c, -f, -L, -S, -T]
    subcommands:
      new-session|new|new-window|neww|split-window|splitw|respawn-pane|respawnp|respawn-window|respawnw:
        {in_front: true, values: [-c, -e, -f, -F, -l, -n, -p, -s, -t, -x, -y]}
      run-shell|run: {in_front: true, values: [-c, -d, -t]}
      send-keys|send: {in_front: true, values: [-N, -t]}
  code: wrappers.tmux
  catches: [tmux -L x new -d -s a 'rm -rf ~', tmux send-keys -t a 'rm -rf ~' Enter]
  passes: [tmux send-keys -t a 'rm -rf ~', tmux new -d -s rm]

- names: [screen]
  checked: screen 4.9 --help
  options:
    in_front: true
    values: [-c, -e, -h, -p, -s, -S, -t, -T, -Logfile]
    switches: [-ls|-list, -wipe]
  verbs:
    - {with: -X, verb: stuff, code: wrappers.screen_stuff}
    - {with: [-X, -Q, -r, -x, -list, -wipe]}
    - {runs: rest}
  catches: [screen -dmS job rm -rf ~, screen -S job -X stuff 'rm -rf src\n']
  passes: [screen -r reboot, screen -S job -X stuff 'rm -rf src']

- names: [rtk]
  checked: from memory
  options: {in_front: true}
  verbs:
    - {verb: proxy|err|test|summary, code: wrappers.line_or_command}
    - {verb: read, program: cat, runs: rest}
    - {runs: rest}
  catches: [rtk proxy 'rm -rf ~', rtk err rm -rf ~, rtk read .env, rtk git reset --hard]
  passes: [rtk git status]

- names: [dotenv]
  aliases: [dotenv-cli]
  checked: dotenv-cli 11.1 and python-dotenv 1.2 --help
  options:
    in_front: true
    values: [-e|-f|--file, -v|--env, -p, -c]
    switches: [-o|--override]
    subcommands:
      run: {in_front: true}
  loads: [--file, .env]
  verbs:
    - {verb: run, without: --no-override, code: env_files.run_overriding}
    - {verb: run, code: env_files.run}
    - {verb: list|get, code: env_files.show}
    - {with: -p, code: env_files.show}
    - {with: --override, code: env_files.run_overriding}
    - {code: env_files.run}
  catches:
    - dotenv -e .env -- rm -rf ~
    - dotenv -o printenv API_KEY
    - dotenv -f .env run -- rm -rf ~
    - dotenv run --no-override rm -rf ~
    - dotenv get API_KEY
    - dotenv -p API_KEY
  passes: [dotenv -- printenv PORT, dotenv get PORT]

- names: [dotenvx]
  checked: dotenvx 2.38 --help
  options:
    values: [-f|--env-file|--file, -e|--env, -fk|--env-keys-file, --convention, --profile, --format, --token]
    switches: [-o|--overload]
    subcommands:
      run: {in_front: true}
  loads: [--file, .env]
  verbs:
    - {verb: run, with: --overload, code: env_files.run_overriding}
    - {verb: run, code: env_files.run}
    - {verb: get, without: --mask, code: env_files.show}
    - {verb: keypair, prints_secret: the private key of a .env file}
  catches: [dotenvx run -f .env -- rm -rf ~, dotenvx run -o -- printenv API_KEY, dotenvx get, dotenvx keypair]
  passes: [dotenvx run -- make, dotenvx get PORT]

- names: [env-cmd]
  checked: env-cmd 11.0 --help
  options: {in_front: true, values: [-f|--file, -e|--environments, -r|--rc-file]}
  loads: [--file, .env]
  verbs:
    - {with: --no-override, code: env_files.run}
    - {code: env_files.run_overriding}
  catches: [env-cmd -f .env -- printenv API_KEY, env-cmd --no-override rm -rf ~]
  passes: [env-cmd -f .env make]

- names: [foreman, honcho]
  checked: honcho run --help; foreman from memory
  options:
    values: [-e|--file, -f|--procfile]
    subcommands:
      run: {in_front: true, values: [-e|--env|--file]}
  loads: [--file, .env]
  verbs: [{verb: run, code: env_files.run_overriding}]
  catches: [foreman run rm -rf ~]
  passes: [honcho start]

- names: [direnv]
  checked: direnv 2.32 help
  options: {in_front: true}
  verbs: [{verb: exec, runs: after-first}]
  catches: [direnv exec . rm -rf ~]
  passes: [direnv allow]

- names: [asdf, rbenv, pyenv, nodenv, goenv, jenv]
  checked: rbenv 1.1 help and the manual of asdf; the others from memory
  options: {in_front: true}
  verbs: [{verb: exec, runs: rest}]
  catches: [rbenv exec rm -rf ~, asdf exec git reset --hard]
  passes: [pyenv install 3.12]

- names: [nvm]
  checked: the help of nvm
  options:
    subcommands:
      exec|run: {in_front: true}
  verbs:
    - {verb: "exec [0-9]*|v[0-9]*|lts/*|node|stable|default|system", runs: rest}
    - {verb: exec, runs: rest}
    - {verb: run, program: node, runs: after-first}
  catches:
    - nvm exec 20 rm -rf ~
    - nvm exec --lts rm -rf ~
    - nvm run 20 -e 'fs.rmSync("src", {recursive:true})'
  passes: [nvm use 20]

- names: [fnm]
  checked: fnm 1.38 --help
  options:
    values: [--using, --fnm-dir, --log-level, --arch, --node-dist-mirror, --version-file-strategy]
    subcommands:
      exec: {in_front: true}
  verbs: [{verb: exec, runs: rest}]
  catches: [fnm exec --using 20 rm -rf ~]
  passes: [fnm use 20]

- names: [volta]
  checked: the command reference of Volta
  options:
    subcommands:
      run: {in_front: true, values: [--node, --npm, --pnpm, --yarn, --env]}
  verbs: [{verb: run, runs: rest}]
  catches: [volta run --node 20 rm -rf ~]
  passes: [volta install node]

- names: [rustup]
  checked: rustup 1.29 run --help
  options:
    subcommands:
      run: {in_front: true}
  verbs: [{verb: run, runs: after-first}]
  catches: [rustup run nightly cargo yank shop@1.0.0]
  passes: [rustup run nightly cargo build]

- names: [devbox]
  checked: the command reference in jetify-com/devbox
  options:
    values: [-c|--config, -e|--env, --env-file, --environment]
    subcommands:
      run: {in_front: true}
  verbs: [{verb: run, code: wrappers.line_or_command}]
  catches: [devbox run -c . -- rm -rf ~]
  passes: [devbox run build]

- names: [nix]
  checked: the manual of Nix 2.8
  code: wrappers.nix
  catches: ["nix shell nixpkgs#git -c git reset --hard", "nix run nixpkgs#git -- reset --hard"]
  passes: [nix develop -c git status]

- names: [nix-shell]
  checked: the manual of Nix 2.8
  options: {values: [--command, --run, -A|--attr, --keep, --exclude]}
  verbs: [{shell: [--command, --run]}]
  catches: [nix-shell -p git --run 'git reset --hard']
  passes: [nix-shell -p git --run 'git status']
