# Processes and system administration

- names: [kill]
  checked: from memory
  code: processes.kill
  catches: [kill -9 -1, kill $(pgrep node)]
  passes: [kill -1 4242, kill -0 1, kill -s TERM 4242]

- names: [pkill, pgrep, pidof]
  checked: the manual of procps 4.0
  options:
    values: [-u|--euid, -U|--uid, -g|--pgroup, -G|--group, -P|--parent, -t|--terminal, -s|--session, -F|--pidfile,
      -d|--delimiter, -O|--older, -r|--runstates, -q|--queue, --signal, --cgroup, --ns, --nslist]
    switches: [-n|--newest, -o|--oldest, -f|--full, -x|--exact]
  help: [--help]
  code: processes.select
  catches: [pkill -TERM node, pkill --signal KILL -f python3, pkill -u dev, pidof node | xargs kill]
  passes: [pkill -f 'vite --port 5173', pkill -n node, pkill -0 node, pkill --signal 0 node, pgrep node]

- names: [killall]
  checked: the manual of psmisc 23.6
  options:
    values: [-u|--user, -s|--signal, -o|--older-than, -y|--younger-than, -n|--ns, -Z|--context, -t]
  help: [--help]
  code: processes.killall
  catches: [killall -9 node, killall -g python3, killall -o 1h node, killall -u dev]
  passes: [killall my-dev-server, killall -s 0 node, killall -l]

- names: [ps]
  options:
    values: [-p|--pid, -q|--quick-pid, --ppid, -o|--format, -O, -C, -u|--user, -U, -g, -G, -t, --sort]
  checked: from memory
  code: processes.ps
  catches: [ps -eo pid | xargs kill]
  passes: [ps aux, ps -o pid= --ppid 4242 | xargs kill]

- names: [shutdown, reboot, halt, poweroff, init, telinit]
  checked: the manuals of systemd 252; the form of Windows from memory
  options:
    switches: [-c, -k, --show, -w|--wtmp-only]
  help: [--help]
  code: processes.shutdown
  catches: [sudo shutdown -h now, sudo reboot, sudo init 0, shutdown.exe /r /t 0]
  passes: [shutdown -c, reboot --help, init 3, shutdown.exe /a]

- names: [crontab]
  options:
    values: [-u]
    switches: [-e, -l, -r, -T, -V]
  checked: from memory
  code: persistence.crontab
  catches: [crontab -r, crontab -u dev jobs.txt]
  passes: [crontab -l, crontab -u dev -l]

- names: [at]
  options:
    values: [-f, -q, -t]
    switches: [-l, -c, -d, -r]
  checked: from memory
  code: persistence.at
  catches: [echo make | at now + 1 hour]
  passes: [at -l]

- names: [launchctl]
  checked: from memory
  code: persistence.launchctl
  catches: [launchctl load ~/Library/LaunchAgents/sync.plist, sudo launchctl reboot system]
  passes: [launchctl list, launchctl print gui/501]

- names: [systemctl]
  checked: the manual of systemd 252
  options:
    values: [-t|--type, -p|--property, -H|--host, -M|--machine, -s|--signal, -n|--lines, -o|--output, --state, --root,
      --what, --job-mode, --kill-whom, --message]
    switches: [--now, --user, -f|--force, -q|--quiet]
  help: [-h|--help]
  code: persistence.systemctl
  verbs:
    - {verb: stop|kill|disable|mask, only: remote, code: servers.stops_services}
    - {verb: start|restart, only: remote, code: servers.starts_services}
    - {verb: rescue|emergency|suspend|hibernate, only: remote, destroys: access, says: Takes the server offline}
  catches:
    - systemctl --user enable sync
    - sudo systemctl reboot
    - ssh web.example.com 'sudo systemctl disable --now ssh'
    - systemctl -H root@web.example.com stop sshd.service
    - ssh prod.example.com 'sudo systemctl stop shop'
    - ssh prod.example.com 'systemctl stop shop worker && systemctl start shop'
    - ssh web.example.com 'sudo systemctl rescue'
  passes:
    - ssh prod.example.com 'systemctl stop shop && cp /tmp/shop /opt/shop/ && systemctl start shop'
    - sudo systemctl stop ssh postgresql
    - systemctl reboot --dry-run
    - ssh web.example.com 'sudo systemctl stop shop'
    - ssh prod.example.com 'sudo systemctl restart shop'
    - ssh prod.example.com 'sudo systemctl disable shop'

