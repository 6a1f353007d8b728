# Windows

- names: [cmd]
  code: windows.cmd

- names: [powershell, pwsh]
  code: windows.powershell

- names: [wsl]
  code: windows.wsl

- names: [taskkill]
  code: windows.taskkill
