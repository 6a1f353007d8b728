# Files, archives and searches

- names: [rm, unlink, grm, srm]
  code: files.rm

- names: [rimraf, del-cli]
  code: files.rimraf

- names: [shred]
  code: files.shred

- names: [truncate]
  code: files.truncate

- names: [dd]
  code: files.dd

- names: [touch]
  code: files.touch

- names: [mkdir]
  code: files.mkdir

- names: [chmod]
  code: files.chmod

- names: [chown, chgrp]
  code: files.chown

- names: [trash, trash-put]
  code: files.trash

- names: [cp, install]
  code: copying.cp

- names: [mv]
  code: copying.mv

- names: [ln]
  code: copying.ln

- names: [rsync]
  code: copying.rsync

- names: [scp]
  code: copying.scp

- names: [tar, gtar, bsdtar]
  code: archives.tar

- names: [zip]
  code: archives.zip_

- names: [unzip]
  code: archives.unzip

- names: [gzip, gunzip, bzip2, xz, zstd]
  code: archives.compress

- names: [ls]
  code: search.ls

- names: [find, gfind]
  code: search.find

- names: [fd, fdfind]
  code: search.fd
