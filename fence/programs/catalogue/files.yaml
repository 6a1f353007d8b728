# Files, archives and searches

- names: [rm, unlink, srm]
  aliases: [grm]
  checked: GNU coreutils 9.1 --help
  options:
    abbreviates: true
    attached: [--interactive, --preserve-root]
    switches: [
      -f|--force, -i, -I, --one-file-system, --no-preserve-root, -r|-R|--recursive, -d|--dir, -v|--verbose, --help,
      --version,
    ]
  code: files.rm
  catches: [rm --rec ~/Documents, unlink ~/Documents/tax.pdf, rm -r ~/Documents --help]
  passes: [rm --help -r ~/Documents, rm -rf dist]

- names: [rimraf, del-cli]
  help: [--help, --version]
  checked: from memory
  code: files.rimraf
  catches: [rimraf ~/Documents]
  passes: [rimraf dist]

- names: [shred]
  aliases: [gshred]
  checked: GNU coreutils 9.1 --help
  options:
    abbreviates: true
    values: [-n|--iterations, --random-source, -s|--size]
    attached: [--remove]
    switches: [-f|--force, -u, -v|--verbose, -x|--exact, -z|--zero]
  help: [--help, --version]
  code: files.shred
  catches: [shred --iter 1 ~/Documents/tax.pdf]
  passes: [shred --random-source ~/Documents/tax.pdf run.log]

- names: [truncate]
  aliases: [gtruncate]
  checked: GNU coreutils 9.1 --help
  options:
    abbreviates: true
    values: [-r|--reference, -s|--size]
    switches: [-c|--no-create, -o|--io-blocks]
  help: [--help, --version]
  code: files.truncate
  catches: [truncate --si 0 ~/Documents/tax.pdf]
  passes: [truncate -s 1M ~/Documents/tax.pdf, truncate -r ~/Documents/tax.pdf run.log]

- names: [dd]
  aliases: [gdd]
  checked: GNU coreutils 9.1 --help
  help: [--help, --version]
  code: files.dd
  catches: [dd if=a.iso of=/dev/sdb, dd if=/dev/zero of=~/Documents/tax.pdf conv=notrunc]
  passes: [dd if=/dev/sdb of=/tmp/disk.img]

- names: [touch]
  checked: GNU coreutils 9.1 --help
  options:
    abbreviates: true
    values: [-d|--date, -r|--reference, -t, --time]
  code: files.touch
  catches: [touch ~/.zshrc]
  passes: [touch -r ~/.zshrc README.md]

- names: [mkdir]
  checked: GNU coreutils 9.1 --help
  options:
    values: [-m|--mode]
  code: files.mkdir
  catches: [mkdir -m 700 /tmp/new && mv src /tmp/new && rm -r /tmp/new]
  passes: [mkdir -p /tmp/new && cp -r src /tmp/new && rm -r src]

- names: [chmod]
  aliases: [gchmod]
  checked: GNU coreutils 9.1 --help
  options:
    abbreviates: true
    values: [--reference]
    switches: [
      -c|--changes, -f|--quiet|--silent, -v|--verbose, --no-preserve-root, --preserve-root, -R|--recursive, --help,
      --version,
    ]
  code: files.chmod
  catches: [chmod --rec 000 /usr]
  passes: [chmod -R u+w src, chmod --help -R 777 /]

- names: [chown, chgrp]
  checked: GNU coreutils 9.1 --help
  options:
    abbreviates: true
    values: [--from, --reference]
    switches: [
      -c|--changes, -f|--quiet|--silent, -v|--verbose, --dereference, -h|--no-dereference, --no-preserve-root,
      --preserve-root, -R|--recursive, -H, -L, -P, --help, --version,
    ]
  code: files.chown
  catches: [chown --rec --from root dev /usr]
  passes: [chown -R dev src]

- names: [trash, trash-put]
  checked: from memory
  code: files.trash
  catches: [trash ~]
  passes: [trash src]

