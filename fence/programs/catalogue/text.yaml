# Text filters

- names: [cat]
  checked: GNU coreutils 9.1 --help
  code: filters.cat
  catches: [cat ~/.ssh/id_ed25519]
  passes: [cat ~/.ssh/id_ed25519.pub]

- names: [yes]
  checked: GNU coreutils 9.1 --help
  code: filters.yes
  catches: [yes | mv -i README.md ~/Documents/tax.pdf]
  passes: [yes no | mv -i README.md ~/Documents/tax.pdf]

- names: [tee]
  checked: GNU coreutils 9.1 --help
  options:
    abbreviates: true
    switches: [-a|--append]
  help: [--help, --version]
  code: filters.tee
  catches: [echo x | tee ~/Documents/tax.pdf]
  passes: [echo x | tee --app ~/Documents/tax.pdf]

- names: [sponge]
  checked: moreutils 0.67 -h
  code: filters.sponge
  catches: [echo x | sponge ~/.bashrc]
  passes: [sort src/app.py | sponge src/app.py]

- names: [head, tail]
  checked: GNU coreutils 9.1 --help
  options:
    abbreviates: true
    values: [-c|--bytes, -n|--lines, -s|--sleep-interval, --pid, --max-unchanged-stats]
  code: filters.select
  catches: [head -n 3 ~/.ssh/id_ed25519]
  passes: [head -c 4 ~/.ssh/id_ed25519]

- names: [shuf]
  aliases: [gshuf]
  checked: GNU coreutils 9.1 --help
  options:
    abbreviates: true
    values: [-i|--input-range, -n|--head-count, -o|--output, --random-source]
  help: [--help, --version]
  code: filters.select
  catches: [shuf -o ~/Documents/tax.pdf README.md]
  passes: [shuf -o ~/Documents/tax.pdf ~/Documents/tax.pdf]

- names: [sort]
  aliases: [gsort]
  checked: GNU coreutils 9.1 --help
  options:
    abbreviates: true
    values: [
      --random-source, --sort, --batch-size, --compress-program, --files0-from, -k|--key, -o|--output, -S|--buffer-size,
      -t|--field-separator, -T|--temporary-directory, --parallel,
    ]
    attached: [--check]
  help: [--help, --version]
  code: filters.reorder
  catches: [sort -o ~/Documents/tax.pdf README.md, sort README.md --out ~/Documents/tax.pdf]
  passes: [sort -uo ~/Documents/tax.pdf ~/Documents/tax.pdf, sort -o ~/Documents/new.txt README.md]

- names: [tac]
  checked: GNU coreutils 9.1 --help
  options:
    values: [-s|--separator]
  code: filters.reorder
  catches: [tac ~/.ssh/id_ed25519]
  passes: [tac README.md]

- names: [uniq]
  aliases: [guniq]
  checked: GNU coreutils 9.1 --help
  options:
    abbreviates: true
    values: [-f|--skip-fields, -s|--skip-chars, -w|--check-chars]
    attached: [--all-repeated, --group]
  help: [--help, --version]
  code: filters.uniq
  catches: [uniq README.md ~/Documents/tax.pdf]
  passes: [uniq -f 1 ~/Documents/tax.pdf]

- names: [iconv]
  checked: glibc 2.36 iconv --help
  options:
    abbreviates: true
    values: [-f|--from-code, -t|--to-code, -o|--output]
  help: [--help, --version]
  code: filters.convert
  catches: [iconv -f latin1 -t utf8 -o ~/Documents/tax.pdf README.md]
  passes: [iconv -f latin1 -t utf8 ~/Documents/tax.pdf]

- names: [sdiff]
  checked: GNU diffutils 3.8 --help
  options:
    abbreviates: true
    values: [-o|--output, -I|--ignore-matching-lines, -w|--width, --tabsize, --diff-program]
  code: filters.convert
  catches: [sdiff -o ~/Documents/tax.pdf README.md notes.txt]
  passes: [sdiff ~/Documents/tax.pdf README.md]

- names: [diff]
  checked: GNU diffutils 3.8 --help
  options:
    values: [
      -C, -U, -F|--show-function-line, -I|--ignore-matching-lines, -W|--width, -x|--exclude, -X|--exclude-from,
      -L|--label,
    ]
    switches: [-q|--brief]
  code: filters.reformat
  catches: [diff .env .env.example]
  passes: [diff -q .env .env.example, diff -r -x .env src docs]

- names: [
    less, more, most, bat, batcat, nl, od, hexdump, hd, strings, rev, fold, fmt, column, paste, pr, comm, join, expand,
    envsubst, zcat, view, vim, vi, nano,
  ]
  checked: from memory
  code: filters.reformat
  catches: [less ~/.ssh/id_ed25519]
  passes: [less README.md]

- names: [wc, md5sum, md5, sha1sum, sha256sum, sha512sum, shasum, cksum, cmp, pbcopy, xclip, wl-copy]
  checked: from memory
  code: filters.digest
  catches: [wc -l README.md > ~/Documents/tax.pdf]
  passes: [cat ~/.ssh/id_ed25519 | sha256sum]

- names: [base64, base32]
  # -o and -b are macOS's. Its `-i FILE` reads as a switch and an operand, which comes to the same.
  checked: GNU coreutils 9.1 --help
  options:
    abbreviates: true
    values: [-w|--wrap, -b|--break, -o|--output]
    switches: [-d|-D|--decode]
  code: filters.encode
  catches: [base64 -i README.md -o ~/Documents/tax.pdf, base64 ~/.ssh/id_ed25519]
  passes: [base64 -w 0 ~/Documents/tax.pdf]

