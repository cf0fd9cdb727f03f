// Which system the addon is built for: this one, unless Cargo's CARGO_BUILD_TARGET names another.

const TARGETS = {
  'aarch64-apple-darwin': { os: 'darwin', cpu: 'arm64' },
  'x86_64-apple-darwin': { os: 'darwin', cpu: 'x64' },
  'aarch64-unknown-linux-gnu': { os: 'linux', cpu: 'arm64', abi: 'gnu' },
  'aarch64-unknown-linux-musl': { os: 'linux', cpu: 'arm64', abi: 'musl' },
  'x86_64-unknown-linux-gnu': { os: 'linux', cpu: 'x64', abi: 'gnu' },
  'x86_64-unknown-linux-musl': { os: 'linux', cpu: 'x64', abi: 'musl' },
  'x86_64-pc-windows-msvc': { os: 'win32', cpu: 'x64', abi: 'msvc' },
}

/** `addon` is the built src/addon.ts, which knows this system. */
export function target(addon) {
  const other = TARGETS[process.env.CARGO_BUILD_TARGET]
  if (!other) {
    return { os: process.platform, cpu: process.arch, file: addon.ADDON_FILE, name: addon.ownPackage() }
  }
  const { os, cpu, abi } = other
  const name = ['towline', os, cpu, abi].filter(Boolean).join('-')
  return { os, cpu, file: `towline.${os}-${cpu}.node`, name }
}
