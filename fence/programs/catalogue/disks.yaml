# Disks

- names: [mkfs, newfs, mkswap]
  # It also stands for every mkfs.* and newfs_* without a record of its own.
  checked: util-linux 2.38 --help
  options:
    values: [-t|--type, -L|--label, -n, -U|--uuid, -b, -i, -O, -p|--pagesize, -s]
  help: [--help, --version]
  verbs:
    - {text: {from: rest, matches: '(^| )/dev/'}, erases: rest}
    - {erases: rest, overwrites: first}
  catches: [mkfs -t ext4 /dev/sdb1, mkfs.vfat -n DATA $DISK, mkswap dev.db]
  passes: [mkfs.vfat -n $LABEL /tmp/disk.img, mkfs --help]

- names: [mke2fs, mkfs.ext2, mkfs.ext3, mkfs.ext4]
  checked: e2fsprogs 1.47 usage
  options:
    values: [-b, -C, -d, -e, -E, -g, -G, -i, -I, -J, -l, -L, -m, -M, -N, -o, -O, -r, -t, -T, -U, -z]
  help: [--help, -V]
  dry_run: [-n]
  verbs:
    - {text: {from: rest, matches: '(^| )/dev/'}, erases: rest}
    - {erases: rest, overwrites: first}
  catches: [mkfs.ext4 -F /dev/sdb1, mkfs.ext4 $DISK]
  passes: [mkfs.ext4 -n /dev/sdb1, mkfs.ext4 -L $NAME /tmp/disk.img]

- names: [mkfs.xfs]
  checked: xfsprogs 6.1 usage
  options:
    values: [-b, -c, -d, -i, -l, -L, -m, -n, -p, -r, -s]
  help: [--help, -V]
  dry_run: [-N]
  verbs:
    - {text: {from: rest, matches: '(^| )/dev/'}, erases: rest}
    - {erases: rest, overwrites: first}
  catches: [mkfs.xfs -f /dev/sdb1, mkfs.xfs $DISK]
  passes: [mkfs.xfs -N /dev/sdb1]

- names: [wipefs]
  checked: util-linux 2.38 --help
  options:
    abbreviates: true
    values: [-o|--offset, -t|--types, -O|--output]
    attached: [--lock]
    switches: [-a|--all]
  help: [-h|--help, -V|--version]
  dry_run: [-n|--no-act]
  verbs:
    - {with: [--all, --offset], erases: rest}
  catches: [wipefs -af /dev/sdb]
  passes: [wipefs /dev/sdb, wipefs -an /dev/sdb]

- names: [blkdiscard]
  checked: util-linux 2.38 --help
  options:
    abbreviates: true
    values: [-o|--offset, -l|--length, -p|--step]
  help: [-h|--help, -V|--version]
  verbs:
    - {erases: rest}
  catches: [blkdiscard -f /dev/nvme0n1]
  passes: [blkdiscard --help /dev/nvme0n1]

- names: [parted]
  checked: GNU parted 3.5 --help
  options:
    values: [-a|--align]
  help: [-h|--help, -v|--version, -l|--list]
  verbs:
    - {text: {from: after-first, matches: '^help\b'}}
    - {text: {from: [after-first, input], matches: '\b(mkl(abel)?|mkt(able)?|mkpart|rm|resizepart)\b'}, erases: first}
  catches: [parted -s -a optimal /dev/sdb mklabel gpt, echo rm 1 | parted /dev/sdb]
  passes: [parted /dev/sdb unit s print, parted /dev/sdb help rm]

- names: [sgdisk]
  checked: GPT fdisk 1.0.9 --help
  options:
    values: [
      -A|--attributes, -a|--set-alignment, -b|--backup, -B|--byte-swap-name, -c|--change-name, -d|--delete, -h|--hybrid,
      -i|--info, -j|--move-main-table, -l|--load-backup, -m|--gpttombr, -n|--new, -N|--largest-new, -r|--transpose,
      -R|--replicate, -S|--resize-table, -t|--typecode, -T|--transform-bsd, -u|--partition-guid, -U|--disk-guid,
    ]
    switches: [-g|--mbrtogpt, -o|--clear, -z|--zap, -Z|--zap-all]
  help: ['-?|--help', --usage, -V|--version]
  dry_run: [-P|--pretend]
  verbs:
    - {with: --replicate, erases: --replicate}
    - {with: [--zap, --zap-all, --clear, --delete, --new, --largest-new, --load-backup, --gpttombr], erases: rest}
  catches: [sgdisk -Z /dev/sdb, sgdisk -R /dev/sdc /dev/sdb]
  passes: [sgdisk -p /dev/sdb, sgdisk -P -d 1 /dev/sdb, sgdisk -b /tmp/table /dev/sdb]

