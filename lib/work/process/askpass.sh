#!/bin/sh
# Stands in for the user's askpass program. One that knows the answer gives it; one that waits for a person is ended.
case $1 in
Username\ for* | Password\ for*) program=${PI_DRYDOCK_GIT_ASKPASS:-$(git config core.askPass)} ;;
*) program= ;;
esac
[ -n "$program" ] || [ "$SSH_ASKPASS" = "$0" ] || program=$SSH_ASKPASS
program=${program:-$PI_DRYDOCK_SSH_ASKPASS}
[ -n "$program" ] || exit 1

# The answer goes through a file without a name, so that no child of the program keeps the caller's pipe open.
file=$(mktemp) || exit 1
exec 3>"$file" 4<"$file"
rm -f "$file"
"$program" "$@" >&3 2>/dev/null &
asking=$!
(sleep 5 && kill -9 $asking) >/dev/null 2>&1 &
timer=$!
wait $asking 2>/dev/null
status=$?
kill $timer 2>/dev/null
[ $status = 0 ] && exec cat <&4
echo "$program gave no answer within 5 s, and nobody can be asked here. Sign in from a terminal first." >&2
exit 1
