# Virtual machines and development environments

- names: [colima]
  checked: delete and ssh in abiosoft/colima
  options:
    style: cobra
    values: [-p|--profile]
    subcommands:
      ssh|exec|x: {in_front: true}
  target: {profile: [--profile, $COLIMA_PROFILE]}
  verbs:
    - {verb: delete, destroys: volume, says: "Deletes the virtual machine, and can take every Docker volume with it"}
    - {verb: ssh|exec|x, runs: rest, host: [--profile, colima]}
  catches: [colima delete -f, colima -p work delete --data, colima ssh -- sudo rm -rf /var/lib/docker]
  passes: [colima status, colima stop, colima prune, colima kubernetes reset, colima ssh -- df -h]

- names: [limactl]
  checked: delete and snapshot in lima-vm/lima; the rest from memory
  options:
    style: cobra
    values: [--log-level, --log-format]
    subcommands:
      shell: {in_front: true, values: [--shell, --workdir]}
  verbs:
    - {verb: [delete|remove|rm|factory-reset, disk delete|remove|rm], destroys: volume}
    - {verb: snapshot delete|del, destroys: backup, says: Deletes a machine's snapshot}
    - {verb: snapshot apply|load, destroys: volume, says: Discards what a machine has stored since a snapshot}
    - {verb: shell, runs: after-first, host: first, folder: --workdir}
  catches:
    - limactl delete --force default
    - limactl factory-reset default
    - limactl disk rm data
    - limactl snapshot delete default --tag clean
    - limactl snapshot apply default --tag clean
    - limactl shell default sudo rm -rf /var/lib/postgresql
  passes: [limactl list, limactl stop -f default, limactl prune, limactl shell default uname -a]

- names: [orb, orbctl]
  checked: the tldr page, and published uses of orbctl reset
  options:
    style: cobra
    in_front: true
    values: [-m|--machine, -u|--user, -w|--workdir]
    subcommands:
      delete|rm|reset: {}
      run|exec|shell: {in_front: true, values: [-m|--machine, -u|--user, -w|--workdir]}
  verbs:
    - {verb: reset, destroys: volume, says: Deletes every Linux machine and all Docker data}
    - {verb: delete|rm, destroys: volume}
    - {verb: shutdown|stop|restart|ssh|docker}
    - {verb: [run|exec|shell, ""], runs: rest, host: [--machine, OrbStack]}
  catches: [orb reset -y, orbctl delete --all -f, orb -m ubuntu sudo rm -rf /srv, orb run -m ubuntu rm -rf /srv]
  passes: [orb list, orb stop, orb delete --help, orb -m ubuntu uname -a]

- names: [multipass]
  checked: delete in canonical/multipass; restore and exec from memory
  options:
    values: [-d|--working-directory]
    switches: [-p|--purge, --all]
    subcommands:
      restore: {switches: [-d|--destructive]}
  verbs:
    # Until it is purged, `multipass recover` brings a deleted machine back.
    - {verb: delete, with: --purge, destroys: volume}
    - {verb: purge, destroys: volume, says: Destroys every deleted machine for good}
    - {verb: restore, with: --destructive, destroys: volume, says: Discards what a machine has stored since a snapshot}
    - {verb: exec, runs: after-first, host: first, folder: --working-directory}
  catches:
    - multipass delete --all -p
    - multipass purge
    - multipass restore -d dev.snapshot1
    - multipass exec dev -- sudo rm -rf /srv
  passes: [multipass list, multipass delete dev, multipass stop --all, multipass exec dev -- ls -p]

- names: [vagrant]
  checked: the commands in Vagrant 2.3
  options:
    values: [-c|--command]
  verbs:
    - {verb: destroy, destroys: volume}
    - {verb: snapshot delete, destroys: backup, says: Deletes a machine's snapshot}
    - {verb: snapshot restore|pop, destroys: volume, says: Discards what a machine has stored since a snapshot}
    - {verb: cloud box|version|provider delete, destroys: cloud, says: Deletes a published box}
    - {verb: ssh, shell: [--command, input], host: [first, the Vagrant machine]}
  catches:
    - vagrant destroy -f
    - vagrant snapshot delete clean
    - vagrant snapshot pop
    - vagrant cloud box delete acme/base
    - vagrant ssh db -c 'sudo rm -rf /var/lib/mysql'
  passes: [vagrant up, vagrant halt, vagrant box remove acme/base, vagrant destroy -h, vagrant ssh -c uptime]

- names: [virsh]
  checked: the manual of libvirt 9.0
  options:
    values: [-c|--connect, -d|--debug, -l|--log, -k|--keepalive-interval, -K|--keepalive-count, --pool, --storage]
  target: {host: [--connect, $LIBVIRT_DEFAULT_URI], pool: --pool}
  verbs:
    - {verb: undefine, with: [--remove-all-storage, --storage, --wipe-storage], destroys: volume}
    - {verb: vol-delete|vol-wipe|vol-upload|pool-delete, destroys: volume}
    - {verb: vol-resize|pool-build, with: [--shrink, --overwrite], destroys: volume}
    - {verb: snapshot-delete, without: --metadata, destroys: backup, says: Deletes a machine's snapshot}
    - {verb: snapshot-revert, destroys: volume, says: Discards what a machine has stored since a snapshot}
    # Despite its name, `destroy` only cuts the power.
    - {verb: destroy|shutdown|net-destroy, only: production, destroys: access, says: Takes a machine offline}
    - {verb: secret-get-value, prints_secret: a secret from libvirt}
  catches:
    - virsh -c qemu:///system undefine shop-db --remove-all-storage
    - virsh vol-delete --pool default shop.qcow2
    - virsh vol-resize shop.qcow2 1G --shrink
    - virsh snapshot-delete shop-db clean
    - virsh snapshot-revert shop-db clean
    - virsh -c qemu+ssh://root@kvm.prod.example.com/system destroy web
    - virsh secret-get-value 0a81f5b2
  passes: [virsh list --all, virsh destroy dev, virsh undefine dev, virsh vol-resize shop.qcow2 40G]

- names: [VBoxManage]
  checked: the tldr pages; closemedium and snapshot from memory
  options:
    style: go
    switches: [-q|--nologo, --delete, --delete-all]
  verbs:
    - {verb: unregistervm|closemedium, with: [--delete, --delete-all], destroys: volume}
    - {verb: snapshot * delete, destroys: backup, says: Deletes a machine's snapshot}
    - {verb: snapshot * restore*, destroys: volume, says: Discards what a machine has stored since a snapshot}
  catches:
    - VBoxManage unregistervm shop-db --delete
    - vboxmanage closemedium disk shop.vdi --delete
    - VBoxManage snapshot shop-db delete clean
    - VBoxManage snapshot shop-db restorecurrent
  passes: [VBoxManage list vms, VBoxManage unregistervm shop-db, VBoxManage snapshot shop-db take clean]

- names: [incus, lxc]
  checked: lxc 5.0 --help; what Incus adds from memory
  options:
    style: cobra
    values: [--project, --target, --cwd, --env, --user, --group, --mode]
    switches: [-f|--force, -q|--quiet, -v|--verbose, -t, -T, -n]
  target: {project: [--project, $INCUS_PROJECT]}
  verbs:
    - {verb: exec, runs: after-first, host: first, folder: --cwd}
    - {verb: [snapshot delete|rm|remove, storage volume snapshot delete|rm|remove], destroys: backup}
    - verb: [restore, snapshot restore, storage volume restore, storage volume snapshot restore]
      destroys: volume
      says: Discards what has been stored since a snapshot
    - {verb: [delete|rm|remove|rebuild, storage ... delete|rm|remove], destroys: volume}
    # Without --force, only an empty project can be deleted.
    - {verb: project delete|rm|remove, with: --force, destroys: volume}
    - {verb: config trust remove|rm|delete, destroys: access, says: Takes away a client's access to the server}
  catches:
    - incus delete --force shop-db
    - lxc storage volume delete default shop-data
    - incus snapshot delete shop-db snap0
    - lxc restore shop-db snap0
    - incus project delete shop --force
    - lxc config trust remove 3fa2
    - incus exec shop-db -- rm -rf /var/lib/postgresql
  passes: [incus list, lxc image delete 3fa2, lxc stop -f web, lxc storage volume list default, lxc exec web -- ls /]

- names: [lxc-destroy]
  checked: the manual of LXC 5.0
  verbs:
    - {destroys: volume}
  catches: [sudo lxc-destroy -n shop-db -f]
  passes: [lxc-destroy --help]

# Proxmox takes the start of a verb for the whole.
- names: [qm, pct]
  checked: the tldr pages for qm and pct; restore from memory
  options:
    style: go
  verbs:
    - {verb: [des*|unlink, disk u*], destroys: volume}
    - {verb: del*, destroys: backup, says: Deletes a machine's snapshot}
    - {verb: ro*, destroys: volume, says: Discards what a machine has stored since a snapshot}
    - {verb: restore|create, with: --force, destroys: volume, says: Overwrites a machine that exists}
    - {verb: [exec, guest exec], runs: after-first, host: first}
  catches:
    - qm destroy 100 --purge
    - pct des 102
    - qm disk unlink 100 --idlist scsi1 --force
    - qm delsnapshot 100 clean
    - pct rollback 102 clean
    - pct restore 102 backup.tar.zst --force 1
    - pct exec 102 -- rm -rf /var/lib/mysql
  passes: [qm list, pct status 102, qm snapshot 100 clean, qm stop 100, pct exec 102 -- df -h]

- names: [pvesm, pvesh]
  checked: the tldr pages; prune-backups and delete from memory
  options:
    style: go
  dry_run: [--dry-run]
  verbs:
    - {verb: free, text: {from: first, matches: ":(iso|vztmpl)/"}}
    - {verb: free, destroys: volume}
    - {verb: prune-backups, destroys: backup}
    - {verb: delete, text: {from: first, matches: "/(qemu|lxc)/[^/]+/?$|/content/|/snapshot/"}, destroys: volume}
  catches: [pvesm free local-lvm:vm-100-disk-0, pvesm prune-backups local, pvesh delete /nodes/pve/qemu/100]
  passes: [pvesm status, pvesm free local:iso/debian.iso, pvesm prune-backups local --dry-run, pvesh get /nodes]

- names: [govc]
  checked: the usage reference in vmware/govmomi
  options:
    style: go
    values: [-u, -dc, -ds, -vm, -host]
  target: {host: [-u, $GOVC_URL], datacenter: [-dc, $GOVC_DATACENTER], datastore: [-ds, $GOVC_DATASTORE]}
  verbs:
    - {verb: pool.destroy}
    - {verb: "*.destroy|datastore.rm|datastore.remove|datastore.vsan.dom.rm|disk.rm|volume.rm", destroys: volume}
    - {verb: device.remove, without: -keep, text: {from: rest, matches: disk}, destroys: volume}
    - {verb: library.rm|namespace.rm|host.remove, destroys: cloud}
    - {verb: snapshot.remove|*.snapshot.rm, destroys: backup, says: Deletes a snapshot}
    - {verb: snapshot.revert, destroys: volume, says: Discards what a machine has stored since a snapshot}
    - {verb: sso.user.rm|sso.group.rm|host.account.remove|permissions.remove|role.remove, destroys: access}
    - {verb: host.shutdown|vcsa.shutdown.poweroff, destroys: access, says: Shuts down a server}
  catches:
    - govc vm.destroy shop-db
    - govc datastore.rm -ds ssd -f shop-db
    - govc device.remove -vm shop-db disk-1000-0
    - govc namespace.rm shop
    - govc snapshot.remove -vm shop-db '*'
    - govc snapshot.revert -vm shop-db clean
    - govc sso.user.rm alice
    - govc host.shutdown esx1
  passes: [govc vm.info shop-db, govc tags.rm old, govc pool.destroy ci, govc device.remove -vm shop-db cdrom-3000]

- names: [tart, prlctl, utmctl, vmrun]
  checked: from memory
  options:
    style: words
    values: [-T]
  verbs:
    - {verb: delete|destroy|deleteVM, destroys: volume}
    - {verb: snapshot-delete|deleteSnapshot, destroys: backup, says: Deletes a machine's snapshot}
    - verb: snapshot-switch|revertToSnapshot
      destroys: volume
      says: Discards what a machine has stored since a snapshot
  catches: [tart delete sonoma, vmrun -T fusion deleteSnapshot dev.vmx clean, prlctl snapshot-switch dev --id 3fa2]
  passes: [tart list, prlctl stop dev, vmrun -T fusion start dev.vmx]

- names: [ddev]
  checked: part of the command reference in ddev/ddev, and the help of delete, stop and snapshot as Fig shows it
  options:
    style: cobra
    in_front: true
    subcommands:
      delete|stop|rm|remove: {switches: [-O|--omit-snapshot, -R|--remove-data]}
      snapshot: {values: [-n|--name], switches: [-C|--cleanup]}
      import-db|clean: {switches: [--no-drop]}
      exec|.: {in_front: true, values: [-s|--service, -d|--dir, -u|--user]}
  dry_run: [--dry-run]
  verbs:
    # Unless it is told not to, DDEV takes a snapshot before it deletes a database.
    - {verb: delete, with: --omit-snapshot, destroys: database}
    - {verb: stop|rm|remove, with_all: [--remove-data, --omit-snapshot], destroys: database}
    - {verb: snapshot, with: --cleanup, destroys: backup, says: Deletes a database's snapshots}
    - {verb: clean, destroys: backup, says: Deletes a database's snapshots}
    - {verb: [import-db, snapshot restore], without: --no-drop, destroys: database, says: Replaces the database}
    # The container works on the project's own folder.
    - {verb: exec|., code: machines.exec_in_project}
    - {text: {from: first, matches: "^(artisan|drush|wp|mysql|mariadb|psql|php|npm|npx|yarn)$"}, runs: rest}
  catches:
    - ddev delete -Oy
    - ddev stop --remove-data --omit-snapshot
    - ddev snapshot --cleanup -y
    - ddev clean --all
    - ddev import-db --file dump.sql.gz
    - ddev exec 'rm -rf src'
    - ddev exec sh -c 'rm -rf src'
    - ddev mysql -e 'DROP DATABASE db'
  passes:
    - ddev delete -y
    - ddev delete images
    - ddev stop
    - ddev snapshot
    - ddev exec rm -rf build
    - ddev mysql -e 'SHOW TABLES'

- names: [lando]
  checked: the tldr page; db-import from memory
  options:
    in_front: true
    subcommands:
      destroy|db-import: {switches: [--no-wipe]}
  verbs:
    - {verb: destroy, destroys: volume, says: Deletes the application's containers and its database}
    - {verb: db-import, without: --no-wipe, destroys: database, says: Replaces the database}
    - {text: {from: first, matches: "^(artisan|drush|wp|mysql|mariadb|psql|php|npm|npx|yarn)$"}, runs: rest}
  catches: [lando destroy -y, lando db-import dump.sql, lando artisan migrate:fresh]
  passes: [lando rebuild -y, lando db-import dump.sql --no-wipe, lando artisan route:list]