- names: [sfdisk]
  checked: util-linux 2.38 --help
  options:
    abbreviates: true
    values: [-N|--partno, -O|--backup-file, -o|--output, -w|--wipe, -W|--wipe-partitions, -X|--label, -Y|--label-nested]
    switches: [
      -d|--dump, -J|--json, -l|--list, -F|--list-free, -s|--show-size, -g|--show-geometry, -V|--verify, --delete,
    ]
  help: [-h|--help, -v|--version]
  dry_run: [-n|--no-act]
  verbs:
    - {with: [--dump, --json, --list, --list-free, --show-size, --show-geometry, --verify]}
    - {with: --delete, erases: first}
    - {text: {from: input, matches: '.'}, erases: first}
  catches: [sfdisk --delete /dev/sdb 1, sfdisk /dev/sdb < README.md]
  passes: [sfdisk -d /dev/sdb, sfdisk -n /dev/sdb < README.md]

- names: [fdisk, gdisk]
  # They change nothing until their input says w, or z for gdisk. What is not ASCII stands for unknown text.
  checked: util-linux 2.38 --help
  options:
    values: [
      -b|--sector-size, -o|--output, -t|--type, -w|--wipe, -W|--wipe-partitions, -C|--cylinders, -H|--heads,
      -S|--sectors,
    ]
    attached: [-c|--compatibility, -L|--color, -u|--units, --lock]
  help: [-h|--help, -V|--version]
  dry_run: [-l|--list, -x|--list-details]
  verbs:
    - {text: {from: input, matches: '(^|\n)[ \t]*[wz]\b|[^\x00-\x7f]'}, erases: first}
  catches: [printf "d\n1\nw\n" | fdisk /dev/sdb, ./layout | fdisk /dev/sdb]
  passes: [printf "p\nq\n" | fdisk /dev/sdb, fdisk -l /dev/sdb]

- names: [cryptsetup]
  checked: cryptsetup 2.6.1 --help
  options:
    values: [
      -c|--cipher, -h|--hash, -d|--key-file, -s|--key-size, -S|--key-slot, -i|--iter-time, -M|--type, --header,
      --header-backup-file, --label, --pbkdf, --uuid,
    ]
    switches: [-q|--batch-mode, -v|--verbose, -y|--verify-passphrase]
  help: ['-?|--help', --usage, -V|--version]
  dry_run: [--test-args]
  verbs:
    - {verb: luksFormat|erase|luksErase, erases: first}
    - {verb: luksKillSlot|luksRemoveKey|luksHeaderRestore, destroys: credential, says: Removes a key to a disk}
  catches:
    - cryptsetup -q erase /dev/sdb1
    - cryptsetup --type luks2 luksFormat /dev/sdb1
    - cryptsetup luksKillSlot /dev/sdb1 0
  passes: [cryptsetup luksDump /dev/sdb1, cryptsetup open /dev/sdb1 erase, cryptsetup luksFormat /tmp/disk.img]

- names: [nvme]
  checked: nvme-cli 2.3 help
  help: [-h|--help]
  dry_run: [--dry-run]
  verbs:
    - {verb: format|sanitize|write|write-zeroes|write-uncor|dsm|delete-ns, erases: rest}
  catches: [nvme format -s 1 /dev/nvme0n1]
  passes: [nvme sanitize-log /dev/nvme0, nvme help format]

- names: [hdparm]
  checked: hdparm 9.65 -h
  verbs:
    - with: [
        --security-erase, --security-erase-enhanced, --trim-sector-ranges, --trim-sector-ranges-stdin, --write-sector,
        --repair-sector, --make-bad-sector, --sanitize-block-erase, --sanitize-crypto-scramble, --sanitize-overwrite,
      ]
      erases: rest
  catches: [hdparm --user-master u --security-erase pass /dev/sdb]
  passes: [hdparm -I /dev/sdb]

- names: [badblocks]
  checked: e2fsprogs 1.47 usage
  options:
    values: [-b, -c, -d, -e, -i, -o, -p, -t]
  verbs:
    - {with: -w, erases: first}
  catches: [badblocks -svw /dev/sdb]
  passes: [badblocks -sv -o wrong.txt /dev/sdb]

- names: [mdadm]
  checked: mdadm 4.2 --help
  options:
    abbreviates: true
    values: [-l|--level, -n|--raid-devices, -x|--spare-devices, -c|--chunk, -e|--metadata]
    switches: [-C|--create, -B|--build, --zero-superblock]
  help: [-h|--help, -V|--version]
  verbs:
    - {with: [--create, --build, --zero-superblock], erases: rest}
  catches: [mdadm --zero /dev/sdb1, mdadm -Cv /dev/md0 -l1 -n2 /dev/sdb /dev/sdc]
  passes: [mdadm --detail /dev/md0, mdadm --create --help]

