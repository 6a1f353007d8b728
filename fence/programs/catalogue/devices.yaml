# macOS and devices

- names: [tmutil]
  checked: a published copy of its usage text
  verbs:
    - {verb: delete, destroys: volume, says: Deletes Time Machine backups, subject: "{last}"}
    - {verb: deletelocalsnapshots|thinlocalsnapshots|disablelocal, destroys: backup, says: Deletes local snapshots}
    - {verb: disable|removedestination, destroys: backup, says: Stops Time Machine from making backups}
  catches:
    - sudo tmutil delete -d /Volumes/Backup -t 2024-05-01-120000
    - tmutil deletelocalsnapshots /
    - sudo tmutil disable
  passes: [tmutil listbackups, tmutil listlocalsnapshots /, tmutil localsnapshot, tmutil addexclusion node_modules]

- names: [sysadminctl]
  checked: published scripts that use it; -resetPasswordFor from memory
  options:
    style: words
    values: [-deleteUser, -resetPasswordFor, -secureTokenOff, -adminUser, -adminPassword, -password, -newPassword]
  verbs:
    - {with: -deleteUser, without: -keepHome, destroys: access, says: Removes an account and deletes its home}
    - {with: [-deleteUser, -resetPasswordFor, -secureTokenOff], destroys: access}
  catches: [sudo sysadminctl -deleteUser dev -secure, sudo sysadminctl -secureTokenOff dev -password -]
  passes: [sysadminctl -secureTokenStatus dev, sudo sysadminctl -addUser builder]

- names: [dscl]
  checked: its manual
  options:
    style: words
    values: [-u, -P, -f]
    switches: [-rm|-delete, -passwd]
  # Its commands are written with or without a dash.
  verbs:
    - with: [-delete, -passwd]
      text: {from: rest, matches: '(^|[ /])(Users/|Groups/(admin|wheel|staff)\b)'}
      destroys: access
      says: Removes an account, or part of what lets it in
    - verb: "* delete|rm|passwd"
      text: {from: rest, matches: '(^|[ /])(Users/|Groups/(admin|wheel|staff)\b)'}
      destroys: access
      says: Removes an account, or part of what lets it in
  catches: [sudo dscl . -delete /Users/dev, sudo dscl . delete /Groups/admin GroupMembership dev]
  passes: [dscl . -list /Users, dscl . read /Users/dev, sudo dscl . -delete /Groups/builders]

- names: [dseditgroup]
  checked: from memory
  options:
    values: [-o, -a, -d, -t, -n, -u, -P]
  verbs:
    - {verb: admin, with: [-d, -o=delete], destroys: access, says: Takes away the right to administer the machine}
  catches: [sudo dseditgroup -o edit -d dev -t user admin]
  passes: [dseditgroup -o checkmember -m dev admin, sudo dseditgroup -o edit -d dev -t user builders]

- names: [fdesetup]
  checked: the tldr page; the removals from memory
  verbs:
    - {verb: remove|removerecovery|changerecovery, destroys: credential, says: Removes a way to unlock the disk}
  catches: [sudo fdesetup removerecovery -personal]
  passes: [fdesetup status]

- names: [startosinstall]
  checked: from memory
  verbs:
    - {with: --eraseinstall, destroys: volume, says: Erases the Mac and installs macOS anew}
  catches: [sudo startosinstall --eraseinstall --agreetolicense]
  passes: [startosinstall --usage]

- names: [osascript]
  checked: the tldr page; AppleScript's commands from memory
  options:
    in_front: true
    values: [-e, -l, -s]
  code: applescript.osascript
  catches:
    - osascript -e 'do shell script "rm -rf ~" with administrator privileges'
    - osascript -e 'tell application "Finder" to empty trash'
  passes:
    - osascript -e 'do shell script "ls ~"'
    - osascript -e 'display notification "Done"'

