"""The cmdlets that are followed here: their aliases, their parameters, and the function that describes each.

A parameter is listed with its aliases, as in `LiteralPath|PSPath|LP`. A test holds this table against PowerShell's own.
"""

from typing import NamedTuple


class Signature(NamedTuple):
    code: str
    """A function of `file_cmdlets` or `cmdlets`."""
    aliases: tuple[str, ...] = ()
    positional: tuple[str, ...] = ()
    """In their order. The last takes whatever is left over."""
    values: tuple[str, ...] = ()
    switches: tuple[str, ...] = ()


COMMON_VALUES = (
    "ErrorAction|ea", "WarningAction|wa", "InformationAction|infa", "ProgressAction|proga", "ErrorVariable|ev",
    "WarningVariable|wv", "InformationVariable|iv", "OutVariable|ov", "OutBuffer|ob", "PipelineVariable|pv",
)  # fmt: skip
COMMON_SWITCHES = ("Verbose|vb", "Debug|db", "WhatIf|wi", "Confirm|cf")
UNIX_PROGRAMS = frozenset(
    {"rm", "rmdir", "cp", "mv", "ls", "cat", "mkdir", "tee", "sort", "kill", "ps", "curl", "wget"}
)
"""Outside Windows these are no aliases. They count as the programs where their words do not fit the cmdlet."""

_LITERAL = "LiteralPath|PSPath|LP"
_FILTERS = (_LITERAL, "Filter", "Include", "Exclude", "Credential")
_WRITES = Signature(
    "file_cmdlets.write",
    positional=("Path", "Value"),
    values=(*_FILTERS, "Encoding"),
    switches=("PassThru", "Force", "NoNewline", "AsByteStream"),
)
_REQUEST = Signature(
    "cmdlets.request",
    positional=("Uri",),
    values=(
        "Method", "CustomMethod|CM", "Body", "Form", "InFile", "OutFile", "Headers", "ContentType", "Token",
        "Credential", "Authentication", "UserAgent", "WebSession", "SessionVariable|SV", "Proxy", "MaximumRedirection",
        "ConnectionTimeoutSeconds|TimeoutSec", "MaximumRetryCount", "RetryIntervalSec",
    ),
    switches=(
        "UseBasicParsing", "UseDefaultCredentials", "SkipCertificateCheck", "SkipHttpErrorCheck", "PassThru", "Resume",
    ),
)  # fmt: skip
_EXPORT = Signature(
    "file_cmdlets.export",
    positional=("Path",),
    values=(_LITERAL, "InputObject", "Encoding"),
    switches=("Force", "NoClobber|NoOverwrite"),
)
_LOCATION = Signature("", positional=("Path",), values=(_LITERAL, "StackName"), switches=("PassThru",))
_JOB = Signature(
    "cmdlets.run_block", positional=("ScriptBlock",), values=("Name", "ArgumentList", "InputObject", "FilePath")
)
_SHOWS = Signature("cmdlets.show", positional=("Message",))
_PASSES_ON = Signature("cmdlets.pass_on", values=("InputObject",))
_CONVERTS = Signature("cmdlets.convert", positional=("InputObject",))
_IS_PLAIN = Signature("cmdlets.plain")