- names: [pvcreate, pvremove]
  checked: LVM 2.03 --help
  help: [-h|--help, --longhelp, --version]
  dry_run: [-t|--test]
  verbs:
    - {erases: rest}
  catches: [pvremove -ff /dev/sdb1]
  passes: [pvremove --test /dev/sdb1]

- names: [lvremove, vgremove, lvreduce]
  checked: LVM 2.03 --help
  options:
    values: [-L|--size, -l|--extents, -S|--select]
  help: [-h|--help, --longhelp, --version]
  dry_run: [-t|--test]
  verbs:
    - {text: {from: [rest, --select], matches: '.'}, destroys: volume, subject: "{last}"}
  catches: [lvremove -f vg0/data, lvreduce -L -5G vg0/data]
  passes: [lvremove -t vg0/data, vgremove]

- names: [lvresize]
  checked: LVM 2.03 --help
  options:
    values: [-L|--size, -l|--extents]
    switches: [-r|--resizefs]
  help: [-h|--help, --longhelp, --version]
  dry_run: [-t|--test]
  verbs:
    - {with: [--size=-*, --extents=-*], without: --resizefs, destroys: volume, says: Cuts the end off a volume}
  catches: [lvresize -L -5G vg0/data]
  passes: [lvresize -L +5G vg0/data]

- names: [lvm]
  checked: LVM 2.03 --help
  options:
    in_front: true
  verbs:
    - {runs: rest}
  catches: [lvm lvremove vg0/data]
  passes: [lvm lvremove --test vg0/data, lvm lvs]

- names: [zfs]
  checked: the OpenZFS manuals of destroy and rollback; receive from memory
  options:
    values: [-o, -x]
  dry_run: [-n]
  verbs:
    # A bookmark holds no data.
    - {verb: destroy, text: {from: last, matches: '#'}}
    - {verb: destroy|rollback, destroys: volume, subject: "{last}"}
    - {verb: receive|recv, with: -F, destroys: volume, says: Rolls back a dataset to receive into it}
  catches: [zfs destroy -r tank/data, zfs recv -F tank/data]
  passes: [zfs destroy -nv tank/data, zfs recv tank/new, zfs list destroy, "zfs destroy tank/data#monday"]

- names: [zpool]
  checked: OpenZFS manual, from memory
  options:
    values: [-o, -O, -m, -R]
  dry_run: [-n]
  verbs:
    - {verb: destroy|labelclear, destroys: volume, subject: "{last}"}
    - {verb: create|add|attach|replace, with: -f, destroys: volume, says: Takes over disks that may be in use}
  catches: [zpool destroy tank, zpool create -f tank sdb]
  passes: [zpool status tank, zpool create -fn tank sdb]

- names: [btrfs]
  # Any unique start of a verb will do. `device delete` first moves the data to the other devices.
  checked: btrfs-progs 6.2 --help
  options:
    switches: [-f|--force]
  dry_run: [--dry-run]
  verbs:
    - {verb: su* d*, destroys: volume, subject: "{last}"}
    - {verb: d* a*, with: --force, erases: before-last}
    - {verb: rep* star*, with: --force, erases: second}
    - {verb: c*, with: [--repair, --init-csum-tree, --init-extent-tree], destroys: volume, says: May damage a volume}
  catches:
    - btrfs sub del /mnt/data
    - btrfs device add -f /dev/sdb /mnt
    - btrfs replace start -f 1 /dev/sdb /mnt
    - btrfs check --repair /dev/sdb
  passes: [btrfs subvolume list /mnt, btrfs device delete /dev/sdb /mnt, btrfs check /dev/sdb]

- names: [diskutil]
  checked: macOS manual, from memory
  options:
    style: words
  verbs:
    - verb:
        - ... erase*|*erase|zeroDisk|randomDisk|partitionDisk|reformat|splitPartition|mergePartitions
        - ... delete|deleteContainer|deleteVolume|deleteVolumeGroup|deleteLV*
      code: disks.erase_by_name
    - {verb: apfs|ap deleteSnapshot, destroys: backup}
  catches:
    - diskutil eraseDisk APFS Empty disk2
    - diskutil quiet apfs deleteVolume disk3s1
    - diskutil apfs deleteSnapshot disk3s1 -name daily
  passes: [diskutil list, diskutil eraseDisk, diskutil erasevolume HFS+ RAM $(hdiutil attach -nomount ram://2048)]

- names: [asr]
  checked: macOS manual, from memory
  options:
    style: go
    values: [-s|--source, -t|--target, --file]
    switches: [--erase]
  verbs:
    - {verb: restore|restoreexact, with: --erase, code: disks.erase_by_name}
  catches: [asr restore --source image.dmg --target /Volumes/Data --erase --noprompt]
  passes: [asr imagescan --source image.dmg, asr help]
