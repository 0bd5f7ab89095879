#!/bin/sh
# Writes what a hookgate program says of itself as Markdown, for man.awk.
# Usage: help.sh PROGRAM
set -eu

overview=$("$1" --help)
printf '## Synopsis\n\nhookgate COMMAND [OPTION]...\n\n## Description\n'
echo "$overview" | sed '1d; /^  /,$d'
printf '## Commands\n\n'

echo "$overview" | sed -n 's/^  \([a-z]\+\) .*/\1/p' | grep -vx 'help\|version' |
    while read -r command; do
        # shellcheck disable=SC2016
        "$1" "$command" --help | sed -E '
            s/^Usage: /### /
            s/^  (-., )? *(--[a-z-]+( [^ ]+)?) +(.*)/\n- `\1\2`: \4/'
        echo
    done

cat <<'END'
## Exit status

0 for success, 1 for a failure, and 2 for a mistake in the command line.

## See also

hookgate.yaml(5), hookgate-plugins(7)
END
