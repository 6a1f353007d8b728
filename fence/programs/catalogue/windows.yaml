# Windows

- names: [cmd]
  checked: the tldr page
  options:
    style: windows
    in_front: true
    switches: [/c, /k, /d, /q, /s]
  code: windows.system.cmd
  catches:
    - cmd.exe /c 'rmdir /s /q src'
    - cmd //c rd //s //q src
    - cmd /c 'terraform destroy -auto-approve'
    - cmd /c 'echo clean | diskpart'
  passes: [cmd /c 'rmdir /s /q build', cmd /c 'terraform plan', cmd /c 'echo rd /s /q src']

- names: [powershell, pwsh]
  checked: the tldr page; the short forms from memory
  options:
    style: windows
    abbreviates: true
    in_front: true
    values: [-e|-ec|-en|-EncodedCommand, -ep|-ex|-ExecutionPolicy, -w|-WindowStyle, -wd|-WorkingDirectory,
      -if|-InputFormat, -o|-of|-OutputFormat, -v|-Version, -ConfigurationName, -ConfigurationFile, -PSConsoleFile,
      -SettingsFile, -CustomPipeName, -ea|-EncodedArguments]
    switches: [-c|-Command, -f|-File]
  code: windows.system.powershell
  catches:
    - powershell.exe -NoProfile -ExecutionPolicy Bypass -Command 'Remove-Item -Recurse src'
    - pwsh -c 'docker volume prune -f'
    - pwsh -enc bABzAA==
    - pwsh -c 'if (Test-Path src) { Get-ChildItem src | ri -r -fo }'
  passes: [pwsh -c 'Remove-Item -Recurse build', pwsh -c 'docker volume ls', pwsh -File build.ps1]

- names: [Remove-Item, rd, Stop-Process]
  checked: the tldr page for Remove-Item; the others from memory
  code: windows.system.built_in
  catches: [Remove-Item -Recurse -Force ~/Documents, rd /s /q src, Stop-Process -Name node]
  passes: [Remove-Item -Recurse src -WhatIf, rd /s /q build, Stop-Process -Id 4242]

- names: [wsl]
  checked: the basic commands in MicrosoftDocs/WSL
  options:
    style: words
    in_front: true
    values: [-d|--distribution, -u|--user, --cd, --shell-type, --unregister, -t|--terminate]
    switches: [-e|--exec, --shutdown]
  help: [--help]
  code: windows.system.wsl
  verbs:
    - {with: --unregister, destroys: volume, says: Deletes a Linux distribution with all its files}
  catches: [wsl.exe --unregister Ubuntu, wsl --shutdown, wsl -d Ubuntu rm -rf src, wsl -e bash -c 'rm -rf src']
  passes: [wsl.exe --list --verbose, wsl --export Ubuntu ubuntu.tar, wsl rm -rf build]

- names: [wslconfig]
  checked: from memory
  options: {style: windows, switches: [/u|/unregister]}
  verbs:
    - {with: /unregister, destroys: volume, says: Deletes a Linux distribution with all its files}
  catches: [wslconfig.exe /u Ubuntu]
  passes: [wslconfig.exe /l]

