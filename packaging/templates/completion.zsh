#compdef jitdump

local command=help
if ((CURRENT > 2)); then
    command=$words[2]
    shift words
    ((CURRENT--))
elif [[ $PREFIX == -* ]]; then
    _arguments '--help[list the commands]' '--version[show the version]'
    return
fi

local -a subcommands
@GENERATED@
[[ $command == help ]] && _describe command subcommands
