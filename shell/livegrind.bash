# shellcheck shell=bash
# Bash completion for livegrind. The names come from the program, so there is no list to keep here.

# Offers those of the lines on stdin that start with $typed. Bash replaces only $word, which is what
# follows the last = or : of that.
_livegrind_offer() {
    local candidate
    while IFS= read -r candidate; do
        [[ $candidate == "$typed"* ]] && COMPREPLY+=("${candidate:${#typed}-${#word}}")
    done
    [[ ${COMPREPLY[0]-} != *[=.:] ]] || compopt -o nospace
}

# PROFILE WORD...: a command of the language, with names from the profile.
_livegrind_command() {
    local wants_file
    {
        IFS=$'\t' read -r wants_file typed
        _livegrind_offer
    } < <("$program" complete "${1/#\~\//$HOME/}" "${*:2}" 2>/dev/null)
    if [[ $wants_file != 1 ]]; then
        compopt +o default
    elif [[ ${#COMPREPLY[@]} -gt 1 ]]; then
        COMPREPLY=()
    fi
}

# FIRST LAST: the long options in that part of the help.
_livegrind_options() {
    _livegrind_offer < <("$program" --help | sed -n "/$1/,/$2/s/^ \{2\}\([^ ]\+\( [^ ]\+\)*\).*/\1/p" |
        grep -o -- '--[A-Za-z0-9-]*=' | sort -u)
}

_livegrind_launch() {
    local earlier is_value=
    for earlier in "${words[@]:2:${#words[@]}-3}"; do
        [[ $is_value || $earlier == -* ]] || return 0
        is_value=
        [[ $earlier =~ ^-(o|x|ex|-out)$ ]] && is_value=yes
    done
    if [[ $typed == -* ]]; then
        _livegrind_options '^Options (' '^Options of'
    elif [[ ! $is_value && $typed != */* ]]; then
        _livegrind_offer < <(compgen -c -- "$typed")
    fi
}

_livegrind() {
    local program=${1/#\~\//$HOME/} word=$2 line=${COMP_LINE:0:COMP_POINT} words typed
    # shellcheck disable=SC2162 # A backslash keeps a space in its word.
    read -a words <<<"${line}_"
    typed=${words[-1]%_}
    words[-1]=$typed
    COMPREPLY=()
    [[ ${#words[@]} -gt 3 && ${words[2]} == --tree ]] && words=("${words[@]:0:2}" "${words[@]:3}")
    case ${#words[@]}:${words[1]} in
    2:*) _livegrind_offer < <("$program" --help | sed -n 's/^  livegrind \([a-z]*\).*/\1/p') ;;
    *:run | *:shell | *:gdb) _livegrind_launch ;;
    *:view)
        if [[ $typed == -* || ${words[-2]} == -- ]]; then
            _livegrind_launch
        fi
        ;;
    3:attach | 3:ctl)
        _livegrind_offer < <(
            [[ $typed != -* ]] || echo --tree
            "$program" list | sed -n 's/^ *\([0-9]\+\) .*/\1/p'
        )
        ;;
    3:help) _livegrind_command '' help "$typed" ;;
    3:report | *:open) [[ $typed != -* ]] || _livegrind_offer <<<--sysroot= ;;
    *:report | *:ctl) _livegrind_command "${words[@]:2}" ;;
    *:diff) [[ $typed != -* ]] || _livegrind_options '^Options of' '^Control' ;;
    esac
}

complete -o default -F _livegrind livegrind
