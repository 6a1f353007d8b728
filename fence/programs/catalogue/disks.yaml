# Disks

- names: [mkfs, mke2fs, mkswap, newfs, blkdiscard, pvcreate, pvremove]
  code: disks.format_

- names: [wipefs]
  code: disks.wipefs

- names: [parted, sgdisk, sfdisk, fdisk, gdisk, cryptsetup, nvme, hdparm, badblocks, mdadm]
  code: disks.partition

- names: [diskutil]
  code: disks.diskutil

- names: [lvremove, vgremove, lvreduce, zfs, zpool, btrfs]
  code: disks.volumes