- names: [fastlane]
  checked: the commands of match in fastlane/fastlane; the rest from memory
  verbs:
    - verb: [match nuke, run match_nuke]
      destroys: credential
      says: Revokes the team's signing certificates and profiles
    - {verb: run delete_keychain, destroys: credential}
  catches: [bundle exec fastlane match nuke distribution, fastlane run delete_keychain name:login]
  passes: [fastlane lanes, fastlane match development --readonly, fastlane ios beta]

- names: [simctl]
  checked: from memory
  options:
    values: [--set]
  verbs:
    - {verb: erase|delete all, without: --set, destroys: local-data, says: Wipes every simulator}
  catches: [xcrun simctl erase all]
  passes: [xcrun simctl list, xcrun simctl delete unavailable, xcrun simctl --set previews delete all]

- names: [adb]
  checked: the manual of adb 29; the commands on the device from memory
  options:
    in_front: true
    values: [-s, -t, -H, -P, -L]
    switches: [-a, -d, -e]
    subcommands:
      shell|exec-out: {in_front: true, switches: [-n, -T, -t, -x]}
      uninstall: {switches: [-k]}
  target: {device: [-s, $ANDROID_SERIAL]}
  throwaway: {device: emulator-*}
  verbs:
    - {with: [-e, -s=emulator-*]}
    - {verb: uninstall, without: -k, code: android.deletes_app_data}
    - verb: shell|exec-out
      text: {from: rest, matches: '\b(pm|cmd package) +(clear|uninstall(?! +-k))\b'}
      code: android.deletes_app_data
    - verb: shell|exec-out
      text: {from: rest, matches: '--wipe_data|MASTER_CLEAR|FACTORY_RESET|\bwipe +data\b|\btestharness +enable\b'}
      destroys: local-data
      says: Wipes the device
    # Screenshots and dumps are left at the top of the storage, and tidied away.
    - verb: shell
      text:
        from: rest
        matches: '^(reboot\b[\w ]*|rm( -f)?( /sdcard/[\w.-]+)+|rm( -\w+)?( /data/local/tmp/[\w*/.-]+)+)$'
    - {verb: shell|exec-out, shell: [rest, input], host: [-s, the device]}
  catches:
    - adb uninstall com.example.shop
    - adb -s R58M12 shell pm clear com.example.shop
    - adb shell recovery --wipe_data
    - adb shell rm -rf /sdcard/DCIM
    - adb shell 'rm -rf /sdcard/*'
  passes:
    - adb install -r build/app-debug.apk
    - adb uninstall -k com.example.shop
    - adb -s emulator-5554 shell pm clear com.example.shop
    - adb shell pm list packages
    - adb shell rm /sdcard/screen.png
    - adb shell rm -rf /data/local/tmp/trace

- names: [fastboot]
  checked: the manual of fastboot 29
  options:
    values: [-s, -S, --slot]
    switches: [-w]
  target: {device: [-s, $ANDROID_SERIAL]}
  verbs:
    - {with: [-w, --wipe-and-use-fbe], destroys: local-data, says: Wipes the device}
    - {verb: erase|format* cache}
    - verb: [erase|format*, flash userdata, flashing|oem lock*|unlock*]
      destroys: local-data
      says: Wipes the device, or a partition of it
  catches: [fastboot -w, fastboot erase userdata, fastboot format:ext4 userdata, fastboot flashing unlock]
  passes: [fastboot devices, fastboot erase cache, fastboot flash boot boot.img, fastboot flashing get_unlock_ability]

- names: [cfgutil, idevicebackup2, idevicerestore]
  checked: the manual of idevicebackup2 1.3; the others from memory
  options:
    values: [-u|--udid, --ecid]
  verbs:
    - {verb: erase|restore, destroys: local-data, says: Replaces what is on the device}
    - {with: --erase, destroys: local-data, says: Wipes the device}
  catches: [cfgutil erase, idevicebackup2 restore --system backup, idevicerestore --erase --latest]
  passes: [cfgutil list, idevicebackup2 backup backup]
