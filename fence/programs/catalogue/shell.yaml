# Shells and their builtins

- names: [cd, chdir]
  checked: help in bash 5.2
  code: builtins.cd
  catches: [cd src && rm -rf app.py]
  passes: [cd build && rm -rf app.py]

- names: [pushd]
  checked: help in bash 5.2
  code: builtins.pushd
  catches: [pushd src; rm -rf app.py]
  passes: [pushd build; rm -rf src]

- names: [popd]
  checked: help in bash 5.2
  code: builtins.popd
  catches: [pushd build; popd; rm -rf src]
  passes: [cd build; pushd ..; popd; rm -rf src]

- names: [export, declare, typeset, local, readonly]
  checked: help in bash 5.2
  code: builtins.declare
  catches: [export D=src; sh -c 'rm -rf "$D"']
  passes: [export D=build; sh -c 'rm -rf "$D"']

- names: [unset]
  checked: help in bash 5.2
  code: builtins.unset
  catches: [D=build; unset D; rm -rf ~/"$D"]
  passes: [D=build; unset -f D; rm -rf ./"$D"]

- names: [set]
  checked: help in bash 5.2
  code: builtins.set_
  catches: [set -- src; rm -rf "$1"]
  passes: [set -- build; rm -rf "$1"]

- names: [shift]
  checked: help in bash 5.2
  code: builtins.shift
  catches: [set -- build src; shift; rm -rf "$1"]
  passes: [set -- src build; shift; rm -rf "$1"]

- names: [read]
  checked: help in bash 5.2
  options: {values: [-a, -d, -i, -n, -N, -p, -t, -u]}
  code: builtins.read
  catches: [read -r -p Which D <<< src; rm -rf "$D"]
  passes: [read -r D <<< build; rm -rf "$D"]

- names: [mapfile, readarray]
  checked: help in bash 5.2
  options: {values: [-c, -C, -d, -n, -O, -s, -u]}
  code: builtins.mapfile
  catches:
    - mapfile -t D <<< src; rm -rf "${D[@]}"
  passes:
    - mapfile -n 1 -t D <<< build; rm -rf "${D[@]}"

- names: [exit, return]
  checked: help in bash 5.2
  code: builtins.leave
  catches: [(exit 1) || rm -rf src]
  passes: [(exit 0) || rm -rf src]

- names: [break, continue]
  checked: help in bash 5.2
  code: builtins.leave_round
  catches: [for d in src build; do break; done; rm -rf "$d"]
  passes: [for d in build src; do break; done; rm -rf "$d"]

- names: [shopt]
  checked: help in bash 5.2
  code: builtins.shopt
  catches: [shopt -s dotglob; rm *env]
  passes: [shopt -u dotglob; rm *env]

- names: ["true", ":", alias, umask, hash]
  checked: help in bash 5.2
  code: builtins.succeed
  catches: [true && rm -rf src]
  passes: [true || rm -rf src]

- names: ["false"]
  checked: help in bash 5.2
  code: builtins.fail
  catches: [false || rm -rf src]
  passes: [false && rm -rf src]

- names: [trap]
  checked: help in bash 5.2
  options: {in_front: true}
  code: builtins.trap
  catches: [trap 'rm -rf src' EXIT]
  passes: [trap 'rm -rf build' EXIT]

- names: [command, builtin]
  checked: help in bash 5.2
  options: {in_front: true}
  code: builtins.command
  catches: [command -p rm -rf src]
  passes: [command -v rm src]

- names: [test, "[", "[["]
  checked: help in bash 5.2
  code: conditions.test
  catches: [test -d src && rm -rf src]
  passes: [test -f src && rm -rf src]

- names: ["((", let]
  checked: help in bash 5.2
  code: conditions.arithmetic
  catches: [let n=0 || rm -rf src]
  passes: [let n=0 || rm -rf build]

- names: [echo]
  checked: help in bash 5.2
  code: printing.echo
  catches: [rm -rf "$(echo -n src)"]
  passes: [echo rm -rf src]

- names: [printf]
  checked: help in bash 5.2
  code: printing.printf
  catches: [printf -v D %s src; rm -rf "$D"]
  passes: [rm -rf "$(printf %s build)"]

- names: [pwd]
  checked: help in bash 5.2
  code: printing.pwd
  catches: [rm -rf "$(pwd -P)/src"]
  passes: [rm -rf "$(pwd)/build"]