- names: [cp]
  aliases: [gcp]
  checked: GNU coreutils 9.1 --help
  options:
    abbreviates: true
    values: [--no-preserve, --sparse, -S|--suffix, -t|--target-directory]
    attached: [--backup, --preserve, --reflink, --context, --update]
    switches: [
      -a|--archive, --attributes-only, -b, --copy-contents, -d, -f|--force, -i|--interactive, -H, -l|--link,
      -L|--dereference, -n|--no-clobber, -P|--no-dereference, -p, --parents, -R|-r|--recursive, --remove-destination,
      --strip-trailing-slashes, -s|--symbolic-link, -T|--no-target-directory, -v|--verbose, -x|--one-file-system, -Z,
      --help, --version, -u,
    ]
  code: copying.cp
  catches: [yes | cp -i README.md ~/Documents/tax.pdf, cp --backup=off README.md ~/Documents/tax.pdf]
  passes:
    - cp -i README.md ~/Documents/tax.pdf
    - yes n | cp -i README.md ~/Documents/tax.pdf
    - cp -b README.md ~/Documents/tax.pdf

- names: [install]
  aliases: [ginstall]
  checked: GNU coreutils 9.1 --help
  options:
    abbreviates: true
    values: [-g|--group, -m|--mode, -o|--owner, --strip-program, -S|--suffix, -t|--target-directory]
    attached: [--backup, --context]
    switches: [
      -b, -c, -C|--compare, -d|--directory, -D, -p|--preserve-timestamps, -s|--strip, -T|--no-target-directory,
      -v|--verbose, --preserve-context, -Z, --help, --version,
    ]
  code: copying.install
  catches: [install -m 644 README.md ~/Documents/tax.pdf]
  passes: [install -b README.md ~/Documents/tax.pdf, install -d ~/Documents ~/Pictures]

- names: [mv]
  aliases: [gmv]
  checked: GNU coreutils 9.1 --help
  options:
    abbreviates: true
    values: [-S|--suffix, -t|--target-directory]
    attached: [--backup, --update]
    switches: [
      -b, -f|--force, -i|--interactive, -n|--no-clobber, --strip-trailing-slashes, -T|--no-target-directory,
      -v|--verbose, -Z|--context, --help, --version, -u,
    ]
  code: copying.mv
  catches: [mv -nf README.md ~/Documents/tax.pdf]
  passes: [mv -fn README.md ~/Documents/tax.pdf, mv --target ~/Documents README.md]

- names: [ln]
  aliases: [gln]
  checked: GNU coreutils 9.1 --help
  options:
    abbreviates: true
    values: [-S|--suffix, -t|--target-directory]
    attached: [--backup]
    switches: [
      -b, -d|-F|--directory, -f|--force, -i|--interactive, -L|--logical, -P|--physical, -r|--relative, -s|--symbolic,
      -T|--no-target-directory, -v|--verbose, --help, --version, -h|-n|--no-dereference,
    ]
  code: copying.ln
  catches: [ln --sym --force README.md ~/Documents/tax.pdf]
  passes: [ln -s README.md ~/Documents/tax.pdf, ln -sfb README.md ~/Documents/tax.pdf]

- names: [ditto]
  checked: macOS manual, from memory
  options:
    values: [--arch, --bom, --zlibCompressionLevel]
  help: [-h|--help]
  code: copying.ditto
  catches: [ditto README.md ~/Documents/tax.pdf]
  passes: [ditto docs ~/Documents, ditto -c -k docs /tmp/docs.zip]

- names: [rsync]
  checked: rsync 3.5.0 --help
  options:
    values: [
      --info, --debug, --stderr, --backup-dir, --suffix, --confine-root, --chmod, -B|--block-size, -e|--rsh,
      --rsync-path, --max-delete, --max-size, --min-size, --max-alloc, --partial-dir, --usermap, --groupmap, --chown,
      --timeout, --contimeout, -@|--modify-window, -T|--temp-dir, --compare-dest, --copy-dest, --link-dest,
      --skip-compress, -f|--filter, --exclude, --exclude-from, --include, --include-from, --files-from, --copy-as,
      --address, --port, --sockopts, --outbuf, -M|--remote-option, --log-file, --log-file-format, --password-file,
      --early-input, --bwlimit, --stop-at, --write-batch, --only-write-batch, --read-batch, --protocol, --iconv,
      --checksum-seed, --cc|--checksum-choice, --zc|--compress-choice, --zl|--compress-level, --zt|--compress-threads,
      --log-format|--out-format, --time-limit|--stop-after,
    ]
    switches: [
      -c|--checksum, -a|--archive, -r|--recursive, -R|--relative, -b|--backup, -u|--update, --append, --append-verify,
      -d|--dirs, -l|--links, -L|--copy-links, -k|--copy-dirlinks, -K|--keep-dirlinks, --ignore-existing, --del,
      --delete, --delete-before, --delete-during, --delete-delay, --delete-after, --delete-excluded,
      --ignore-missing-args, --delete-missing-args, --force, -I|--ignore-times, --size-only, -C|--cvs-exclude, -F,
      -0|--from0, --list-only, --ignore-non-existing|--existing, --old-d|--old-dirs,
      --remove-sent-files|--remove-source-files,
    ]
  help: [--help, -V|--version]
  dry_run: [-n|--dry-run]
  code: rsync.rsync
  catches: [rsync -a --delete build/ ~/Documents/ --timeout 30]
  passes: [rsync -an --delete build/ ~/Documents/, rsync -a --delete -f "P *" build/ ~/Documents/]