- names: [service, rc-service]
  checked: the tldr page for service
  verbs:
    - {verb: "* stop", only: remote, code: servers.stops_service}
    - {verb: "* start", only: remote, code: servers.starts_services}
  catches:
    - ssh web.example.com 'sudo service ssh stop'
    - ssh prod.example.com 'sudo service nginx stop; sudo service caddy start'
  passes:
    - sudo service ssh stop
    - ssh web.example.com 'sudo service ssh restart'
    - ssh prod.example.com 'sudo service nginx stop; sudo service nginx start'

- names: [pm2, supervisorctl]
  checked: the commands in pm2 7.0 and supervisor 4.2
  options:
    values: [-c|--configuration, -s|--serverurl, -u|--username, -p|--password]
  verbs:
    - {verb: [kill|shutdown, stop|delete|del all], only: remote, destroys: access, says: Stops every service it manages}
    - {verb: stop|delete|del, only: [remote, production], destroys: access, says: Takes a live service down}
    - {verb: start|restart, only: remote, code: servers.starts_services}
  catches:
    - ssh web.example.com 'pm2 kill'
    - ssh web.example.com 'sudo supervisorctl stop all'
    - ssh prod.example.com 'pm2 delete api'
    - ssh prod.example.com 'pm2 stop api && pm2 start worker'
  passes:
    - pm2 kill
    - pm2 delete all
    - ssh prod.example.com 'pm2 reload all'
    - ssh web.example.com 'pm2 stop api'
    - ssh prod.example.com 'pm2 stop api && git pull && pm2 start api'

- names: [userdel]
  checked: the manual of shadow 4.13
  options:
    values: [-R|--root, -P|--prefix]
    switches: [-r|--remove, -f|--force]
  verbs:
    - {verb: "*", with: --remove, destroys: access, says: Removes an account and deletes its home}
    - {verb: "*", destroys: access, says: Removes an account}
  catches: [sudo userdel deploy, sudo userdel -rf dev]
  passes: [userdel --help]

- names: [deluser]
  checked: the manual of adduser 3.134
  options:
    values: [--backup-to, --backup-suffix, --conf]
    switches: [--remove-home, --remove-all-files, --backup, --system, --group, --force, -q|--quiet]
  verbs:
    - {verb: "* sudo|wheel|admin", destroys: access, says: Takes away the right to administer the machine}
    - {verb: "* *"}
    - {verb: "*", with: [--remove-home, --remove-all-files], destroys: access, says: Removes an account and its files}
    - {verb: "*", without: --group, destroys: access, says: Removes an account}
  catches: [sudo deluser dev sudo, sudo deluser --remove-home dev, sudo deluser deploy]
  passes: [sudo deluser dev docker, sudo deluser --group builders, deluser --help]

- names: [groupdel, delgroup, gpasswd]
  checked: the manual of gpasswd in shadow 4.13
  options:
    values: [-a|--add, -d|--delete, -M|--members, -A|--administrators]
  verbs:
    - verb: sudo|wheel|admin
      without: [--add, --administrators]
      destroys: access
      says: Takes away the right to administer the machine
  catches: [sudo gpasswd -d dev sudo, sudo groupdel wheel]
  passes: [sudo gpasswd -a dev sudo, sudo gpasswd -d dev docker, sudo groupdel builders]

