# Shells and their builtins

- names: [cd, chdir]
  code: builtins.cd

- names: [pushd]
  code: builtins.pushd

- names: [popd]
  code: builtins.popd

- names: [export, declare, typeset, local, readonly]
  code: builtins.declare

- names: [unset]
  code: builtins.unset

- names: [set]
  code: builtins.set_

- names: [shift]
  code: builtins.shift

- names: [read]
  code: builtins.read

- names: [mapfile, readarray]
  code: builtins.mapfile

- names: [exit, return]
  code: builtins.leave

- names: [break, continue]
  code: builtins.leave_round

- names: ["true", ":", shopt, alias, umask, hash]
  code: builtins.succeed

- names: ["false"]
  code: builtins.fail

- names: [trap]
  code: builtins.trap

- names: [command, builtin]
  code: builtins.command

- names: [test, "[", "[["]
  code: conditions.test

- names: ["((", let]
  code: conditions.arithmetic

- names: [echo]
  code: printing.echo

- names: [printf]
  code: printing.printf

- names: [pwd]
  code: printing.pwd

- names: [dirname]
  code: printing.dirname

- names: [basename]
  code: printing.basename

- names: [realpath, readlink]
  code: printing.realpath

- names: [mktemp]
  code: printing.mktemp

- names: [which]
  code: printing.which

- names: [whoami]
  code: printing.whoami

- names: [date, seq, uuidgen, nproc, uname, hostname, id]
  code: printing.plain

- names: [sleep, wait, rmdir, sync]
  code: printing.silent

- names: [sh, bash, zsh, dash, ksh, ash, fish]
  code: shells.shell

- names: [source, "."]
  code: shells.source

- names: [eval]
  code: shells.eval_