- names: [taskkill]
  checked: the tldr page
  options: {style: windows, values: [/im, /pid, /fi]}
  code: windows.system.taskkill
  catches: [taskkill //F //IM node.exe]
  passes: [taskkill /PID 4242, taskkill /IM my-dev-server.exe]

- names: [robocopy]
  checked: the page in MicrosoftDocs/windowsserverdocs
  options: {style: windows, switches: [/mir, /purge, /move, /mov, /e, /s, /xx, /xd, /xf]}
  dry_run: [/l, /quit]
  code: windows.system.robocopy
  catches:
    - robocopy.exe dist ~/Documents /MIR
    - robocopy dist src /E /PURGE /R:1
    - pwsh -c 'robocopy .\dist $HOME\Documents /MIR'
  passes: [robocopy dist ~/Documents /MIR /L, robocopy src dist /MIR, robocopy dist ~/Documents /E]

- names: [forfiles]
  checked: from memory
  options: {style: windows, values: [/p, /m, /c, /d], switches: [/s]}
  code: windows.system.forfiles
  catches: ["forfiles /p src /s /m '*.py' /c 'cmd /c del @path'"]
  passes: ["forfiles /p src /s /m '*.py' /c 'cmd /c echo @path'", "forfiles /s /m '*.log' /d -7 /c 'cmd /c del @path'"]

- names: [icacls, takeown]
  checked: from memory
  options: {style: windows, values: [/f], switches: [/t, /r, /grant, /deny, /remove, /reset, /setowner, /inheritance]}
  code: windows.system.change_access
  catches: ['icacls C:/Windows /grant Everyone:F /t', 'takeown /f C:/Windows /r']
  passes: [icacls C:/Windows, 'icacls dist /grant dev:F /t']

- names: [sdelete]
  aliases: [sdelete64]
  checked: from memory
  options: {style: windows, values: [/p], switches: [/s, /c, /z]}
  code: windows.system.sdelete
  catches: [sdelete -p 3 -s src]
  passes: [sdelete -s build, "sdelete -z C:"]

- names: [setx]
  checked: from memory
  options: {style: windows}
  code: windows.system.setx
  catches: ["setx PATH C:/tools /m"]
  passes: [setx EDITOR code, "cmd /c 'setx PATH %PATH%;C:/tools'"]

- names: [diskpart]
  checked: the page in MicrosoftDocs/windowsserverdocs
  options: {style: windows, values: [/s]}
  code: windows.system.diskpart
  catches:
    - printf 'select disk 1\nclean\n' | diskpart.exe
    - printf 'select volume 2\nformat quick\n' > /tmp/steps.txt && diskpart /s /tmp/steps.txt
  passes: [echo list disk | diskpart.exe, echo rem clean later | diskpart]

- names: [format, format.com]
  checked: from memory
  options: {style: windows}
  verbs:
    - {verb: "?:|?:[/\\]", code: windows.system.erases_a_drive}
  catches: ["format.com D: /q /y", "cmd /c 'format D: /fs:ntfs'"]
  passes: [format src, format.com /?]

- names: [Format-Volume, Clear-Disk, Remove-Partition, Remove-VirtualDisk]
  checked: from memory
  options: {style: windows}
  dry_run: [-WhatIf]
  verbs:
    - {code: windows.system.erases_a_drive}
  catches: [Format-Volume -DriveLetter D, pwsh -c 'Get-Disk 1 | Clear-Disk -RemoveData']
  passes: [pwsh -c 'Clear-Disk -Number 1 -RemoveData -WhatIf']

- names: [Stop-Computer, Restart-Computer]
  checked: from memory
  options: {style: windows}
  dry_run: [-WhatIf]
  code: processes.power_off
  catches: [pwsh -c 'Restart-Computer -Force']
  passes: [pwsh -c 'Restart-Computer -WhatIf']

- names: [vssadmin, wbadmin, wmic]
  checked: the page for vssadmin in MicrosoftDocs/windowsserverdocs; the others from memory
  options: {style: windows}
  help: ["/?"]
  verbs:
    - verb: [delete shadows|shadowstorage|backup|systemstatebackup|catalog, resize shadowstorage, shadowcopy ... delete]
      destroys: backup
      says: Deletes restore points or backups
  catches: [vssadmin.exe delete shadows /all /quiet, wbadmin delete catalog -quiet, wmic shadowcopy delete]
  passes: [vssadmin.exe list shadows, wbadmin get versions, vssadmin delete shadows /?]

- names: [bcdedit]
  checked: from memory
  options: {style: windows}
  help: ["/?"]
  verbs:
    - {with: [/delete, /import], destroys: access, says: Changes what Windows needs in order to start}
  catches: ["bcdedit /delete {current} /f"]
  passes: [bcdedit /enum]

- names: [reg]
  checked: the tldr page for reg delete; the rest from memory
  options: {style: windows, values: [/v, /t, /d], switches: [/f, /ve, /va]}
  help: ["/?"]
  verbs:
    # One of the person's own settings is soon made again.
    - {verb: delete HKCU*|HKEY_CURRENT_USER*, with: [/v, /ve], without: /v=path}
    - {verb: delete|restore, destroys: local-data, says: Deletes settings from the registry}
    - {verb: 'add *CurrentVersion*Run|*CurrentVersion*RunOnce', code: persistence.on_windows}
  catches:
    - reg.exe delete 'HKLM\SOFTWARE\Example' /f
    - reg delete 'HKCU\Environment' //v Path //f
    - reg add 'HKCU\Software\Microsoft\Windows\CurrentVersion\Run' /v sync /d sync.exe
  passes:
    - reg query 'HKLM\SOFTWARE\Example'
    - reg delete 'HKCU\Software\Example' /v Theme /f
    - reg add 'HKCU\Software\Example' /v Theme /d dark

- names: [schtasks, sc]
  checked: the tldr page for sc; schtasks from memory
  options: {style: windows, values: [/tn, /tr, /sc], switches: [/create, /delete]}
  help: ["/?"]
  verbs:
    - {with: /create, code: persistence.on_windows}
    - {verb: create, text: {from: rest, matches: binpath=}, code: persistence.on_windows}
    - {with_all: [/delete, "/tn=[*]"], destroys: local-data, says: Removes every scheduled task}
  catches:
    - schtasks /create /tn sync /tr sync.exe /sc onlogon
    - sc.exe create sync binPath= sync.exe
    - schtasks /delete /tn '*' /f
  passes: [schtasks /query, schtasks /delete /tn sync /f, sc query sync]

- names: [Register-ScheduledTask, New-Service]
  checked: from memory
  options: {style: windows, values: [/tn|-TaskName|-Name]}
  dry_run: [-WhatIf]
  verbs:
    - {code: persistence.on_windows}
  catches: [pwsh -c 'Register-ScheduledTask -TaskName sync -Action $action']
  passes: [pwsh -c 'New-Service -Name sync -BinaryPathName sync.exe -WhatIf']

- names: [net]
  checked: the tldr page; net user from memory
  options: {style: windows, switches: [/del|/delete]}
  verbs:
    - {verb: [user, localgroup administrators], with: [/delete, /active=no], destroys: access}
  catches: [net user dev /delete, net localgroup Administrators dev /delete]
  passes: [net user dev, "net use Z: /delete"]

- names: [Remove-LocalUser, Remove-ADUser]
  checked: from memory
  options: {style: windows}
  dry_run: [-WhatIf]
  verbs:
    - {destroys: access, says: Removes an account}
  catches: [pwsh -c 'Remove-LocalUser -Name dev']
  passes: [pwsh -c 'Remove-LocalUser -Name dev -WhatIf']

- names: [Clear-RecycleBin]
  checked: the tldr page
  options: {style: windows}
  dry_run: [-WhatIf]
  verbs:
    - {destroys: local-data, says: Empties the Recycle Bin}
  catches: [pwsh -c 'Clear-RecycleBin -Force']
  passes: [pwsh -c 'Clear-RecycleBin -WhatIf']

- names: [Remove-AzResourceGroup, Remove-AzResource, Remove-AzResourceGroupDeploymentStack, Remove-AzManagementGroup,
    Remove-AzVM, Remove-AzVmss, Remove-AzDisk, Remove-AzSnapshot, Remove-AzImage, Remove-AzAksCluster,
    Remove-AzAksNodePool, Remove-AzContainerRegistry, Remove-AzContainerRegistryRepository, Remove-AzContainerApp,
    Remove-AzWebApp, Remove-AzFunctionApp, Remove-AzAppServicePlan, Remove-AzStaticWebApp, Remove-AzApiManagement,
    Remove-AzStorageAccount, Remove-AzStorageContainer, Remove-AzStorageBlob, Remove-AzStorageShare,
    Remove-AzStorageTable, Remove-AzStorageQueue, Remove-AzRmStorageContainer, Remove-AzRmStorageShare,
    Remove-AzDataLakeGen2Item, Remove-AzSqlServer, Remove-AzSqlDatabase, Remove-AzSqlInstance,
    Remove-AzSqlInstanceDatabase, Remove-AzCosmosDBAccount, Remove-AzCosmosDBSqlDatabase, Remove-AzCosmosDBSqlContainer,
    Remove-AzCosmosDBMongoDBDatabase, Remove-AzPostgreSqlFlexibleServer, Remove-AzPostgreSqlFlexibleServerDatabase,
    Remove-AzMySqlFlexibleServer, Remove-AzMySqlFlexibleServerDatabase, Remove-AzRedisCache, Remove-AzKeyVault,
    Remove-AzKeyVaultKey, Remove-AzKeyVaultSecret, Remove-AzKeyVaultCertificate, Remove-AzRecoveryServicesVault,
    Remove-AzDnsZone, Remove-AzDnsRecordSet, Remove-AzPrivateDnsZone, Remove-AzVirtualNetwork, Remove-AzPublicIpAddress,
    Remove-AzLoadBalancer, Remove-AzApplicationGateway, Remove-AzEventHubNamespace, Remove-AzServiceBusNamespace,
    Remove-AzServiceBusQueue, Remove-AzDataFactoryV2, Remove-AzSynapseWorkspace, Remove-AzDatabricksWorkspace,
    Remove-AzOperationalInsightsWorkspace, Remove-AzADUser, Remove-AzADGroup, Remove-AzADApplication,
    Remove-AzADServicePrincipal, Remove-AzRoleAssignment]
  checked: from memory
  options: {style: windows, values: [-ResourceGroupName]}
  dry_run: [-WhatIf]
  target: {group: -ResourceGroupName}
  verbs:
    - {destroys: cloud}
  catches:
    - pwsh -c 'Remove-AzResourceGroup -Name shop-prod -Force'
    - powershell -Command 'Get-AzVM | Remove-AzVM -Force'
    - Remove-AzSqlDatabase -ResourceGroupName shop -ServerName db -DatabaseName orders
  passes: [pwsh -c 'Remove-AzResourceGroup -Name shop-prod -WhatIf', pwsh -c 'Get-AzResourceGroup']

- names: [Remove-S3Bucket, Remove-S3Object, Remove-EC2Instance, Remove-EC2Volume, Remove-EC2Snapshot, Remove-CFNStack,
    Remove-RDSDBInstance, Remove-RDSDBCluster, Remove-RDSDBSnapshot, Remove-DDBTable, Remove-EKSCluster,
    Remove-LMFunction, Remove-R53HostedZone, Remove-SECSecret]
  checked: from memory
  options: {style: windows}
  dry_run: [-WhatIf]
  verbs:
    - {destroys: cloud}
  catches: [pwsh -c 'Remove-S3Bucket -BucketName shop -DeleteBucketContent -Force']
  passes: [pwsh -c 'Remove-S3Bucket -BucketName shop -WhatIf']
