# Processes and system administration

- names: [kill]
  code: processes.kill

- names: [pkill, killall]
  code: processes.pkill

- names: [pgrep, pidof]
  code: processes.pgrep

- names: [ps]
  code: processes.ps

- names: [shutdown, reboot, halt, poweroff, init, telinit]
  code: processes.shutdown

- names: [crontab]
  code: persistence.crontab

- names: [systemctl]
  code: persistence.systemctl

- names: [launchctl]
  code: persistence.launchctl

- names: [at]
  code: persistence.at

- names: [userdel]
  checked: from memory
  verbs:
    - {verb: "*", destroys: access, says: Removes an account}
  catches: [sudo userdel deploy]
  passes: [userdel --help]

- names: [dpkg, rpm, apt, apt-get, dnf, yum, installer]
  code: packages.system
