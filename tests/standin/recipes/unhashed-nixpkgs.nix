{ }: (import (builtins.fetchTarball "file:///nixpkgs.tar.gz") { system = "x86_64-linux"; }).hello
