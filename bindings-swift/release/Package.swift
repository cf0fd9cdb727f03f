// swift-tools-version: 6.0
import PackageDescription

let package = Package(
    name: "Towline",
    platforms: [.macOS(.v13)],
    products: [
        .library(name: "Towline", targets: ["Towline"]),
        .library(name: "TowlineUI", targets: ["TowlineUI"]),
        .library(name: "TowlineTesting", targets: ["TowlineTesting"]),
    ],
    targets: [
        .binaryTarget(name: "TowlineNativeFFI", url: "$URL", checksum: "$CHECKSUM"),
        .target(name: "TowlineNative", dependencies: ["TowlineNativeFFI"]),
        .target(name: "Towline", dependencies: ["TowlineNative"]),
        .target(name: "TowlineUI", dependencies: ["Towline"]),
        .target(name: "TowlineTesting", dependencies: ["Towline"]),
    ]
)