- names: [scp]
  options:
    values: [-c, -D, -F, -i, -J, -l, -o, -P, -S, -X]
  checked: from memory
  code: copying.scp
  catches: ['scp ~/.ssh/id_ed25519 example.com:', scp example.com:tax.pdf ~/Documents]
  passes: ['scp -i ~/.ssh/id_ed25519 README.md example.com:']

- names: [tar]
  aliases: [gtar, bsdtar]
  # -L is left out, because it takes a value only for GNU's tar.
  checked: GNU tar 1.34 --help
  options:
    abbreviates: true
    values: [
      -g|--listed-incremental, --hole-detection, --level, --sparse-version, --add-file, -C|--directory, --exclude,
      --exclude-ignore, --exclude-ignore-recursive, --exclude-tag, --exclude-tag-all, --exclude-tag-under,
      -T|--files-from, -X|--exclude-from, --to-command, --group, --group-map, --mode, --mtime, --owner, --owner-map,
      --sort, --xattrs-exclude, --xattrs-include, -f|--file, -F|--new-volume-script|--info-script, --rmt-command,
      --rsh-command, --volno-file, -b|--blocking-factor, --record-size, -H|--format, --pax-option, -V|--label,
      -I|--use-compress-program, -K|--starting-file, --newer-mtime, -N|--after-date|--newer, --suffix,
      --strip-components, --xform|--transform, --checkpoint-action, --index-file, --no-quote-chars, --quote-chars,
      --quoting-style, --warning, --tape-length,
    ]
    attached: [--occurrence, --one-top-level, --atime-preserve, --backup, --checkpoint, --totals]
    switches: [
      -A|--concatenate|--catenate, -c|--create, --delete, -d|--compare|--diff, -r|--append, -t|--list, -u|--update,
      -x|--get|--extract, -S|--sparse, --exclude-backups, --exclude-caches, --exclude-caches-all,
      --exclude-caches-under, --exclude-vcs, --exclude-vcs-ignores, --no-null, --no-recursion, --null, --recursion,
      --anchored, --ignore-case, --no-anchored, --no-ignore-case, --no-wildcards, --no-wildcards-match-slash,
      --wildcards, --wildcards-match-slash, --keep-directory-symlink, --keep-newer-files, -k|--keep-old-files,
      --no-overwrite-dir, --overwrite, --overwrite-dir, --recursive-unlink, --remove-files, --skip-old-files,
      -U|--unlink-first, -O|--to-stdout, --xattrs, --force-local, -h|--dereference, -P|--absolute-names,
      --show-defaults, --show-snapshot-field-ranges, '-?|--help', --usage, --version,
    ]
  code: tar.tar
  catches: [tar cf ~/Documents/tax.pdf src, tar -cf /tmp/a.tar --remove -C ~ Documents]
  passes: [tar cf /tmp/a.tar -C ~ Documents, tar cf /tmp/a.tar --remove-files --exclude app.py src]

