# dockerTools. As in nixpkgs, the largest store paths get a layer each, and `contents` the last.
lib: final: _:
let
  inherit (import ../settings.nix) host;

  streamLayeredImage =
    {
      name,
      tag,
      contents ? [ ],
      config ? { },
      maxLayers ? 100,
      extraCommands ? "",
      passthru ? { },
    }:
    let
      architecture = if final.stdenv.hostPlatform.isAarch64 then "arm64" else "amd64";
      imageName = lib.toLower name;
      settings = final.writeText "${name}-base.json" (
        builtins.toJSON {
          inherit architecture config maxLayers;
          reference = "${imageName}:${tag}";
        }
      );
      top = final.symlinkJoin {
        name = "${name}-customisation-layer";
        paths = contents;
        postBuild = ''
          mv $out root
          (cd root; ${extraCommands})
          tar --sort name --numeric-owner --mtime @1 -C root -cf $out .
        '';
      };
      graph = final.runCommand "${name}-graph" {
        exportReferencesGraph = [
          "settings"
          settings
          "top"
          top
        ];
      } "cat settings top | grep ^/ | sort -u > $out";
    in
    final.runCommand "stream-${name}"
      {
        inherit imageName;
        passthru = passthru // {
          imageTag = tag;
          isExe = true;
        };
      }
      ''
        printf '#!%s\nexec %s\n' "$SHELL" \
          "${host.python.executable} ${./stream_image.py} ${settings} ${top} ${graph}" > $out
        chmod +x $out
      '';

  linked = name: path: target: final.linkFarm name { ${path} = target; };
in
{
  dockerTools = {
    streamLayeredImage = lib.makeOverridable streamLayeredImage;
    binSh = linked "bin-sh" "bin/sh" "${final.bash}/bin/bash";
    usrBinEnv = linked "usr-bin-env" "usr/bin/env" "${final.coreutils}/bin/env";
    caCertificates = final.writeTextDir "etc/ssl/certs/ca-certificates.crt" "";
  };
}
