# Completion of jitdump for bash.

_jitdump_offer() {
    [[ $1 != -A ]] || compopt -o filenames 2>/dev/null
    mapfile -t COMPREPLY < <(compgen "$@" -- "$current")
}

# _jitdump_option SPELLINGS [takes [COMPGEN_ARGUMENT...]]
_jitdump_option() {
    options+=" $1"
    [[ -z ${2-} ]] || with_value+="$1 "
    [[ " $1 " != *" $previous "* ]] || value=("${@:2}")
}

# Completes the command that jitdump is to run, if that has begun.
_jitdump_operand_command() {
    local i=2
    while ((i < COMP_CWORD)) && [[ ${COMP_WORDS[i]} == -* && ${COMP_WORDS[i]} != -- ]]; do
        if [[ ${COMP_WORDS[i + 1]} == = ]]; then
            ((i += 2))
        elif [[ $with_value == *" ${COMP_WORDS[i]} "* ]]; then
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
    local commands=() value=() options='' with_value=' ' operands=''
@GENERATED@
    [[ $operands == command ]] && _jitdump_operand_command && return
    if [[ -z $command ]]; then
        _jitdump_offer -W "${commands[*]} help --help --version"
    elif [[ $command == help ]]; then
        _jitdump_offer -W "${commands[*]}"
    elif ((${#value[@]})); then
        ((${#value[@]} == 1)) || _jitdump_offer "${value[@]:1}"
    elif [[ $operands == file && $current != -* ]]; then
        _jitdump_offer -A file
    else
        _jitdump_offer -W "$options"
    fi
}

complete -F _jitdump jitdump
