# The CLI's end of the hook channel. It is stored in a directory that only its owner can enter.
action=$1 key=$2
directory=${0%/*}
call=$directory/$$
users_path=$PATH
PATH=/usr/bin:/bin:/run/current-system/sw/bin:$PATH

notify_host() {
  echo "$$ $key" 1<>"$directory/calls"
}

# Notifies the host and waits for it. Fails if the host wrote no answer.
ask() {
  rm -f "$call.wake" "$call.out"
  mkfifo "$call.wake" && exec 3<>"$call.wake" && notify_host && read -r _ <&3 || exit 1
  exec 3<&-
  [ -f "$call.out" ]
}

case $action in
  tell) cat >"$call.in" && notify_host ;;
  ask)
    cat >"$call.in" || exit 1
    if ask; then cat "$call.out" && rm "$call.out"; fi
    ;;
  edit)
    shift 2
    for file; do :; done
    # The CLI also opens other files here, such as CLAUDE.md.
    if [ -f "$directory/typing" ] && [ "${file##*/claude-prompt-}" != "$file" ]; then
      cat "$file" >"$call.in" && printf '\033[2J' || exit 1
      if ask; then cat "$call.out" >"$file" && rm "$call.out"; fi
    else
      PATH=$users_path
      eval "exec ${TOWLINE_VISUAL:-${EDITOR:-vi}}" '"$@"'
    fi
    ;;
esac
