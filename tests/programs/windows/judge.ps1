# Prints how PowerShell parses and binds each text. None of them is run.
using namespace System.Management.Automation.Language

$given = [Console]::In.ReadToEnd() | ConvertFrom-Json -AsHashtable

function Word($node) {
    if ($node.Extent.Text -eq '--') { return '--' }
    if ($node -is [CommandParameterAst]) {
        if ($node.Argument) { return @{ flag = $node.ParameterName; value = Word $node.Argument } }
        return @{ flag = $node.ParameterName }
    }
    if ($node -is [StringConstantExpressionAst]) { return $node.Value }
    if ($node -is [ConstantExpressionAst]) { return $node.Extent.Text }
    if ($node -is [VariableExpressionAst]) { return @{ variable = $node.VariablePath.UserPath } }
    if ($node -is [ArrayLiteralAst]) { return @{ list = @(foreach ($each in $node.Elements) { Word $each }) } }
    if ($node -is [ExpandableStringExpressionAst]) { return @{ expansions = $node.NestedExpressions.Count } }
    return @{}
}

$cmdlets = @{}
foreach ($name in $given.cmdlets) {
    $cmdlet = Get-Command $name -CommandType Cmdlet, Function -ErrorAction Ignore
    if (-not $cmdlet) { continue }
    $cmdlets[$name] = @(foreach ($each in $cmdlet.Parameters.Values) {
        @{ names = @($each.Name) + $each.Aliases; switch = $each.SwitchParameter }
    })
}

$texts = foreach ($text in $given.texts) {
    $errors = $null
    $tree = [Parser]::ParseInput($text, [ref]$null, [ref]$errors)
    $commands = foreach ($command in $tree.FindAll({ $args[0] -is [CommandAst] }, $true)) {
        $bound = $null
        if ("$($command.GetCommandName())" -in $given.bound) {
            $binding = [StaticParameterBinder]::BindCommand($command, $true)
            if (-not $binding.BindingExceptions.Count) { $bound = @($binding.BoundParameters.Keys) }
        }
        @{ words = @(foreach ($each in $command.CommandElements) { Word $each }); bound = $bound }
    }
    @{ errors = $errors.Count; commands = @($commands) }
}

$aliases = @{}
foreach ($alias in Get-Alias) { $aliases[$alias.Name] = $alias.Definition }
@{ texts = $texts; cmdlets = $cmdlets; aliases = $aliases } | ConvertTo-Json -Depth 12 -Compress -EscapeHandling EscapeNonAscii