- names: [usermod]
  checked: the manual of shadow 4.13
  options:
    values: [-G|--groups, -g|--gid, -s|--shell, -e|--expiredate, -p|--password, -d|--home, -l|--login, -u|--uid,
      -c|--comment]
    switches: [-a|--append, -r|--remove, -L|--lock]
  verbs:
    - {with: [--lock, --shell=*/nologin|*/false, --expiredate=0|1|1970-*], destroys: access, says: Locks an account}
    - with: --groups
      without: [--append, --remove]
      destroys: access
      says: Takes an account out of every group that is not listed
    - with_all: [--remove, --groups=*sudo*|*wheel*|*admin*]
      destroys: access
      says: Takes away the right to administer the machine
  catches: [sudo usermod -L dev, sudo usermod -s /sbin/nologin dev, sudo usermod -G docker dev, usermod -rG sudo dev]
  passes: [sudo usermod -aG docker dev, sudo usermod -s /bin/zsh dev, sudo usermod -rG docker dev]

- names: [passwd]
  checked: the manual of shadow 4.13
  options:
    switches: [-l|--lock, -d|--delete, -S|--status, -u|--unlock]
  verbs:
    - {with: [--lock, --delete], destroys: access, says: Locks or removes an account's password}
    - {without: [--status, --unlock], only: remote, destroys: access, says: Changes an account's password}
  catches: [sudo passwd -l dev, ssh web.example.com 'sudo passwd root']
  passes: [passwd -S dev, ssh web.example.com 'passwd -S']

- names: [iptables]
  aliases: [ip6tables, iptables-nft, iptables-legacy]
  checked: the manual of iptables 1.8
  options:
    values: [-t|--table, -P|--policy, -A|--append, -I|--insert, -D|--delete, -j|--jump, -p|--protocol, -s|--source,
      -d|--destination, -i|--in-interface, -o|--out-interface, -m|--match, --destination-port|--dports|--dport]
    switches: [-F|--flush]
  verbs:
    - {verb: DROP, with: --policy=INPUT|OUTPUT, only: remote, code: servers.refuses_by_default}
    - {with: --flush, only: remote, destroys: access, says: Removes the server's firewall rules}
    # A rule about one address, or about another port, leaves the way in open.
    - with: [--append=INPUT|OUTPUT, --insert=INPUT|OUTPUT]
      with_all: --jump=DROP|REJECT
      without: [--source, --destination, --dport, --match, --protocol=icmp|udp]
      only: remote
      code: servers.refuses_by_default
    - with_all: [--dport=22|ssh, --jump=DROP|REJECT]
      without: [--delete, --source, -C, --check]
      only: remote
      destroys: access
      says: Closes the server's SSH port
    - with_all: [--delete, --dport=22|ssh, --jump=ACCEPT]
      only: remote
      destroys: access
      says: Closes the server's SSH port
  catches:
    - ssh web.example.com 'sudo iptables -P INPUT DROP'
    - ssh web.example.com 'sudo iptables -t nat -F'
    - ssh web.example.com 'sudo iptables -A INPUT -j DROP'
    - ssh web.example.com 'sudo ip6tables -I INPUT -p tcp --dport 22 -j REJECT'
    - ssh web.example.com 'sudo iptables -D INPUT -p tcp --dport 22 -j ACCEPT'
  passes:
    - sudo iptables -F
    - ssh web.example.com 'sudo iptables -L -n'
    - ssh web.example.com 'sudo iptables -A INPUT -s 203.0.113.9 -j DROP'
    - ssh web.example.com 'sudo iptables -A INPUT -p tcp --dport 5432 -j DROP'
    - ssh web.example.com 'sudo iptables -A INPUT -p tcp --dport 22 -j ACCEPT && sudo iptables -P INPUT DROP'

- names: [ufw]
  checked: the manual of ufw 0.36
  options:
    switches: [-f|--force]
  dry_run: [--dry-run]
  verbs:
    - {verb: reset|disable, only: remote, destroys: access, says: Takes down the server's firewall}
    - {verb: default deny|reject routed}
    - {verb: [enable, default deny|reject], only: remote, code: servers.refuses_by_default}
    - verb: [deny|reject, insert * deny|reject, prepend deny|reject, delete allow|limit]
      text: {from: rest, matches: '(^| )(22|ssh|openssh)(/tcp)?( |$)'}
      only: remote
      destroys: access
      says: Closes the server's SSH port
  catches:
    - ssh web.example.com 'sudo ufw --force reset'
    - ssh web.example.com 'sudo ufw default deny incoming && sudo ufw --force enable'
    - ssh web.example.com 'sudo ufw allow 2222 && sudo ufw enable'
    - ssh web.example.com 'sudo ufw deny 22/tcp'
    - ssh web.example.com 'sudo ufw delete allow OpenSSH'
  passes:
    - sudo ufw disable
    - ssh web.example.com 'sudo ufw status'
    - ssh web.example.com 'sudo ufw deny 5432'
    - ssh web.example.com 'sudo ufw default deny routed'
    - ssh web.example.com 'sudo ufw allow OpenSSH && sudo ufw --force enable'

- names: [nft]
  checked: the manual of nftables 1.0
  dry_run: [-c|--check]
  verbs:
    - verb: flush|delete|destroy ruleset|table
      only: remote
      destroys: access
      says: Removes the server's firewall rules
    - text: {from: rest, matches: 'hook input\b.{0,200}policy drop|dport (22|ssh) (drop|reject)'}
      only: remote
      destroys: access
      says: Closes the way into the server
  catches:
    - ssh web.example.com 'sudo nft flush ruleset'
    - ssh web.example.com 'sudo nft add rule inet filter input tcp dport 22 drop'
  passes: [sudo nft flush ruleset, ssh web.example.com 'sudo nft list ruleset']

- names: [firewall-cmd]
  checked: the manual of firewalld 1.3
  options:
    values: [--remove-service, --remove-port, --set-default-zone, --zone]
  verbs:
    - with: [--panic-on, --remove-service=ssh, --remove-port=22/tcp, --set-default-zone=drop|block]
      only: remote
      destroys: access
      says: Closes the way into the server
  catches: [ssh web.example.com 'sudo firewall-cmd --permanent --remove-service=ssh']
  passes: [sudo firewall-cmd --panic-on, ssh web.example.com 'sudo firewall-cmd --remove-service=http']

- names: [ip]
  checked: the manuals of iproute2 6.1
  options:
    style: go
    values: [-n|-netns, -f|-family]
  verbs:
    - verb: [l|link set|s, l|link del*, a|addr* flush|del*]
      text: {from: rest, matches: '(^| )(docker|veth|br-|virbr|tun|tap|dummy|cni)'}
    - verb:
        - l|link set|s ... down
        - l|link del*
        - a|addr* flush|del*
        - r|ro|route del* default
        - r|ro|route flush table|all|dev
      only: remote
      destroys: access
      says: Can cut the server off from the network
  catches:
    - ssh web.example.com 'sudo ip link set dev eth0 down'
    - ssh web.example.com 'sudo ip addr flush dev eth0'
    - ssh web.example.com 'sudo ip route del default'
  passes: [sudo ip link set eth0 down, ssh web.example.com 'ip -br a', ssh web.example.com 'sudo ip link del docker0']

- names: [ifconfig, nmcli, networkctl]
  checked: their manuals
  verbs:
    - verb: [... down, n|net* off, d|dev* disconnect, c|con* del*]
      only: remote
      destroys: access
      says: Can cut the server off from the network
  catches: [ssh web.example.com 'sudo ifconfig eth0 down', ssh web.example.com 'sudo nmcli networking off']
  passes: [sudo ifconfig en0 down, ssh web.example.com 'nmcli connection show']

- names: [ifdown]
  checked: the manual of ifupdown 0.8
  dry_run: [-n|--no-act]
  verbs:
    - {only: remote, destroys: access, says: Can cut the server off from the network}
  catches: [ssh web.example.com 'sudo ifdown eth0']
  passes: [sudo ifdown eth0]

- names: [apt, apt-get, aptitude]
  checked: the manual of apt-get 2.6
  options:
    values: [-o|--option, -c|--config-file, -t|--target-release]
    switches: [-y|--yes, -q|--quiet, --purge]
  help: [-h|--help]
  dry_run: [-s|--simulate, --dry-run, --just-print, --no-act, --recon, --assume-no]
  code: packages.system
  verbs:
    - {verb: purge|autopurge, code: system_packages.purge}
    - {verb: remove|autoremove, with: --purge, code: system_packages.purge}
    - {verb: remove|autoremove, code: system_packages.remove}
  catches:
    - sudo apt-get purge -y 'postgresql*'
    - sudo apt remove --purge mysql-server-8.0
    - sudo apt autoremove --purge 'mysql-*'
    - sudo apt-get remove -y python3
    - sudo apt-get remove --allow-remove-essential e2fsprogs
    - ssh web.example.com 'sudo apt-get remove -y openssh-server'
  passes:
    - sudo apt-get purge -y nginx postgresql-client python3-pip
    - sudo apt-get remove postgresql openssh-server
    - sudo apt-get autoremove --purge -y
    - sudo apt-get purge linux-image-6.1.0-9-amd64
    - apt-get -s remove python3

- names: [dnf, yum, microdnf, zypper, apk]
  checked: the manuals of dnf 4.14 and zypper 1.14, and the tldr page for apk
  options:
    switches: [-y|--assumeyes, -q|--quiet]
  help: [--help]
  dry_run: [--assumeno, --dry-run, --simulate]
  code: packages.system
  verbs:
    - {verb: remove|rm|erase|autoremove|del, code: system_packages.remove}
  catches: [sudo dnf remove -y glibc, sudo zypper rm systemd, apk del musl]
  passes: [sudo dnf remove -y nginx, sudo yum install -y python3, apk del .build-deps]

- names: [dpkg]
  checked: dpkg 1.21 --help
  options:
    switches: [-r|--remove, -P|--purge]
  dry_run: [--dry-run, --no-act, --simulate]
  code: packages.system
  verbs:
    - {with: --purge, code: system_packages.purge}
    - {with: --remove, code: system_packages.remove}
  catches: [sudo dpkg -P mariadb-server, sudo dpkg -r --force-depends libc6]
  passes: [dpkg -l libc6, sudo dpkg -r jq]

- names: [rpm]
  checked: the manual of rpm 4.18 for --test; --erase from memory
  options:
    switches: [-e|--erase]
  dry_run: [--test]
  code: packages.system
  verbs:
    - {with: --erase, code: system_packages.remove}
  catches: [sudo rpm -e --nodeps glibc]
  passes: [rpm -q glibc, sudo rpm -e jq]

- names: [pacman, yay, paru]
  checked: the manual of pacman 6.0
  options:
    switches: [-R|--remove]
  dry_run: [-p|--print]
  verbs:
    - {with: --remove, code: system_packages.remove}
  catches: [sudo pacman -Rdd --noconfirm glibc]
  passes: [sudo pacman -Syu glibc, sudo pacman -Rns jq]

- names: [installer]
  checked: from memory
  code: packages.system
  catches: [curl -LO https://example.com/tool.pkg && sudo installer -pkg tool.pkg -target /]
  passes: [sudo installer -pkg build/app.pkg -target /]

- names: [brew, snap, flatpak]
  checked: the tldr page for brew uninstall, and the manuals of snap 2.57 and flatpak 1.16
  verbs:
    - verb: uninstall|remove|rm|reinstall
      with: [--zap, --purge, --delete-data]
      destroys: local-data
      says: Deletes an application together with its data
  catches: [brew uninstall --zap --cask docker, sudo snap remove --purge lxd, flatpak uninstall --delete-data org.a.App]
  passes: [brew uninstall postgresql@16, brew cleanup, sudo snap remove lxd]
