{ }: (import <nixpkgs> { system = "x86_64-linux"; }).python313Packages.torch