- names: [zip]
  checked: Zip 3.0 -h2
  options:
    abbreviates: true
    values: [
      -b|--temp-path, -n|--suffixes, -O|--output-file, -P|--password, -s|--split-size, -t|--from-date,
      -tt|--before-date, -Z|--compression-method, -lf|--logfile-path,
    ]
    switches: [-d|--delete, -FS|--filesync, -m|--move, -r|--recurse-paths]
  help: [-h|--help, -h2|--more-help]
  dry_run: [-sf|--show-files]
  code: archives.zip_
  catches: [zip -rm /tmp/a.zip ~/Documents]
  passes: [zip -r /tmp/a.zip ~/Documents, zip -rm /tmp/a.zip src -x src/app.py]

- names: [unzip]
  checked: UnZip 6.00 -hh
  options:
    values: [-d, -P, -O, -I]
  code: archives.unzip
  catches: [unzip -o a.zip tax.pdf -d ~/Documents]
  passes: [unzip -n a.zip tax.pdf -d ~/Documents]

- names: [7z]
  aliases: [7za, 7zr, 7zz]
  checked: 7-Zip --help
  options:
    attached: [-i, -m, -o, -p, -r, -t, -u, -v, -w, -x]
    switches: [-aoa, -aos, -aot, -aou, -sdel, -so, -y]
  help: [-h|--help]
  code: archives.seven_zip
  catches: [7z a -sdel /tmp/a.7z ~/Documents, 7z x -y a.7z tax.pdf -o$HOME/Documents]
  passes: [7z a /tmp/a.7z ~/Documents, 7z x -aos a.7z tax.pdf -o$HOME/Documents]

- names: [gzip, gunzip, pigz, unpigz, bzip2, bunzip2, xz, unxz]
  checked: gzip 1.12 and xz 5.4 --help
  options:
    abbreviates: true
    values: [-S|--suffix, -T|--threads, -p|--processes, -F|--format, -C|--check, -M|--memlimit]
    switches: [-c|--to-stdout|--stdout, -d|--uncompress|--decompress, -f|--force, -l|--list, -t|--test]
  help: [-h|--help, -V|--version]
  code: archives.compress
  catches: [gunzip -f dev.db.gz]
  passes: [gunzip dev.db.gz, gzip -k ~/Documents/tax.pdf]

- names: [zstd, unzstd]
  checked: zstd 1.5 --help
  options:
    values: [-o, -D]
    attached: [-T, -B, -M]
    switches: [-c|--to-stdout|--stdout, -d|--uncompress|--decompress, -f|--force, -l|--list, -t|--test]
  help: [-h, -H|--help, -V|--version]
  code: archives.compress
  catches: [zstd -df dump.zst -o dev.db]
  passes: [zstd -d dump.zst -o dev.db]

- names: [ls]
  checked: GNU coreutils 9.1 --help
  options:
    values: [-I|--ignore, --hide, -w|--width, -T|--tabsize, --sort, --time, --time-style, --format, --block-size]
    switches: [-d|--directory, -R|--recursive]
  code: search.ls
  catches: [ls -d ~/Documents | xargs rm -r]
  passes: [ls dist | xargs rm]

- names: [tree]
  checked: tree 2.1 --help
  options:
    values: [-H, -I, -L, -o, -P, -T]
  verbs:
    - {with: -o, overwrites: -o}
  catches: [tree -L 2 -o ~/Documents/plan.txt]
  passes: [tree -L 2 ~/Documents]

- names: [find]
  aliases: [gfind]
  # Its words are an expression, which the code reads.
  checked: GNU findutils 4.9 --help
  options:
    style: words
  code: search.find
  catches: ["find ~/Documents -name '[^x]*.pdf' -delete", find . -fprint ~/Documents/tax.pdf]
  passes: ["find ~/Documents -name '[^tp]*' -type f -delete", find ~/Documents -size +1M -delete]

- names: [fd]
  aliases: [fdfind]
  checked: fd 8.6 --help
  options:
    values: [
      --and, -d|--max-depth, --min-depth, --exact-depth, -E|--exclude, -t|--type, -e|--extension, -S|--size,
      --batch-size, --ignore-file, -c|--color, -j|--threads, --max-results, --base-directory, --path-separator,
      --search-path, --changed-within, --changed-before, -o|--owner,
    ]
    switches: [-H|--hidden, -u|--unrestricted, -g|--glob]
  code: search.fd
  catches: [fd -e pdf . ~/Documents -x rm]
  passes: [fd -e tmp . ~/Documents -x rm]
