# Turns the C++ blocks of Markdown pages into source files in the folder `out`: one for each whole
# program, and fragments.cpp for all the rest. docs/testing.md gives the rules.

function origin(line) { return "#line " line " \"" FILENAME "\"\n" }

function end_page() {
    if (statements != "") pages = pages "void page_" ++page_count "() {\n" statements closers "}\n"
    statements = closers = ""
}

function end_block() {
    if (block ~ /\nint main\(/) {
        printf "%s%s", block_includes, block > (out "/program_" ++program_count ".cpp")
        return
    }
    includes = includes block_includes
    if (is_global) {
        pages = pages block
    } else {
        statements = statements "{\n" block
        closers = closers "}"
    }
}

function fail(reason) {
    print FILENAME ":" FNR ": error: " reason > "/dev/stderr"
    failed = 1
}

FNR == 1 { end_page() }

inside && /^ *```/ { inside = 0; end_block(); next }
inside && /^ *# *include/ { block_includes = block_includes origin(FNR) $0 "\n"; $0 = "" }
inside { block = block $0 "\n"; next }

/^ *<!-- *cpp:.*--> *$/ {
    sub(/^ *<!-- *cpp: */, "")
    sub(/--> *$/, "")
    if (/^#/) includes = includes origin(FNR) $0 "\n"
    else context = context origin(FNR) $0 "\n"
}

/^ *``` *([cC][pP][pP]|[cC]\+\+|cxx)/ {
    if ($0 !~ /^ *``` *cpp( +global)? *$/) fail("Open a C++ block with ```cpp or ```cpp global.")
    inside = 1
    is_global = /global/
    block = context origin(FNR + 1)
    block_includes = context = ""
}

END {
    if (inside) fail("A block is not closed.")
    end_page()
    printf "#include \"prelude.hpp\"\n%susing namespace opslib;\n%s", includes, pages \
        > (out "/fragments.cpp")
    exit failed
}
