# shellcheck shell=bash
# Completion for hookgate. Commands and options come from the program's own help.

_hookgate() {
    local program=$1 word=$2 previous=$3 command=${COMP_WORDS[1]} words=

    if [ "$COMP_CWORD" = 1 ]; then
        words=$("$program" --help | sed -n 's/^  \([a-z]\+\) .*/\1/p')
    elif [[ $word == -* ]]; then
        words=$("$program" "$command" --help | sed -n 's/^  \(-., \)\? *\(--[a-z-]\+\).*/\2/p')
    elif [ "$COMP_CWORD" = 2 ]; then
        # The actions in a usage line such as "... list | new KIND".
        words=$("$program" "$command" --help | sed -n '1s/.*\]\.\.\./|/p' | grep -o '| [a-z]\+' | tr -d '|')
    elif [ "$command $previous" = "plugin new" ]; then
        words="signer retry queue"
    fi 2>/dev/null
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}

# With no match, it completes the names of files.
complete -o default -F _hookgate hookgate
