# Bash completion for paretune. It asks the program itself, and otherwise leaves Bash to complete file names.
_paretune() {
    local paretune=$1 word=$2 previous=$3 command=${COMP_WORDS[1]} help choices=
    if ((COMP_CWORD == 1)); then
        choices=$("$paretune" --help | sed -n 's/^  \([a-z][a-z]*\) .*/\1/p')
    else
        help=$("$paretune" "$command" --help 2>/dev/null)
        if [[ $word == -* ]]; then
            choices=$(grep -oE '^  -[^ ]+' <<<"$help" | grep -oE -- '--[a-z-]+')
        elif [[ $previous == --dataset ]]; then
            choices=$("$paretune" list | sed -n '/^datasets/,$s/^  \([^ ]*\).*/\1/p')
        elif [[ $previous == --program || ($COMP_CWORD == 2 && $help == *Usage:*PROGRAM*Positionals:*) ]]; then
            choices=$("$paretune" list | sed -n '/^datasets/q; s/^  \([^ ]*\).*/\1/p')
        fi
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
    if [[ -n $choices && $COMP_CWORD -gt 1 && $word != -* ]]; then
        compopt -o filenames 2>/dev/null
        mapfile -t -O ${#COMPREPLY[@]} COMPREPLY < <(compgen -f -- "$word")
    fi
}
complete -o default -F _paretune paretune
