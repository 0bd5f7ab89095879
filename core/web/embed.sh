#!/bin/sh
# Prints the dashboard's files as rows of the table in web.c.
set -eu
cd "$(dirname "$0")"

assets=$(find assets -name '*.js' -o -name '*.css' -o -name '*.svg' | LC_ALL=C sort)
version=$(echo "$assets" | xargs sha256sum | sha256sum | cut -c 1-12)

# Takes the path and the content type, and reads the text.
row() {
    printf '{"%s", "%s; charset=utf-8",\n' "$1" "$2"
    sed 's/[\\"?]/\\&/g; s/.*/"&\\n"/'
    echo '},'
}

sed "s|\"assets/|&$version/|" index.html | row / text/html
for file in $assets; do
    case $file in
    *.js) type=text/javascript ;;
    *.css) type=text/css ;;
    *.svg) type=image/svg+xml ;;
    esac
    row "/assets/$version/${file#assets/}" "$type" <"$file"
done
