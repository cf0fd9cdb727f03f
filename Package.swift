// swift-tools-version: 6.0
import PackageDescription

let package = Package(
    name: "Towline",
    platforms: [.macOS(.v13)],
    products: [
        .library(name: "Towline", targets: ["Towline"]),
        .library(name: "TowlineTesting", targets: ["TowlineTesting"]),
    ],
    targets: [
        // The Rust library. `bindings-swift/build` makes it and prints the directory for LIBRARY_PATH.
        .systemLibrary(name: "TowlineNativeFFI", path: "bindings-swift/Sources/TowlineNativeFFI"),
        .target(
            name: "TowlineNative", dependencies: ["TowlineNativeFFI"],
            path: "bindings-swift/Sources/TowlineNative"),
        .target(name: "Towline", dependencies: ["TowlineNative"], path: "bindings-swift/Sources/Towline"),
        .target(
            name: "TowlineTesting", dependencies: ["Towline"], path: "bindings-swift/Sources/TowlineTesting"),
        .testTarget(
            name: "TowlineTests", dependencies: ["Towline", "TowlineTesting"], path: "tests/swift/Tests"),
    ]
)
