// swift-tools-version: 6.0
import Foundation
import PackageDescription

// The Rust library. On macOS it is the framework that `bindings-swift/xcframework` builds, once that is there.
// Otherwise `bindings-swift/build` makes it, and prints the directory for LIBRARY_PATH.
let framework = "bindings-swift/TowlineNativeFFI.xcframework"
#if os(macOS)
    let hasFramework = FileManager.default.fileExists(atPath: "\(Context.packageDirectory)/\(framework)")
#else
    let hasFramework = false
#endif
let library: Target =
    hasFramework
    ? .binaryTarget(name: "TowlineNativeFFI", path: framework)
    : .systemLibrary(name: "TowlineNativeFFI", path: "bindings-swift/Sources/TowlineNativeFFI")

// Swift 6.0's Observation library for Linux names a symbol that nothing defines.
let observationOnLinux = LinkerSetting.unsafeFlags(
    ["-Xlinker", "--allow-shlib-undefined"], .when(platforms: [.linux]))

let package = Package(
    name: "Towline",
    platforms: [.macOS(.v13)],
    products: [
        .library(name: "Towline", targets: ["Towline"]),
        .library(name: "TowlineUI", targets: ["TowlineUI"]),
        .library(name: "TowlineTesting", targets: ["TowlineTesting"]),
    ],
    targets: [
        library,
        .target(
            name: "TowlineNative", dependencies: ["TowlineNativeFFI"],
            path: "bindings-swift/Sources/TowlineNative"),
        .target(name: "Towline", dependencies: ["TowlineNative"], path: "bindings-swift/Sources/Towline"),
        .target(name: "TowlineUI", dependencies: ["Towline"], path: "bindings-swift/Sources/TowlineUI"),
        .target(
            name: "TowlineTesting", dependencies: ["Towline"], path: "bindings-swift/Sources/TowlineTesting"),
        .testTarget(
            name: "TowlineTests", dependencies: ["Towline", "TowlineUI", "TowlineTesting"],
            path: "tests/swift/Tests",
            linkerSettings: [observationOnLinux]),
    ]
)
