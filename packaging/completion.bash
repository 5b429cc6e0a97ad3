# Bash completion for paretune. It asks the program itself, and otherwise leaves Bash to complete file names.
_paretune() {
    local paretune=${1/#\~/$HOME} word=$2 previous=$3 help option choices= or_files=
    if ((COMP_CWORD == 1)); then
        choices="$("$paretune" --help | sed -n 's/^  \([a-z][a-z]*\) .*/\1/p') --help --version"
    else
        help=$("$paretune" "${COMP_WORDS[1]}" --help 2>/dev/null)
        # The help's line for the previous word, if that is an option with a value.
        [[ $previous =~ ^-[a-z-]+$ ]] && option=$(grep -E "^  (\S+,)?$previous(,\S+)? \S" <<<"$help")
        if [[ $word == -* ]]; then
            choices=$(grep -oE '^  -[^ ]+' <<<"$help" | grep -oE -- '--[a-z-]+')
        elif [[ $previous =~ ^--(strategy|format|model|time-unit)$ ]]; then
            choices=$(sed -E 's/.*  //; s/ \(.*|, for .*//; s/,| or / /g' <<<"$option")
        elif [[ $previous == --dataset ]]; then
            choices=$("$paretune" list | sed -n '/^datasets/,$s/^  \([^ ]*\).*/\1/p') or_files=yes
        elif [[ $previous == --program || (-z $option && $help == *Usage:*PROGRAM*Positionals:*) ]]; then
            choices=$("$paretune" list | sed -n '/^datasets/q; s/^  \([^ ]*\).*/\1/p') or_files=yes
        fi
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
    # Without a match, Bash completes file names by itself.
    if [[ -n $or_files ]] && ((${#COMPREPLY[@]})); then
        compopt -o filenames 2>/dev/null
        mapfile -t -O ${#COMPREPLY[@]} COMPREPLY < <(compgen -f -- "$word")
    fi
}
complete -o default -F _paretune paretune
