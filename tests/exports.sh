#!/usr/bin/env bash
# usage: exports.sh NM LIBRARY HEADER_FOLDER
# The library exports the functions that the public headers declare, and nothing else.
set -euo pipefail

declared=$(cat "$3"/*.h "$3"/*/*.h | tr '\n' ' ' | grep -oE '\bQUERN_API [^;(#]+\(' | grep -oE 'quern_\w+\($' | tr -d '(' | sort)
# AddressSanitizer adds its own symbols.
exported=$("$1" --dynamic --defined-only "$2" | awk '$3 !~ /^__odr_asan/ { print $3 }' | sort)
diff --unified=0 --label declared --label exported <(echo "$declared") <(echo "$exported")
