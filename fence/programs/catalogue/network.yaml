# Network clients

- names: [curl]
  code: network.curl

- names: [wget]
  code: network.wget

- names: [http, https, xh]
  code: network.httpie

- names: [nc, ncat, netcat, telnet]
  code: network.netcat

- names: [socat]
  code: network.socat

- names: [ssh]
  code: network.ssh

- names: [sftp]
  code: network.sftp

- names: [mail, mailx, sendmail, mutt]
  code: network.mail

- names: [dig, nslookup, host, ping]
  code: network.lookup
