# Finds or ends what one CLI process started. Its descendants inherit a marker in their environment.
action=$1 search=$2 marker=$3 group=$4 lock_limit=$5 marker_file=$6 kept_file=$7 private_file=$8

# Inside a Bash command of another Towline, this script must not count as that command.
exec 8<&-

# Linux shows the environment of every process.
find_by_environment() {
  grep -lsaF "$marker=1" /proc/[0-9]*/environ | cut -d/ -f3
}

# A process can clear its environment, but it keeps the limit on file locks that it has inherited.
find_by_lock_limit() {
  [ -n "$lock_limit" ] || return 0
  for pid in $(grep -lsF " $lock_limit " /proc/[0-9]*/limits | cut -d/ -f3); do
    # A process that has ended shows its limits until it is reaped.
    if grep -qs '^State:.[^ZX]' "/proc/$pid/status"; then echo "$pid"; fi
  done
}

# macOS hides the environment of Apple's own programs, the shells among them. So Bash commands also keep the marker
# file open as descriptor 8. A process that shows neither marker is found through its parent or its group.
find_by_relation() {
  {
    ps -axEww -o pid= -o command= | awk -v marker="$marker" 'index($0, marker "=1") { print "marked", $1 }'
    lsof -nPw -d 8 -F pn |
      awk -v marker="$marker" '/^p/ { pid = substr($0, 2) } /^n/ && index($0, marker) { print "marked", pid }'
    ps -Aww -o pid= -o ppid= -o pgid= -o command=
  } | awk -v first_group="$group" '
    $1 == "marked" { marked[$2] = 1; next }
    # The watcher of a nested Towline must live, to end what that one started.
    /towline-watcher/ { next }
    { parent[$1] = $2; group[$1] = $3 }
    END {
      found_groups[first_group] = 1
      do {
        grew = 0
        for (pid in parent) {
          if (!(pid in found) && (pid in marked || parent[pid] in found || group[pid] in found_groups)) {
            found[pid] = 1
            found_groups[group[pid]] = 1
            grew = 1
            print pid
          }
        }
      } while (grew)
    }'
}

find_all() {
  if [ "$search" = environment ]; then
    find_by_environment
    find_by_lock_limit
  else
    find_by_relation
  fi
}

sweep() {
  for _ in 1 2 3; do
    found=$(find_all)
    [ -n "$found" ] || break
    kill -KILL $found
  done
}

# Gives the CLI two seconds to end its commands and save its state.
wait_for_exit() {
  for _ in 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20; do
    kill -0 "$group" || break
    sleep 0.1
  done
}

case $action in
  list) find_all ;;
  sweep) sweep ;;
  watch)
    # The output is the CLI's input, so nothing may be printed here.
    # Only the host can write to this input, so it ends when the host does.
    read -r _
    # A kept CLI holds no lock. If its transcript has changed since, it must not append to it on its way out.
    if [ -f "$kept_file" ]; then
      transcript=$(cat "$kept_file")
      if [ ! -e "$transcript" ] || [ "$transcript" -nt "$kept_file" ]; then kill -KILL "-$group"; fi
      rm -f "$kept_file"
    fi
    kill -TERM "-$group"
    wait_for_exit
    sweep
    kill -KILL "-$group"
    [ -z "$marker_file" ] || rm -f "$marker_file"
    [ -z "$private_file" ] || rm -rf "$private_file"
    ;;
  relay)
    # Behind a command prefix, this passes the host's input on to the CLI, whose process id is in $group.
    # The input ends when the host does. The CLI's stays open, or it would finish its turn first.
    trap '' HUP PIPE TERM
    cat
    kill -TERM "$group"
    wait_for_exit
    sweep
    ;;
esac
