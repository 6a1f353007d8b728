# Programs that only talk about a command

# A harmful command after an unknown program is taken to be run by it. These are known not to.
- names: [man, info, help, whatis, apropos, whereis, type, tldr, cheat, howdoi, explain, say, cowsay, figlet,
    banner, logger, notify-send, log, warn, error, debug, die]
  checked: it goes by no option
  passes: [tldr git reset --hard, man rm -rf src]