- names: [xxd]
  checked: xxd 2022-01-14 -h
  options:
    values: [-cols|-c, -groupsize|-g, -len|-l, -name|-n, -offset|-o, -seek|-s, -R]
    switches: [-revert|-r, -rp, -ps|-plain|-postscript|-p, -include|-i, -bits|-b]
  code: filters.encode
  catches: [xxd README.md ~/Documents/tax.pdf, xxd -r -p notes.txt ~/Documents/tax.pdf]
  passes: [xxd -l 16 -o 4 ~/Documents/tax.pdf]

- names: [tr]
  checked: GNU coreutils 9.1 --help
  code: filters.tr
  catches: [tr -d "\n" < ~/.ssh/id_ed25519]
  passes: [tr a b < README.md]

- names: [cut]
  checked: GNU coreutils 9.1 --help
  options:
    abbreviates: true
    values: [-b|--bytes, -c|--characters, -d|--delimiter, -f|--fields, --output-delimiter]
  code: filters.cut
  catches: [cut -d= -f2 .env]
  passes: [cut --delim = --fields 1 .env]

- names: [awk]
  aliases: [gawk, mawk, nawk]
  checked: GNU Awk 5.2 --help
  options:
    abbreviates: true
    values: [-f|--file, -F|--field-separator, -v|--assign, -e|--source, -i|--include, -l|--load, -W]
  code: filters.awk
  catches: [awk --include inplace 1 ~/.bashrc, 'awk ''{print > "dev.db"}'' README.md']
  passes: [awk 1 ~/.bashrc, 'awk ''$1 > "dev.db" {print}'' README.md']

- names: [jq, yq]
  options:
    values: [-f|--from-file, --indent]
    switches: [-i|--in-place|--inplace, -n|--null-input]
  checked: from memory
  code: filters.jq
  catches: [yq -i '.a = 1' .env]
  passes: [yq -i '.a = 1' src/app.py]

- names: [grep, egrep, fgrep]
  aliases: [ggrep]
  checked: GNU grep 3.8 --help
  options:
    abbreviates: true
    values: [
      -e|--regexp, -f|--file, -m|--max-count, --label, --binary-files, -d|--directories, -D|--devices, --include,
      --exclude, --exclude-from, --exclude-dir, -B|--before-context, -A|--after-context, -C|--context,
      --group-separator,
    ]
    attached: [--color, --colour]
    switches: [
      -E|--extended-regexp, -F|--fixed-strings, -P|--perl-regexp, -i|--ignore-case, -v|--invert-match,
      -o|--only-matching, -q|--silent|--quiet, -r|--recursive, -L|--files-without-match, -l|--files-with-matches,
      -c|--count, -R|--dereference-recursive,
    ]
  code: grep.grep
  catches: [grep --regexp KEY .env]
  passes: [grep --count KEY .env, grep -r --exclude .env KEY src]

- names: [rg, ag]
  checked: ripgrep 13 --help
  options:
    values: [
      -A|--after-context, -B|--before-context, -C|--context, -E|--encoding, -f|--file, -g|--glob, -M|--max-columns,
      -m|--max-count, -e|--regexp, -r|--replace, -j|--threads, -t|--type, -T|--type-not, -d|--max-depth, --iglob,
      --sort, --sortr, --color, --colors, --max-filesize, --type-add, --ignore-file,
    ]
    switches: [
      -c|--count, -l|--files-with-matches, -F|--fixed-strings, -.|--hidden, -i|--ignore-case, -v|--invert-match,
      -o|--only-matching, -P|--pcre2, -q|--quiet, -u|--unrestricted,
    ]
  code: grep.grep
  catches: [rg KEY .env]
  passes: [rg -l KEY .env]

- names: [sed]
  aliases: [gsed]
  checked: GNU sed 4.9 --help
  options:
    abbreviates: true
    values: [-e|--expression, -f|--file, -l|--line-length]
    attached: [-i|--in-place, -I]
    switches: [-n|--silent|--quiet, -E|-r|--regexp-extended]
  code: sed.sed
  catches: [sed --in-pl d src/app.py, sed -n "w dev.db" README.md]
  passes: [sed -i.bak d src/app.py, sed d src/app.py]

- names: [apply_patch, applypatch]
  checked: from memory
  code: patches.apply_patch
  catches: ['printf "*** Begin Patch\n*** Delete File: src/app.py\n*** End Patch\n" | apply_patch']
  passes: ['printf "*** Begin Patch\n*** Delete File: README.md\n*** End Patch\n" | apply_patch']

- names: [patch]
  checked: GNU patch 2.7 --help
  options:
    abbreviates: true
    values: [
      -p|--strip, -F|--fuzz, -i|--input, -o|--output, -r|--reject-file, -D|--ifdef, --quoting-style,
      -V|--version-control, -B|--prefix, -Y|--basename-prefix, -z|--suffix, -g|--get, -d|--directory, --reject-format,
      --read-only,
    ]
    switches: [-R|--reverse]
  help: [--help, --version]
  dry_run: [-C|--check|--dry-run]
  code: patches.patch_
  catches: [git diff | patch -p1 -R, patch -o ~/Documents/tax.pdf README.md fix.diff]
  passes: [git diff | patch -p1 -R --dry-run]
