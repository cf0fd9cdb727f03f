// swift-tools-version: 6.0
import PackageDescription

let towline = Target.Dependency.product(name: "Towline", package: "Towline")

let package = Package(
    name: "Examples",
    platforms: [.macOS(.v14)],
    dependencies: [.package(name: "Towline", path: "../..")],
    targets: [.executableTarget(name: "TerminalChat", dependencies: [towline])]
)

#if os(macOS)
    let towlineUI = Target.Dependency.product(name: "TowlineUI", package: "Towline")
    package.targets.append(.executableTarget(name: "ChatApp", dependencies: [towline, towlineUI]))
#endif
