# Completion of jitdump for bash.

_jitdump_offer() {
    [[ $1 != -A ]] || compopt -o filenames 2>/dev/null
    mapfile -t COMPREPLY < <(compgen "$@" -- "$current")
}

# Completes the command that jitdump is to run, if that has begun. $1: the options with a value.
_jitdump_operand_command() {
    local i=2
    while ((i < COMP_CWORD)) && [[ ${COMP_WORDS[i]} == -* && ${COMP_WORDS[i]} != -- ]]; do
        if [[ ${COMP_WORDS[i + 1]} == = ]]; then
            ((i += 2))
        elif [[ $1 == *" ${COMP_WORDS[i]} "* ]]; then
            ((i++))
        fi
        ((i++))
    done
    ((i < COMP_CWORD)) || [[ $i == "$COMP_CWORD" && $current != -* ]] || return
    [[ ${COMP_WORDS[i]} != -- ]] || ((i++))
    if declare -F _command_offset >/dev/null; then
        _command_offset "$i"
    elif ((i == COMP_CWORD)); then
        _jitdump_offer -c
    else
        _jitdump_offer -A file
    fi
    return 0
}

_jitdump() {
    local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} command=
    # bash splits --option=value into three words.
    [[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}
    [[ $current != = ]] || current=
    ((COMP_CWORD == 1)) || command=${COMP_WORDS[1]}
    COMPREPLY=()
    case $command in
@GENERATED@
    esac
}

complete -F _jitdump jitdump
