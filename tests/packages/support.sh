# What each language's `check` starts with. It leaves the shell in an empty directory outside the checkout.
set -euo pipefail

root=$(cd "$(dirname "$0")/../../.." && pwd -P)
here=$(cd "$(dirname "$0")" && pwd -P)
place=$(cd "$(mktemp -d)" && pwd -P)
trap 'cd / && rm -rf "$place"' EXIT
cd "$place"

CLAUDE_CLI=$("$root/tools/install-cli")
version=$("$root/tools/version")
export CLAUDE_CLI
# Every build shares the checkout's dependencies, unoptimised.
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$root/target} TOWLINE_PROFILE=dev MATURIN_PEP517_ARGS="--profile dev"

fail() { echo "$*" >&2; exit 1; }
is_windows() { [[ ${OS:-} == Windows_NT ]]; }

# Builds the named artefacts into $DIST.
release() {
  DIST=$place/dist
  "$root/tools/release" --profile dev --out "$DIST" "$@"
}

# make_repository [DIRECTORY]: commits the working tree, as it is now, to a new repository at the URL $REPOSITORY.
make_repository() {
  local path=${1:-$place}/towline.git
  local git=(git --git-dir "$path" --work-tree "$root")
  rm -rf "$path"
  git init --quiet --bare --initial-branch main "$path"
  "${git[@]}" add --all
  "${git[@]}" -c user.name=test -c user.email=test@example.com commit --quiet --no-gpg-sign --message Snapshot
  if is_windows; then REPOSITORY=file:///$(cygpath --mixed "$path"); else REPOSITORY=file://$path; fi
}

# snippet NAME [PAGE]: prints the block that follows `<!-- check: NAME -->` in docs/install.md, or in that page.
snippet() {
  awk -v mark="<!-- check: $1 -->" '
    $0 == mark { found = 1; next }
    found && /^```/ { if (inside++) exit; next }
    inside { print }
    END { if (!found) { print FILENAME " has no " mark >"/dev/stderr"; exit 1 } }
  ' "$root/docs/${2:-install}.md"
}

# Runs that block.
documented() {
  local commands
  commands=$(snippet "$1")
  eval "$commands"
}

# reuse_build PACKAGE: from here on a clone or an sdist shares the checkout's build of the core, which this brings up to date.
# The check of the Rust packages is the one that compiles the core from a copy.
reuse_build() {
  (cd "$root" && cargo build --quiet --locked --package "$1")
  PATH=$root/tests/packages/reuse:$PATH
}