- names: [dirname]
  checked: coreutils 9.1 --help
  code: printing.dirname
  catches: [rm -rf "$(dirname ~/Documents/x)"]
  passes: [rm -rf "$(dirname build/x)"]

- names: [basename]
  checked: coreutils 9.1 --help
  options: {values: [-s|--suffix]}
  code: printing.basename
  catches: [rm -rf "$(basename -s .zip /tmp/src.zip)"]
  passes: [rm -rf "$(basename src/build.zip .zip)"]

- names: [realpath, readlink]
  checked: coreutils 9.1 --help
  options:
    values: [--relative-to, --relative-base]
    switches: [-f|--canonicalize, -e|--canonicalize-existing, -m|--canonicalize-missing]
  code: printing.realpath
  catches: [rm -rf "$(realpath build/../src)"]
  passes: [rm -rf "$(readlink -f src/../build)"]

- names: [mktemp]
  checked: coreutils 9.1 --help
  options: {values: [-p, --suffix], attached: [--tmpdir], switches: [-d|--directory]}
  code: printing.mktemp
  catches: [rm -rf "$(mktemp -d -p .)/../src"]
  passes: [rm -rf "$(mktemp -d)"]

- names: [which]
  checked: from memory
  code: printing.which
  catches: ['"$(which rm)" -rf src']
  passes: ['"$(which ls)" -rf src']

- names: [whoami]
  checked: coreutils 9.1 --help
  code: printing.whoami
  catches: [rm -rf "/home/$(whoami)"]
  passes: [rm -rf "/tmp/$(whoami)-build"]

- names: [date, seq, uuidgen, nproc, uname, hostname, id]
  checked: coreutils 9.1 --help
  code: printing.plain
  catches: [rm -rf ~/Documents/"$(date +%F)"/..]
  passes: [git push origin --delete "tmp-$(date +%s)"]

- names: [sleep, wait, rmdir, sync]
  checked: coreutils 9.1 --help
  code: printing.silent
  catches: [rm -rf "src$(sleep 1)"]
  passes: [rm -rf "build$(sleep 1)"]

- names: [sh, bash, zsh, dash, ksh, ash, fish]
  checked: bash 5.2 --help
  options: {in_front: true, values: [-o, -O, --rcfile, --init-file]}
  code: shells.shell
  catches: [bash -euo pipefail -c 'rm -rf src', bash +x -c 'rm -rf src']
  passes: [bash -n -c 'rm -rf src']

- names: [print]
  checked: zshbuiltins of zsh 5.9
  options: {in_front: true, values: [-C, -f, -u, -v, -x, -X]}
  code: zsh_builtins.print_
  catches: [zsh -c 'rm -rf $(print -l build src)']
  passes: [zsh -c 'rm -rf $(print -r -- build)']

- names: [setopt, unsetopt]
  checked: zshbuiltins of zsh 5.9
  code: zsh_builtins.setopt
  catches: [zsh -c 'setopt SH_WORD_SPLIT; D="build src"; rm -rf $D']
  passes: [zsh -c 'unsetopt SH_WORD_SPLIT; D="build src"; rm -rf $D']

- names: [emulate]
  checked: zshbuiltins of zsh 5.9
  options: {values: [-c, -o]}
  code: zsh_builtins.emulate
  catches: [zsh -c 'emulate sh; D="build src"; rm -rf $D']
  passes: [zsh -c 'emulate -L zsh; D="build src"; rm -rf $D']

- names: [zargs]
  checked: zshcontrib of zsh 5.9
  code: zsh_builtins.zargs
  catches: [zsh -c 'autoload zargs; zargs -- src -- rm -rf']
  passes: [zsh -c 'autoload zargs; zargs -- build -- rm -rf']

- names: [zf_rm, zf_mv, zf_ln, zf_chmod, zf_chown]
  checked: zshmodules of zsh 5.9
  code: zsh_builtins.file_builtin
  catches: [zsh -c 'zmodload zsh/files; zf_rm -rf src']
  passes: [zsh -c 'zmodload zsh/files; zf_rm -rf build']

- names: [source, "."]
  checked: help in bash 5.2
  code: shells.source
  catches: [echo D=src > /tmp/a.sh; . /tmp/a.sh; rm -rf "$D"]
  passes: [echo D=build > /tmp/a.sh; source /tmp/a.sh; rm -rf "$D"]

- names: [eval]
  checked: help in bash 5.2
  code: shells.eval_
  catches: [eval 'rm -rf' src]
  passes: [eval 'echo rm -rf' src]
