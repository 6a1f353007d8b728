# Text filters

- names: [cat]
  code: filters.cat

- names: [tee]
  code: filters.tee

- names: [sponge]
  code: filters.sponge

- names: [head, tail, sort, uniq, tac, shuf]
  code: filters.select

- names: [less, more, most, bat, batcat, nl, od, hexdump, hd, strings, rev, fold, fmt, column, paste, pr, iconv, diff, sdiff, comm, join, expand, envsubst, zcat, view, vim, vi, nano]
  code: filters.reformat

- names: [wc, md5sum, md5, sha1sum, sha256sum, sha512sum, shasum, cksum, cmp, pbcopy, xclip, wl-copy]
  code: filters.digest

- names: [base64, base32, xxd]
  code: filters.encode

- names: [tr]
  code: filters.tr

- names: [cut]
  code: filters.cut

- names: [awk, gawk, mawk]
  code: filters.awk

- names: [jq, yq]
  code: filters.jq

- names: [grep, egrep, fgrep, rg, ag, ggrep]
  code: grep.grep

- names: [sed, gsed]
  code: sed.sed

- names: [apply_patch, applypatch]
  code: patches.apply_patch

- names: [patch]
  code: patches.patch_
