# Turns the Markdown of the manual into a man page: headings, paragraphs, lists, code and tables.
# A table's rows become tagged paragraphs, since its cells are too long to stand side by side.
# Variables: page (as NAME.SECTION), summary, version.

function escape(text) {
    gsub(/\\/, "\\e", text)
    gsub(/-/, "\\-", text)
    return text
}

function inline(text,    parts, count, i, result) {
    count = split(escape(text), parts, "`")
    for (i = 1; i <= count; i++)
        result = result (i % 2 ? parts[i] : "\\fB" parts[i] "\\fR")
    while (match(result, /\[[^][]*\]\([^)]*\)/)) {
        text = substr(result, RSTART + 1, RLENGTH)
        result = substr(result, 1, RSTART - 1) substr(text, 1, index(text, "]") - 1) \
            substr(result, RSTART + RLENGTH)
    }
    gsub(/\*\*/, "", result)
    sub(/^ +/, "", result)
    return "\\&" result
}

BEGIN {
    name = section = page
    sub(/\.[0-9]$/, "", name)
    sub(/.*\./, "", section)
    printf ".TH %s %s \"\" \"hookgate %s\"\n.nr HY 0\n.nh\n.ad l\n", toupper(name), section, version
    printf ".SH NAME\n%s \\- %s\n", name, summary
}

/^ *```/ { code = !code; print code ? ".IP\n.EX" : ".EE"; next }
code { print "\\&" escape($0); next }
/^$/ { fresh = 1; rows = 0; next }

/^#/ {
    level = length($1)
    sub(/^#+ /, "")
    gsub(/`/, "")
    print level == 1 ? ".SH DESCRIPTION" : level == 2 ? ".SH " escape(toupper($0)) : ".SS " escape($0)
    next
}

/^\|/ {
    gsub(/\\\|/, "\001")
    count = split($0, cells, / ?\| ?/) - 1
    for (i = 2; i <= count; i++)
        gsub(/\001/, "|", cells[i])
    if (++rows == 1)
        for (i = 2; i <= count; i++)
            heads[i] = cells[i]
    if (rows <= 2)
        next
    print ".TP\n" inline(cells[2])
    for (i = 3; i <= count; i++)
        print inline((count > 3 && heads[i] != "Meaning" ? heads[i] ": " : "") cells[i]) "\n.br"
    next
}

match($0, /^- `[^`]*`: /) {
    term = substr($0, 3, RLENGTH - 4)
    text = substr($0, RLENGTH + 1)
    print ".TP\n" inline(term) "\n" inline(text)
    fresh = 0
    next
}

/^- / { print ".IP \\(bu 2\n" inline(substr($0, 3)); fresh = 0; next }

{
    if (fresh)
        print ".PP"
    fresh = 0
    print inline($0)
}
