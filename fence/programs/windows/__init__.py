"""PowerShell, cmd and the programs of Windows."""
