# shellcheck shell=bash
# Completion of the quern command for bash. It reads the command's own help, so it is never out of date.

_quern_choices() {
    local program=${COMP_WORDS[0]} command=${COMP_WORDS[1]} word=$1 previous=$2
    if ((COMP_CWORD == 1)); then
        "$program" --help | sed -n 's/^  \([a-z][a-z0-9-]*\) .*/\1/p'
        return
    fi
    case $previous in
    --device | --cross-check) echo auto all cpu cuda hip opencl ;;
    --on-pressure) echo fallback wait fail ;;
    --precision) echo double single ;;
    --dialect) echo snarkjs zksync ;;
    *)
        if [[ $word == -* ]]; then
            "$program" "$command" --help | sed -n 's/^  \(--[a-z-]*\) .*/\1/p'
        elif [[ $command == check || $command == bench ]]; then
            "$program" "$command" --help | sed -n 's/^  \([a-z][a-z0-9-]*\) .*/\1/p'
        elif ((COMP_CWORD == 2)); then
            "$program" "$command" --help | sed -n '1s/^usage: quern [a-z0-9]* \([a-z]*|[a-z|]*\).*/\1/p' | tr '|' ' '
        fi
        ;;
    esac
}

_quern() {
    mapfile -t COMPREPLY < <(compgen -W "$(_quern_choices "$2" "$3" 2>/dev/null)" -- "$2")
}

complete -o default -F _quern quern
