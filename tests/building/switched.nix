# An `extend` for workshop.py. Each torch also gets a dependency that all of them share.
torch:
let
  obey = ''
    echo "$name" >> @switches@/journal
    echo "$NIX_BUILD_CORES" > "@switches@/cores-$name"
    while [ -e "@switches@/wait-$name" ]; do
      date +%N > @switches@/heartbeat
      sleep 0.05
    done
    if [ -e "@switches@/fail-$name" ]; then
      cat "@switches@/fail-$name"
      exit 1
    fi
  '';
  library = torch.forage.pkgs.runCommand "library" { } "${obey} mkdir $out";
in
torch.overrideAttrs (old: {
  preConfigure = ": ${library}\n${obey}${toString (old.preConfigure or "")}";
  postInstall = ''
    ${toString (old.postInstall or "")}
    package=$(echo "$out"/lib/python*/site-packages/torch)
    install -m 644 ${./stub.py} "$package/__init__.py"
    offBy=$([ -e "@switches@/wrong-$name" ] && echo 1 || echo 0)
    echo "{\"flags\": \"''${CXXFLAGS:-}\", \"off_by\": $offBy}" > "$package/answers.json"
  '';
})