CMDLETS = {
    "Remove-Item": Signature(
        "file_cmdlets.remove",
        aliases=("ri", "rm", "rmdir", "rd", "del", "erase"),
        positional=("Path",),
        values=_FILTERS,
        switches=("Recurse", "Force"),
    ),
    "Get-ChildItem": Signature(
        "file_cmdlets.children",
        aliases=("gci", "ls", "dir"),
        positional=("Path", "Filter"),
        values=(_LITERAL, "Include", "Exclude", "Depth", "Attributes"),
        switches=("Recurse|s|r", "Force", "Name", "Directory|ad", "File|af", "Hidden|ah|h", "FollowSymlink"),
    ),
    "Get-Item": Signature("file_cmdlets.item", ("gi",), ("Path",), _FILTERS, ("Force",)),
    "Resolve-Path": Signature("file_cmdlets.item", ("rvpa",), ("Path",), (_LITERAL,), ("Relative",)),
    "Convert-Path": Signature("file_cmdlets.item", ("cvpa",), ("Path",), (_LITERAL,)),
    "Test-Path": Signature("file_cmdlets.test", (), ("Path",), (*_FILTERS, "PathType|Type"), ("IsValid",)),
    "Join-Path": Signature(
        "file_cmdlets.join", (), ("Path|PSPath", "ChildPath", "AdditionalChildPath"), (), ("Resolve",)
    ),
    "Split-Path": Signature(
        "file_cmdlets.split",
        positional=("Path",),
        values=(_LITERAL,),
        switches=("Parent", "Leaf", "LeafBase", "Extension", "Qualifier", "NoQualifier", "Resolve", "IsAbsolute"),
    ),
    "Get-Content": Signature(
        "file_cmdlets.read",
        aliases=("gc", "cat", "type"),
        positional=("Path",),
        values=(*_FILTERS, "TotalCount|First|Head", "Tail|Last", "ReadCount", "Encoding", "Delimiter"),
        switches=("Raw", "Force", "Wait", "AsByteStream"),
    ),
    "Import-Csv": Signature("file_cmdlets.read", ("ipcsv",), ("Path", "Delimiter"), (_LITERAL, "Header", "Encoding")),
    "Format-Hex": Signature("file_cmdlets.read", ("fhx",), ("Path",), (_LITERAL, "Count", "Offset")),
    "Select-String": Signature(
        "file_cmdlets.search",
        aliases=("sls",),
        positional=("Pattern", "Path"),
        values=(_LITERAL, "InputObject", "Include", "Exclude", "Encoding", "Context"),
        switches=("SimpleMatch", "CaseSensitive", "Quiet", "List", "NotMatch", "AllMatches", "Raw"),
    ),
    "Set-Content": _WRITES,
    "Add-Content": _WRITES._replace(aliases=("ac",)),
    "Clear-Content": Signature("file_cmdlets.clear", ("clc",), ("Path",), _FILTERS, ("Force",)),
    "Out-File": Signature(
        "file_cmdlets.write",
        positional=("Path|FilePath", "Encoding"),
        values=(_LITERAL, "InputObject", "Width"),
        switches=("Append", "Force", "NoClobber|NoOverwrite", "NoNewline"),
    ),
    "Tee-Object": Signature(
        "file_cmdlets.tee", ("tee",), ("Path|FilePath",), (_LITERAL, "Variable", "InputObject", "Encoding"), ("Append",)
    ),
    "Export-Csv": _EXPORT._replace(aliases=("epcsv",), switches=(*_EXPORT.switches, "Append", "NoTypeInformation|NTI")),
    "Export-Clixml": _EXPORT,
    "New-Item": Signature(
        "file_cmdlets.new", ("ni",), ("Path",), ("Name", "ItemType|Type", "Value|Target", "Credential"), ("Force",)
    ),
    "mkdir": Signature("file_cmdlets.new", ("md",), ("Path",), ("Name",), ("Force",)),
    "New-TemporaryFile": Signature("file_cmdlets.temporary"),
    "Copy-Item": Signature(
        "file_cmdlets.copy",
        aliases=("cpi", "cp", "copy"),
        positional=("Path", "Destination"),
        values=(*_FILTERS, "ToSession", "FromSession"),
        switches=("Recurse", "Force", "Container", "PassThru"),
    ),
    "Move-Item": Signature(
        "file_cmdlets.move", ("mi", "mv", "move"), ("Path", "Destination"), _FILTERS, ("Force", "PassThru")
    ),
    "Rename-Item": Signature(
        "file_cmdlets.rename", ("rni", "ren"), ("Path", "NewName"), (_LITERAL, "Credential"), ("Force", "PassThru")
    ),
    "Compress-Archive": Signature(
        "file_cmdlets.compress",
        positional=("Path", "DestinationPath"),
        values=("LiteralPath|PSPath", "CompressionLevel"),
        switches=("Update", "Force", "PassThru"),
    ),
    "Expand-Archive": Signature(
        "file_cmdlets.expand", (), ("Path", "DestinationPath"), ("LiteralPath|PSPath",), ("Force", "PassThru")
    ),
    "Set-Item": Signature("file_cmdlets.set_item", ("si",), ("Path", "Value"), _FILTERS, ("Force", "PassThru")),
    "Set-ItemProperty": Signature(
        "file_cmdlets.set_property", ("sp",), ("Path", "Name|PSProperty", "Value"), _FILTERS, ("Force", "PassThru")
    ),
    "New-ItemProperty": Signature(
        "file_cmdlets.set_property",
        (),
        ("Path", "Name|PSProperty"),
        (*_FILTERS, "Value", "PropertyType|Type"),
        ("Force",),
    ),
    "Remove-ItemProperty": Signature(
        "file_cmdlets.remove_property", ("rp",), ("Path", "Name|PSProperty"), _FILTERS, ("Force",)
    ),
    "Set-Location": _LOCATION._replace(code="file_cmdlets.enter", aliases=("cd", "chdir", "sl")),
    "Push-Location": _LOCATION._replace(code="file_cmdlets.push", aliases=("pushd",)),
    "Pop-Location": Signature("file_cmdlets.pop", ("popd",)),
    "Get-Location": Signature("file_cmdlets.location", ("gl", "pwd")),
    "Invoke-WebRequest": _REQUEST._replace(aliases=("iwr", "curl", "wget")),
    "Invoke-RestMethod": _REQUEST._replace(aliases=("irm",)),
    "Start-BitsTransfer": Signature("cmdlets.transfer", (), ("Source", "Destination"), ("TransferType",)),
    "Send-MailMessage": Signature(
        "cmdlets.mail", (), ("To", "Subject|sub", "Body", "SmtpServer"), ("Attachments", "From", "Cc", "Bcc", "Port")
    ),
    "Invoke-Sqlcmd": Signature(
        "cmdlets.sql", (), ("Query",), ("ServerInstance", "Database", "InputFile", "ConnectionString", "Username")
    ),
    "Invoke-Expression": Signature("cmdlets.evaluate", ("iex",), ("Command",)),
    "Invoke-Command": Signature(
        "cmdlets.run_block",
        aliases=("icm",),
        positional=("ScriptBlock|Command",),
        values=("ComputerName|Cn", "HostName", "Session", "ArgumentList|Args", "InputObject", "FilePath", "Credential"),
        switches=("AsJob", "NoNewScope", "UseSSL"),
    ),
    "Start-Job": _JOB._replace(aliases=("sajb",)),
    "Start-ThreadJob": _JOB,
    "Measure-Command": Signature("cmdlets.run_block", positional=("Expression",)),
    "Start-Process": Signature(
        "cmdlets.start",
        aliases=("saps", "start"),
        positional=("FilePath|PSPath|Path", "ArgumentList|Args"),
        values=(
            "WorkingDirectory",
            "Verb",
            "WindowStyle",
            "Credential|RunAs",
            "RedirectStandardOutput|RSO",
            "RedirectStandardError|RSE",
            "RedirectStandardInput|RSI",
            "Environment",
        ),
        switches=("Wait", "NoNewWindow|nnw", "PassThru", "UseNewEnvironment", "LoadUserProfile|Lup"),
    ),
    "Get-Process": Signature("cmdlets.processes_named", ("gps", "ps"), ("Name|ProcessName",), ("Id|PID",)),
    "Stop-Process": Signature(
        "cmdlets.stop", ("spps", "kill"), ("Id",), ("Name|ProcessName", "InputObject"), ("Force", "PassThru")
    ),
    "ForEach-Object": Signature(
        "cmdlets.for_each", ("%", "foreach"), ("Process",), ("Begin", "End", "Parallel", "MemberName", "ThrottleLimit")
    ),
    "Where-Object": Signature("cmdlets.where", ("?", "where")),
    "Select-Object": Signature(
        "cmdlets.select",
        aliases=("select",),
        positional=("Property",),
        values=("ExpandProperty", "ExcludeProperty", "First", "Last", "Skip", "SkipLast", "Index", "InputObject"),
        switches=("Unique",),
    ),
    "Sort-Object": _PASSES_ON._replace(aliases=("sort",), switches=("Descending", "Unique")),
    "Get-Unique": _PASSES_ON._replace(aliases=("gu",)),
    "Out-String": _PASSES_ON,
    "Format-Table": Signature("cmdlets.select", ("ft",), ("Property",), (), ("AutoSize", "Wrap", "HideTableHeaders")),
    "Format-List": Signature("cmdlets.select", ("fl",), ("Property",)),
    "ConvertTo-Json": _CONVERTS._replace(values=("Depth",), switches=("Compress",)),
    "ConvertFrom-Json": _CONVERTS._replace(switches=("AsHashtable",)),
    "ConvertFrom-StringData": _CONVERTS._replace(positional=("StringData",)),
    "ConvertTo-Csv": _CONVERTS,
    "Write-Output": Signature("cmdlets.output", ("echo", "write"), ("InputObject",), (), ("NoEnumerate",)),
    "Write-Host": _SHOWS._replace(
        positional=("Message|Object|Msg",),
        values=("ForegroundColor", "BackgroundColor", "Separator"),
        switches=("NoNewline",),
    ),
    "Write-Warning": _SHOWS,
    "Write-Error": _SHOWS,
    "Out-Host": Signature("cmdlets.show", ("oh",)),
    "Out-Null": Signature("cmdlets.discard"),
    "Get-Date": _IS_PLAIN,
    "Get-Random": _IS_PLAIN,
    "New-Guid": _IS_PLAIN,
    "Measure-Object": _IS_PLAIN._replace(aliases=("measure",)),
    "Set-Variable": Signature(
        "cmdlets.set_variable", ("set", "sv"), ("Name", "Value"), ("Scope", "Option"), ("Force",)
    ),
    "New-Variable": Signature("cmdlets.set_variable", ("nv",), ("Name", "Value"), ("Scope", "Option"), ("Force",)),
    "Set-Alias": Signature("cmdlets.set_alias", ("sal",), ("Name", "Value"), ("Scope", "Option"), ("Force",)),
    "New-Alias": Signature("cmdlets.set_alias", ("nal",), ("Name", "Value"), ("Scope", "Option"), ("Force",)),
    "Get-Command": Signature("cmdlets.look_up", ("gcm",), ("Name",)),
    "New-Object": Signature("cmdlets.new_object", (), ("TypeName", "ArgumentList|Args"), ("ComObject", "Property")),
}

_BY_ANY_NAME = {spelling.lower(): name for name, each in CMDLETS.items() for spelling in (name, *each.aliases)}


def cmdlet_called(spelling: str) -> str | None:
    """A module's name may come first, as in `Microsoft.PowerShell.Management\\Remove-Item`."""
    spelling = spelling.lower()
    if spelling.startswith("microsoft.powershell."):
        spelling = spelling.rpartition("\\")[2]
    return _BY_ANY_NAME.get(spelling)
